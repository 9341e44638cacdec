// `SparseSolver<double>` in mixed precision beside full: time-mixed-precision DEVICE [INPUT...]

#include "comparison.hpp"

namespace yoke::bench {
namespace {

struct Figures {
  double bytes = 0;
  double refactor = 0;
  double solve = 0;
  int refinements = 0;
  std::string fallback;  ///< why it did not keep its precision
};

Figures measure(Context& context, const GeneralSystem& system, SparsePrecision precision) {
  const auto& [starts, indices, values] = system.by_columns;
  const SparseView<double> a{system.n, system.n, starts.data(), indices.data(), values.data()};
  SparseSolver<double> solver(
      context, a,
      {.storage = system.is_symmetric ? SparseStorage::lower : SparseStorage::whole,
       .precision = precision});
  Figures found{.bytes = solver.analysis().host_bytes + solver.analysis().device_bytes,
                .refactor = best_seconds(5, 1, [&] { solver.refactor(a); })};
  std::vector<double> x;
  found.solve = best_seconds(5, 0.3, [&] {
    x = system.b;
    found.refinements = solver.solve({x.data(), system.n, 1}).refinements;
  });
  if (!(system.row_backward_error(x) <= 2e-14)) throw NumericalError("the answer is wrong");
  if (solver.precision() != precision) found.fallback = solver.precision_reason();
  return found;
}

void compare_precisions(std::span<char*> arguments) {
  Context context({.device = arguments.empty() ? "auto" : arguments.front()});
  std::vector<std::string> names{"gallery:cube", "gallery:shell", "gallery:stokes",
                                 "gallery:convection"};
  if (arguments.size() > 1) names.assign(arguments.begin() + 1, arguments.end());
  fmt::print(
      "| matrix | share of the memory | refactor, ms: mixed | full | ratio | solve, ms: mixed | "
      "full "
      "| refinements |\n|---|--:|--:|--:|--:|--:|--:|--:|\n");
  GeometricMean mean;
  for (const std::string& name : names) {
    const GeneralSystem system(name);
    if (system.is_complex) throw InputError(name + " is complex");
    const Figures mixed = measure(context, system, SparsePrecision::mixed);
    if (!mixed.fallback.empty()) {
      fmt::print("| {} | full precision: {} |\n", system.name, mixed.fallback);
      continue;
    }
    const Figures full = measure(context, system, SparsePrecision::full);
    fmt::print("| {} | {:.2f} | {} | {:.2f} | {:.2f} | {} |\n", system.name,
               mixed.bytes / full.bytes, ratio_cells(mixed.refactor, full.refactor, mean),
               1e3 * mixed.solve, 1e3 * full.solve, mixed.refinements);
  }
  fmt::print("| geometric mean | | | | {:.2f} | | | |\n", mean.value());
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::guarded(
      [&] { yoke::bench::compare_precisions(std::span(argv, argc).subspan(1)); });
}
