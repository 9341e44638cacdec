#include "device/opencl/binaries.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "yoke/error.hpp"

namespace yoke::opencl {
namespace {

namespace fs = std::filesystem;

constexpr const char* load_variable = "YOKE_OPENCL_LOAD";
constexpr const char* save_variable = "YOKE_OPENCL_SAVE";

fs::path folder_in(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

/// With the 64-bit FNV-1a hash of the text.
std::string file_name(const device::Source& source, std::string_view extension) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325;
  for (const unsigned char byte : source.whole_text()) hash = (hash ^ byte) * 0x100'0000'01b3;
  return fmt::format("{}-{:016x}{}", source.name, hash, extension);
}

}  // namespace

std::optional<std::string> precompiled(const device::Source& source) {
  if (folder_in(load_variable).empty()) return std::nullopt;
  const fs::path file = folder_in(load_variable) / file_name(source, ".bin");
  std::ostringstream contents;
  if (contents << std::ifstream(file, std::ios::binary).rdbuf()) return contents.str();
  throw DeviceError(fmt::format(
      "{} is set, but {} is missing or empty. With {} set, the same command writes its source",
      load_variable, file.string(), save_variable));
}

bool saves_programs() {
  return !folder_in(save_variable).empty();
}

void save(const device::Source& source, std::string_view extension, std::string_view contents) {
  const fs::path file = folder_in(save_variable) / file_name(source, extension);
  const fs::path partial = fmt::format("{}.{}", file.string(), getpid());
  std::error_code failure;
  fs::create_directories(file.parent_path(), failure);
  if (std::ofstream stream(partial, std::ios::binary); stream << contents << std::flush) {
    fs::rename(partial, file, failure);
    if (!failure) return;
  }
  fs::remove(partial, failure);
  throw ResourceError(fmt::format("{}: cannot write {}", save_variable, file.string()));
}

}  // namespace yoke::opencl
