#pragma once

#include <cstdint>
#include <string>

#include "core/stopwatch.hpp"
#include "yoke/context.hpp"

namespace yoke::cli {

/// Shows work that has lasted over a second on stderr: as a bar on a terminal, and as sparse plain
/// lines in a log.
class ProgressDisplay {
 public:
  enum class Style : std::uint8_t { silent, lines, bar };

  explicit ProgressDisplay(bool quiet);
  ~ProgressDisplay() { clear(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void silence() { style_ = Style::silent; }

  /// Starts the clock for a piece of work, such as "N = 1000".
  void begin(std::string label);

  /// Takes the bar off the screen, before other output.
  void clear();

  /// For `ContextOptions`. It also stops the work once a signal has arrived.
  ProgressCallback callback();

 private:
  void show(const Progress& progress);

  Style style_;
  std::string label_;
  std::string task_;
  double fraction_ = 0;
  double seconds_left_ = 0;
  Stopwatch work_clock_;
  Stopwatch task_clock_;
  double next_showing_ = 1;
  bool on_screen_ = false;
};

}  // namespace yoke::cli
