// The solution is fitted backwards in time on one set of paths, and the fit is then judged on
// others. However poor it is, they bracket y0. The fit is refined until that bracket can be narrow
// enough, and then sampled until it is.

#include <optional>
#include <utility>

#include "bsde/equation/methods.hpp"
#include "bsde/equation/regression/dates.hpp"
#include "bsde/equation/regression/effort.hpp"
#include "bsde/equation/sampler.hpp"
#include "bsde/formula/interpreter.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

/// The limit of work, by the cost model.
constexpr double max_seconds = 35;
constexpr int max_level = 10;
constexpr double first_paths = 4096;
/// The driver's gap is a first-order estimate, so it counts twice.
constexpr double driver_gap_safety = 2;

class Regression {
 public:
  Regression(ContextState& context, device::Device& device, const Equation& equation,
             const BsdeOptions& options, const Events& events, const DriverShape& shape)
      : context_(context),
        device_(device),
        equation_(equation),
        options_(options),
        events_(events),
        shape_(shape),
        code_(equation),
        sampler_(context, device, equation, Job::Kind::value) {}

  BsdeSolution solve() {
    BsdeSolution best{.error = INFINITY};
    for (std::optional<Effort> effort = first_effort(equation_, shape_); effort;) {
      if (!fit(*effort)) {
        // A stiff equation may only need shorter steps.
        effort->intervals *= 4;
        if (effort->intervals <= max_intervals && seconds_left() > 0.8 * max_seconds) continue;
        if (std::isfinite(best.error)) break;
        report_divergence("the fitted values are not finite");
      }
      const double gaps = bracket_.gaps();
      start_bracket(*effort);
      stalls_ = gaps > tolerance() && bracket_.gaps() > 0.75 * gaps ? stalls_ + 1 : 0;
      narrow_bracket(*effort);
      if (bracket_.error() < best.error && is_complete_) best = solution();
      effort = is_complete_ && bracket_.error() <= tolerance() ? std::nullopt : refined(*effort);
    }
    if (equation_.is_american()) exercise_today(best);
    return best;
  }

 private:
  /// Returns whether the fit is finite.
  bool fit(const Effort& effort) {
    stream_ = Stream{options_.seed}.child(round_++);
    Fit fit = fit_backwards(context_, code_, make_dates(equation_, events_, effort.intervals),
                            fit_ ? std::span(fit_->dates) : std::span<Date>(),
                            effort.fit_size(equation_), stream_.child(0));
    fit_seconds_ = fit.flops / context_.host().info().peak_flops;
    spent_ += fit_seconds_;
    if (!fit.is_finite) return false;
    fit_ = std::move(fit);
    units_ = effort.fit_size(equation_).units;
    device_dates_.reset();
    context_.require_memory(device_, real_product(fit_->dates.size(), sizeof(Date)),
                            "the regression");
    device_dates_.emplace(device_, std::ssize(fit_->dates));
    sampler_.copy(fit_->dates.data(), device_dates_->data(), std::ssize(fit_->dates),
                  {"regress", 1});
    return true;
  }

  [[nodiscard]] int last_date() const { return static_cast<int>(fit_->dates.size()) - 1; }

  /// A sample takes that many paths over all the dates.
  [[nodiscard]] Estimator estimator(Job::Kind kind, int level, double paths) const {
    return {{.kind = kind,
             .stream = stream_.child(static_cast<int>(kind)).child(level),
             .baseline = bracket_.baseline,
             .level = level,
             .dates = device_dates_->data(),
             .last_date = last_date()},
            sampler_.seconds_for(paths * last_date() * flops_per_date(code_, units_, 1 << level)),
            Job{.kind = kind}.batch() * 1.0,
            Job{.kind = kind}.batch() * sampler_.resident_chunks()};
  }

  void extend(Estimator& estimator, double count) {
    estimator.planned = std::ceil(count / estimator.multiple) * estimator.multiple;
    spent_ += estimator.seconds_for(estimator.planned - estimator.tally.count);
    sampler_.extend(estimator.tally, estimator.job, estimator.planned,
                    estimator.seconds * sampler_.steps_per_second(),
                    {"sample", std::min(spent_ / max_seconds, 1.0)});
  }

  void add_level() {
    const int level = static_cast<int>(bracket_.levels.size());
    bracket_.levels.push_back(estimator(Job::Kind::value, level, level == 0 ? 1 : 2));
    extend(bracket_.levels.back(), first_paths);
  }

  /// Takes the first samples of each estimator.
  void start_bracket(const Effort& effort) {
    bracket_ = {};
    const auto pilot = [&](bool is_hedged, double paths) {
      Estimator value = estimator(Job::Kind::value, 0, 1);
      value.job.is_hedged = is_hedged;
      value.job.stream = stream_.child(1);
      extend(value, paths);
      return value.tally;
    };
    deviation_ = std::sqrt(pilot(false, first_paths / 2).variance());
    bracket_.baseline = pilot(true, first_paths / 8).mean();
    for (int level = 0; level < (equation_.has_exact_steps() ? 1 : 3); ++level) add_level();

    const int level = equation_.has_exact_steps() ? 0 : 1;
    if (!shape_.is_affine) start_driver_gap(level, effort.driver_paths());
    if (equation_.exercise_dates != 0) start_exercise_gap(level, effort.exercise_paths());
    if (equation_.is_american()) {
      bracket_.date_gain = estimator(Job::Kind::date_gain, level, 2);
      // What is left after the dates double, over what that gained: 1 for order 1, 2.4 for 1/2.
      bracket_.date_gains_above = has_barrier(fit_->gaussian) ? 3 : 1.25;
      extend(bracket_.date_gain, first_paths);
    }
    // The gaps decide whether to fit again, which is worth about as much work as the fit was.
    for (Estimator* gap : {&bracket_.driver_gap, &bracket_.exercise_gap, &bracket_.date_gain}) {
      while (gap->standard_error() > std::max(0.1 * tolerance(), 0.2 * gap->mean()) &&
             gap->tally.count < 2 * first_paths &&
             gap->seconds_for(gap->tally.count) < std::max(0.5 * fit_seconds_, 0.05)) {
        extend(*gap, 3 * gap->tally.count);
      }
    }
  }

  void start_driver_gap(int level, int inner_paths) {
    Estimator& gap = bracket_.driver_gap;
    gap = estimator(Job::Kind::driver_gap, level,
                    (code_.uses_z ? 2 : 1) * inner_paths + paths_in_batch / 2.0);
    gap.job.inner_paths = inner_paths;
    gap.multiple = last_date() + 1;
    const bool is_neither = shape_.is_convex == shape_.is_concave;
    bracket_.driver_gaps_above = is_neither || shape_.is_convex ? driver_gap_safety : 0;
    bracket_.driver_gaps_below = is_neither || shape_.is_concave ? driver_gap_safety : 0;
    extend(gap, std::max(first_outer_paths, gap.multiple));
  }

  /// The work grows as the square of the dates. Where it is beyond the limit, there is no upper
  /// bound.
  void start_exercise_gap(int level, int inner_paths) {
    const auto dates = real_product(std::ranges::count_if(
        fit_->dates, [](const Date& date) { return date.exercise != Date::Exercise::never; }));
    if (dates == 1) return;
    Estimator& gap = bracket_.exercise_gap;
    gap = estimator(Job::Kind::exercise_gap, level, 1);
    const double per_path = std::exchange(gap.seconds, gap.seconds * dates * paths_in_batch);
    gap.job.inner_paths = inner_paths;
    gap.job.deviation = gap.unseen = std::sqrt(bracket_.levels[0].tally.variance());
    if (has_upper_bound_ && gap.seconds_for(first_outer_paths / 8) < max_seconds / 2) {
      extend(gap, first_outer_paths / 8);
      gap.seconds = per_path * (paths_in_batch + gap.tally.z[0] / gap.tally.count / last_date());
    }
    if (round_ == 1) has_upper_bound_ = gap.seconds_for(first_outer_paths) < max_seconds;
    if (has_upper_bound_) return extend(gap, first_outer_paths);
    gap = {};
  }

  /// Whether a better fit should come before more samples.
  [[nodiscard]] bool is_worth_refining() const {
    const double gaps = bracket_.gaps();
    if (gaps > 0.7 * tolerance()) return true;
    // A better fit is also a better control variate.
    const double allowed = (tolerance() - gaps) / standard_errors;
    return bracket_.seconds_for_value(allowed) > std::max(40 * fit_seconds_, 0.5);
  }

  /// The next effort, if there is time for it and it is likely to help.
  [[nodiscard]] std::optional<Effort> refined(const Effort& effort) const {
    if (stalls_ > 1) return std::nullopt;
    for (const Effort& next : refinements(effort, bracket_, tolerance(), stalls_ > 0)) {
      if (seconds_to_start(equation_, effort, next, fit_seconds_, bracket_) < 0.5 * seconds_left())
        return next;
    }
    return std::nullopt;
  }

  /// Adds samples, and levels of Euler steps, until the tolerance is met or they no longer help.
  /// Leaves the bracket incomplete if a better fit would help more.
  void narrow_bracket(const Effort& effort) {
    std::optional<RareValues> rare;
    // A mean that no fit can find is refused before more work goes into one.
    if (round_ == 1) reach(rare.emplace(fit_->rare_values()));
    for (int round = 0;; ++round) {
      is_complete_ = bracket_.error() <= tolerance() || !is_worth_refining() || !refined(effort);
      if (!is_complete_) return;
      if (!rare) rare = fit_->rare_values();
      reach(*rare);
      if (bracket_.error() <= tolerance() || round == 40 || !add_samples()) return;
    }
  }

  /// Returns whether it added any.
  bool add_samples() {
    if (bracket_.step_bias(2) > 0.35 * tolerance() && bracket_.levels.size() <= max_level &&
        bracket_.levels.back().seconds_for(16 * first_paths) < seconds_left()) {
      add_level();
      return true;
    }
    // Noise well below the gaps is not worth removing. The slack falls as paths are added.
    const double gaps = bracket_.gaps() + bracket_.step_bias(2);
    const double target =
        std::max(0.95 * tolerance(), gaps + std::max(0.2 * tolerance(), 0.25 * gaps));
    bracket_.plan(target + std::max(bracket_.slack - 0.1 * target, 0.0), seconds_left());
    const double before = spent_;
    for (Estimator* estimator : bracket_.estimators()) extend(*estimator, estimator->planned);
    Estimator& value = bracket_.levels[0];
    if (spent_ == before && bracket_.slack > 0.1 * target &&
        value.seconds_for(value.planned) < seconds_left()) {
      extend(value, 2 * value.planned);
    }
    return spent_ > before;
  }

  void reach(const RareValues& rare) {
    Estimator& value = bracket_.levels[0];
    const double scale = std::abs(bracket_.value()) + 0.1 * deviation_;
    const double most = std::min(sampler_.search_budget(), 0.5 * max_seconds / value.seconds);
    // What there is no time to reach goes into the error, if it is small.
    const double affordable =
        std::min(most, value.planned + 0.25 * std::max(seconds_left(), 0.0) / value.seconds);
    const double left =
        std::max(rare.missed_by(affordable),
                 2 * value.standard_error() * std::sqrt(value.planned / affordable));
    const double small_error =
        std::max(std::min(0.1 * tolerance(), 1e-3 * scale), std::min(left, 3e-3 * scale));
    sample_rare_values(value.tally, rare, small_error, most,
                       [&](double count) { extend(value, count); });
    bracket_.slack = 2 * rare.missed_by(value.tally.count) + events_.omitted +
                     1e-11 * std::abs(bracket_.value());
  }

  [[nodiscard]] double tolerance() const {
    return sampling_tolerance(equation_, options_, bracket_.value(), deviation_);
  }

  [[nodiscard]] double seconds_left() const { return max_seconds - spent_; }

  [[nodiscard]] BsdeSolution solution() const {
    const bool is_bounded = shape_.is_convex || shape_.is_concave;
    BsdeSolution solution{
        .y0 = 0.5 * (bracket_.lower() + bracket_.upper()),
        .error = bracket_.error(),
        .tolerance = tolerance(),
        .is_lower_bound = !has_upper_bound_,
        .method = "regression",
        .is_confirmed = equation_.exercise_dates != 0 && has_upper_bound_ && is_bounded};
    // The driver's gap is valid only while it is a small correction.
    const double scale = std::abs(solution.y0) + deviation_;
    if (bracket_.driver_gap.mean() > std::max(0.1 * scale, tolerance())) solution.error = INFINITY;
    add_z(solution);
    return solution;
  }

  /// The gaps are of second order in the errors of the fit, but Z's bias is of first order. It is
  /// taken to be no more than if all of the gap came about in the first interval. The samples
  /// give Z's mean over that interval, which is scaled to the volatility at its start.
  void add_z(BsdeSolution& solution) const {
    const auto volatility_at = [&](double share) {
      return components_of(equation_.volatility_formula, share * fit_->dates[0].length,
                           equation_.x0);
    };
    const std::vector<double> at_start = volatility_at(1e-12);
    const std::vector<double> at_middle = volatility_at(0.5);
    const double first = equation_.horizon / last_date();
    for (int i = 0; i < equation_.dimension; ++i) {
      double z = 0;
      double variance = 0;
      for (std::size_t l = 0; l < bracket_.levels.size(); ++l) {
        const Tally& tally = bracket_.levels[l].tally;
        z += bracket_.weight(l) * tally.z[i] / tally.count;
        variance += std::pow(bracket_.weight(l) / tally.count, 2) * tally.z_variance[i];
      }
      const bool is_exact = shape_.is_affine && equation_.has_exact_steps();
      const double change =
          is_exact ? 0 : (2 + shape_.strength) * fit_->dates[0].length / equation_.horizon;
      const double error = standard_errors_of_z(equation_.dimension) * std::sqrt(variance) +
                           2 * bracket_.error(0) / std::sqrt(first) + change * std::abs(z);
      const double ratio = at_middle[i] > 0 && at_start[i] >= 0 ? at_start[i] / at_middle[i] : 1;
      solution.z0.push_back(ratio * z);
      solution.z0_error.push_back(ratio * (error + std::abs((ratio - 1) * z)));
    }
  }

  void exercise_today(BsdeSolution& solution) const {
    const double payoff = cpu::Worker(equation_).obstacle(0, equation_.x0.data());
    if (!std::isfinite(payoff)) report_divergence("today's obstacle is not finite");
    if (payoff <= solution.y0 - solution.error || !std::isfinite(solution.error)) return;
    if (payoff > solution.y0) take_z_from_obstacle(equation_, solution);
    solution.error = 0.5 * std::max(solution.y0 + solution.error - payoff, 0.0);
    solution.y0 = payoff + solution.error;
  }

  ContextState& context_;
  device::Device& device_;
  const Equation& equation_;
  const BsdeOptions& options_;
  const Events& events_;
  const DriverShape& shape_;
  cpu::BatchCode code_;
  Sampler sampler_;
  int round_ = 0;
  int stalls_ = 0;  ///< refinements in a row that hardly narrowed the gaps
  Stream stream_;   ///< of this round
  std::optional<Fit> fit_;
  int units_ = 0;
  Bracket bracket_;
  bool has_upper_bound_ = true;
  bool is_complete_ = false;
  double deviation_ = 0;  ///< of a sample of V without its control variate
  double fit_seconds_ = 0;
  double spent_ = 0;
  std::optional<device::Buffer<Date>> device_dates_;
};

}  // namespace

BsdeSolution solve_by_regression(ContextState& context, device::Device& device,
                                 const Equation& equation, const BsdeOptions& options,
                                 const Events& events, const DriverShape& shape) {
  if (shape.has_spike) {
    throw NumericalError(
        "the driver has a spike in y or z, which is too narrow for the regression");
  }
  return Regression(context, device, equation, options, events, shape).solve();
}

}  // namespace yoke::bsde
