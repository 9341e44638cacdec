#include "suite/s3d/tables.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::suite::s3d {
namespace {

/// Mechanisms switch Troe's terms off with temperatures such as 1e-100, which no float holds.
template <class T>
T narrow(double value) {
  return static_cast<T>(std::clamp(value, -1e30, 1e30));
}

template <class T>
SpeciesRow<T> row_of(const Species& species) {
  SpeciesRow<T> row{narrow<T>(1 / species.weight), narrow<T>(species.middle_temperature)};
  constexpr Polynomial factors{1, -1.0 / 2, -1.0 / 6, -1.0 / 12, -1.0 / 20, 1, -1};
  for (int n = 0; n < 7; ++n) {
    row.gibbs[0][n] = narrow<T>(factors[n] * species.low[n]);
    row.gibbs[1][n] = narrow<T>(factors[n] * species.high[n]);
  }
  return row;
}

template <class T>
LogRate<T> log_of(const Arrhenius& rate) {
  if (rate.a == 0) return {};
  return {narrow<T>(std::log(std::abs(rate.a))), narrow<T>(rate.b), narrow<T>(rate.activation)};
}

template <class T>
FalloffRow<T> falloff_of(const Reaction& reaction) {
  FalloffRow<T> row{log_of<T>(reaction.low_pressure)};
  const auto set_term = [&](int term, double weight, double exponent) {
    row.weights[term] = narrow<T>(weight);
    row.exponents[term] = narrow<T>(exponent);
  };
  if (!reaction.troe) {
    set_term(0, 1, 0);  // with F_c = 1, Troe's form is Lindemann's
    return row;
  }
  const auto [a, t3, t1, t2] = *reaction.troe;
  if (t3 != 0) set_term(0, 1 - a, -1 / t3);
  if (t1 != 0) set_term(1, a, -1 / t1);
  if (t2 != 0) set_term(2, 1, -t2);
  return row;
}

std::int32_t end_of(const auto& table) {
  return static_cast<std::int32_t>(table.size());
}

}  // namespace

template <class T>
Tables<T>::Tables(const Mechanism& mechanism) {
  for (const Species& each : mechanism.species) species.push_back(row_of<T>(each));
  for (const Reaction& reaction : mechanism.reactions) {
    ReactionRow<T>& row = reactions.emplace_back();
    row.rate = log_of<T>(reaction.rate);
    row.forward_sign = reaction.rate.a > 0 ? 1 : reaction.rate.a < 0 ? -1 : 0;
    row.reverse_sign = reaction.is_reversible ? row.forward_sign : 0;
    row.first_reactant = end_of(molecules);
    molecules.insert(molecules.end(), reaction.reactants.begin(), reaction.reactants.end());
    row.first_product = end_of(molecules);
    molecules.insert(molecules.end(), reaction.products.begin(), reaction.products.end());
    row.end = end_of(molecules);
    row.first_efficiency = reaction.kind == Kind::elementary ? -1 : end_of(efficiencies);
    for (const double each : reaction.efficiencies) efficiencies.push_back(narrow<T>(each));
    row.falloff = reaction.kind == Kind::falloff ? end_of(falloffs) : -1;
    if (row.falloff >= 0) falloffs.push_back(falloff_of<T>(reaction));
  }
  // A spare row, since a device has no empty arrays.
  falloffs.emplace_back();
  efficiencies.emplace_back();
}

template struct Tables<float>;
template struct Tables<double>;

}  // namespace yoke::suite::s3d
