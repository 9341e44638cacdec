#include "pricing/implicit/finite_differences.hpp"

#include <cfloat>

#include "pricing/extrapolation.hpp"
#include "pricing/implicit/scheme.hpp"
#include "pricing/plan.hpp"

namespace yoke::pricing::implicit {
namespace {

/// The smallest feature width in log price that a mesh can resolve; below it nodes coincide.
constexpr double min_detail_for_price = 1e-9;
/// For narrower features, rounding errors can swamp gamma.
constexpr double min_detail_for_greeks = 1e-3;
constexpr int min_results = 3;

/// The results of one contract on meshes that are each twice as fine as the one before.
class MeshRefinement {
 public:
  MeshRefinement(const Terms& terms, Goal goal, double detail)
      : terms_(terms), goal_(goal), detail_(detail), mesh_(terms, detail) {}

  [[nodiscard]] double next_node_steps() const { return mesh_.node_steps(); }

  /// Solves on the next mesh, and returns the estimate from all meshes so far.
  Estimate refine() {
    const MeshResult result = solve_on(mesh_, terms_, goal_.wanted == Wanted::all_greeks);
    const Jet& jet = result.jet;
    const double theta = result.is_exercised ? 0 : theta_of(terms_, jet);
    const auto [vega, rho] = result.sensitivities;
    const std::array values{jet.value, jet.slope, jet.curve, vega, theta, rho};
    Estimate estimate;
    for (std::size_t k = 0; k < values.size(); ++k) {
      limits_[k].add(values[k], 4);
      const bool is_reported_price = k == 0 && !goal_.is_check;
      estimate.*all_figures[k] = {limits_[k].limit(), error_of(limits_[k], is_reported_price)};
    }
    add_rounding(estimate);
    decide_exercise(result, estimate);
    add_boundary_error(result, estimate);
    add_unresolved(result, estimate);
    last_ = result;
    mesh_.refine();
    return estimate;
  }

  /// The rounding error in S^2 d2V/dS2 on the next mesh, for a value of this size.
  [[nodiscard]] double curve_rounding(double size) const {
    return 64 * DBL_EPSILON * size / (cell() * cell());
  }

 private:
  [[nodiscard]] double cell() const { return mesh_.cell_at(0); }

  /// With three results the whole last correction is the error bound, which suffices for a Greek or
  /// a cross-check. A reported price needs the tighter estimate from four. Only an American
  /// option's boundary makes the convergence irregular.
  [[nodiscard]] double error_of(const Extrapolation& limits, bool is_reported_price) const {
    const int needed = is_reported_price ? Extrapolation::min_results : min_results;
    if (limits.results() < needed) return std::numeric_limits<double>::infinity();
    if (!is_reported_price) return limits.change(0) + limits.correction();
    if (terms_.dates == Terms::american) return limits.error();
    return 1.5 * limits.change(0) + 0.25 * limits.change(1) + 0.05 * limits.correction();
  }

  void add_rounding(Estimate& estimate) const {
    const double size = std::abs(estimate.price.value) + std::abs(estimate.slope.value);
    const double in_curve = curve_rounding(size);
    if (std::abs(estimate.curve.value) < in_curve) estimate.curve.value = 0;
    estimate.price.error += 1e-9 * (std::abs(estimate.price.value) + 1e-2 * size_of(terms_));
    estimate.slope.error += in_curve * cell();
    estimate.curve.error += in_curve;
  }

  /// Gamma jumps at an exercise boundary, so the Greeks count only once the boundary moves by less
  /// than its distance from the spot.
  void decide_exercise(const MeshResult& result, Estimate& estimate) const {
    const bool is_on_anchor = mesh_.anchor_node() == mesh_.spot_node();
    const double cost = cost_of_waiting(terms_);
    if (!terms_.is_exercisable_today() || (cost <= 0 && !is_on_anchor)) return;
    if (limits_.front().results() < min_results) return;

    const double move = std::abs(result.clearance - last_.clearance);
    const bool hides_kink = result.is_exercised && distance_to_convex_kink(terms_) < 2 * cell();
    const bool is_decided = result.is_exercised == last_.is_exercised && !hides_kink &&
                            (is_on_anchor || result.clearance > move);
    if (is_decided && result.is_exercised) estimate = exercised(terms_);
    if (is_decided) return;
    // Value minus payoff grows at most linearly in the stock price, and quadratically under smooth
    // pasting.
    const double distance = move + cell();
    const double parabola = cost * std::pow(distance / terms_.period(0).volatility, 2);
    estimate = {.price = estimate.price};
    estimate.price.error += hides_kink ? cell() * size_of(terms_)
                                       : std::fmin(std::abs(parabola), distance * size_of(terms_));
  }

  /// An exercise boundary is moved to the nearest node, which costs up to curve (cell / 2)^2 / 2.
  /// That averages out while the boundary moves. Once it has settled, finer meshes can keep the
  /// same node.
  void add_boundary_error(const MeshResult& result, Estimate& estimate) const {
    if (!mesh_.is_stationary() || terms_.dates != Terms::american) return;
    const double variance = terms_.volatility * terms_.volatility;
    const double settling_rate =
        std::pow(terms_.rate - terms_.dividend, 2) / variance + variance + std::abs(terms_.rate);
    const double settled = std::fmin(0.25 * settling_rate * terms_.maturity, 1.0);
    const double width = mesh_.cell_at(std::min(result.clearance, 20 * detail_of(terms_)));
    estimate.price.error += settled * std::abs(result.jet.curve) * width * width / 8;
  }

  /// Numerical diffusion shrinks only as the square root of the spacing. In the middle of a smeared
  /// jump the price is the same on every mesh, though its slope is not.
  void add_unresolved(const MeshResult& result, Estimate& estimate) const {
    double& error = estimate.price.error;
    if (const double width = mesh_.numerical_diffusion(terms_); width > 0) {
      const double change = std::abs(result.jet.slope - last_.jet.slope);
      const double jump = std::abs(terms_.claim.digital);
      error = 2 * error + change * std::fmin(jump * width, 1 / std::abs(result.jet.slope));
    }
    if (detail_of(terms_) < detail_) error += 2 * detail_of(terms_) * size_of(terms_);
  }

  const Terms& terms_;
  Goal goal_;
  double detail_;
  Mesh mesh_;
  std::array<Extrapolation, all_figures.size()> limits_;
  MeshResult last_;
};

/// Fills in the figures that one contract's estimate lacks.
class Completion {
 public:
  Completion(const Terms& terms, Goal goal, double max_node_steps)
      : terms_(terms), goal_(goal), accuracy_(terms, goal), max_node_steps_(max_node_steps) {}

  [[nodiscard]] double node_steps() const { return node_steps_; }

  Estimate run(Estimate estimate) {
    const double detail = detail_of(terms_);
    estimate = refine(estimate, std::max(detail, min_detail_for_price));
    if (!accuracy_.accepts_price(estimate)) return estimate;
    // If the value turns out to be smooth, wider cells give its Greeks. A kink that they do not
    // resolve keeps them from converging.
    if (detail < min_detail_for_greeks) return refine(estimate, min_detail_for_greeks);
    // The spot may lie so near the exercise boundary that only narrower cells separate them.
    return terms_.dates == Terms::american ? refine(estimate, detail / 50) : estimate;
  }

 private:
  /// Returns `known`, with its missing figures taken from the finest mesh.
  Estimate refine(const Estimate& known, double detail) {
    MeshRefinement meshes(terms_, goal_, detail);
    Estimate completed = known;
    while (is_worth_refining(completed, meshes)) {
      node_steps_ += meshes.next_node_steps();
      completed = known;
      accuracy_.complete(completed, meshes.refine());
    }
    return completed;
  }

  [[nodiscard]] bool is_worth_refining(const Estimate& found, const MeshRefinement& meshes) const {
    if (!accuracy_.accepts_price(found)) return meshes.next_node_steps() <= max_node_steps_;
    // A Bermudan option needs many steps anyway. For other options, Greeks that need so many steps
    // are not converging.
    const double max_for_greeks =
        max_node_steps_ / (terms_.dates > 1 || terms_.period_count > 1 ? 1 : 4);
    const double size = std::fmax(std::abs(found.price.value), std::abs(found.slope.value));
    return !accuracy_.accepts(found) && meshes.next_node_steps() <= max_for_greeks &&
           accuracy_.accepts_curve({found.curve.value, meshes.curve_rounding(size)});
  }

  const Terms& terms_;
  Goal goal_;
  Accuracy accuracy_;
  double max_node_steps_;
  double node_steps_ = 0;
};

}  // namespace

Index complete(const Terms& terms, Goal goal, Estimate& estimate, double max_node_steps) {
  // An American spread or digital needs nodes on both the spot and the anchor. If they are too
  // close for that, use the value at the anchor, since the value is continuous there.
  const double gap = std::abs(std::log(terms.spot / terms.claim.anchor()));
  const bool is_moved = terms.dates == Terms::american && !terms.claim.is_convex() && gap > 0 &&
                        gap < min_detail_for_price;
  Terms moved = terms;
  if (is_moved) moved.spot = terms.claim.anchor();
  Completion completion(moved, goal, max_node_steps);
  estimate = completion.run(estimate);
  if (is_moved && estimate.method == Quote::Method::finite_differences) {
    estimate.price.error +=
        gap * size_of(terms) * (terms.claim.digital != 0 ? 1 / detail_of(terms) : 2);
  }
  return static_cast<Index>(completion.node_steps());
}

}  // namespace yoke::pricing::implicit
