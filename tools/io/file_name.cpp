#include "io/file_name.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

constexpr auto compression_extensions =
    std::to_array<std::string_view>({".gz", ".xz", ".zst", ".bz2"});

constexpr auto boeing_extensions = std::to_array<std::string_view>(
    {".hb", ".rsa", ".rua", ".rra", ".rza", ".csa", ".cha", ".cua"});

constexpr auto well_known_extensions = std::to_array<std::string_view>({
    ".7z",  ".arrow",  ".csv", ".feather", ".flac", ".h5",  ".hdf5", ".html", ".jpeg",
    ".jpg", ".json",   ".mat", ".mtx",     ".nc",   ".npy", ".npz",  ".ods",  ".parquet",
    ".pdf", ".pickle", ".pkl", ".png",     ".pt",   ".rb",  ".svg",  ".tar",  ".tgz",
    ".tns", ".tsv",    ".wav", ".xls",     ".xlsx", ".xml", ".yaml", ".yml",  ".zip",
});

bool is_among(std::span<const std::string_view> extensions, std::string_view extension) {
  return std::ranges::find(extensions, extension) != extensions.end();
}

}  // namespace

Compression compression_of(std::string_view file_name) {
  const std::string extension = std::filesystem::path(lower_case(file_name)).extension().string();
  const auto* const found = std::ranges::find(compression_extensions, extension);
  if (found == compression_extensions.end()) return Compression::none;
  return static_cast<Compression>(1 + (found - compression_extensions.begin()));
}

std::string format_extension(std::string_view file_name) {
  std::filesystem::path path = lower_case(file_name);
  if (compression_of(file_name) != Compression::none) path = path.stem();
  const std::string extension = path.extension().string();
  if (is_among(boeing_extensions, extension)) return ".rb";
  return extension == ".htm" ? ".html" : extension;
}

void require_format(std::string_view file_name, std::span<const std::string_view> written) {
  const std::string extension = format_extension(file_name);
  if (is_among(written, extension) || !is_among(well_known_extensions, extension)) return;
  throw InputError(fmt::format("cannot write {}: it would not be a {} file; use {}{}{}", file_name,
                               extension, fmt::join(written.first(written.size() - 1), ", "),
                               written.size() > 1 ? " or " : "", written.back()));
}

}  // namespace yoke::io
