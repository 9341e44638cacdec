// Solves a saddle-point system, and then another with the same pattern.

#include <iostream>
#include <vector>
#include <yoke/yoke.hpp>

int main() {
  const std::vector<int> starts{0, 2, 3}, rows{0, 1, 0};
  std::vector<double> values{4, 2, 2};  // [4 2; 2 0], by columns
  const yoke::SparseView<double> a{2, 2, starts.data(), rows.data(), values.data()};

  yoke::Context context;
  yoke::SparseSolver<double> solver(context, a);  // chooses LDL', analyzes and factors
  std::vector<double> b{8, 2};
  solver.solve({b.data(), 2, 1});
  std::cout << "x = " << b[0] << ' ' << b[1] << '\n';               // x = 1 2
  std::cout << "negative: " << solver.inertia()->negative << '\n';  // negative: 1

  values[2] = 1;  // to [4 1; 2 0], which takes LU
  solver.refactor(a);
  b = {20, 3};
  solver.solve({b.data(), 2, 1}, yoke::Operator::transpose);
  std::cout << "x = " << b[0] << ' ' << b[1] << '\n';  // x = 3 4
}
