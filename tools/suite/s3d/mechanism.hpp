#pragma once

// The chemistry of an ideal gas, in mol, cm, s and K.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace yoke::suite::s3d {

inline constexpr double gas_constant = 8.31446261815324e7;  ///< erg/(mol K)
inline constexpr double atmosphere = 1.01325e6;             ///< dyn/cm^2

/// Replaces zero where a logarithm is taken: of [M], and of Troe's F_c.
inline constexpr double negligible = 1e-30;

// A work-item keeps four numbers for each species.
inline constexpr int max_species = 256;
inline constexpr int max_reactions = 4096;
inline constexpr int max_molecules = 12;  ///< on one side of a reaction

/// NASA's seven coefficients, for a standard state at one atmosphere.
using Polynomial = std::array<double, 7>;

struct Species {
  std::string name;
  double weight = 0;  ///< g/mol
  double middle_temperature = 0;
  Polynomial low{};  ///< up to and at the middle
  Polynomial high{};
};

/// k = a T^b exp(-activation / T)
struct Arrhenius {
  double a = 0;
  double b = 0;
  double activation = 0;
};

/// F_c = (1 - a) exp(-T / t3) + a exp(-T / t1) + exp(-t2 / T), omitting any term whose t is 0.
struct Troe {
  double a = 0;
  double t3 = 0;
  double t1 = 0;
  double t2 = 0;
};

enum class Kind : std::uint8_t { elementary, three_body, falloff };

struct Reaction {
  Kind kind = Kind::elementary;
  bool is_reversible = true;
  std::vector<int> reactants;  ///< a species for each molecule
  std::vector<int> products;
  Arrhenius rate;                    ///< for a fall-off, the limit at high pressure
  Arrhenius low_pressure;            ///< for a fall-off
  std::optional<Troe> troe;          ///< a fall-off without it is Lindemann's
  std::vector<double> efficiencies;  ///< of each species as a third body, unless it is elementary
};

struct Mechanism {
  std::string name;
  std::vector<Species> species;
  std::vector<Reaction> reactions;
};

/// A synthetic mechanism of the size and mix of SHOC's: 22 species and 206 reactions, of which 20
/// have Troe's fall-off and one has Lindemann's. It conserves mass.
Mechanism synthetic_mechanism();

}  // namespace yoke::suite::s3d
