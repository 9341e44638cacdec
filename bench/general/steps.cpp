// Where `SparseSolver`'s time goes, with no peer: time-sparse-solver DEVICE [INPUT...]

#include "comparison.hpp"

namespace yoke::bench {
namespace {

template <class T>
void time_steps(Context& context, const GeneralSystem& system) {
  std::optional<OwnSolver<T>> own;
  const double whole = best_seconds(5, 1, [&] {
    own.reset();
    context.clear_ledger();
    own.emplace(context, system).solve(0);
  });
  std::string steps;
  for (const Step& step : context.ledger()) {
    if (step.seconds > whole / 50)
      steps += fmt::format("{} {:.2f} ({}); ", step.name, 1e3 * step.seconds, step.calls);
  }
  const double refactor = best_seconds(200, 0.2, [&] { own->refactor(); });
  const double solve = best_seconds(200, 0.2, [&] { own->solve(0); });
  const double both = best_seconds(200, 0.2, [&] {
    own->refactor();
    own->solve(0);
  });
  std::vector<double> x = system.b;
  const Accuracy accuracy = own->solver.solve({reinterpret_cast<T*>(x.data()), system.n, 1});
  const CholeskyAnalysis& plan = own->solver.analysis();
  fmt::print("| {} | {} | {} | {:.2f} | {:.3f} | {:.3f} | {:.3f} | {} | {} |\n", system.name,
             plan.factor_entries, plan.supernodes, 1e3 * whole, 1e3 * refactor, 1e3 * solve,
             1e3 * both, accuracy.refinements, steps);
}

void time_all(int count, char** words) {
  const std::span arguments(words + std::min(count, 2), words + count);
  Context context({.device = count > 1 ? words[1] : "auto"});
  fmt::print(
      "| matrix | factor's entries | supernodes | whole, ms | refactor | solve | both | "
      "refinements "
      "| steps of the whole (calls) |\n|---|--:|--:|--:|--:|--:|--:|--:|---|\n");
  for (const std::string& name : general_inputs(arguments)) {
    try {
      const GeneralSystem system(name);
      system.is_complex ? time_steps<Complex>(context, system)
                        : time_steps<double>(context, system);
    } catch (const Error& error) {
      fmt::print("| {} | {} |\n", name, error.what());
    }
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int count, char** words) {
  yoke::bench::time_all(count, words);
}
