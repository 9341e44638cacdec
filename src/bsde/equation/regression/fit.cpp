#include "bsde/equation/regression/fit.hpp"

#include <bit>

#include "bsde/equation/forward.hpp"
#include "bsde/equation/regression/training.hpp"
#include "bsde/equation/tally.hpp"
#include "core/parallel.hpp"

namespace yoke::bsde {
namespace {

using cpu::BatchWorker;
using cpu::Row;
using States = std::vector<BatchWorker::Vector>;  ///< x, for each batch

constexpr int max_iterations = 30;
/// Paths start as far apart as they would be after this share of the horizon, so that the first
/// dates have a function to fit too.
constexpr double head_start = 1.0 / 16;

class BackwardSweep {
 public:
  BackwardSweep(ContextState& context, const cpu::BatchCode& code, std::vector<Date> dates,
                const FitSize& size, Stream stream)
      : context_(context),
        code_(code),
        equation_(code.equation),
        size_(size),
        stream_(stream),
        parameters_(parameters_of(equation_)),
        forward_(forward_of(equation_, parameters_.data())),
        resolution_{equation_.has_exact_steps() ? 1 : 2},
        last_(static_cast<int>(dates.size()) - 1),
        samples_(code.feature_count, size.paths / Row::width),
        fit_{std::move(dates), std::vector<double>(last_ + 1, 1), equation_} {}

  Fit run() {
    States states(samples_.batches);
    for_each_batch([&](int batch, BatchWorker&, Path<BatchWorker>& path) {
      path.restart();
      path.scatter(0.5 * fit_.dates[0].length, head_start * equation_.horizon,
                   noise(batch).child(last_));
      states[batch] = path.x;
    });
    sweep(0, last_, states);
    std::partial_sum(fit_.discounts.begin(), fit_.discounts.end(), fit_.discounts.begin(),
                     std::multiplies());
    return std::move(fit_);
  }

 private:
  /// Fits the dates from `first` up to `end`, given the states on the first. Later states are
  /// computed again by bisection, so only log2(dates) of them are kept at a time.
  void sweep(int first, int end, const States& states) {
    if (!fit_.is_finite) return;
    if (end - first == 1) return fit_date(first, states);
    const int middle = (first + end) / 2;
    sweep(middle, end, advanced(first, middle, states));
    sweep(first, middle, states);
  }

  States advanced(int first, int end, States states) {
    for_each_batch([&](int batch, BatchWorker& worker, Path<BatchWorker>& path) {
      path.x = states[batch];
      for (int n = first; n < end; ++n) {
        if (worker.uses_z()) path.read(fit_.dates[n]);
        path.advance(fit_.dates.data(), n, noise(batch), resolution_);
      }
      states[batch] = path.x;
    });
    fit_.flops += (end - first) * real_product(size_.paths) *
                  flops_per_date(code_, code_.uses_z ? size_.units : 0, resolution_.steps);
    return states;
  }

  /// The driver's tangent is taken at the next date's fit, which is also where training starts.
  void fit_date(int n, const States& states) {
    context_.report({"regress", 1 - (n + 1.0) / last_});
    Date& date = fit_.dates[n];
    const Date& next = fit_.dates[n + 1];
    States ends(n + 1 == last_ ? samples_.batches : 0);
    std::vector<double> discounts(samples_.batches);
    for_each_batch([&](int batch, BatchWorker& worker, Path<BatchWorker>& path) {
      path.restart();
      path.x = states[batch];
      path.read(next);
      path.advance(fit_.dates.data(), n, noise(batch), resolution_);
      worker.features(date.time, states[batch], samples_.features(batch));
      worker.feature_changes(date.time, states[batch], path.shock, samples_.changes(batch));
      path.read(next);
      const Row value = n + 1 == last_ ? final_payoff(worker, next, path.x)
                        : next.exercise == Date::Exercise::never
                            ? path.y
                            : cpu::operate<Op::max>(worker.obstacle(next.time, path.x), path.y, 0);
      samples_.targets(batch) = path.income + path.discount * value;
      discounts[batch] = worker.mean(path.discount) / samples_.batches;
      if (!ends.empty()) ends[batch] = path.x;
    });
    fit_.is_finite = replace_samples_that_are_not_finite();
    if (!fit_.is_finite) return;
    fit_.discounts[n + 1] = std::accumulate(discounts.begin(), discounts.end(), 0.0);
    if (!ends.empty() && (equation_.has_formulas || code_.uses_z)) match_moments(ends);

    date.fit = next.fit;
    const int iterations =
        date.fit.units == 0 ? max_iterations : std::clamp(256 / last_, 3, max_iterations);
    fit_.flops += 2 * size_.paths * flops_per_date(code_, size_.units, resolution_.steps) +
                  2 * train(date.fit, size_.units, samples_, iterations, threads());
  }

  /// The head start can carry a few paths out of a formula's domain. Returns false if there are
  /// many.
  bool replace_samples_that_are_not_finite() {
    const int rows = samples_.stride();
    std::vector<int> bad;
    std::vector<int> good;
    for (int batch = 0; batch < samples_.batches; ++batch) {
      Row squares = 0;
      for (const Row& row : std::span(samples_.features(batch), rows)) squares += row * row;
      for (int p = 0; p < Row::width; ++p)
        (squares.values[p] < 1e280 ? good : bad).push_back(batch * Row::width + p);
    }
    if (bad.size() > good.size() / 16) return false;
    const auto at = [&](int path, int row) -> double& {
      return samples_.features(path / Row::width)[row].values[path % Row::width];
    };
    for (std::size_t k = 0; k < bad.size(); ++k) {
      for (int row = 0; row < rows; ++row) at(bad[k], row) = at(good[k], row);
    }
    return true;
  }

  void match_moments(const States& ends) {
    for (int i = 0; i < equation_.dimension; ++i) {
      std::vector<double> moves;
      for (const BatchWorker::Vector& x : ends) {
        for (const double end : x[i].values) {
          moves.push_back(equation_.is_geometric ? std::log(end / equation_.x0[i])
                                                 : end - equation_.x0[i]);
        }
      }
      Tally tally;
      for (const double move : moves) tally.add(move);
      // A fat tail counts by its furthest point, which a normal one has at under this many
      // deviations.
      const double extreme = std::sqrt(2 * std::log(tally.count)) + 0.5;
      double deviation = std::sqrt(tally.variance());
      for (const double move : moves)
        deviation = std::fmax(deviation, std::abs(move - tally.mean()) / extreme);
      fit_.gaussian.drift[i] = tally.mean() / equation_.horizon;
      fit_.gaussian.volatility[i] = deviation / std::sqrt((1 + head_start) * equation_.horizon);
    }
  }

  template <class Body>
  void for_each_batch(Body body) {
    const Index parts = std::min<Index>(parts_for(threads()), samples_.batches);
    for_each_task(parts, threads(), [&](Index part, int) {
      BatchWorker worker(code_);
      Path path(worker, forward_);
      const Range range = even_part(samples_.batches, parts, part);
      for (Index batch = range.begin; batch < range.end; ++batch)
        body(static_cast<int>(batch), worker, path);
    });
  }

  [[nodiscard]] Noise noise(int batch) const { return {stream_, Index{batch} * Row::width}; }
  [[nodiscard]] int threads() const { return context_.host().info().units; }

  ContextState& context_;
  const cpu::BatchCode& code_;
  const Equation& equation_;
  FitSize size_;
  Stream stream_;
  std::vector<double> parameters_;
  Forward forward_;
  Resolution resolution_;
  int last_;
  Samples samples_;
  Fit fit_;
};

}  // namespace

RareValues Fit::rare_values() const {
  RareValues rare(gaussian.exercise_dates != 0 ? Function::obstacle : Function::terminal, true);
  const std::vector<double> parameters = parameters_of(gaussian);
  rare.search(gaussian, parameters, gaussian.horizon, discounts.back());
  const int last = static_cast<int>(dates.size()) - 1;
  const int stride = 1 + 2 * (last / 16);
  for (int n = last - 1; n >= 0; n -= stride) {
    const Date& date = dates[n];
    if (date.exercise != Date::Exercise::never && gaussian.obstacle.uses(Formula::Kind::t)) {
      rare.search(gaussian, parameters, date.time, discounts[n] * stride / last);
    }
    if (!gaussian.driver.uses(Formula::Kind::x)) continue;
    RareValues of_driver(Function::driver, true);
    of_driver.search(gaussian, parameters, date.time + 0.5 * date.length,
                     discounts[n] * stride * date.length);
    rare.add(of_driver);
  }
  return rare;
}

Fit fit_backwards(ContextState& context, const cpu::BatchCode& code, std::vector<Date> dates,
                  std::span<const Date> earlier, const FitSize& size, Stream stream) {
  const Stopwatch clock;
  const auto kept = real_product(std::bit_width(dates.size()) + 2, code.equation.dimension);
  context.require_memory(context.host(),
                         size.paths * (kept + 2 * code.feature_count + 1) * sizeof(double),
                         "the regression");
  for (std::size_t n = 0; !earlier.empty() && n + 1 < dates.size(); ++n) {
    dates[n].fit =
        std::prev(std::ranges::upper_bound(earlier, dates[n].time, {}, &Date::time))->fit;
  }
  Fit fit = BackwardSweep(context, code, std::move(dates), size, stream).run();
  context.ledger().add({"regression", "cpu", std::ssize(fit.dates) - 1, clock.seconds()});
  return fit;
}

/// Fitted to timings on a CPU.
double flops_per_date(const cpu::BatchCode& code, int units, int steps) {
  constexpr double per_instruction = 15;
  const Equation& equation = code.equation;
  const double n = equation.dimension;
  const double tangent = equation.callable ? 60 * (n + 2) * (n + 8) : code.tangent.size() + n + 20;
  const double step = (equation.is_geometric ? 45 : 25) * n + 10 + code.coefficients.size() +
                      (equation.has_matrix() ? n * n / 4 : 0) + (code.is_autonomous ? 0 : tangent);
  const double read = code.features.size() + code.gradient.size() + code.obstacle.size() +
                      units * (4 + 0.4 * code.feature_count) + 5 * n + 30;
  return per_instruction * (steps * step + read + tangent);
}

}  // namespace yoke::bsde
