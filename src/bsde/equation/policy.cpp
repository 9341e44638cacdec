#include "bsde/equation/policy.hpp"

#include <array>

#include "bsde/sampling/stopping.hpp"
#include "core/parallel.hpp"

namespace yoke::bsde {
namespace {

constexpr Index parts = 64;
constexpr Index least_weight_for_each_term = 3;

/// What following the later dates' policy makes of a path.
struct Outcome {
  double value = 0;  ///< today's
  float walk = 0;    ///< on the date of exercise
  int date = 0;
};

/// The fit has further terms: gains of martingales between now and exercise. Their mean is 0, so
/// the policy leaves them out, but they take up much of the noise that would blur it.
constexpr int control_count = 5;
constexpr int term_count = control_count + basis_size;

/// The normal equations. The last row is the right-hand side.
using Moments = std::array<std::array<double, term_count>, term_count + 1>;

void add_path(Moments& moments, int now, const Date& date, const float* record,
              const Outcome& outcome) {
  std::array<double, term_count + 1> terms{};
  fill_basis(date, record, &terms[control_count]);
  const double payoff = terms[control_count + 1];
  const double gain = outcome.walk - record[feature_count];
  const double time = outcome.date - now;
  terms[0] = gain;
  terms[1] = gain * payoff;
  terms[2] = gain * gain - time;
  terms[3] = terms[2] * payoff;
  terms[4] = gain * (gain * gain - 3 * time);
  terms.back() = (outcome.value - date.income) / date.discount;
  // Large payoffs are the noisiest, and the least in doubt.
  for (double& term : terms) term *= closeness(date, record[0]);
  for (int i = 0; i <= term_count; ++i) {
    for (int j = 0; j < std::min(i + 1, term_count); ++j) moments[i][j] += terms[i] * terms[j];
  }
}

/// Cholesky's method on the first `size` terms. One that the earlier ones all but span is left
/// out, as many are: in two dimensions the second largest component is the smallest.
std::array<double, term_count> solve_normal_equations(Moments& a, int size) {
  for (int j = 0; j < term_count; ++j) {
    const double whole = a[j][j];
    for (int i = j; i <= term_count; ++i) {
      for (int k = 0; k < j; ++k) a[i][j] -= a[i][k] * a[j][k];
    }
    const double scale = j < size && a[j][j] > 1e-8 * whole ? 1 / std::sqrt(a[j][j]) : 0;
    for (int i = j; i <= term_count; ++i) a[i][j] *= scale;
  }
  std::array<double, term_count> weights{};
  for (int j = term_count - 1; j >= 0; --j) {
    double rest = a[term_count][j];
    for (int i = j + 1; i < term_count; ++i) rest -= a[i][j] * weights[i];
    weights[j] = a[j][j] > 0 ? rest / a[j][j] : 0;
  }
  return weights;
}

/// Centres and scales the features of a few paths that could be exercised.
void standardize(Date& date, const float* features, Index paths) {
  std::array<double, feature_count> sums{};
  std::array<double, feature_count> squares{};
  double count = 0;
  for (Index path = 0; path < paths && count < 1000; ++path, features += record_size) {
    if (!is_candidate(date, features[0])) continue;
    ++count;
    for (int k = 0; k < feature_count; ++k) {
      sums[k] += features[k];
      squares[k] += std::pow(features[k], 2);
    }
  }
  if (count == 0) return;
  if (squares[0] > 0) date.typical_payoff = std::sqrt(squares[0] / count);
  for (int k = 0; k < feature_count; ++k) {
    date.centres[k] = sums[k] / count;
    const double variance = squares[k] / count - std::pow(date.centres[k], 2);
    date.scales[k] = variance > 1e-12 * squares[k] / count ? 1 / std::sqrt(variance) : 0;
  }
}

Outcome exercised(int now, const Date& date, const float* record) {
  return {date.discount * record[0] + date.income, record[feature_count], now};
}

void fit_date(int now, Date& date, const float* records, std::span<Outcome> outcomes, int threads) {
  const Index paths = std::ssize(outcomes);
  const auto for_each_candidate = [&](auto body) {
    for_each_task(parts, threads, [&](Index part, int) {
      const Range range = even_part(paths, parts, part);
      for (Index path = range.begin; path < range.end; ++path) {
        const float* const record = records + path * record_size;
        if (is_candidate(date, record[0])) body(part, record, outcomes[path]);
      }
    });
  };
  standardize(date, records, paths);
  std::vector<Moments> moments(parts);
  for_each_candidate([&](Index part, const float* record, const Outcome& outcome) {
    add_path(moments[part], now, date, record, outcome);
  });
  Moments total{};
  for (const Moments& part : moments) {
    for (int i = 0; i <= term_count; ++i) {
      for (int j = 0; j < term_count; ++j) total[i][j] += part[i][j];
    }
  }
  const auto size =
      static_cast<int>(total[control_count][control_count] / least_weight_for_each_term);
  const std::array weights = solve_normal_equations(total, size);
  std::copy_n(&weights[control_count], basis_size, date.weights);
  if (size <= control_count) date.weights[0] = largest_real;  // too few paths to know
  for_each_candidate([&](Index, const float* record, Outcome& outcome) {
    if (is_exercised(date, record)) outcome = exercised(now, date, record);
  });
}

}  // namespace

void fit_policy(ContextState& context, std::span<const float> records, std::span<Date> policy) {
  const Stopwatch clock;
  const int last = static_cast<int>(policy.size()) - 1;
  const Index paths = std::ssize(records) / std::ssize(policy) / record_size;
  const auto records_on = [&](Index date) { return &records[date * paths * record_size]; };
  std::vector<Outcome> outcomes(paths);
  for (Index path = 0; path < paths; ++path) {
    outcomes[path] = exercised(last, policy.back(), records_on(last) + path * record_size);
  }
  for (int now = last - 1; now >= 0; --now) {
    context.report({"regress", 1 - (now + 1.0) / last});
    fit_date(now, policy[now], records_on(now), outcomes, context.host().info().units);
  }
  context.ledger().add({"regression", "cpu", last, clock.seconds()});
}

}  // namespace yoke::bsde
