// The C++ calls that peers.py times beside Python's, on the same arrays and in the same process.
// Each returns the seconds of its quickest run. A solve or an FFT on the host makes a new result,
// as Python does. On a GPU it is given one, since CuPy takes its own from a pool.

#include <algorithm>
#include <limits>

#include "core/array.hpp"
#include "core/stopwatch.hpp"
#include "device/context_state.hpp"
#include "yoke/yoke.hpp"

namespace yoke::bench {
namespace {

Context& shared_context() {
  static Context context;
  return context;
}

template <class Call>
double best_seconds(int runs, Call call) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    const Stopwatch watch;
    call();
    best = std::min(best, watch.seconds());
  }
  return best;
}

template <class Solver>
void solve_copy(Solver& solver, const double* b, double* x, int n, Memory memory) {
  if (memory == Memory::host) {
    Array<double> copy(b, b + n);
    solver.solve({copy.data(), n, 1});
    return;
  }
  device::Device& gpu = shared_context().state().place_with(x, {});
  gpu.queue(device::Priority::high).copy(device::Copy::array(b, x, n));
  solver.solve({.data = x, .rows = n, .cols = 1, .memory = memory});
}

}  // namespace

/// `phase` is 0 from the matrix to the answer, 1 to refactor and solve, and 2 to solve.
extern "C" YOKE_API double time_sparse(int runs, Memory memory, int phase, int n, const int* starts,
                                       const int* rows, const double* values, const double* b,
                                       double* x) {
  const SparseView<double> a{n, n, starts, rows, values, memory};
  if (phase == 0) {
    return best_seconds(runs, [&] {
      SparseSolver solver(shared_context(), a);
      solve_copy(solver, b, x, n, memory);
    });
  }
  SparseSolver solver(shared_context(), a);
  return best_seconds(runs, [&] {
    if (phase == 1) solver.refactor(a);
    solve_copy(solver, b, x, n, memory);
  });
}

extern "C" YOKE_API double time_dense(int runs, Memory memory, int n, const double* a,
                                      const double* b, double* x) {
  return best_seconds(runs, [&] {
    DenseSolver<double> solver(shared_context(), {a, n, n, n, Layout::row_major, memory});
    solve_copy(solver, b, x, n, memory);
  });
}

extern "C" YOKE_API double time_fft(int runs, Memory memory, int batch, int n,
                                    const std::complex<double>* x, std::complex<double>* y) {
  const FftPlan plan(FftKind::forward, {{batch, n}, {1}});
  return best_seconds(runs, [&] {
    if (memory == Memory::device) return plan.execute(shared_context(), x, y, memory);
    Array<double> result(Index{2} * batch * n);
    plan.execute(shared_context(), x, reinterpret_cast<std::complex<double>*>(result.data()));
  });
}

extern "C" YOKE_API double time_transpose(int runs, Memory memory, int n, int entries,
                                          const int* starts, const int* rows, const double* values,
                                          int* new_starts, int* new_rows, double* new_values) {
  return best_seconds(runs, [&] {
    transpose_matrix(shared_context(), {n, n, starts, rows, memory, entries},
                     {IndexOutput(new_starts), IndexOutput(new_rows)}, {values, new_values});
  });
}

/// American puts that differ in their spots.
extern "C" YOKE_API double time_price(int runs, Memory /*memory*/, int count, const double* spots) {
  std::vector<Contract> book(
      count, {Contract::Payoff::put, Contract::Exercise::american, 0, 40, 1, 0.2, 0.06});
  for (int k = 0; k < count; ++k) book[k].spot = spots[k];
  return best_seconds(runs, [&] { static_cast<void>(price(shared_context(), book)); });
}

}  // namespace yoke::bench
