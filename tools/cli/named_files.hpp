#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::cli {

/// What an output file holds.
enum class OutputRole {
  separate,  ///< results, or data of another kind than the input
  in_place,  ///< the input, transformed, which it may replace unless `require_input_kept` objects
};

/// The files on a command line, collected to check that a mistyped command overwrites none of them.
struct NamedFiles {
  /// An output beside `-o`.
  struct Rendering {
    std::string path;
    std::vector<std::string_view> formats;  ///< the extensions that it may have
  };

  std::vector<std::string> inputs;
  std::vector<Rendering> renderings;

  /// Throws `InputError` if an output would replace an input or another output, by whatever path.
  void require_no_loss(const std::optional<std::string>& output, OutputRole role) const;

  /// Throws `InputError` if an output is named for a format that it would not be in, as when
  /// `--csv *.json` takes the first result.
  void require_formats(const std::optional<std::string>& output,
                       std::span<const std::string_view> formats) const;
};

/// Whether writing `output` would replace `other`, which need not exist yet. Pipes and devices are
/// written through, and replace nothing.
bool replaces(const std::filesystem::path& output, const std::filesystem::path& other);

/// Throws `InputError` if `output` would replace `input` with a `result` that lacks some of it.
void require_input_kept(const std::string& output, const std::string& input,
                        std::string_view result);

}  // namespace yoke::cli
