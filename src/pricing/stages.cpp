#include "pricing/stages.hpp"

#include <algorithm>
#include <utility>

#include "pricing/plan.hpp"

namespace yoke::pricing {
namespace {

/// A grid samples the kinks of a later event well, and the density of today's spot, only if its
/// step has at most this many times the variance that lies between.
constexpr double grading = 4;

/// The spans between events, each as one stage.
std::vector<Stage> spans_of(const Terms& terms) {
  std::vector<Stage> spans;
  DividendShifts shifts(terms, terms.reach);
  Accrual so_far;
  for (int k = 0; k <= terms.last_period(); ++k) {
    const Period period = terms.period(k);
    so_far.add(period, period.length);
    if (!period.end.happens() && k < terms.last_period()) continue;
    spans.push_back({spans.empty() ? 0 : spans.back().to, so_far.variance, shifts.low(),
                     shifts.high(), 0, period.end});
    shifts.add(period.end.dividend, so_far.variance,
               terms.rule == Rule::gaussian ? so_far.drift() : 0);
  }
  return spans;
}

/// Appends the stages of `span`, the latest first. Their steps grow away from a short span after
/// it, of variance `later`, and away from today.
void append_graded(std::vector<Stage>& stages, Stage span, double later, double longest_step) {
  const auto append = [&](double from, double step) {
    Stage& stage = stages.emplace_back(span);
    stage.from = from;
    stage.steps = std::max(1, static_cast<int>(std::ceil((span.to - from) / step - 1e-9)));
    span.to = from;
    span.end = {};
  };
  const auto needs_grading = [&](double step, double room) {
    return step < longest_step && room > 3 * step;
  };
  while (needs_grading(grading * later, span.to - span.from)) {
    append(span.to - grading * later, grading * later);
    later *= 1 + grading;
  }
  std::vector<double> starts{span.from};
  while (span.from > 0 && needs_grading(grading * starts.back(), span.to - starts.back())) {
    starts.push_back((1 + grading) * starts.back());
  }
  for (; !starts.empty(); starts.pop_back()) {
    const double from = starts.back();
    append(from, std::min(longest_step, grading * (from > 0 ? std::min(from, later) : later)));
    later = longest_step;
  }
}

}  // namespace

DividendShifts::DividendShifts(const Terms& terms, double reach)
    : spot_(terms.spot), reach_(reach) {
  // If the dividends can take the whole price, the range has to end somewhere above zero. The
  // chance of landing below that is kept as small as the chance of leaving it in any other way.
  constexpr double most_left = 0.05;
  const double dividends = cash_dividends(terms);
  if (dividends == 0) return;
  const double deviation = std::max(deviation_of(terms), 1e-3);
  const double drift = std::abs(to_maturity(terms).drift());
  const double z = std::max(0.0, std::log(spot_ / dividends) - 2 * most_left - drift) / deviation;
  const double tail = std::min(reach, 6.0);
  least_left_ = std::min(most_left, deviation * std::exp(0.5 * (z * z - tail * tail)));
}

/// The price is M(t) (spot - sum of D / M(ex-date)), with M the growth without dividends. That
/// rises with each M, so the ends of M's range bound it.
void DividendShifts::add(double dividend, double variance, double log_growth) {
  if (dividend == 0) return;
  const double half_width = reach_ * std::sqrt(variance);
  paid_low_ += dividend / spot_ * std::exp(half_width - log_growth);
  paid_high_ += dividend / spot_ * std::exp(-half_width - log_growth);
}

double DividendShifts::shift(double paid) const {
  return std::log(std::max(1 - paid, least_left_));
}

double cash_dividends(const Terms& terms) {
  double sum = 0;
  for (int k = 0; k < terms.period_count; ++k) sum += terms.periods[k].end.dividend;
  return sum;
}

double crowding_of_events(const Terms& terms) {
  constexpr double max_crowding = 2000;
  const bool has_jumps = terms.barrier.side != 0 || (terms.dates != 1 && !terms.claim.is_convex());
  if (!has_jumps) return 1;
  const double whole = to_maturity(terms).variance;
  double least = whole;
  double gap = whole;  // today is no event
  for (int k = 0; k < terms.period_count; ++k) {
    gap += terms.periods[k].variance();
    if (terms.periods[k].end.happens() || k == terms.last_period())
      least = std::min(least, std::exchange(gap, 0));
  }
  return std::fmin(whole / least, max_crowding);
}

std::vector<Stage> stages_of(const Terms& terms) {
  const std::vector<Stage> spans = spans_of(terms);
  const double longest_step = spans.back().to / terms.first_steps;
  std::vector<Stage> stages;
  stages.reserve(spans.size() + 4);
  double later = longest_step;
  for (std::size_t k = spans.size(); k-- > 0;) {
    append_graded(stages, spans[k], later, longest_step);
    if (terms.rule == Rule::gaussian) later = spans[k].to - spans[k].from;
  }
  std::ranges::reverse(stages);
  if (terms.rule == Rule::gaussian) return stages;
  // A fixed grid keeps its spacing through a short span, and takes a step that moves less often.
  for (Stage& stage : stages) stage.min_variance = std::min(longest_step, stage.from);
  stages.front().steps = std::max(stages.front().steps, 4);
  return stages;
}

}  // namespace yoke::pricing
