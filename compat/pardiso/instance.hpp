#pragma once

#include <optional>
#include <string>
#include <vector>

#include "yoke/sparse_solver.hpp"

namespace yoke::pardiso {

/// What one of PARDISO's handles holds: the pattern of a symmetric matrix, and its latest factor.
class Instance {
 public:
  /// Takes the upper triangle by rows, counted from 1. Pivots are planned from values, so the
  /// analysis proper waits for the first `factor`.
  Instance(int n, const int* row_starts, const int* columns);

  /// Throws `NumericalError` if the matrix is singular to working precision.
  Inertia factor(const double* values);

  /// Overwrites `b`, which has `count` columns.
  void solve(double* b, int count);

  [[nodiscard]] int n() const { return static_cast<int>(starts_.size()) - 1; }

  /// A line on the present factor: its size, and where it was computed.
  [[nodiscard]] std::string describe_factor() const;

  /// A line for each kind of step so far, with its device and its time.
  [[nodiscard]] std::string describe_steps() const;

 private:
  std::vector<int> starts_;
  std::vector<int> indices_;
  Context context_;
  std::optional<SparseSolver<double>> solver_;
};

}  // namespace yoke::pardiso
