#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace yoke::bsde {

/// Richardson's extrapolation of results whose step halves from one to the next.
class Extrapolation {
 public:
  /// The results that an error estimate needs.
  static constexpr int least_results = 4;

  /// `gain` is 2^p for a scheme of order p.
  void add(double result, double gain) {
    const double limit = count_ == 0 ? result : result + (result - last_) / (gain - 1);
    changes_ = {std::abs(limit - limit_), changes_[0], changes_[1]};
    last_ = result;
    limit_ = limit;
    ++count_;
  }

  [[nodiscard]] int results() const { return count_; }
  [[nodiscard]] double limit() const { return limit_; }

  /// How far the limit is from the last result.
  [[nodiscard]] double correction() const { return std::abs(limit_ - last_); }

  /// How far the limit moved with the last result, or with one or two before it.
  [[nodiscard]] double change(int age) const { return changes_[age]; }

  /// An estimate of the limit's error, or infinity. Kinks make the error wander, so the latest
  /// change can be small by luck, and the earlier ones count too.
  [[nodiscard]] double error() const {
    const double oldest = count_ > least_results ? changes_[2] : 0;
    if (count_ < least_results || !std::isfinite(changes_[0] + changes_[1] + oldest)) {
      return std::numeric_limits<double>::infinity();
    }
    return std::max({1.5 * changes_[0], 0.5 * changes_[1], 0.1 * oldest});
  }

 private:
  double last_ = 0;
  double limit_ = 0;
  std::array<double, 3> changes_{};  ///< of the limit, the latest first
  int count_ = 0;
};

}  // namespace yoke::bsde
