#pragma once

#include <optional>
#include <string>
#include <vector>

namespace yoke::cli {

/// What an output file holds.
enum class OutputRole {
  separate,   ///< results, or data of another kind than the input
  in_place,   ///< the input, transformed, which it may therefore replace
  rendering,  ///< a picture, a page or a table: never JSON
};

/// The files on a command line, collected to check that a mistyped command overwrites none of them.
struct NamedFiles {
  std::vector<std::string> inputs;
  std::vector<std::string> renderings;  ///< the outputs beside `-o`

  /// Throws `InputError` if an output would replace an input or another output, by whatever path.
  /// Also throws if a rendering has a .json name, as when `--csv *.json` takes the first result.
  void require_no_loss(const std::optional<std::string>& output, OutputRole role) const;
};

}  // namespace yoke::cli
