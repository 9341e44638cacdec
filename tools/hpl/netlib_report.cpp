#include "hpl/netlib_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "core/text.hpp"

namespace yoke::hpl {
namespace {

/// What scripts search for, and spellings that they pass over. No replacement can form a phrase
/// that comes before it here.
constexpr auto respellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"WR", "wr"},
    {"WC", "wc"},
    {"T/V", "t/v"},
    {"Gflops", "gflops"},
    {"PASSED", "passed"},
    {"FAILED", "failed"},
    {"Finished", "finished"},
    {"End of Tests", "end of tests"},
    {"tests completed", "tests-completed"},
    {"||Ax-b||", "||ax-b||"},
});

std::string respelled(std::string text) {
  for (const auto& [phrase, replacement] : respellings) {
    for (auto at = text.find(phrase); at != std::string::npos; at = text.find(phrase, at + 1)) {
      text.replace(at, phrase.size(), replacement);
    }
  }
  return text;
}

std::string header() {
  return format_rule('=') +
         "T/V                N    NB     P     Q               Time                 Gflops\n" +
         format_rule('-');
}

/// As "Fri Dec 25 11:31:56 2026" and a newline, in every locale.
std::string local_time(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::array<char, 26> text = {};
  return ctime_r(&seconds, text.data()) != nullptr ? text.data() : "unknown\n";
}

std::string timing(const Run& run, const RunResult& result) {
  return fmt::format(
      "{}{:12} {:5} {:5} {:5} {:>18.2f}    {:>19.4e}\n"
      "HPL_pdgesv() start time {}\n"
      "HPL_pdgesv() end time   {}\n",
      run.code, run.n, run.nb, run.p, run.q, result.seconds, result.gflops,
      local_time(result.started), local_time(result.ended));
}

/// Alignment is spelled out here and in the other numbers: fmt 9 would put a NaN on the left.
std::string verdict(const Verification& check) {
  return format_rule('-') +
         fmt::format("||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)= {:>16.8e} ...... {}\n",
                     check.scaled_residual, check.passed ? "PASSED" : "FAILED");
}

std::string norms(const Verification& check, double x_norm) {
  return fmt::format(
      "||Ax-b||_oo  . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
      "||A||_oo . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
      "||A||_1  . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
      "||x||_oo . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
      "||x||_1  . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
      "||b||_oo . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n",
      check.residual_norm, check.a_norm, check.a_one_norm, x_norm, check.x_one_norm, check.b_norm);
}

std::string count_line(std::int64_t count, std::string_view outcome) {
  return fmt::format("{:15} tests {}\n", count, outcome);
}

}  // namespace

std::string format_note(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines += fmt::format("- {}\n", respelled(printable(line)));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::string format_error(std::string_view text, int line, std::string_view function) {
  return fmt::format("HPL ERROR from process # 0, on line {} of function {}:\n>>> {} <<<\n\n", line,
                     function, respelled(printable(text)));
}

std::string NetlibReport::add_run(const Run& run, const RunResult& result) {
  // With no verdicts between them, the results form one table.
  std::string text = checks_residual_ || completed_ == 0 ? header() : "";
  ++completed_;
  text += timing(run, result);
  if (!result.verification) return text;

  text += verdict(*result.verification);
  if (!result.verification->passed) {
    ++failed_;
    text += norms(*result.verification, result.x_norm);
  }
  return text;
}

std::string NetlibReport::add_skipped_for_memory(std::string_view explanation) {
  ++skipped_;
  return format_error("[0,0] Memory allocation failed for A, x and b. Skip.") +
         format_note(explanation);
}

std::string NetlibReport::summary() const {
  return counts() + "\nEnd of Tests.\n" + format_rule('=');
}

std::string NetlibReport::interrupted_summary(std::string_view reason) const {
  return counts() + "\nStopped before the last test.\n" + format_note(reason) + format_rule('=');
}

std::string NetlibReport::counts() const {
  std::string text = format_rule('=');
  text += fmt::format("\nFinished {:6} tests with the following results:\n", completed_ + skipped_);
  if (checks_residual_) {
    text += count_line(completed_ - failed_, "completed and passed residual checks,");
    text += count_line(failed_, "completed and failed residual checks,");
  } else {
    text += count_line(completed_, "completed without checking,");
  }
  text += count_line(skipped_, "skipped because of illegal input values.");
  return text + format_rule('-');
}

}  // namespace yoke::hpl
