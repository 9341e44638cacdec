#pragma once

// A mechanism as the kernels read it. kernels.cl has the same records, and explains them.

#include <cstdint>
#include <vector>

#include "suite/s3d/mechanism.hpp"

namespace yoke::suite::s3d {

template <class T>
struct SpeciesRow {
  T inverse_weight;
  T middle_temperature;
  T gibbs[2][7];
};

template <class T>
struct LogRate {
  T log_a, b, activation;
};

template <class T>
struct ReactionRow {
  LogRate<T> rate;
  T forward_sign, reverse_sign;
  std::int32_t first_reactant, first_product, end;
  std::int32_t first_efficiency;
  std::int32_t falloff;
};

template <class T>
struct FalloffRow {
  LogRate<T> low_pressure;
  T weights[3];
  T exponents[3];
};

template <class T>
struct Tables {
  explicit Tables(const Mechanism& mechanism);

  std::vector<SpeciesRow<T>> species;
  std::vector<ReactionRow<T>> reactions;
  std::vector<FalloffRow<T>> falloffs;
  std::vector<std::int32_t> molecules;
  std::vector<T> efficiencies;
};

}  // namespace yoke::suite::s3d
