// Solves a dense system, and says where the work ran.

#include <iostream>
#include <vector>
#include <yoke/yoke.hpp>

int main() {
  yoke::Context context;              // make one, and reuse it
  std::vector<double> a{1, 3, 2, 4};  // [1 2; 3 4], by columns
  std::vector<double> b{5, 11};

  const auto pivots = yoke::lu_factor(context, {a.data(), 2, 2});
  yoke::lu_solve(context, {a.data(), 2, 2}, pivots, {b.data(), 2, 1});

  std::cout << "x = " << b[0] << ' ' << b[1] << '\n';  // x = 1 2
  std::cout << context.last_device().id << ": " << context.last_device().reason << '\n';
}
