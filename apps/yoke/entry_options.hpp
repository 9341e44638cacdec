#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "io/contents.hpp"

namespace yoke::cli {

/// Integers between separators, as in the `example`; none if the option was not given.
std::vector<Index> parse_list(std::string_view option, const std::optional<std::string>& given,
                              char separator, std::string_view example);

/// The options that settle what a file of a matrix or tensor leaves open.
class EntryOptions {
 public:
  void declare(Options& options);

  /// Throws `InputError` for a malformed option.
  [[nodiscard]] io::EntryHints hints() const;

 private:
  std::optional<std::string> base_;
  std::optional<std::string> shape_;
  std::optional<std::string> size_line_;
  std::optional<std::string> fortran_scaling_;
  std::optional<std::string> pattern_;
};

}  // namespace yoke::cli
