#include "suite/s3d/reference.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::suite::s3d {
namespace {

/// A factor of a rate, and the sum of the sizes of the terms in its logarithm.
struct Factor {
  double value = 1;
  double log_size = 0;

  static Factor of(double value) { return {value, 1 + std::abs(std::log(value))}; }
  Factor operator*(Factor other) const { return {value * other.value, log_size + other.log_size}; }
};

class Gas {
 public:
  Gas(const Mechanism& mechanism, const State& state) : t_(state.temperature) {
    const std::size_t count = mechanism.species.size();
    double moles_per_gram = 0;
    for (std::size_t k = 0; k < count; ++k) {
      moles_per_gram += state.mass_fractions[k] / mechanism.species[k].weight;
    }
    const double density = state.pressure / (gas_constant * t_ * moles_per_gram);
    for (std::size_t k = 0; k < count; ++k) {
      const Species& species = mechanism.species[k];
      concentrations_.push_back(Factor::of(density * state.mass_fractions[k] / species.weight));
      add_gibbs_energy(t_ <= species.middle_temperature ? species.low : species.high);
    }
  }

  [[nodiscard]] Factor forward_constant(const Reaction& reaction) const {
    const Factor k = constant(reaction.rate);
    if (reaction.kind == Kind::elementary) return k;
    double third_bodies = 0;
    for (std::size_t j = 0; j < concentrations_.size(); ++j) {
      third_bodies += reaction.efficiencies[j] * concentrations_[j].value;
    }
    const Factor m = Factor::of(std::max(third_bodies, negligible));
    if (reaction.kind == Kind::three_body) return k * m;

    const Factor low = constant(reaction.low_pressure) * m;
    const double reduced = low.value / k.value;
    const double f = reaction.troe ? broadening(*reaction.troe, reduced) : 1;
    return k * Factor{f * reduced / (1 + reduced), low.log_size + k.log_size};
  }

  /// 1 / K_c = exp(sum of nu g) (1 atm / RT)^-(sum of nu)
  [[nodiscard]] Factor inverse_equilibrium(const Reaction& reaction) const {
    double change = 0;
    Factor inverse;
    const auto add = [&](const std::vector<int>& side, double nu, double volume) {
      for (const int k : side) {
        change += nu * gibbs_[k];
        inverse = inverse * Factor{volume, gibbs_sizes_[k] + standard_.log_size};
      }
    };
    add(reaction.reactants, -1, standard_.value);
    add(reaction.products, 1, 1 / standard_.value);
    return inverse * Factor{std::exp(change)};
  }

  [[nodiscard]] Factor mass_action(Factor constant, const std::vector<int>& side) const {
    for (const int k : side) constant = constant * concentrations_[k];
    return constant;
  }

 private:
  /// g = h/RT - s/R
  void add_gibbs_energy(const Polynomial& a) {
    double enthalpy = a[0] + a[5] / t_;
    double entropy = a[0] * log_t_ + a[6];
    double size = std::abs(a[0] * log_t_) + std::abs(a[5] / t_) + std::abs(a[6]);
    double power = t_;
    for (int n = 1; n <= 4; ++n, power *= t_) {
      enthalpy += a[n] * power / (n + 1);
      entropy += a[n] * power / n;
      size += std::abs(a[n] * power / n);
    }
    gibbs_.push_back(enthalpy - entropy);
    gibbs_sizes_.push_back(size);
  }

  [[nodiscard]] Factor constant(const Arrhenius& rate) const {
    const double power = rate.b * log_t_;
    const double barrier = rate.activation / t_;
    const double octaves = rate.a == 0 ? 0 : std::abs(std::ilogb(rate.a));
    return {rate.a * std::exp(power - barrier), 1 + octaves + std::abs(power) + std::abs(barrier)};
  }

  [[nodiscard]] double broadening(const Troe& troe, double reduced) const {
    double centre = 0;
    if (troe.t3 != 0) centre += (1 - troe.a) * std::exp(-t_ / troe.t3);
    if (troe.t1 != 0) centre += troe.a * std::exp(-t_ / troe.t1);
    if (troe.t2 != 0) centre += std::exp(-troe.t2 / t_);
    const double l = std::log10(std::max(centre, negligible));
    const double x = std::log10(reduced) - 0.4 - 0.67 * l;
    const double ratio = x / (0.75 - 1.27 * l - 0.14 * x);
    return std::pow(10, l / (1 + ratio * ratio));
  }

  double t_;
  double log_t_ = std::log(t_);
  Factor standard_ = Factor::of(atmosphere / (gas_constant * t_));  ///< a concentration
  std::vector<Factor> concentrations_;
  std::vector<double> gibbs_;
  std::vector<double> gibbs_sizes_;
};

}  // namespace

std::vector<Production> reference_production(const Mechanism& mechanism, const State& state) {
  const Gas gas(mechanism, state);
  std::vector<Production> production(mechanism.species.size());
  for (const Reaction& reaction : mechanism.reactions) {
    const Factor k = gas.forward_constant(reaction);
    const Factor forward = gas.mass_action(k, reaction.reactants);
    const Factor reverse =
        reaction.is_reversible
            ? gas.mass_action(k * gas.inverse_equilibrium(reaction), reaction.products)
            : Factor{0};
    const auto add = [&](const std::vector<int>& side, double nu) {
      for (const int species : side) {
        production[species].net += nu * (forward.value - reverse.value);
        production[species].sensitivity +=
            std::abs(forward.value) * forward.log_size + std::abs(reverse.value) * reverse.log_size;
      }
    };
    add(reaction.reactants, -1);
    add(reaction.products, 1);
  }
  return production;
}

}  // namespace yoke::suite::s3d
