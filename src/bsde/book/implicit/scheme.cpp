// With F the price that a node has today, v the carry less the nodes' drift, and U the value
// discounted to today at all but the part k of the mean rate,
//
//   max(dU/dt + vol^2 / 2 F^2 d2U/dF2 + v F dU/dF - k U + s |F dU/dF - U|, payoff - U) = 0.
//
// Time takes backward differences of second order. F takes three-point differences, which are exact
// for cash and for the stock, and upwind where central ones would not be monotone. Howard's policy
// iteration chooses the rate. Vega and rho solve the derivative of the equation under that policy.

#include "bsde/book/implicit/scheme.hpp"

#include <algorithm>
#include <array>
#include <cfloat>

#include "bsde/book/estimate.hpp"
#include "bsde/book/grid.hpp"
#include "bsde/book/implicit/exercise_date.hpp"
#include "bsde/book/implicit/tridiagonal.hpp"

namespace yoke::bsde::implicit {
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

class Scheme {
 public:
  Scheme(const Mesh& mesh, const Terms& terms, bool with_sensitivities)
      : mesh_(mesh),
        terms_(terms),
        size_(mesh.nodes()),
        with_sensitivities_(with_sensitivities),
        nodes_(nodes_of(mesh, terms)),
        generators_{generator(-terms.half_spread), generator(terms.half_spread)},
        rows_(size_),
        solver_(size_),
        iterations_left_(500 + 6 * mesh.periods() * mesh.steps_per_period()),
        value_(size_),
        sensitivities_(size_),
        payoff_(size_),
        is_exercised_(size_),
        is_cash_positive_(size_) {}

  MeshResult run() {
    const double length = terms_.maturity / mesh_.periods();
    std::vector<double> times(mesh_.steps_per_period() + 1);
    for (int n = 0; n < std::ssize(times); ++n) times[n] = mesh_.time(n);
    std::fill_n(value_.now.data(), size_, -1e300);  // so that every node takes the payoff
    for (int period = mesh_.periods() - 1; period >= 0; --period) {
      exercise(payoff_at((period + 1) * length), nodes_, value_.now.data(),
               sensitivities_.now.data());
      for (int n = 1; n < std::ssize(times); ++n) {
        const double step = times[n - 1] - times[n];
        // The first two steps are Euler's, since the second is three times as long as the first.
        const double ratio = n <= 2 ? 0 : step / (times[n - 2] - times[n - 1]);
        if (!take_step(period * length + times[n], step, ratio))
          return {{NAN, NAN, NAN}, {NAN, NAN}};
      }
    }
    return result();
  }

 private:
  [[nodiscard]] bool is_american() const { return terms_.dates == Terms::american; }

  /// Discounting the unknown is exact. But against a stationary payoff the value tends to a steady
  /// state, which the steps find exactly only if it is not discounted.
  [[nodiscard]] double discount_rate() const { return mesh_.is_stationary() ? 0 : terms_.rate; }

  [[nodiscard]] DiscountedPayoff payoff_at(double time) const {
    return {terms_.claim, std::exp(mesh_.drift() * time), std::exp(-discount_rate() * time)};
  }

  /// Minus the operator in F, at a rate `premium` above the mean. The value is taken to be cash at
  /// the lowest node, and stock at the highest.
  [[nodiscard]] std::vector<Row> generator(double premium) const {
    const double carry = terms_.rate - terms_.dividend - mesh_.drift();
    const double drift = carry + premium;
    const double interest = terms_.rate - discount_rate();
    std::vector<Row> rows(size_, Row{.excess = interest + premium});
    for (int j = 1; j + 1 < size_; ++j) {
      const auto [price, down, up, per_volume] = nodes_[j];
      const double variance =
          std::max({terms_.volatility * terms_.volatility, drift * up, -drift * down});
      rows[j].lower = (variance - drift * up) * up * per_volume;
      rows[j].upper = (variance + drift * down) * down * per_volume;
    }
    rows.back().excess = interest - carry;
    return rows;
  }

  /// `ratio` is that of this step to the last. Returns whether the iteration converged.
  bool take_step(double time, double step, double ratio) {
    const double weight_now = (1 + ratio) / step;
    const double weight_before = ratio * ratio / (1 + ratio) / step;
    shift_ = weight_now - weight_before;
    value_.advance(weight_now, weight_before);
    if (is_american()) {
      const DiscountedPayoff payoff = payoff_at(time);
      for (int j = 0; j < size_; ++j) payoff_[j] = payoff.at(nodes_[j].price);
    }
    for (int j = 0; j < size_; ++j) rows_[j] = row(j, is_cash_positive_[j]);
    if (!solve_for_value()) return false;
    if (with_sensitivities_) solve_for_sensitivities(weight_now, weight_before);
    return true;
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

  /// What the value at node j has over its equation. It is positive where exercise pays.
  [[nodiscard]] double slack(int j) const {
    return rows_[j].times(&value_.now[j]) - value_.known[j];
  }

  /// The rounding in `slack`.
  [[nodiscard]] double rounding(int j) const {
    const double size = std::abs(value_.now[j]) + (terms_.claim.digital != 0 ? 1 : nodes_[j].price);
    return 8 * DBL_EPSILON * size * (rows_[j].excess + rows_[j].lower + rows_[j].upper);
  }

  /// Returns whether any node would be worth more if it were held, and no longer exercises those.
  bool improve_exercise() {
    bool has_changed = false;
    for (int j = 0; j < size_; ++j) {
      if (slack(j) >= -rounding(j)) continue;
      is_exercised_[j] = 0;
      has_changed = true;
    }
    return has_changed;
  }

  /// Returns whether the other rate is dearer at any node that is held.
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
      } else {
        const Jet jet = jet_at(j);
        known[j] = known[j] + Sensitivities{terms_.volatility * jet.curve, jet.slope - jet.value};
      }
    }
    if (is_american()) return solver_.solve(rows_, known.data(), sensitivities_.now.data());
    solver_.solve_again(known.data(), sensitivities_.now.data());
  }

  /// A sensitivity vanishes on the exercise boundary, which lies within half a cell of the last
  /// exercised node. There the value less the payoff is a parabola, whose vertex is the boundary.
  [[nodiscard]] Row boundary_row(int j) const {
    const bool is_end = j > 0 && j + 1 < size_ && is_exercised_[j - 1] != is_exercised_[j + 1];
    if (!is_end || j == mesh_.anchor_node()) return {.excess = 1};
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

  [[nodiscard]] MeshResult result() const {
    const int spot = mesh_.spot_node();
    const auto extent = [&](int direction) {
      int j = spot + direction;
      while (j >= 0 && j < size_ && is_exercised_[j] == is_exercised_[spot]) j += direction;
      return std::abs(mesh_.offset(j - direction));
    };
    const double clearance = std::min(extent(-1), extent(1));
    // Where waiting costs nothing, a value that equals the payoff is no decision to exercise.
    const bool is_decision = spot == mesh_.anchor_node() || cost_of_waiting(terms_) > 0;
    if (is_exercised_[spot] != 0 && is_decision)
      return {terms_.claim.at(terms_.spot), {}, true, clearance};
    return {jet_at(spot), sensitivities_.now[spot], false, clearance};
  }

  const Mesh& mesh_;
  const Terms& terms_;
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
  return Scheme(mesh, terms, with_sensitivities).run();
}

}  // namespace yoke::bsde::implicit
