// time-bsde DEVICE [GROUP...]: the solvers' accuracy and speed, each beside its target.
// The groups are accuracy, exercise and picard.

#include "../target_table.hpp"
#include "bsde/equation/methods.hpp"
#include "bsde/known_equations.hpp"

namespace yoke::bench {
namespace {

using test::KnownEquation;

class Targets : public TargetTable {
 public:
  using TargetTable::TargetTable;

  void accuracy() {
    for (const double drift : {0.05, 0.3}) {
      const KnownEquation known = test::two_rate_spread(drift);
      at_most(fmt::format("{} by formulas, drift {}: error", known.name, drift),
              std::abs(bsde::solve(context_, known.equation, {1e-6}).y0 - known.y0), 3e-6);
    }
    for (const auto& [name, equation, y0, z0] : test::smooth_equations()) {
      const BsdeSolution coarse = bsde::solve(context_, equation, {.steps = 128});
      const BsdeSolution fine = bsde::solve(context_, equation, {.steps = 256});
      at_least(fmt::format("{} equation: order in Y", name),
               std::log2((coarse.y0 - y0) / (fine.y0 - y0)), 1.9);
      at_least("  in Z", std::log2((coarse.z0[0] - z0) / (fine.z0[0] - z0)), 1.9);
    }
  }

  void exercise() {
    std::vector<KnownEquation> cases{test::max_call(2), test::max_call(5),
                                     test::bermudan_geometric_call()};
    if (!is_host())
      cases.insert(cases.end(),
                   {test::american_geometric_call(7), test::american_geometric_call(100)});
    for (const KnownEquation& known : cases) {
      const Stopwatch clock;
      const BsdeSolution solution = bsde::solve(context_, known.equation, {});
      at_most(fmt::format("{}, d = {}: {:.4f} +- {:.4f}, % off", known.name,
                          known.equation.dimension, solution.y0, solution.error),
              100 * std::abs(solution.y0 / known.y0 - 1), 0.3);
      timed("  s", clock.seconds(), known.equation.dimension == 5 ? 1 : 0);
      note_compilation();
    }
  }

  void picard() {
    const int seeds = is_host() ? 1 : 5;
    for (const auto& [known, percent, seconds] :
         {std::tuple(test::default_risk(), 0.1, 2.0),
          {test::two_rate_basket(), is_host() ? 2 : 0.4, 10.0}}) {
      for (int seed = 1; seed <= seeds; ++seed) {
        const Stopwatch clock;
        const double tolerance = percent / 100 * known.y0;
        const BsdeSolution solution =
            bsde::solve(context_, known.equation, {tolerance, static_cast<std::uint64_t>(seed)});
        at_most(fmt::format("{}, seed {}: {:.4f} +- {:.4f}, off by", known.name, seed, solution.y0,
                            solution.error),
                std::abs(solution.y0 - known.y0), std::min(tolerance, solution.error));
        timed("  s", clock.seconds(), seconds);
        if (seed == 1) note_compilation();
      }
      context_.ledger().clear();
    }
  }

 private:
  void note_compilation() {
    for (const Step& step : context_.ledger().steps()) {
      if (step.name == "compile") note("  of which compiling", step.seconds);
    }
    context_.ledger().clear();
  }
};

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  using yoke::bench::Targets;
  return yoke::bench::run_groups<Targets>({argv, argv + argc}, {{"accuracy", &Targets::accuracy},
                                                                {"exercise", &Targets::exercise},
                                                                {"picard", &Targets::picard}});
}
