// Factors a sparse matrix, solves, and then changes the factor without factoring again.

#include <iostream>
#include <vector>
#include <yoke/yoke.hpp>

int main() {
  const std::vector<int> starts{0, 2, 3}, rows{0, 1, 1};
  const std::vector<double> values{4, 2, 10};  // the lower triangle of [4 2; 2 10], by columns
  const yoke::SparseView<double> a{2, 2, starts.data(), rows.data(), values.data()};

  yoke::Context context;
  yoke::Cholesky<double> cholesky(context, a);  // analyze once
  cholesky.factor(a);                           // again whenever the values change
  std::vector<double> b{8, 22};
  cholesky.solve({b.data(), 2, 1});
  std::cout << "x = " << b[0] << ' ' << b[1] << '\n';  // x = 1 2

  const std::vector<double> w{1, 1};
  cholesky.update({2, 1, starts.data(), rows.data(), w.data()});  // to A + w w' = [5 3; 3 11]
  b = {27, 53};
  cholesky.solve({b.data(), 2, 1});
  std::cout << "x = " << b[0] << ' ' << b[1] << '\n';  // x = 3 4
}
