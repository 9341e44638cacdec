// An exercise policy is fitted to one set of paths, and valued on another. No policy is better than
// the best, so the value is a lower bound, whatever the fit is like.

#include <fmt/format.h>

#include "bsde/equation/linear_driver.hpp"
#include "bsde/equation/methods.hpp"
#include "bsde/equation/policy.hpp"
#include "bsde/equation/rare_values.hpp"
#include "bsde/equation/sampler.hpp"
#include "core/array.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr int american_dates = 64;
constexpr std::size_t max_american_dates = 1000;
constexpr double pilot_paths = 8192;
constexpr double most_recorded_steps = 1 << 24;

/// By Girsanov's theorem, a driver's term in z is a drift of X.
Equation tilted(Equation equation, const LinearDriver& f) {
  for (int i = 0; i < equation.dimension; ++i)
    equation.drift[i] += f.tilt[i] * equation.volatility[i];
  return equation;
}

/// American exercise gets even dates, and one on each side of each of the obstacle's events.
std::vector<double> exercise_times(const Equation& equation, const Events& events) {
  const int count = equation.is_american() ? american_dates : equation.exercise_dates;
  std::vector<double> times;
  for (int k = 1; k < count; ++k) times.push_back(equation.horizon * k / count);
  for (std::size_t k = 1; equation.is_american() && k < events.pieces.size(); ++k) {
    const double end = events.pieces[k - 1].end;
    const double next = events.pieces[k].begin;
    times.insert(times.end(), {end, std::nextafter(end, next), next});
  }
  times.push_back(equation.horizon);
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());
  if (times.size() > max_american_dates) {
    throw NumericalError(
        fmt::format("the obstacle's events in time need more than {} dates", max_american_dates));
  }
  return times;
}

/// Whether no payoff is negative, wherever paths go.
bool is_never_negative(const Equation& equation, Function function) {
  Box box{.t = {0, equation.horizon}};
  const Interval any{equation.is_geometric ? 1e-100 : -1e100, 1e100};
  box.x.assign(equation.dimension, any);
  return IntervalInterpreter(equation.formula(function), equation.dimension)(box).low >= 0;
}

/// The dates of a policy that has yet to be fitted.
std::vector<Date> dates_of(const Equation& equation, const Events& events, const LinearDriver& f) {
  const bool skips_zero = f.income >= 0 && (is_never_negative(equation, Function::terminal) ||
                                            is_never_negative(equation, Function::obstacle));
  std::vector<Date> dates;
  for (const double time : exercise_times(equation, events)) {
    const double exponent = f.growth * time;
    dates.push_back(
        {.time = time,
         .step = time - (dates.empty() ? 0 : dates.back().time),
         .skips_zero = skips_zero,
         .discount = std::exp(exponent),
         .income = f.income * time * (exponent == 0 ? 1 : std::expm1(exponent) / exponent)});
  }
  return dates;
}

class Regression {
 public:
  Regression(ContextState& context, device::Device& device, const Equation& equation,
             const BsdeOptions& options, const Events& events)
      : context_(context),
        device_(device),
        options_(options),
        driver_(linear_driver(equation, events)),
        equation_(tilted(equation, driver_)),
        dates_(dates_of(equation, events, driver_)),
        sampler_(context, device, equation_, Job::Kind::exercise),
        device_policy_(device, std::ssize(dates_)) {}

  BsdeSolution solve() {
    // A rough policy shows how many paths the tolerance takes.
    learn(pilot_paths, 0);
    Tally pilot;
    extend(pilot, 2 * pilot_paths, 1);
    baseline_ = pilot.mean();
    tolerance_ = sampling_tolerance(options_, baseline_, std::sqrt(pilot.variance()));

    // Never to exercise early is a policy too, and a poor fit can be worth less.
    const RareValues rare_terminal = rare_values_of(Function::terminal);
    Tally european;
    follow_european();
    value(european, 4, rare_terminal, INFINITY);

    Tally fitted;
    learn(std::max(pilot_paths, round_count(paths_for(pilot, std::ssize(dates_)) / 8)), 2);
    value(fitted, 3, rare_values_of(Function::obstacle), -INFINITY);
    follow_european();
    value(european, 4, rare_terminal, fitted.mean());

    BsdeSolution solution = solution_from(fitted.mean() >= european.mean() ? fitted : european);
    if (equation_.is_american()) exercise_today(solution);
    return solution;
  }

 private:
  [[nodiscard]] Job job(Job::Kind kind, int stream) const {
    return {
        .kind = kind,
        .stream = Stream{options_.seed}.child(stream),
        .baseline = baseline_,
        .dates = policy_size_,
        .has_unlike_drifts = std::ranges::min(equation_.drift) != std::ranges::max(equation_.drift),
        .policy = device_policy_.data()};
  }

  void follow(const std::vector<Date>& policy) {
    policy_size_ = static_cast<int>(policy.size());
    sampler_.copy(policy.data(), device_policy_.data(), policy_size_, {"regress", 1});
  }

  void follow_european() {
    Date horizon = dates_.back();
    horizon.step = horizon.time;
    follow({horizon});
  }

  void learn(double wanted, int stream) {
    follow(dates_);
    const double bytes_each = real_product(policy_size_, record_size, sizeof(float));
    context_.require_memory(device_, 4 * pilot_paths * bytes_each, "regression Monte Carlo");
    const double room = std::min(context_.budget(device_), context_.host().available_bytes()) / 4;
    Job recording = job(Job::Kind::record, stream);
    recording.count = static_cast<Index>(
        std::min({wanted, 0x1p19, most_recorded_steps / policy_size_, room / bytes_each}));
    const Index size = recording.count * policy_size_ * record_size;
    Array<float> records(size);
    const device::Buffer<float> device_records(device_, size);
    recording.records = device_records.data();
    sampler_.run(recording, policy_size_, {"record", 0});
    sampler_.copy(device_records.data(), records.data(), size, {"record", 1});

    std::vector<Date> policy = dates_;
    fit_policy(context_, {records.data(), records.data() + size}, policy);
    follow(policy);
  }

  /// At the horizon, where the paths are spread furthest. An obstacle that changes with time is
  /// also searched on some earlier dates.
  [[nodiscard]] RareValues rare_values_of(Function function) const {
    RareValues rare(function);
    const bool varies =
        function == Function::obstacle && equation_.uses(function, Formula::Kind::t);
    const Index count = std::ssize(dates_);
    const Index stride = varies ? ceil_div(count, Index{8}) : count;
    for (Index k = count - 1; k >= 0; k -= stride) {
      rare.search(equation_, sampler_.parameters(), dates_[k].time,
                  dates_[k].discount * real_product(stride) / real_product(count));
    }
    return rare;
  }

  [[nodiscard]] double paths_for(const Tally& tally, Index dates) const {
    const double wanted = 1.05 * tally.variance() * std::pow(standard_errors / tolerance_, 2);
    const double most = std::max(pilot_paths, sampler_.step_budget() / real_product(dates));
    return round_count(std::clamp(wanted, pilot_paths, most));
  }

  /// Samples the policy that is being followed, to the tolerance or to the limit of work. Stops
  /// early if its mean is clearly below `rival`.
  void value(Tally& tally, int stream, const RareValues& rare, double rival) {
    const auto extend_to = [&](double paths) { extend(tally, paths, stream); };
    double paths = 2 * pilot_paths;
    do {
      extend_to(paths);
      sample_rare_values(tally, rare, 1e-5 * std::abs(baseline_),
                         sampler_.search_budget() / std::sqrt(policy_size_), extend_to);
      paths = std::min(paths_for(tally, policy_size_), 16 * tally.count);
    } while (paths > tally.count && tally.mean() + 5 * tally.standard_error() >= rival);
  }

  /// In tenths, for the sake of progress.
  void extend(Tally& tally, double paths, int stream) {
    const int parts = paths * policy_size_ > sampler_.step_budget() / 20 ? 10 : 1;
    for (int part = 1; part <= parts; ++part) {
      sampler_.extend(tally, job(Job::Kind::exercise, stream), std::floor(paths * part / parts),
                      policy_size_, {"sample", tally.count / paths});
    }
  }

  [[nodiscard]] BsdeSolution solution_from(const Tally& tally) const {
    const double y0 = baseline_ + tally.mean();
    BsdeSolution solution{.y0 = y0,
                          .error = standard_errors * tally.standard_error() + 1e-12 * std::abs(y0),
                          .tolerance = tolerance_,
                          .is_lower_bound = true,
                          .method = "regression"};
    for (int i = 0; i < equation_.dimension; ++i) {
      solution.z0.push_back(tally.z[i] / tally.count);
      solution.z0_error.push_back(standard_errors_of_z(equation_.dimension) *
                                  std::sqrt(tally.z_variance[i]) / tally.count);
    }
    return solution;
  }

  void exercise_today(BsdeSolution& solution) const {
    const double payoff = cpu::Worker(equation_).obstacle(0, equation_.x0.data());
    if (!std::isfinite(payoff)) report_divergence("today's obstacle is not finite");
    if (payoff <= solution.y0) return;
    solution.y0 = payoff;
    take_z_from_obstacle(equation_, solution);
  }

  ContextState& context_;
  device::Device& device_;
  const BsdeOptions& options_;
  LinearDriver driver_;
  Equation equation_;
  std::vector<Date> dates_;
  double baseline_ = 0;
  double tolerance_ = 0;
  Sampler sampler_;
  int policy_size_ = 0;
  device::Buffer<Date> device_policy_;
};

}  // namespace

BsdeSolution solve_by_regression(ContextState& context, device::Device& device,
                                 const Equation& equation, const BsdeOptions& options) {
  return Regression(context, device, equation, options, find_events(equation)).solve();
}

}  // namespace yoke::bsde
