// cholmod-client-native FILE [cpu]: what client.c does, through yoke's own API.

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "gallery/named_input.hpp"
#include "yoke/yoke.hpp"

int main(int argc, char** argv) try {
  if (argc < 2) throw yoke::InputError("name a file");
  yoke::Context context({.device = argc > 2 ? argv[2] : "cuda"});
  const yoke::SparseMatrix lower =
      yoke::io::read_hermitian(argv[1], {}, {.pattern = yoke::io::PatternValues::laplacian}).matrix;
  if (lower.is_complex) throw yoke::InputError("the matrix must be real");
  const yoke::SparseView<double> a{lower.rows, lower.cols, lower.starts.data(),
                                   lower.indices.data(), lower.values.data()};
  yoke::Cholesky<double> cholesky(context, a);
  cholesky.factor(a);
  std::vector<double> x(a.rows, 1);
  cholesky.solve({x.data(), a.rows, 1});
  fmt::print("norm of x: {:.12e}\n",
             std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0)));
} catch (const yoke::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
