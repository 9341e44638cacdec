#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hpl/dat.hpp"
#include "hpl/result.hpp"

namespace yoke::hpl {

// Output in netlib HPL 2.3's layout, column for column, since people's scripts parse it. Each
// piece ends with a newline. Notes and explanations may hold any text: see format_note().

/// A line of 80 `mark`s.
inline std::string format_rule(char mark) {
  return std::string(80, mark) + '\n';
}

/// The title, the legend and the echo of `dat`, then `notes` on where the runs take place.
std::string format_preamble(const Dat& dat, const std::vector<std::string>& notes);

/// Free text as lines that no parser takes for a result. Each starts with "- ", the words that
/// parsers search for are respelled, and bytes other than printable ASCII are escaped.
std::string format_note(std::string_view text);

/// netlib's "HPL ERROR" block, which gives the place in the source that raised it.
std::string format_error(std::string_view text, int line = __builtin_LINE(),
                         std::string_view function = __builtin_FUNCTION());

/// What follows the preamble: a block for each run in turn, then a summary of those it was given.
class NetlibReport {
 public:
  explicit NetlibReport(const Dat& dat) : checks_residual_(dat.checks_residual()) {}

  /// The result line and the times, then the verdict if there is one, with the norms if it failed.
  [[nodiscard]] std::string add_run(const Run& run, const RunResult& result);

  /// netlib's message for a matrix that cannot be allocated, then `explanation`.
  [[nodiscard]] std::string add_skipped_for_memory(std::string_view explanation);

  [[nodiscard]] std::string summary() const;

  /// The summary of a series that stopped early. It gives `reason` in place of "End of Tests",
  /// which scripts take as the sign of completion.
  [[nodiscard]] std::string interrupted_summary(std::string_view reason) const;

 private:
  [[nodiscard]] std::string counts() const;

  bool checks_residual_;
  std::int64_t completed_ = 0;
  std::int64_t failed_ = 0;  ///< of those completed
  std::int64_t skipped_ = 0;
};

}  // namespace yoke::hpl
