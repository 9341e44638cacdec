#pragma once

// Gaussian elimination for the rows of an implicit step, with and without an obstacle.

#include <span>
#include <vector>

namespace yoke::pricing::implicit {

/// A value for each node, and a zero beyond each end, so that the ends need no rows of their own.
template <class Value>
class NodeValues {
 public:
  explicit NodeValues(int size) : padded_(size + 2) {}

  [[nodiscard]] int size() const { return static_cast<int>(padded_.size()) - 2; }
  Value* data() { return &padded_[1]; }
  [[nodiscard]] const Value* data() const { return &padded_[1]; }
  Value& operator[](int j) { return padded_[j + 1]; }
  const Value& operator[](int j) const { return padded_[j + 1]; }

 private:
  std::vector<Value> padded_;
};

/// The row (excess + lower + upper) x[j] - lower x[j - 1] - upper x[j + 1]. The diagonal is never
/// formed, since on a fine mesh the excess would be lost in it.
struct Row {
  double lower = 0;
  double upper = 0;
  double excess = 0;

  /// `x` points at node j.
  [[nodiscard]] double times(const double* x) const {
    return excess * x[0] + lower * (x[0] - x[-1]) + upper * (x[0] - x[1]);
  }
};

/// `Value` is a number, or a vector of them for several right-hand sides.
class Tridiagonal {
 public:
  explicit Tridiagonal(int size) : steps_(size) {}

  /// Solves A x = b, in place if they are the same.
  template <class Value>
  void solve(std::span<const Row> rows, const Value* b, Value* x) {
    Value solved{};
    double rest = 1;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      steps_[j] = eliminate(rows[j].lower, rows[j].upper, rows[j].excess, rest);
      x[j] = solved = steps_[j].forward(b[j], solved);
    }
    substitute_back(x);
  }

  /// The same, with the rows of the last `solve`.
  template <class Value>
  void solve_again(const Value* b, Value* x) const {
    Value solved{};
    for (std::size_t j = 0; j < steps_.size(); ++j) x[j] = solved = steps_[j].forward(b[j], solved);
    substitute_back(x);
  }

  /// The Brennan-Schwartz method for min(A x - b, x - obstacle) = 0. It eliminates in `direction`,
  /// 1 or -1, and projects on the way back, which finds where each run of active nodes begins.
  /// Where a run ends is taken from `active`, so a caller alternates directions until x is a
  /// solution.
  void project(std::span<const Row> rows, const double* b, const double* obstacle, int direction,
               int* active, double* x) {
    const int size = static_cast<int>(rows.size());
    const int first = direction > 0 ? 0 : size - 1;
    const int end = first + direction * size;
    double rest = 1;
    double solved = 0;
    for (int j = first; j != end; j += direction) {
      if (j + direction != end && active[j] > active[j + direction]) {
        x[j] = solved = obstacle[j];
        steps_[j].ahead = 0;
        rest = 1;
        continue;
      }
      const auto [lower, upper, excess] = rows[j];
      steps_[j] = direction > 0 ? eliminate(lower, upper, excess, rest)
                                : eliminate(upper, lower, excess, rest);
      x[j] = solved = steps_[j].forward(b[j], solved);
    }
    for (int j = end - direction; j != first - direction; j -= direction) {
      const double held = x[j] + steps_[j].ahead * solved;
      active[j] = held <= obstacle[j] ? 1 : 0;
      x[j] = solved = held > obstacle[j] ? held : obstacle[j];
    }
  }

 private:
  /// A row after elimination: x[j] = forward(b[j], y[previous]) + ahead x[next].
  struct Step {
    double per_pivot = 0;
    double behind = 0;
    double ahead = 0;

    template <class Value>
    [[nodiscard]] Value forward(Value b, Value previous) const {
      return b * per_pivot + previous * behind;
    }
  };

  /// `rest` is 1 - `ahead` of the previous step, stored separately to avoid cancellation. It alone
  /// is on the critical path to the next row, so it has its own division.
  static Step eliminate(double behind, double ahead, double excess, double& rest) {
    const double fill = behind * rest;
    const double pivot = (excess + ahead) + fill;
    rest = (excess + fill) / pivot;
    const double per_pivot = 1 / pivot;
    return {per_pivot, behind * per_pivot, ahead * per_pivot};
  }

  template <class Value>
  void substitute_back(Value* x) const {
    Value solved{};
    for (std::size_t j = steps_.size(); j-- > 0;) x[j] = solved = x[j] + solved * steps_[j].ahead;
  }

  std::vector<Step> steps_;
};

}  // namespace yoke::pricing::implicit
