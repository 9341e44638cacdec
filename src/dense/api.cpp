#include "dense/dense.hpp"
#include "yoke/lu.hpp"

namespace yoke {

std::vector<std::int64_t> lu_factor(Context& context, MatrixView<double> a) {
  return lu::factor(context.state(), a);
}

void lu_solve(Context& context, MatrixView<const double> factors,
              std::span<const std::int64_t> pivots, MatrixView<double> b) {
  lu::solve(context.state(), factors, pivots, b);
}

}  // namespace yoke
