#include "cli/named_files.hpp"

#include <filesystem>

#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

/// Whether writing `output` would replace `other`, which need not exist yet. Pipes and devices are
/// written through, and replace nothing.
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

void require_apart(const std::string& output, const std::vector<std::string>& others,
                   const char* clash) {
  for (const std::string& other : others) {
    if (replaces(output, other)) throw InputError(quote(other) + clash);
  }
}

}  // namespace

void NamedFiles::require_no_loss(const std::optional<std::string>& output, OutputRole role) const {
  std::vector<std::string> written;
  const auto admit = [&](const std::string& path, OutputRole its_role) {
    if (its_role != OutputRole::in_place) require_apart(path, inputs, " is both read and written");
    require_apart(path, written, " is named for two outputs");
    if (its_role == OutputRole::rendering && path.ends_with(".json")) {
      throw InputError(quote(path) +
                       " is named like saved results, but would not hold JSON; give another name");
    }
    written.push_back(path);
  };
  if (output) admit(*output, role);
  for (const std::string& rendering : renderings) admit(rendering, OutputRole::rendering);
}

}  // namespace yoke::cli
