#include "pricing/grid_refinement.hpp"

#include "pricing/plan.hpp"
#include "pricing/readout.hpp"

namespace yoke::pricing {
namespace {

/// The relative error from aliasing and truncated tails, which refinement does not reduce.
constexpr double relative_floor = 1e-8;

/// Beyond this many steps, finite differences resolve an exercise boundary at less cost.
constexpr int max_steps_for_greeks = 2048;

/// From this many steps on, zooming separates the spot from an exercise boundary at less cost than
/// further steps do.
constexpr int min_steps_to_zoom = 128;
constexpr int zoom_stages = 3;

/// A spot that is this near to the exercise boundary, in standard deviations, is on it. The second
/// holds if the last sweep has not told on which side it lies.
constexpr double on_the_boundary = 3e-4;
constexpr double on_the_boundary_at_last = 3e-3;

}  // namespace

GridRefinement::GridRefinement(const Terms& terms, Goal goal, int workspace_limit)
    : terms_(&terms), goal_(goal), workspace_limit_(workspace_limit) {
  go_to(terms.first_steps);
}

void GridRefinement::go_to(int steps) {
  next_.steps = steps;
  next_node_steps_ = size_task(*terms_, next_);
}

bool GridRefinement::can_refine() const {
  return next_.steps <= max_steps(*terms_) && next_.nodes <= max_nodes &&
         workspace_size(*terms_, next_.nodes) <= workspace_limit_;
}

bool GridRefinement::is_finished() const {
  if (!can_refine()) return true;
  if (value_.results() < Extrapolation::min_results) return false;
  const Accuracy accuracy(*terms_, goal_);
  const Estimate found = estimate();
  if (terms_->dates != Terms::american || next_.steps <= max_steps_for_greeks) {
    return accuracy.accepts(found);
  }
  return accuracy.accepts_price(found) ||
         (is_near_boundary() && !is_extrapolated() && goal_.wanted != Wanted::price);
}

Task GridRefinement::next_task(int contract, double& node_steps) {
  Task task = next_;
  task.contract = contract;
  node_steps += next_node_steps_;
  go_to(2 * task.steps);
  return task;
}

void GridRefinement::add(const SweepResult& result) {
  const double gain = gain_of(*terms_);
  value_.add(result.jet.value, gain);
  slope_.add(result.jet.slope, gain);
  curve_.add(result.jet.curve, gain);
  theta_.add(theta_of(*terms_, result.jet), gain);
  finest_ = result;
  const bool can_zoom = next_.zoom == 0 && terms_->is_exercisable_today() &&
                        terms_->rule != Rule::binomial && finest_steps() >= min_steps_to_zoom &&
                        value_.results() >= Extrapolation::min_results;
  if (!can_zoom || !is_near_boundary() || Accuracy(*terms_, goal_).accepts(estimate())) return;
  value_ = slope_ = curve_ = theta_ = {};
  next_.zoom = zoom_stages;
  go_to(2 * terms_->first_steps);
}

GridSize GridRefinement::finest_today() const {
  const Task finest{.steps = next_.steps / 2, .zoom = next_.zoom};
  return {*terms_, finest, stage_of(*terms_, finest, 0)};
}

bool GridRefinement::is_exercised() const {
  const Jet payoff = terms_->claim.at(terms_->spot);
  const bool has_reason = cost_of_waiting(*terms_) > 0 || terms_->spot == terms_->claim.anchor();
  return terms_->is_exercisable_today() && has_reason && finest_.jet.value <= payoff.value;
}

bool GridRefinement::is_near_boundary() const {
  const double stride = terms_->rule == Rule::binomial ? 2 : 1;
  if (!is_exercised()) return finest_.clearance < boundary_layer * stride;
  const double to_kink = distance_to_convex_kink(*terms_) / finest_today().spacing;
  return std::fmin(finest_.clearance, to_kink) < 2.5 * stride;
}

/// Whether the results are those of holding, on whichever side of the boundary the spot lies.
bool GridRefinement::is_extrapolated() const {
  return finest_.held_side != 0 && cost_of_waiting(*terms_) > 0 &&
         distance_to_convex_kink(*terms_) > 2 * boundary_layer * finest_today().spacing;
}

/// Beside the boundary, value minus payoff is a parabola whose vertex is on it. So the sign of its
/// slope tells on which side the spot lies, far more finely than the nodes do.
Estimate GridRefinement::decide_exercise(const Estimate& held) const {
  const Jet payoff = terms_->claim.at(terms_->spot);
  const double excess = finest_.held_side * (held.slope.value - payoff.slope);
  const double doubt = 2 * held.slope.error;
  if (excess > doubt) return held;
  if (excess < -doubt) return exercised(*terms_);
  const double curve = 2 * cost_of_waiting(*terms_) / std::pow(terms_->period(0).volatility, 2);
  const double distance = (std::abs(excess) + doubt) / curve;
  Estimate estimate = exercised(*terms_);
  estimate = {.price = {payoff.value, estimate.price.error + curve * distance * distance},
              .slope = {payoff.slope, curve * distance}};
  const double limit =
      next_.steps > max_steps_for_greeks ? on_the_boundary_at_last : on_the_boundary;
  if (distance < limit * deviation_of(*terms_)) estimate.curve.error = 0;
  return estimate;
}

/// Kinks that move between the nodes add errors of irregular sign. The changes of the limit can
/// miss those by chance, so their usual size counts as well. The factors are empirical.
double GridRefinement::irregular_error() const {
  const double first_order = (gain_of(*terms_) - 1) * value_.correction();
  const double of_exercise = 2.2 * first_order / std::sqrt(finest_steps());
  if (terms_->rule == Rule::gaussian) return of_exercise;
  // A fixed grid does not correct the kink of the driver, s |cash|.
  const double move = std::min(deviation_of(*terms_), 1.0);
  const double slope_of_cash = size_of(*terms_) / (terms_->claim.digital != 0 ? move * move : move);
  const double charge = std::abs(terms_->half_spread) * terms_->maturity;
  const double spacing =
      deviation_of(*terms_) / (std::sqrt(finest_steps()) * node_density(terms_->rule));
  return of_exercise + 0.005 * charge * slope_of_cash * std::pow(std::min(spacing, 1.0), 2);
}

Figure GridRefinement::price() const {
  const double of_steps =
      (terms_->rule == Rule::gaussian ? 0.7 : 1) * value_.error() + irregular_error();
  const double floor = relative_floor * (std::abs(value_.limit()) + 1e-4 * size_of(*terms_));
  return {value_.limit(), of_steps + floor + truncation_error(*terms_)};
}

Estimate GridRefinement::estimate() const {
  if (value_.results() < Extrapolation::min_results) return {};
  Estimate estimate{.price = price(),
                    .slope = {slope_.limit(), slope_.error()},
                    .curve = {curve_.limit(), curve_.error()},
                    .theta = {theta_.limit(), theta_.error()}};
  const Jet payoff = terms_->claim.at(terms_->spot);
  if (is_extrapolated()) {
    estimate = decide_exercise(estimate);
  } else if (is_near_boundary()) {
    // The perturbation is bounded by the cost of delaying exercise for one step.
    const double step = finest_today().variance / std::pow(terms_->period(0).volatility, 2);
    const double cost = std::abs(cost_of_waiting(*terms_)) * step;
    estimate = {.price = {std::max(value_.limit(), payoff.value), estimate.price.error + cost}};
  } else if (is_exercised()) {
    estimate = exercised(*terms_);
  }
  estimate.method = terms_->rule == Rule::binomial ? Quote::Method::binomial : Quote::Method::theta;
  return estimate;
}

}  // namespace yoke::pricing
