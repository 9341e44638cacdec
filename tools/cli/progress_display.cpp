#include "cli/progress_display.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "core/units.hpp"

namespace yoke::cli {
namespace {

ProgressDisplay::Style style_for(bool quiet) {
  if (quiet) return ProgressDisplay::Style::silent;
  return is_interactive(stderr) ? ProgressDisplay::Style::bar : ProgressDisplay::Style::lines;
}

std::string bar(double fraction) {
  constexpr std::size_t width = 24;
  const auto filled = static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * width);
  return fmt::format(" [{:<{}}]", std::string(filled, '#'), width);
}

}  // namespace

ProgressDisplay::ProgressDisplay(bool quiet) : style_(style_for(quiet)) {}

void ProgressDisplay::begin(std::string label) {
  label_ = std::move(label);
  work_clock_ = {};
  next_showing_ = 1;
}

void ProgressDisplay::clear() {
  if (on_screen_) write_diagnostic(TerminalText::erased_line());
  on_screen_ = false;
}

ProgressCallback ProgressDisplay::callback() {
  return [this](const Progress& progress) {
    if (style_ != Style::silent) show(progress);
    return stop_signal() == 0;
  };
}

void ProgressDisplay::show(const Progress& progress) {
  if (progress.task != task_) {
    task_ = progress.task;
    task_clock_ = {};
  }
  // Update the estimate only when the fraction changes; otherwise it would keep growing.
  if (progress.fraction != fraction_ && progress.fraction > 0) {
    seconds_left_ = task_clock_.seconds() * (1 - progress.fraction) / progress.fraction;
  }
  fraction_ = progress.fraction;

  const double now = work_clock_.seconds();
  if (now < next_showing_) return;
  // In a log the interval grows with the elapsed time, so that even hours of work print few lines.
  next_showing_ = now + (style_ == Style::bar ? 0.1 : std::max(5.0, now / 4));

  std::string line = fmt::format("{}: {}", label_, task_);
  if (fraction_ > 0) {
    if (style_ == Style::bar) line += bar(fraction_);
    line += fmt::format(" {:.0f}%", 100 * fraction_);
    if (seconds_left_ >= 1) line += fmt::format(", {} left", format_seconds(seconds_left_));
  }
  on_screen_ = style_ == Style::bar;
  write_diagnostic(on_screen_ ? TerminalText::erased_line() + line : TerminalText(line + '\n'));
}

}  // namespace yoke::cli
