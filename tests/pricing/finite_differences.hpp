#pragma once

// Prices that owe nothing to the library: implicit differences in log price, with Howard's policy
// iteration for both the rate and the exercise.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "yoke/pricing.hpp"

namespace yoke::test {

class FiniteDifferences {
 public:
  /// For a European or American contract. Both strikes are nodes at every `fineness`.
  FiniteDifferences(Contract contract, int fineness)
      : c_(std::move(contract)), steps_(50 * fineness) {
    const double deviation = c_.volatility * std::sqrt(c_.maturity);
    dx_ = deviation / 12;
    if (c_.payoff == Contract::Payoff::call_spread) {
      const double gap = std::abs(std::log(c_.strike2 / c_.strike));
      dx_ = gap / std::ceil(gap / dx_);
    }
    dx_ /= fineness;
    const double reach = (6 + deviation) * deviation + 0.15 * c_.maturity;
    const double moneyness = std::log(c_.spot / c_.strike);
    first_ = static_cast<int>((moneyness - reach) / dx_);
    for (int j = first_; j * dx_ < moneyness + reach; ++j) payoff_.push_back(payoff_at(j));
    position_ = moneyness / dx_ - first_;
    borrows_.resize(payoff_.size());
    exercises_.resize(payoff_.size());
  }

  /// Backward differences of second order, on steps that are shortest at maturity.
  double price() {
    std::vector<double> now = payoff_;
    std::vector<double> before = payoff_;
    std::vector<double> known(now.size());
    for (int n = 0; n < steps_; ++n) {
      const double step = c_.maturity * (2 * n + 1) / (steps_ * steps_);
      const double ratio = n < 2 ? 0 : (2.0 * n + 1) / (2 * n - 1);
      for (std::size_t j = 0; j < now.size(); ++j) {
        known[j] = ((1 + ratio) * now[j] - ratio * ratio / (1 + ratio) * before[j]) / step;
      }
      before = now;
      const double diagonal = (1 + 2 * ratio) / (1 + ratio) / step;
      for (int round = 0; round < 100; ++round) {
        solve(diagonal, known, now);
        if (!improve_policy(diagonal, known, now)) break;
      }
    }
    return interpolate(now);
  }

 private:
  [[nodiscard]] bool is_american() const { return c_.exercise == Contract::Exercise::american; }

  [[nodiscard]] double payoff_at(int j) const {
    const double spot = c_.strike * std::exp(j * dx_);
    const double at_the_jump = is_american() ? 1 : 0.5;
    switch (c_.payoff) {
      case Contract::Payoff::call:
        return std::max(spot - c_.strike, 0.0);
      case Contract::Payoff::put:
        return std::max(c_.strike - spot, 0.0);
      case Contract::Payoff::straddle:
        return std::abs(spot - c_.strike);
      case Contract::Payoff::call_spread:
        return std::max(spot - c_.strike, 0.0) - c_.weight2 * std::max(spot - c_.strike2, 0.0);
      case Contract::Payoff::digital_call:
        return j == 0 ? at_the_jump : j > 0 ? 1 : 0;
      default:
        return j == 0 ? at_the_jump : j < 0 ? 1 : 0;
    }
  }

  /// The weights of a node and its neighbours in the Black-Scholes operator.
  [[nodiscard]] std::array<double, 3> generator(bool borrows) const {
    const double rate = borrows ? c_.borrow_rate.value_or(c_.rate) : c_.rate;
    const double half_variance = 0.5 * c_.volatility * c_.volatility;
    const double diffusion = half_variance / (dx_ * dx_);
    const double drift = (rate - c_.dividend - half_variance) / (2 * dx_);
    return {diffusion - drift, -2 * diffusion - rate, diffusion + drift};
  }

  /// Thomas's algorithm for the present policy. The ends keep their values.
  void solve(double diagonal, const std::vector<double>& known, std::vector<double>& v) const {
    const std::array weights{generator(false), generator(true)};
    std::vector<double> upper(v.size());
    for (std::size_t j = 1; j + 1 < v.size(); ++j) {
      const std::array<double, 3>& w = weights[borrows_[j]];
      const double per_pivot = 1 / (diagonal - w[1] - w[0] * upper[j - 1]);
      upper[j] = exercises_[j] != 0 ? 0 : w[2] * per_pivot;
      v[j] = exercises_[j] != 0 ? payoff_[j] : (known[j] + w[0] * v[j - 1]) * per_pivot + 1e-100;
    }
    for (std::size_t j = v.size() - 2; j > 0; --j) v[j] += upper[j] * v[j + 1];
  }

  /// Returns whether any choice changed that matters.
  bool improve_policy(double diagonal, const std::vector<double>& known,
                      const std::vector<double>& v) {
    const std::array weights{generator(false), generator(true)};
    bool has_changed = false;
    const auto choose = [&](unsigned char& choice, double advantage) {
      if (std::abs(advantage) < 1e-11 || (advantage > 0) == (choice != 0)) return;
      choice ^= 1;
      has_changed = true;
    };
    for (std::size_t j = 1; j + 1 < v.size(); ++j) {
      const double cash = (v[j + 1] - v[j - 1]) / (2 * dx_) - v[j];
      if (c_.borrow_rate) choose(borrows_[j], (c_.is_short ? -cash : cash) / diagonal);
      if (!is_american()) continue;
      const std::array<double, 3>& w = weights[borrows_[j]];
      const double held = (known[j] + w[0] * v[j - 1] + w[2] * v[j + 1]) / (diagonal - w[1]);
      choose(exercises_[j], payoff_[j] - held);
    }
    return has_changed;
  }

  /// Lagrange's cubic through four nodes, which do not straddle a kink of an American value.
  [[nodiscard]] double interpolate(const std::vector<double>& v) const {
    const bool is_spread = c_.payoff == Contract::Payoff::call_spread;
    const auto kink =
        static_cast<int>(is_spread ? std::round(std::log(c_.strike2 / c_.strike) / dx_) : 0) -
        first_;
    const int centred = static_cast<int>(position_) - 1;
    const int start = position_ >= kink ? std::max(centred, kink) : std::min(centred, kink - 3);
    double sum = 0;
    for (int i = start; i < start + 4; ++i) {
      double weight = 1;
      for (int k = start; k < start + 4; ++k) weight *= k == i ? 1 : (position_ - k) / (i - k);
      sum += weight * v[i];
    }
    return sum;
  }

  Contract c_;
  int steps_;
  double dx_ = 0;
  int first_ = 0;
  double position_ = 0;
  std::vector<double> payoff_;
  std::vector<unsigned char> borrows_;
  std::vector<unsigned char> exercises_;
};

struct ReferencePrice {
  double price = 0;
  double uncertainty = 0;
};

/// Extrapolates from `fineness`, a multiple of 4, and from its half; its quarter shows how well.
inline ReferencePrice reference_price(const Contract& contract, int fineness) {
  const double coarse = FiniteDifferences(contract, fineness / 4).price();
  const double medium = FiniteDifferences(contract, fineness / 2).price();
  const double fine = FiniteDifferences(contract, fineness).price();
  const double price = fine + (fine - medium) / 3;
  return {price, std::abs(price - medium - (medium - coarse) / 3) + 1e-9};
}

}  // namespace yoke::test
