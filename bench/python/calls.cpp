// The C++ calls that peers.py times beside Python's, on the same arrays and in the same process.
// Each returns the seconds of its quickest run.

#include <algorithm>
#include <limits>

#include "core/stopwatch.hpp"
#include "yoke/yoke.hpp"

namespace {

yoke::Context& shared_context() {
  static yoke::Context context;
  return context;
}

template <class Prepare, class Call>
double best_seconds(int runs, Prepare prepare, Call call) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    prepare();
    const yoke::Stopwatch watch;
    call();
    best = std::min(best, watch.seconds());
  }
  return best;
}

}  // namespace

/// `phase` is 0 from the matrix to the answer, 1 to refactor and solve, and 2 to solve. `reset`
/// puts the right-hand side into `x`, and is not timed.
extern "C" YOKE_API double time_sparse(int runs, int phase, int n, const int* starts,
                                       const int* rows, const double* values, double* x,
                                       bool is_on_gpu, void (*reset)()) {
  const yoke::Memory memory = is_on_gpu ? yoke::Memory::device : yoke::Memory::host;
  const yoke::SparseView<double> a{n, n, starts, rows, values, memory};
  const yoke::MatrixView<double> b{.data = x, .rows = n, .cols = 1, .memory = memory};
  if (phase == 0) {
    return best_seconds(runs, reset, [&] { yoke::SparseSolver(shared_context(), a).solve(b); });
  }
  yoke::SparseSolver solver(shared_context(), a);
  return best_seconds(runs, reset, [&] {
    if (phase == 1) solver.refactor(a);
    solver.solve(b);
  });
}

extern "C" YOKE_API double time_dense(int runs, int n, const double* a, double* x, bool is_on_gpu,
                                      void (*reset)()) {
  const yoke::Memory memory = is_on_gpu ? yoke::Memory::device : yoke::Memory::host;
  return best_seconds(runs, reset, [&] {
    yoke::DenseSolver<double>(shared_context(), {a, n, n, n, yoke::Layout::row_major, memory})
        .solve({.data = x, .rows = n, .cols = 1, .memory = memory});
  });
}

extern "C" YOKE_API double time_fft(int runs, int batch, int n, const std::complex<double>* x,
                                    std::complex<double>* y, bool is_on_gpu) {
  const yoke::FftPlan plan(yoke::FftKind::forward, {{batch, n}, {1}});
  const yoke::Memory memory = is_on_gpu ? yoke::Memory::device : yoke::Memory::host;
  return best_seconds(runs, [] {}, [&] { plan.execute(shared_context(), x, y, memory); });
}

extern "C" YOKE_API double time_transpose(int runs, int n, int entries, const int* starts,
                                          const int* rows, const double* values, int* new_starts,
                                          int* new_rows, double* new_values, bool is_on_gpu) {
  const yoke::Memory memory = is_on_gpu ? yoke::Memory::device : yoke::Memory::host;
  return best_seconds(
      runs, [] {},
      [&] {
        transpose_matrix(shared_context(), {n, n, starts, rows, memory, entries},
                         {new_starts, new_rows}, {values, new_values});
      });
}
