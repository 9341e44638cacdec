#include "cli/named_files.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/text.hpp"
#include "io/file_name.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

void require_apart(const std::string& output, const std::vector<std::string>& others,
                   const char* clash) {
  for (const std::string& other : others) {
    if (replaces(output, other)) throw InputError(quote(other) + clash);
  }
}

}  // namespace

bool replaces(const fs::path& output, const fs::path& other) {
  std::error_code failure;
  if (fs::exists(output, failure)) {
    return fs::is_regular_file(output, failure) && fs::equivalent(output, other, failure);
  }
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, failure), failure);
  };
  const fs::path target = resolved(output);
  return !target.empty() && target == resolved(other);
}

void NamedFiles::require_no_loss(const std::optional<std::string>& output, OutputRole role) const {
  std::vector<std::string> written;
  const auto admit = [&](const std::string& path, OutputRole its_role) {
    if (its_role != OutputRole::in_place) require_apart(path, inputs, " is both read and written");
    require_apart(path, written, " is named for two outputs");
    written.push_back(path);
  };
  if (output) admit(*output, role);
  for (const Rendering& rendering : renderings) admit(rendering.path, OutputRole::separate);
}

void NamedFiles::require_formats(const std::optional<std::string>& output,
                                 std::span<const std::string_view> formats) const {
  if (output) io::require_format(*output, formats);
  for (const auto& [path, extensions] : renderings) io::require_format(path, extensions);
}

void require_input_kept(const std::string& output, const std::string& input,
                        std::string_view result) {
  if (!replaces(output, input)) return;
  throw InputError(
      fmt::format("{} is both read and written, and would be lost to {}; give -o "
                  "another name",
                  quote(input), result));
}

}  // namespace yoke::cli
