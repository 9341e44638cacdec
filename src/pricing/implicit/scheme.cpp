// With F the price that a node has today, v the carry less the nodes' drift, and U the value
// discounted to today at all but the part k of the mean rate,
//
//   max(dU/dt + vol^2 / 2 F^2 d2U/dF2 + v F dU/dF - k U + s |F dU/dF - U|, payoff - U) = 0.
//
// Time uses BDF2. F uses three-point differences, which are exact for cash and for the stock, and
// upwind where central ones would not be monotone. Howard's policy iteration chooses the rate. Vega
// and rho solve the derivative of the equation under that policy. A knock-in takes its values at
// the barrier from a second scheme, for the option that it becomes.

#include "pricing/implicit/scheme.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <optional>

#include "core/arithmetic.hpp"
#include "pricing/estimate.hpp"
#include "pricing/grid.hpp"
#include "pricing/implicit/event.hpp"
#include "pricing/implicit/tridiagonal.hpp"

namespace yoke::pricing::implicit {
namespace {

/// A quantity at the last two times, and the right-hand side of the next step.
template <class Value>
struct History {
  explicit History(int nodes) : now(nodes), before(nodes), known(nodes) {}

  void advance(double weight_now, double weight_before) {
    for (int j = 0; j < now.size(); ++j) {
      known[j] = now[j] * weight_now + before[j] * -weight_before + negligible;
    }
    std::swap(now, before);
  }

  NodeValues<Value> now;
  NodeValues<Value> before;
  NodeValues<Value> known;
};

/// Discounting the unknown is exact. But against a stationary payoff the value tends to a steady
/// state, which the steps find exactly only if it is not discounted.
double discount_rate(const Mesh& mesh, const Period& period) {
  return mesh.is_stationary() ? 0 : period.rate;
}

class Scheme {
 public:
  /// `knocked_in` is given for a knock-in that has not touched its barrier. That scheme must take
  /// each step first, and cross each event last.
  Scheme(const Mesh& mesh, const Terms& terms, bool with_sensitivities,
         const Scheme* knocked_in = nullptr)
      : mesh_(mesh),
        terms_(terms),
        knocked_in_(knocked_in),
        size_(mesh.nodes()),
        with_sensitivities_(with_sensitivities),
        nodes_(nodes_of(mesh, terms)),
        rows_(size_),
        solver_(size_),
        iterations_left_(500 + 6 * mesh.steps()),
        value_(size_),
        sensitivities_(size_),
        payoff_(size_),
        is_exercised_(size_),
        is_cash_positive_(size_) {
    const int barrier = is_pending() || terms.barrier.knocks_out() ? mesh.barrier_node() : -1;
    if (barrier >= 0)
      touched_ = terms.barrier.side > 0 ? Range{barrier, size_} : Range{0, barrier + 1};
  }

  /// Crosses the event at the period's end, and takes up its coefficients.
  void enter(const Period& period, const Frame& frame, bool is_last) {
    if (is_last || period.end.happens()) {
      const LaterValues later = later_values(is_last);
      const std::optional<LaterValues> knocked_in =
          is_pending() ? std::optional(knocked_in_->later_values(is_last)) : std::nullopt;
      cross(period.end, frame, later, knocked_in ? &*knocked_in : nullptr, value_.before.data(),
            sensitivities_.before.data());
      std::swap(value_.now, value_.before);
      std::swap(sensitivities_.now, sensitivities_.before);
    }
    period_ = period;
    if (is_last || terms_.period_count > 0)
      generators_ = {generator(-period.half_spread), generator(period.half_spread)};
  }

  /// `ratio` is that of this step to the last. Returns whether the iteration converged.
  bool take_step(const Frame& frame, double step, double ratio) {
    const double weight_now = (1 + ratio) / step;
    const double weight_before = ratio * ratio / (1 + ratio) / step;
    shift_ = weight_now - weight_before;
    value_.advance(weight_now, weight_before);
    for (auto j = static_cast<int>(touched_.begin); j < touched_.end; ++j)
      value_.known[j] =
          shift_ * (is_pending() ? knocked_in_->value_.now[j] : terms_.barrier.rebate);
    if (is_american()) {
      for (int j = 0; j < size_; ++j)
        payoff_[j] = frame.discount * terms_.claim.at(nodes_[j].price * frame.growth).value;
    }
    for (int j = 0; j < size_; ++j) rows_[j] = row(j, is_cash_positive_[j]);
    if (!solve_for_value()) return false;
    if (with_sensitivities_) solve_for_sensitivities(weight_now, weight_before);
    return true;
  }

  [[nodiscard]] MeshResult result() const {
    const int spot = mesh_.spot_node();
    if (is_pending())
      return {jet_at(spot), sensitivities_.now[spot], false, knocked_in_->clearance()};
    // Where waiting costs nothing, a value that equals the payoff does not imply exercise.
    const bool is_decision = spot == mesh_.anchor_node() || cost_of_waiting(terms_) > 0;
    if (is_exercised_[spot] != 0 && is_decision)
      return {terms_.claim.at(terms_.spot), {}, true, clearance()};
    return {jet_at(spot), sensitivities_.now[spot], false, clearance()};
  }

 private:
  [[nodiscard]] bool is_pending() const { return knocked_in_ != nullptr; }
  [[nodiscard]] bool is_american() const {
    return terms_.dates == Terms::american && !is_pending();
  }
  [[nodiscard]] bool is_touched(int j) const { return j >= touched_.begin && j < touched_.end; }

  [[nodiscard]] LaterValues later_values(bool is_last) const {
    return {
        terms_,
        nodes_,
        is_last ? nullptr : value_.now.data(),
        sensitivities_.now.data(),
        {!touched_.empty() ? mesh_.barrier_node() : -1, is_american() ? mesh_.anchor_node() : -1},
        is_pending()};
  }

  /// Minus the operator in F, at a rate `premium` above the mean. The value is taken to be cash at
  /// the lowest node, and stock at the highest.
  [[nodiscard]] std::vector<Row> generator(double premium) const {
    const double carry = period_.rate - period_.dividend - mesh_.drift(period_);
    const double drift = carry + premium;
    const double interest = period_.rate - discount_rate(mesh_, period_);
    std::vector<Row> rows(size_, Row{.excess = interest + premium});
    for (int j = 1; j + 1 < size_; ++j) {
      const auto [price, down, up, per_volume] = nodes_[j];
      const double variance =
          std::max({period_.volatility * period_.volatility, drift * up, -drift * down});
      rows[j].lower = (variance - drift * up) * up * per_volume;
      rows[j].upper = (variance + drift * down) * down * per_volume;
    }
    rows.back().excess = interest - carry;
    std::fill(rows.begin() + touched_.begin, rows.begin() + touched_.end, Row());
    return rows;
  }

  [[nodiscard]] Row row(int j, int is_cash_positive) const {
    Row row = generators_[is_cash_positive][j];
    row.excess += shift_;
    return row;
  }

  bool solve_for_value() {
    while (--iterations_left_ >= 0) {
      if (is_american()) {
        solver_.project(rows_, value_.known.data(), payoff_.data(), direction_,
                        is_exercised_.data(), value_.now.data());
      } else {
        solver_.solve(rows_, value_.known.data(), value_.now.data());
      }
      const bool is_exercise_optimal = !is_american() || !improve_exercise();
      if (!is_exercise_optimal) direction_ = -direction_;
      const bool is_rate_optimal = terms_.half_spread == 0 || !improve_rates();
      if (is_exercise_optimal && is_rate_optimal) return true;
    }
    return false;
  }

  /// The residual of the equation at node j. It is positive where exercise pays.
  [[nodiscard]] double slack(int j) const {
    return rows_[j].times(&value_.now[j]) - value_.known[j];
  }

  /// The rounding error in `slack`.
  [[nodiscard]] double rounding(int j) const {
    const double size = std::abs(value_.now[j]) + (terms_.claim.digital != 0 ? 1 : nodes_[j].price);
    return 8 * DBL_EPSILON * size * (rows_[j].excess + rows_[j].lower + rows_[j].upper);
  }

  /// Clears the exercise flag of nodes that are worth more if held. Returns whether there were any.
  bool improve_exercise() {
    bool has_changed = false;
    for (int j = 0; j < size_; ++j) {
      if (slack(j) >= -rounding(j)) continue;
      is_exercised_[j] = 0;
      has_changed = true;
    }
    return has_changed;
  }

  /// Returns whether the other rate costs more at any node that is not exercised.
  bool improve_rates() {
    const double side = terms_.half_spread > 0 ? 1 : -1;
    bool has_changed = false;
    for (int j = 0; j < size_; ++j) {
      const Row other = row(j, 1 - is_cash_positive_[j]);
      const double gain = side * (rows_[j].times(&value_.now[j]) - other.times(&value_.now[j]));
      if (gain <= 0 || gain <= rounding(j)) continue;
      is_cash_positive_[j] ^= 1;
      rows_[j] = other;
      has_changed = has_changed || is_exercised_[j] == 0 || slack(j) < -rounding(j);
    }
    return has_changed;
  }

  void solve_for_sensitivities(double weight_now, double weight_before) {
    sensitivities_.advance(weight_now, weight_before);
    NodeValues<Sensitivities>& known = sensitivities_.known;
    for (int j = 0; j < size_; ++j) {
      if (is_exercised_[j] != 0) {
        rows_[j] = boundary_row(j);
        known[j] = {};
      } else if (is_touched(j)) {
        known[j] = is_pending() ? knocked_in_->sensitivities_.now[j] * shift_ : Sensitivities();
      } else {
        const Jet jet = jet_at(j);
        known[j] = known[j] + Sensitivities{period_.vega_weight * jet.curve, jet.slope - jet.value};
      }
    }
    if (is_american()) return solver_.solve(rows_, known.data(), sensitivities_.now.data());
    solver_.solve_again(known.data(), sensitivities_.now.data());
  }

  /// A sensitivity vanishes on the exercise boundary, which lies within half a cell of the last
  /// exercised node. There value minus payoff is a parabola, whose vertex is the boundary.
  [[nodiscard]] Row boundary_row(int j) const {
    const bool is_end = j > 0 && j + 1 < size_ && is_exercised_[j - 1] != is_exercised_[j + 1];
    if (!is_end || j == mesh_.anchor_node() || is_touched(j)) return {.excess = 1};
    const bool is_held_above = is_exercised_[j + 1] == 0;
    const int held = is_held_above ? j + 1 : j - 1;
    const double weight = is_held_above ? rows_[j].upper : rows_[j].lower;
    const double pull = weight * (value_.now[held] - payoff_[held]);
    if (!(pull > 0)) return {.excess = 1};
    const double vertex = 0.5 - pull / (pull + std::max(slack(j), 0.0));  // in cells towards `held`
    const double ratio = vertex / (1 - vertex);
    return {is_held_above ? 0 : -ratio, is_held_above ? -ratio : 0, 1 + ratio};
  }

  [[nodiscard]] Jet jet_at(int j) const {
    const double value = value_.now[j];
    if (j == 0 || j + 1 == size_) return {value, j == 0 ? 0 : value};
    const auto [price, down, up, per_volume] = nodes_[j];
    const double below = (value - value_.now[j - 1]) * up * per_volume;
    const double above = (value_.now[j + 1] - value) * down * per_volume;
    return {value, below * up + above * down, 2 * (above - below)};
  }

  [[nodiscard]] double clearance() const {
    const int spot = mesh_.spot_node();
    const auto extent = [&](int direction) {
      int j = spot + direction;
      while (j >= 0 && j < size_ && is_exercised_[j] == is_exercised_[spot]) j += direction;
      return std::abs(mesh_.offset(j - direction));
    };
    return std::min(extent(-1), extent(1));
  }

  const Mesh& mesh_;
  const Terms& terms_;
  const Scheme* knocked_in_;
  Period period_;
  Range touched_;  ///< the nodes on the barrier and beyond it
  int size_;
  bool with_sensitivities_;
  std::vector<Node> nodes_;
  std::array<std::vector<Row>, 2> generators_;  ///< for negative cash, and for positive
  std::vector<Row> rows_;                       ///< of the present step and policy
  double shift_ = 0;                            ///< the time difference's share of their diagonal
  Tridiagonal solver_;
  int iterations_left_;  ///< for all steps together; most take one or two
  int direction_ = 1;
  History<double> value_;
  History<Sensitivities> sensitivities_;
  NodeValues<double> payoff_;
  NodeValues<int> is_exercised_;
  NodeValues<int> is_cash_positive_;
};

}  // namespace

MeshResult solve_on(const Mesh& mesh, const Terms& terms, bool with_sensitivities) {
  Scheme option(mesh, terms, with_sensitivities);
  std::optional<Scheme> pending;
  if (terms.barrier.knocks_in) pending.emplace(mesh, terms, with_sensitivities, &option);
  const std::vector<Mesh::Span>& spans = mesh.spans();
  std::vector<Frame> starts{Frame()};
  const auto frame_at = [&](std::size_t k, double time) {
    const Period& period = spans[k].period;
    return Frame{starts[k].growth * std::exp(mesh.drift(period) * time),
                 starts[k].discount * std::exp(-discount_rate(mesh, period) * time)};
  };
  for (std::size_t k = 0; k < spans.size(); ++k)
    starts.push_back(frame_at(k, spans[k].period.length));

  for (std::size_t k = spans.size(); k-- > 0;) {
    const Mesh::Span& span = spans[k];
    if (pending) pending->enter(span.period, starts[k + 1], k + 1 == spans.size());
    option.enter(span.period, starts[k + 1], k + 1 == spans.size());
    double time = span.time(0);
    double last_step = 0;
    for (int n = 1; n <= span.steps; ++n) {
      const double step = time - span.time(n);
      time -= step;
      // The first two steps are backward Euler, since the second is three times as long as the
      // first.
      const double ratio = n <= 2 ? 0 : step / last_step;
      const Frame frame = frame_at(k, time);
      if (!option.take_step(frame, step, ratio) ||
          (pending && !pending->take_step(frame, step, ratio))) {
        return {{NAN, NAN, NAN}, {NAN, NAN}};
      }
      last_step = step;
    }
  }
  return (pending ? *pending : option).result();
}

}  // namespace yoke::pricing::implicit
