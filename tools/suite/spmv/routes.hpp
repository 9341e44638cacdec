#pragma once

#include "suite/spmv/problem.hpp"

namespace yoke::suite::spmv {

/// The ways to multiply on one kind of device.
template <class T>
class Routes {
 public:
  virtual ~Routes() = default;

  /// A row to a work-item, or to a scalar loop.
  [[nodiscard]] virtual Route scalar(const Csr<T>& matrix) = 0;

  /// A row to several work-items, or to the lanes of a vector.
  [[nodiscard]] virtual std::vector<Route> vector(const Csr<T>& matrix) = 0;

  [[nodiscard]] virtual Route ellpack(const Ellpack<T>& matrix) = 0;

  /// Equal shares of the rows and entries together, cutting rows where need be.
  [[nodiscard]] virtual Route balanced(const Csr<T>& matrix) = 0;
};

template <class T>
std::unique_ptr<Routes<T>> cpu_routes(Harness& harness, const Problem<T>& problem);

template <class T>
std::unique_ptr<Routes<T>> kernel_routes(Harness& harness, const Problem<T>& problem, Index lanes);

/// The rows that have ended after so many steps, each of which takes an entry or ends a row.
inline Index rows_ended_by(Index steps, std::span<const std::int32_t> starts) {
  return first_not(std::ssize(starts) - 1,
                   [&](Index row) { return starts[row + 1] + row < steps; });
}

}  // namespace yoke::suite::spmv
