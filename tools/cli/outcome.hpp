#pragma once

#include <string>
#include <string_view>

namespace yoke::cli {

/// How a command ended: its exit status and, unless that is 0, why.
struct Outcome {
  static constexpr int wrong_answer = 1;
  static constexpr int bad_input = 2;
  static constexpr int missing_resource = 3;
  static constexpr int too_slow = 4;

  int exit_status = 0;
  std::string message;
  bool checked = true;

  /// For the exception that is being handled.
  static Outcome of_current_exception();

  /// The JSON `status`.
  [[nodiscard]] std::string_view status() const;

  /// Keeps the more severe of the two: a signal, then a wrong answer, then whichever error came
  /// first, then slowness.
  void merge(const Outcome& other);
};

}  // namespace yoke::cli
