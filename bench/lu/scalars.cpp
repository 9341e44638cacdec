// `DenseSolver` in each scalar, from a matrix on the host: time-dense-solver DEVICE ORDER...

#include <fmt/format.h>

#include <string>
#include <vector>

#include "core/norms.hpp"
#include "core/scalar.hpp"
#include "core/stopwatch.hpp"
#include "yoke/dense_solver.hpp"

namespace yoke::bench {
namespace {

/// The best of three runs. The solver checks each answer itself.
template <class T>
void time_scalar(Context& context, const char* name, Index n) {
  std::vector<T> a(n * n);
  for (Index k = 0; k < n * n; ++k) a[k] = static_cast<Real<T>>(probe_entry(k));
  for (Index k = 0; k < n; ++k) a[k * n + (k + 1) % n] += static_cast<Real<T>>(std::sqrt(4 * n));
  double whole = HUGE_VAL;
  double panels = HUGE_VAL;
  double solve = HUGE_VAL;
  for (int run = 0; run < 3; ++run) {
    context.clear_ledger();
    const Stopwatch to_factor;
    DenseSolver<T> solver(context, {a.data(), n, n});
    whole = std::min(whole, to_factor.seconds());
    for (const Step& step : context.ledger()) {
      if (step.name == "panel") panels = std::min(panels, step.seconds);
    }
    std::vector<T> b(n, 1);
    const Stopwatch to_solve;
    solver.solve({b.data(), n, 1});
    solve = std::min(solve, to_solve.seconds());
  }
  fmt::print("| {} | {} | {:.2f} | {:.2f} | {:.2f} |\n", n, name, 1e3 * whole, 1e3 * panels,
             1e3 * solve);
}

void time_all(int count, char** words) {
  Context context({.device = count > 1 ? words[1] : "auto"});
  fmt::print("| N | scalar | factor, ms | of which panels | solve |\n|--:|---|--:|--:|--:|\n");
  for (int k = 2; k < count; ++k) {
    const Index n = std::stol(words[k]);
    time_scalar<float>(context, "float", n);
    time_scalar<double>(context, "double", n);
    time_scalar<ComplexFloat>(context, "complex float", n);
    time_scalar<Complex>(context, "complex double", n);
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int count, char** words) {
  yoke::bench::time_all(count, words);
}
