// Times the transposition of a gallery matrix, and prints the seconds and the result's checksums.
// `input` writes the matrix instead, for SciPy: the order, the starts and the indices, in 32 bits.

#include <Eigen/SparseCore>
#include <cstdio>
#include <string>

#include "timing.hpp"
#include "yoke/transpose.hpp"

namespace yoke::bench {
namespace {

/// From `malloc`, and not initialized, like the results of the peers.
struct Columns {
  Eigen::VectorXi starts;
  Eigen::VectorXi indices;
  Eigen::VectorXd values;
};

Columns room_for(const Rows& a) {
  return {Eigen::VectorXi(a.n + 1), Eigen::VectorXi(a.indices.size()),
          Eigen::VectorXd(a.values.size())};
}

void time_yoke(const Rows& a, double patience, bool reuse_output) {
  Context context({.device = "cpu"});
  const auto transposed = [&](Columns b) {
    transpose_matrix(context, {a.n, a.n, a.starts.data(), a.indices.data()},
                     {b.starts.data(), b.indices.data()}, {a.values.data(), b.values.data()});
    return b;
  };
  Columns b;
  double seconds = 0;
  if (reuse_output) {
    b = transposed(room_for(a));
    bool done = false;
    seconds = best_seconds(patience, done, [&] {
      b = transposed(std::move(b));
      return true;
    });
  } else {
    seconds = best_seconds(patience, b, [&] { return transposed(room_for(a)); });
  }
  print_timing(seconds, a, b.starts.data(), b.indices.data(), b.values.data());
}

void time_eigen(const Rows& a, double patience) {
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> by_rows(
      a.n, a.n, std::ssize(a.indices), a.starts.data(), a.indices.data(), a.values.data());
  std::unique_ptr<Eigen::SparseMatrix<double>> b;
  const double seconds = best_seconds(
      patience, b, [&] { return std::make_unique<Eigen::SparseMatrix<double>>(by_rows); });
  print_timing(seconds, a, b->outerIndexPtr(), b->innerIndexPtr(), b->valuePtr());
}

void write_input(const Rows& a) {
  const auto write = [](std::span<const std::int32_t> items) {
    if (std::fwrite(items.data(), sizeof items[0], items.size(), stdout) != items.size()) {
      throw InputError("the matrix could not be written");
    }
  };
  write(std::array{static_cast<std::int32_t>(a.n)});
  write(a.starts);
  write(a.indices);
}

void run(std::span<char*> arguments) {
  constexpr const char* usage = "usage: time-transpose MATRIX PATIENCE yoke|reused|Eigen|input";
  if (arguments.size() != 4) throw InputError(usage);
  const Rows a = gallery_matrix(arguments[1]);
  const double patience = std::stod(arguments[2]);
  const std::string_view what = arguments[3];
  if (what == "yoke" || what == "reused") return time_yoke(a, patience, what == "reused");
  if (what == "Eigen") return time_eigen(a, patience);
  if (what == "input") return write_input(a);
  throw InputError(usage);
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::run_program([=] { yoke::bench::run(std::span(argv, argc)); });
}
