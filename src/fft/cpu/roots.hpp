#pragma once

// Roots of unity, right to the last bit or nearly: an error in one goes straight into the result.

#include <array>
#include <numbers>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::fft::cpu {

template <class T>
struct Root {
  T cosine;
  T sine;
};

/// exp(2 pi i k / n), for k from 0 to n. Symmetry takes the angle into the first octant, exactly,
/// and there ten terms of each series are enough.
constexpr Root<long double> exact_root(Index k, Index n) {
  if (2 * k > n) {
    const auto [cosine, sine] = exact_root(n - k, n);
    return {cosine, -sine};
  }
  if (4 * k > n) {
    const auto [cosine, sine] = exact_root(n - 2 * k, 2 * n);
    return {-cosine, sine};
  }
  if (8 * k > n) {
    const auto [cosine, sine] = exact_root(n - 4 * k, 4 * n);
    return {sine, cosine};
  }
  const long double x = 2 * std::numbers::pi_v<long double> * k / n;
  long double cosine = 1;
  long double sine = 1;
  for (int term = 20; term > 0; term -= 2) {
    cosine = 1 - cosine * (x * x / (term * (term - 1)));
    sine = 1 - sine * (x * x / (term * (term + 1)));
  }
  return {cosine, x * sine};
}

template <class T, int N>
inline constexpr std::array<Root<T>, N> small_roots = [] {
  std::array<Root<T>, N> roots{};
  for (int k = 0; k < N; ++k) {
    const auto [cosine, sine] = exact_root(k, N);
    roots[k] = {static_cast<T>(cosine), static_cast<T>(sine)};
  }
  return roots;
}();

/// The x for which a x is 1 modulo a small `modulus`, or 0 if there is none.
constexpr int inverse_modulo(int a, int modulus) {
  for (int x = 1; x < modulus; ++x) {
    if (a * x % modulus == 1) return x;
  }
  return 0;
}

/// The first stage of a composite butterfly: all the twos in n, or else its least prime factor.
constexpr int first_factor(int n) {
  if (n % 2 == 0) return n & -n;
  int factor = 3;
  while (n % factor != 0) factor += 2;
  return factor;
}

/// The powers of exp(sign 2 pi i / n). Each is the product, in extended precision, of two entries
/// of tables that have about the root of n each.
class Roots {
 public:
  Roots(Index n, int sign) {
    while (Index{1} << 2 * shift_ < n) ++shift_;
    const auto root = [=](Index k) {
      const auto [cosine, sine] = exact_root(k, n);
      return Root<long double>{cosine, sign * sine};
    };
    for (Index k = 0; k < Index{1} << shift_; ++k) fine_.push_back(root(k));
    for (Index k = 0; k < n; k += Index{1} << shift_) coarse_.push_back(root(k));
  }

  /// For a power from 0 to n - 1.
  template <class T>
  [[nodiscard]] Root<T> power(Index k) const {
    const Root<long double>& a = coarse_[k >> shift_];
    const Root<long double>& b = fine_[k & ((Index{1} << shift_) - 1)];
    return {static_cast<T>(a.cosine * b.cosine - a.sine * b.sine),
            static_cast<T>(a.cosine * b.sine + a.sine * b.cosine)};
  }

  /// Writes that power, times `scale`, as a complex number.
  template <class T>
  void write(Index k, T* to, double scale = 1) const {
    const auto [cosine, sine] = power<long double>(k);
    to[0] = static_cast<T>(scale * cosine);
    to[1] = static_cast<T>(scale * sine);
  }

 private:
  int shift_ = 0;
  std::vector<Root<long double>> fine_;
  std::vector<Root<long double>> coarse_;
};

}  // namespace yoke::fft::cpu
