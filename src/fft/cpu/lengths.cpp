#include "fft/cpu/lengths.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "fft/cpu/kernels.hpp"

namespace yoke::fft::cpu {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// The time of a pass for each element: a load and a store in the cache, and its share of
/// arithmetic. The arithmetic of all passes adds up to about the same, but large radices run short
/// of registers. Where vectors are narrow, sixteen legs also evict each other's cache lines half
/// used.
double pass_cost(int radix, Index width) {
  return radix == 16 && width <= 2 ? 2 : 1 + 0.0016 * radix * radix;
}

struct Factoring {
  double cost = 0;
  std::vector<int> radices;
};

/// The cheapest passes for n, which has only unrolled prime factors.
const Factoring& cheapest(Index n, Index width, std::map<Index, Factoring>& known) {
  if (const auto found = known.find(n); found != known.end()) return found->second;
  Factoring best{.cost = n == 1 ? 0 : never};
  for (int radix = 2; radix <= largest_unrolled_radix; ++radix) {
    if (n % radix != 0) continue;
    const Factoring& rest = cheapest(n / radix, width, known);
    if (rest.cost + pass_cost(radix, width) >= best.cost) continue;
    best = {rest.cost + pass_cost(radix, width), rest.radices};
    best.radices.push_back(radix);
  }
  return known[n] = best;
}

Factoring factor(Index n, Index width) {
  std::vector<int> large;
  for (const Index prime : prime_factors(n)) {
    if (prime <= largest_unrolled_radix) continue;
    large.push_back(static_cast<int>(prime));
    n /= prime;
  }
  std::map<Index, Factoring> known;
  Factoring factoring = cheapest(n, width, known);
  factoring.radices.insert(factoring.radices.end(), large.begin(), large.end());
  return factoring;
}

Index power_modulo(Index base, Index exponent, Index modulus) {
  Index result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus) {
    if (exponent % 2 == 1) result = result * base % modulus;
  }
  return result;
}

}  // namespace

std::vector<Index> prime_factors(Index n) {
  std::vector<Index> factors;
  for (Index p = 2; p * p <= n; ++p) {
    for (; n % p == 0; n /= p) factors.push_back(p);
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

bool is_smooth(Index n, Index limit) {
  for (Index p = 2; p <= limit; ++p) {
    while (n % p == 0) n /= p;
  }
  return n == 1;
}

std::vector<int> radices_of(Index n, Index width) {
  if (n == 1) return {1};
  std::vector<int> radices = factor(n, width).radices;
  std::ranges::sort(radices);
  return radices;
}

int split_radix(Index n, Index width, bool may_pad) {
  int best = 0;
  double least = never;
  for (int radix = 3; radix <= largest_unrolled_radix; ++radix) {
    const bool is_padded = radix % width != 0;
    if (n % radix != 0 || !can_split(radix, width) || n / radix < width || (is_padded && !may_pad))
      continue;
    // Padding is carried through the other passes, and takes one more to remove.
    const double rest = factor(n / radix, width).cost + (is_padded ? 0.5 : 0);
    const double cost =
        pass_cost(radix, width) + rest * real_product(round_up(radix, width)) / radix;
    if (cost < least) {
      least = cost;
      best = radix;
    }
  }
  return best;
}

Index balanced_factor(Index n, Index width) {
  Index best = 1;
  Index best_score = 0;
  for (Index a = 1; a * a <= n; ++a) {
    if (n % a != 0) continue;
    const Index score = a * (a % width == 0 && n / a % width == 0 ? 3 : 1);
    if (score < best_score) continue;
    best_score = score;
    best = a;
  }
  return best;
}

Index primitive_root(Index prime) {
  const std::vector<Index> factors = prime_factors(prime - 1);
  for (Index g = 2;; ++g) {
    const auto falls_short = [&](Index f) { return power_modulo(g, (prime - 1) / f, prime) == 1; };
    if (std::ranges::none_of(factors, falls_short)) return g;
  }
}

}  // namespace yoke::fft::cpu
