// The method is that of kernels.cl, with a point in each lane.

#include "suite/s3d/cpu.hpp"

#include <numbers>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/s3d/cpu.cpp"
#include <hwy/foreach_target.h>
// These come after it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::s3d::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The gas at a vector of points.
template <class T>
class Gas {
 public:
  Gas(const Tables<T>& tables, const T* states, Index points)
      : tables_(tables), t_(hn::LoadU(reals, states)), log_t_(log(t_)), inverse_t_(all(1) / t_) {
    Real moles_per_gram = all(0);
    for (int k = 0; k < species_count(); ++k) {
      concentrations_[k] =
          hn::LoadU(reals, states + (2 + k) * points) * all(tables.species[k].inverse_weight);
      moles_per_gram += concentrations_[k];
    }
    const Real density =
        hn::LoadU(reals, states + points) * inverse_t_ / (all(gas_constant) * moles_per_gram);
    const Real log_standard = log(all(atmosphere / gas_constant) * inverse_t_);
    for (int k = 0; k < species_count(); ++k) {
      const SpeciesRow<T>& species = tables.species[k];
      concentrations_[k] *= density;
      log_concentrations_[k] = log(concentrations_[k]);
      potentials_[k] =
          hn::IfThenElse(t_ > all(species.middle_temperature), gibbs_energy(species.gibbs[1]),
                         gibbs_energy(species.gibbs[0])) -
          log_standard;
      production_[k] = all(0);
    }
  }

  void react(const ReactionRow<T>& reaction) {
    const std::int32_t* const molecules = tables_.molecules.data();
    Real log_forward = log_forward_constant(reaction);
    Real log_reverse = log_forward;
    for (int m = reaction.first_reactant; m < reaction.first_product; ++m) {
      log_forward += log_concentrations_[molecules[m]];
      log_reverse -= potentials_[molecules[m]];
    }
    for (int m = reaction.first_product; m < reaction.end; ++m) {
      log_reverse += potentials_[molecules[m]] + log_concentrations_[molecules[m]];
    }
    Real progress = all(reaction.forward_sign) * exp(log_forward);
    if (reaction.reverse_sign != 0) progress -= all(reaction.reverse_sign) * exp(log_reverse);
    for (int m = reaction.first_reactant; m < reaction.first_product; ++m) {
      production_[molecules[m]] -= progress;
    }
    for (int m = reaction.first_product; m < reaction.end; ++m) {
      production_[molecules[m]] += progress;
    }
  }

  void store(T* rates, Index points) const {
    for (int k = 0; k < species_count(); ++k) hn::StoreU(production_[k], reals, rates + k * points);
  }

 private:
  static constexpr hn::ScalableTag<T> reals{};
  using Real = hn::Vec<hn::ScalableTag<T>>;

  static Real all(double value) { return hn::Set(reals, static_cast<T>(value)); }
  static Real exp(Real x) { return hn::Exp(reals, x); }
  static Real log(Real x) { return hn::Log(reals, x); }

  [[nodiscard]] Index species_count() const { return std::ssize(tables_.species); }

  [[nodiscard]] Real gibbs_energy(const T (&c)[7]) const {
    Real powers = all(0);
    for (int n = 4; n > 0; --n) powers = t_ * (all(c[n]) + powers);
    return all(c[0]) * (all(1) - log_t_) + powers + all(c[5]) * inverse_t_ + all(c[6]);
  }

  [[nodiscard]] Real log_constant(const LogRate<T>& rate) const {
    return all(rate.log_a) + all(rate.b) * log_t_ - all(rate.activation) * inverse_t_;
  }

  [[nodiscard]] Real log_falloff(const FalloffRow<T>& falloff, Real log_reduced) const {
    using std::numbers::ln10;
    Real centre = all(0);
    for (int k = 0; k < 3; ++k) {
      centre +=
          all(falloff.weights[k]) * exp(all(falloff.exponents[k]) * (k < 2 ? t_ : inverse_t_));
    }
    const Real log_centre = log(hn::Max(centre, all(negligible)));
    const Real x = log_reduced - all(0.4 * ln10) - all(0.67) * log_centre;
    const Real width = all(0.75 * ln10) - all(1.27) * log_centre - all(0.14) * x;
    return log_centre * width * width / (width * width + x * x) + hn::Min(log_reduced, all(0)) -
           log(all(1) + exp(hn::Neg(hn::Abs(log_reduced))));
  }

  [[nodiscard]] Real log_forward_constant(const ReactionRow<T>& reaction) const {
    const Real log_k = log_constant(reaction.rate);
    if (reaction.first_efficiency < 0) return log_k;
    Real third_bodies = all(0);
    for (int k = 0; k < species_count(); ++k) {
      third_bodies += all(tables_.efficiencies[reaction.first_efficiency + k]) * concentrations_[k];
    }
    const Real log_m = log(hn::Max(third_bodies, all(negligible)));
    if (reaction.falloff < 0) return log_k + log_m;
    const FalloffRow<T>& falloff = tables_.falloffs[reaction.falloff];
    return log_k + log_falloff(falloff, log_constant(falloff.low_pressure) + log_m - log_k);
  }

  const Tables<T>& tables_;
  Real t_, log_t_, inverse_t_;
  Real concentrations_[max_species];
  Real log_concentrations_[max_species];
  Real potentials_[max_species];
  Real production_[max_species];
};

template <class T>
void production_rates(const Tables<T>& tables, const T* states, T* rates, Index points,
                      Range part) {
  for (Index first = part.begin; first < part.end; first += hn::MaxLanes(hn::ScalableTag<T>())) {
    Gas<T> gas(tables, states + first, points);
    for (const ReactionRow<T>& reaction : tables.reactions) gas.react(reaction);
    gas.store(rates + first, points);
  }
}

}  // namespace
}  // namespace yoke::suite::s3d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::s3d {

template <class T>
void production_rates(const Tables<T>& tables, const T* states, T* rates, Index points,
                      Range part) {
  YOKE_BEST_VERSION(production_rates<T>)(tables, states, rates, points, part);
}

template void production_rates(const Tables<float>&, const float*, float*, Index, Range);
template void production_rates(const Tables<double>&, const double*, double*, Index, Range);

}  // namespace yoke::suite::s3d
#endif
