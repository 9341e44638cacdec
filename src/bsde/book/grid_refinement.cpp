#include "bsde/book/grid_refinement.hpp"

#include "bsde/book/plan.hpp"

namespace yoke::bsde {
namespace {

/// What the sums lose to aliasing and to their cut tails, and no finer grid wins back.
constexpr double relative_floor = 1e-8;

/// Beyond this many steps, finite differences resolve an exercise boundary at less cost.
constexpr int max_steps_for_greeks = 2048;

}  // namespace

GridRefinement::GridRefinement(const Terms& terms, Goal goal, int node_limit)
    : terms_(&terms), goal_(goal), node_limit_(node_limit) {
  go_to(first_steps(terms));
}

void GridRefinement::go_to(int steps) {
  steps_ = steps;
  nodes_ = node_count(*terms_, steps);
}

bool GridRefinement::can_refine() const {
  return steps_ <= most_steps(*terms_) && nodes_ <= node_limit_;
}

bool GridRefinement::is_finished() const {
  if (!can_refine()) return true;
  if (value_.results() < Extrapolation::least_results) return false;
  const Accuracy accuracy(*terms_, goal_);
  const Estimate found = estimate();
  if (terms_->dates != Terms::american || steps_ <= max_steps_for_greeks) {
    return accuracy.accepts(found);
  }
  return accuracy.accepts_price(found) || (is_near_boundary() && goal_.wanted != Wanted::price);
}

Task GridRefinement::next_task(int contract) {
  const Task task{contract, steps_, nodes_};
  go_to(2 * steps_);
  return task;
}

void GridRefinement::add(const SweepResult& result) {
  const double gain = gain_of(*terms_);
  value_.add(result.jet.value, gain);
  slope_.add(result.jet.slope, gain);
  curve_.add(result.jet.curve, gain);
  theta_.add(theta_of(*terms_, result.jet), gain);
  finest_ = result;
}

double GridRefinement::spacing() const {
  return deviation_of(*terms_) / (std::sqrt(finest_steps()) * node_density(terms_->rule));
}

bool GridRefinement::is_exercised() const {
  const Jet payoff = terms_->claim.at(terms_->spot);
  const bool has_reason = cost_of_waiting(*terms_) > 0 || terms_->spot == terms_->claim.anchor();
  return terms_->dates == Terms::american && has_reason && finest_.jet.value <= payoff.value;
}

/// Exercise at each step, and not between steps, disturbs the value within a few nodes of the
/// boundary. That does not shrink as a power of the step, so extrapolation does not see it.
bool GridRefinement::is_near_boundary() const {
  const double stride = terms_->rule == Rule::binomial ? 2 : 1;
  if (!is_exercised()) return finest_.clearance < 4 * stride;
  return std::min(finest_.clearance, distance_to_convex_kink(*terms_) / spacing()) < 2.5 * stride;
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
  return of_exercise + 0.005 * charge * slope_of_cash * std::pow(std::min(spacing(), 1.0), 2);
}

Figure GridRefinement::price() const {
  const double of_steps =
      (terms_->rule == Rule::gaussian ? 0.7 : 1) * value_.error() + irregular_error();
  const double floor = relative_floor * (std::abs(value_.limit()) + 1e-4 * size_of(*terms_));
  return {value_.limit(), of_steps + floor + truncation_error(*terms_)};
}

Estimate GridRefinement::estimate() const {
  if (value_.results() < Extrapolation::least_results) return {};
  Estimate estimate{.price = price(),
                    .slope = {slope_.limit(), slope_.error()},
                    .curve = {curve_.limit(), curve_.error()},
                    .theta = {theta_.limit(), theta_.error()}};
  const Jet payoff = terms_->claim.at(terms_->spot);
  if (is_near_boundary()) {
    // The disturbance is below what it costs to wait for one step.
    const double cost = std::abs(cost_of_waiting(*terms_)) * terms_->maturity / finest_steps();
    estimate = {.price = {std::max(value_.limit(), payoff.value), estimate.price.error + cost}};
  } else if (is_exercised()) {
    estimate = exercised(*terms_);
  }
  estimate.method = terms_->rule == Rule::binomial ? Quote::Method::binomial : Quote::Method::theta;
  return estimate;
}

}  // namespace yoke::bsde
