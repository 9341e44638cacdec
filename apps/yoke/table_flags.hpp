#pragma once

#include "command.hpp"
#include "io/table.hpp"

namespace yoke::cli {

/// The options that settle the form of a table, for every command that reads one.
class TableFlags {
 public:
  void declare(Options& options);

  /// Throws `InputError` for a value that is not known.
  [[nodiscard]] io::TableOptions options() const;

 private:
  std::optional<std::string> delimiter_;
  std::optional<std::string> decimal_mark_;
  std::optional<Index> skip_rows_;
};

}  // namespace yoke::cli
