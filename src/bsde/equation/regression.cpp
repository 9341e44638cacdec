// An exercise policy is fitted to one set of paths, and valued on another. No policy is better than
// the best, so the value is a lower bound, whatever the fit is like.

#include "bsde/cpu/worker.hpp"
#include "bsde/equation/methods.hpp"
#include "bsde/equation/policy.hpp"
#include "bsde/equation/sampler.hpp"
#include "core/array.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr int american_dates = 64;
constexpr double pilot_paths = 8192;
constexpr double most_recorded_steps = 1 << 24;
constexpr double quantile_95 = 1.96;

/// f = income + growth * y + dot(tilt, z)
struct LinearDriver {
  double income = 0;
  double growth = 0;
  std::vector<double> tilt;
};

/// Reads the coefficients off at today's point, and tries them at points of all sizes.
LinearDriver linear_driver(const Equation& equation) {
  cpu::Worker worker(equation);
  const int n = equation.dimension;
  std::vector<double> x = equation.x0;
  std::vector<double> z(n);
  LinearDriver f{worker.driver(0, x.data(), 0, z.data())};
  f.growth = worker.driver(0, x.data(), 1, z.data()) - f.income;
  for (double& component : z) {
    component = 1;
    f.tilt.push_back(worker.driver(0, x.data(), 0, z.data()) - f.income);
    component = 0;
  }
  for (int trial = 0; trial < 256; ++trial) {
    const Stream stream = Stream{}.child(trial);
    const auto any = [&](int k) { return std::sinh(24 * stream.child(k).uniform() - 12); };
    const double y = any(0);
    double expected = f.income + f.growth * y;
    double size = 1 + std::abs(y);
    for (int i = 0; i < n; ++i) {
      x[i] = equation.is_geometric ? equation.x0[i] * std::sqrt(std::abs(any(2 * i + 1)))
                                   : any(2 * i + 1);
      z[i] = any(2 * i + 2);
      expected += f.tilt[i] * z[i];
      size += std::abs(z[i]);
    }
    const double found = worker.driver(equation.horizon * stream.uniform(), x.data(), y, z.data());
    if (!(std::abs(found - expected) <= 1e-10 * (size + std::abs(expected)))) {
      throw InputError(
          "with early exercise in several dimensions the driver must be linear in y and z, with "
          "constant coefficients, such as -0.05*y");
    }
  }
  return f;
}

/// By Girsanov's theorem, a driver's term in z is a drift of X.
Equation tilted(Equation equation, const LinearDriver& f) {
  for (int i = 0; i < equation.dimension; ++i)
    equation.drift[i] += f.tilt[i] * equation.volatility[i];
  return equation;
}

class Regression {
 public:
  Regression(ContextState& context, device::Device& device, const Equation& equation,
             const BsdeOptions& options)
      : context_(context),
        device_(device),
        options_(options),
        driver_(linear_driver(equation)),
        equation_(tilted(equation, driver_)),
        dates_(equation.exercise_dates == Bsde::american ? american_dates
                                                         : equation.exercise_dates),
        sampler_(context, device, equation_, Job::Kind::exercise),
        device_policy_(device, dates_) {}

  BsdeSolution solve() {
    // A rough policy shows how many paths the tolerance takes.
    learn(pilot_paths, 0);
    Tally pilot;
    value(pilot, 2 * pilot_paths, 1);
    baseline_ = pilot.mean();
    const double tolerance = sampling_tolerance(options_, baseline_, std::sqrt(pilot.variance()));
    const double most_paths = std::max(pilot_paths, sampler_.step_budget() / dates_);
    const auto paths_for = [&](const Tally& tally) {
      const double wanted = 1.05 * tally.variance() * std::pow(quantile_95 / tolerance, 2);
      return round_count(std::clamp(wanted, pilot_paths, most_paths));
    };
    learn(std::max(pilot_paths, round_count(paths_for(pilot) / 4)), 2);
    Tally tally;
    value(tally, paths_for(pilot), 3);
    value(tally, paths_for(tally), 3);

    for (double& sum : tally.z) sum /= tally.count;
    BsdeSolution solution{baseline_ + tally.mean(),
                          tally.z,
                          quantile_95 * std::sqrt(tally.variance() / tally.count),
                          tolerance,
                          true,
                          "regression"};
    if (equation_.exercise_dates == Bsde::american) {
      solution.y0 = std::max(solution.y0, cpu::Worker(equation_).obstacle(0, equation_.x0.data()));
    }
    return solution;
  }

 private:
  [[nodiscard]] Job job(Job::Kind kind, int stream) const {
    return {.kind = kind,
            .stream = Stream{options_.seed}.child(stream),
            .baseline = baseline_,
            .dates = dates_,
            .policy = device_policy_.data()};
  }

  void learn(double wanted, int stream) {
    const double bytes_each = real_product(dates_, record_size, sizeof(float));
    context_.require_memory(device_, 4 * pilot_paths * bytes_each, "regression Monte Carlo");
    const double room = std::min(context_.budget(device_), context_.host().available_bytes()) / 4;
    Job recording = job(Job::Kind::record, stream);
    recording.count = static_cast<Index>(
        std::min({wanted, 0x1p19, most_recorded_steps / dates_, room / bytes_each}));
    const Index size = recording.count * dates_ * record_size;
    Array<float> records(size);
    const device::Buffer<float> device_records(device_, size);
    recording.records = device_records.data();
    sampler_.run(recording, dates_, {"record", 0});
    sampler_.copy(device_records.data(), records.data(), size, {"record", 1});

    std::vector<Date> policy(dates_);
    for (int date = 0; date < dates_; ++date) {
      const double time = equation_.horizon * (date + 1) / dates_;
      const double exponent = driver_.growth * time;
      policy[date].discount = std::exp(exponent);
      policy[date].income =
          driver_.income * time * (exponent == 0 ? 1 : std::expm1(exponent) / exponent);
    }
    fit_policy(context_, {records.data(), records.data() + size}, policy);
    sampler_.copy(policy.data(), device_policy_.data(), dates_, {"regress", 1});
  }

  /// In tenths, for the sake of progress.
  void value(Tally& tally, double paths, int stream) {
    const int parts = paths * dates_ > sampler_.step_budget() / 20 ? 10 : 1;
    for (int part = 1; part <= parts; ++part) {
      sampler_.extend(tally, job(Job::Kind::exercise, stream), std::floor(paths * part / parts),
                      dates_, {"sample", tally.count / paths});
    }
  }

  ContextState& context_;
  device::Device& device_;
  const BsdeOptions& options_;
  LinearDriver driver_;
  Equation equation_;
  int dates_;
  double baseline_ = 0;
  Sampler sampler_;
  device::Buffer<Date> device_policy_;
};

}  // namespace

BsdeSolution solve_by_regression(ContextState& context, device::Device& device,
                                 const Equation& equation, const BsdeOptions& options) {
  return Regression(context, device, equation, options).solve();
}

}  // namespace yoke::bsde
