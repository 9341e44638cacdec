// A species is a cluster of 1 to 11 identical atoms, in one of two forms. Reactions conserve atoms.

#include <fmt/format.h>

#include <cmath>

#include "suite/s3d/mechanism.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::s3d {
namespace {

constexpr int largest = 11;
constexpr int species_count = 2 * largest;

class Generator {
 public:
  Species species(int number) {
    const int atoms = 1 + number / 2;
    const double capacity = 2 + 0.6 * atoms;
    const double slope = between(0, 4e-4) * atoms;
    const Polynomial low{capacity,
                         slope,
                         between(-2e-7, 2e-7),
                         between(-5e-11, 5e-11),
                         between(-5e-15, 5e-15),
                         between(10'000, 30'000) - 4000 * atoms,
                         between(0, 10) - 3 * atoms};
    // Above the middle, the heat capacity bends down. Enthalpy and entropy are continuous there.
    constexpr double middle = 1000;
    const double bend = slope / 2;
    Polynomial high = low;
    high[0] += bend * middle;
    high[1] -= bend;
    high[5] -= bend * middle * middle / 2;
    high[6] -= bend * middle * (std::log(middle) - 1);
    return {fmt::format("X{}{}", atoms, "ab"[number % 2]), 4.0 * atoms, middle, low, high};
  }

  /// A + B <=> C + D
  Reaction exchange() {
    const int atoms = 2 + below(largest);
    Reaction reaction{.reactants = pair_of(atoms), .rate = rate(13, 15'000)};
    do {
      reaction.products = pair_of(atoms);
    } while (std::ranges::is_permutation(reaction.reactants, reaction.products));
    return reaction;
  }

  /// A + B + M <=> C + M
  Reaction recombination() {
    const int atoms = 2 + below(largest - 1);
    Reaction reaction{.kind = Kind::three_body,
                      .reactants = pair_of(atoms),
                      .products = {one_of(atoms)},
                      .rate = rate(16, 1000),
                      .efficiencies = std::vector<double>(species_count, 1)};
    for (int k = 0; k < 6; ++k) reaction.efficiencies[below(species_count)] = between(0, 6);
    return reaction;
  }

  /// A + B (+M) <=> C (+M)
  Reaction falloff(bool is_broadened) {
    Reaction reaction = recombination();
    reaction.kind = Kind::falloff;
    reaction.rate = rate(13, 2000);
    reaction.low_pressure = rate(18, 2000);
    if (is_broadened) {
      reaction.troe = {between(0.2, 0.9), between(70, 300), between(1000, 3000),
                       between(4000, 10'000)};
    }
    return reaction;
  }

 private:
  double between(double least, double most) {
    return least + (most - least) * random_unit(2, drawn_++);
  }
  int below(int count) { return static_cast<int>(between(0, count)); }
  int one_of(int atoms) { return 2 * (atoms - 1) + below(2); }

  std::vector<int> pair_of(int atoms) {
    const int first = 1 + below(atoms - 1);
    return {one_of(first), one_of(atoms - first)};
  }

  /// a T^b is about 10^`decades` at 1000 K.
  Arrhenius rate(double decades, double max_activation) {
    const double b = between(-2, 2);
    return {std::pow(10, between(decades - 1, decades + 1) - 3 * b), b, between(0, max_activation)};
  }

  Index drawn_ = 0;
};

}  // namespace

Mechanism synthetic_mechanism() {
  Generator generate;
  Mechanism mechanism{"synthetic"};
  for (int k = 0; k < species_count; ++k) mechanism.species.push_back(generate.species(k));
  for (int k = 0; k < 21; ++k) mechanism.reactions.push_back(generate.falloff(k > 0));
  for (int k = 0; k < 10; ++k) mechanism.reactions.push_back(generate.recombination());
  for (int k = 0; k < 175; ++k) mechanism.reactions.push_back(generate.exchange());
  return mechanism;
}

}  // namespace yoke::suite::s3d
