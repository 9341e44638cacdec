#pragma once

// The arithmetic of the second Ozaki scheme (Ozaki, Uchino and Imamura, 2025), for the host and for
// kernels. The rows of A and the columns of B, here called lines, are scaled and rounded to
// integers so small that every entry X of their product lies within P / 2, where P is the product
// of some coprime moduli p. Products of their residues give a c = X (mod p) for each modulus, and
// by the Chinese remainder theorem
//
//     X / P = sum of c y / p  (mod 1),   where y (P / p) = 1 (mod p).
//
// That sum is taken in fixed point, so no c needs reducing, and almost nothing is done in FP64.

#include <cmath>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "core/host_and_device.hpp"
#include "yoke/lu_options.hpp"

namespace yoke::lu {

/// The depth up to which the sums of `Fraction` cannot overflow.
inline constexpr Index deepest_emulation = 8192;

struct Modulus {
  int p;
  std::uint64_t weight;      ///< y / p, in units of 2^-64
  std::int32_t weight_rest;  ///< what that leaves, in units of 2^-96
};

/// X / P for one entry of a product.
class Fraction {
 public:
  constexpr void add(const Modulus& modulus, std::int32_t c) {
    sum_ += modulus.weight * static_cast<std::uint64_t>(std::int64_t{c});
    rest_ += std::int64_t{modulus.weight_rest} * c;
  }

  /// In units of 2^-64.
  [[nodiscard]] constexpr double units() const {
    return static_cast<double>(
        static_cast<std::int64_t>(sum_ + static_cast<std::uint64_t>(rest_ >> 32)));
  }

 private:
  std::uint64_t sum_ = 0;
  std::int64_t rest_ = 0;
};

/// The first few of the greatest coprime numbers whose residues fit in a byte.
struct Moduli {
  explicit Moduli(int how_many);

  /// Of the product, from the norms of its two lines.
  [[nodiscard]] constexpr double entry(const Fraction& fraction, double a_norm,
                                       double b_norm) const {
    return fraction.units() * unit * (a_norm * b_norm);
  }

  int count;
  Modulus each[LuOptions::most_moduli]{};
  double length = 0;  ///< to which a line is scaled, a little under sqrt(P / 2)
  double unit = 0;    ///< 2^-64 P / length^2
};

/// The factor for a line with this norm.
constexpr double scale_to(double length, double norm) {
  return norm > 0 ? length / norm : 0;
}

/// What one pass over a line's entries says of it.
struct LineSummary {
  static constexpr int exponent_of_zero = -1100;

  double squares = 0;
  std::int64_t exponents = 0;

  YOKE_HOST_DEVICE void add(double entry) {
    squares += entry * entry;
    exponents += entry == 0 ? exponent_of_zero : std::ilogb(entry);
  }

  /// Rounding to integers leaves an error relative to |a| |b|, where FP64's is relative to the sum
  /// of the |a_k b_k|. That sum is at least `depth` times the two geometric means. So a line is
  /// emulated only if its geometric mean is at least 1/16 of its root mean square, or if it is
  /// zero. NaN, infinity and squares near the ends of the range fail too.
  [[nodiscard]] YOKE_HOST_DEVICE bool can_be_emulated(Index depth) const {
    if (exponents == exponent_of_zero * depth) return true;
    const auto count = static_cast<double>(depth);
    return squares > 1e-280 && squares < 1e280 &&
           static_cast<double>(exponents) / count >= std::log2(squares / count) / 2 - 4;
  }
};

}  // namespace yoke::lu
