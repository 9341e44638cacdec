#pragma once

// A contract's figures (its price and Greeks) with their errors, and the accuracy required to
// report them.

#include <array>
#include <limits>

#include "pricing/terms.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// A figure that has not been found has an infinite error. One that is known not to exist, such as
/// delta at a kink, has no value and no error.
struct Figure {
  double value = Quote::empty;
  double error = std::numeric_limits<double>::infinity();
};

struct Estimate {
  Figure price;
  Figure slope;  ///< S dV/dS
  Figure curve;  ///< S^2 d2V/dS2
  Figure vega;
  Figure theta;
  Figure rho;
  Quote::Method method = Quote::Method::finite_differences;  ///< which is tried last
};

/// The price first, and then the Greeks that are always given.
inline constexpr std::array all_figures{&Estimate::price, &Estimate::slope, &Estimate::curve,
                                        &Estimate::vega,  &Estimate::theta, &Estimate::rho};

/// The figures that are wanted, as a count of `all_figures`.
enum class Wanted { price = 1, delta_and_gamma = 3, all_greeks = 6 };

struct Goal {
  Tolerance tolerance;
  Wanted wanted = Wanted::delta_and_gamma;
  bool is_check = false;  ///< whether the price only confirms another, so that fewer grids suffice
};

/// The allowed errors of one contract's figures.
class Accuracy {
 public:
  Accuracy(const Terms& terms, Goal goal);

  [[nodiscard]] bool accepts_price(const Estimate& estimate) const { return accepts(estimate, 0); }
  [[nodiscard]] bool accepts_curve(const Figure& curve) const {
    return accepts({.curve = curve}, 2);
  }
  [[nodiscard]] bool accepts(const Estimate& estimate) const;

  /// Replaces each figure of `estimate` that is not accurate enough, if `other` has a better one.
  void complete(Estimate& estimate, const Estimate& other) const;

  /// The figures that are wanted and accurate enough. Without the price, only its error.
  [[nodiscard]] Quote quote(const Estimate& estimate) const;

 private:
  [[nodiscard]] bool accepts(const Estimate& estimate, int figure) const;

  double spot_;
  Tolerance tolerance_;
  int wanted_;  ///< the number of figures
  std::array<double, all_figures.size()> usual_sizes_{};
};

/// The figures of an option that is exercised today.
Estimate exercised(const Terms& terms);

/// The interest and dividends that are lost, per year, by delaying exercise at today's spot.
double cost_of_waiting(const Terms& terms);

}  // namespace yoke::pricing
