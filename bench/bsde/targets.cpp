// time-bsde DEVICE [GROUP...]: the solvers' accuracy and speed, each beside its target.
// The groups are accuracy, sampled and coverage.

#include "../target_table.hpp"
#include "bsde/equation/methods.hpp"
#include "bsde/known_equations.hpp"

namespace yoke::bench {
namespace {

using test::KnownEquation;

std::vector<KnownEquation> sampled_equations() {
  return {test::max_call(2),           test::max_call(5),    test::max_call_on_unlike_stocks(),
          test::negative_payoff(),     test::hjb(1),         test::hjb(10),
          test::steep_kink(),          test::long_cva(),     test::bermudan_geometric_call(),
          test::forward_with_xva(),    test::default_risk(), test::asian_call(),
          test::bermudan_heston_put(), test::heston_call()};
}

class Targets : public TargetTable {
 public:
  using TargetTable::TargetTable;

  void accuracy() {
    for (const double drift : {0.05, 0.3}) {
      const KnownEquation known = test::two_rate_spread(drift);
      at_most(fmt::format("{} by formulas, drift {}: error", known.name, drift),
              std::abs(bsde::solve(context_, known.equation, {1e-6}).y0 - known.y0), 3e-6);
    }
    for (const auto& [name, equation, y0, z0, doubt] : test::smooth_equations()) {
      const BsdeSolution coarse = bsde::solve(context_, equation, {.steps = 128});
      const BsdeSolution fine = bsde::solve(context_, equation, {.steps = 256});
      at_least(fmt::format("{} equation: order in Y", name),
               std::log2((coarse.y0 - y0) / (fine.y0 - y0)), 1.9);
      at_least("  in Z", std::log2((coarse.z0[0] - z0) / (fine.z0[0] - z0)), 1.9);
    }
  }

  /// At the default tolerance.
  void sampled() {
    for (const KnownEquation& known : sampled_equations()) {
      const Stopwatch clock;
      const BsdeSolution solution = bsde::solve(context_, known.equation, {});
      const double seconds = clock.seconds();
      at_most(fmt::format("{}, d = {}, by {}: {:.6g} is off by", known.name,
                          known.equation.dimension, solution.method, solution.y0),
              std::abs(solution.y0 - known.y0), solution.error + known.doubt);
      at_most("  error", solution.error, solution.tolerance);
      at_most("  s", seconds, 60);
      note_compilation();
    }
  }

  void coverage() {
    for (const KnownEquation& known : sampled_equations()) {
      int covered = 0;
      for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        const BsdeSolution solution = bsde::solve(context_, known.equation, {.seed = seed});
        covered += std::abs(solution.y0 - known.y0) <= solution.error + known.doubt ? 1 : 0;
      }
      at_least(fmt::format("{}, d = {}: of 20 seeds, within the error", known.name,
                           known.equation.dimension),
               covered, 19);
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
                                                                {"sampled", &Targets::sampled},
                                                                {"coverage", &Targets::coverage}});
}
