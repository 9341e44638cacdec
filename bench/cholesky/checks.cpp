// time-checks [INPUT...]: the phases of the sparse solver that check their results, as a Markdown
// table. YOKE_DEVICE names the device, and all arrays are on the host.
//
// It times only what every release has. So the cost of the checks is the ratio to a run with an
// earlier libyoke on LD_LIBRARY_PATH. Link that release's core into it, with -Bsymbolic, because
// this program's readers need today's libyoke-core.

#include "standard_set.hpp"

namespace yoke::bench {
namespace {

/// Negates every third diagonal entry, which leads its column.
Problem indefinite(Problem problem) {
  for (Index j = 0; j < problem.n; j += 3) problem.values[problem.starts[j]] *= -1;
  return problem;
}

/// The first factorization, a refactorization and a solve, in ms.
std::string time_phases(Context& context, const Problem& problem, bool ldl) {
  const SparseView<double> a = problem.view();
  Cholesky<double> solver(context, a, {.ldl = ldl});
  const double first = best_seconds(1, 1, [&] { solver.factor(a); });
  const double refactor = best_seconds(200, 1, [&] { solver.factor(a); });
  std::vector<double> x;
  const double solve = best_seconds(200, 0.3, [&] {
    x.assign(problem.n, 1);
    solver.solve({x.data(), problem.n, 1});
  });
  problem.verify(x.data());
  return fmt::format("{:.3f} | {:.3f} | {:.3f}", 1e3 * first, 1e3 * refactor, 1e3 * solve);
}

void time_checks(std::span<char*> arguments) {
  Context context;
  time_phases(context, Problem("gallery:cube,grid=30"), false);
  fmt::print(
      "On {}. Times are in ms.\n\n"
      "| matrix | first factor | refactor | solve | indefinite: first | refactor | solve |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n",
      context.last_device().name);
  for (const std::string& name : inputs(arguments)) {
    const Problem problem(name);
    const std::string definite = time_phases(context, problem, false);
    fmt::print("| {} | {} | {} |\n", problem.name, definite,
               time_phases(context, indefinite(problem), true));
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  namespace bench = yoke::bench;
  return bench::guarded([&] { bench::time_checks(std::span(argv, argc).subspan(1)); });
}
