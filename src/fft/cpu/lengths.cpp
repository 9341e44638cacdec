#include "fft/cpu/lengths.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "fft/layout.hpp"

namespace yoke::fft::cpu {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

// In vector instructions: the load and the store of a vector, a turn of a kernel's loop, and a
// complex product.
constexpr double pass_cost = 1.5;
constexpr double site_cost = 6;
constexpr double product_cost = 3;

/// The vector instructions of a butterfly, as butterflies-inl.hpp has it.
double butterfly_cost(Index radix) {
  constexpr std::array powers_of_two{0, 2, 9, 29, 81, 209};
  const auto r = static_cast<unsigned>(radix);
  if (std::has_single_bit(r)) return powers_of_two[std::countr_zero(r)];
  const Index a = first_factor(static_cast<int>(radix));
  const Index b = radix / a;
  if (b > 1) {
    const Index twiddles = b % a == 0 ? (a - 1) * (b - 1) : 0;
    return real_product(b, butterfly_cost(a)) + real_product(a, butterfly_cost(b)) +
           real_product(twiddles, product_cost);
  }
  const Index half = radix / 2;
  if (radix <= largest_unrolled_prime) return real_product(half, 2 * half + 5);
  return real_product(2.2, half, round_up(half, prime_sums)) + real_product(10, half);
}

std::vector<Index> divisors(Index n) {
  std::vector<Index> all;
  for (Index a = 1; a * a <= n; ++a) {
    if (n % a != 0) continue;
    all.push_back(a);
    if (a * a < n) all.push_back(n / a);
  }
  return all;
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

bool suits_rader(Index n) {
  // Its convolution is half as long, but it must be smooth, and its jumps must stay in the cache.
  return n < Index{1} << 20 && is_smooth(n - 1, largest_unrolled_prime) &&
         prime_factors(n).size() == 1;
}

double CostModel::twiddled_butterfly(Index radix) const {
  const double around =
      real_product(radix - 1, product_cost) + real_product(radix, pass_cost) + site_cost;
  // Only AVX-512 loads a prime's roots within the instructions that use them.
  if (!simd_.unrolls(radix)) return around + butterfly_cost(radix) * (simd_.is_wide ? 1 : 2);
  // Large butterflies run short of registers. Where vectors are narrow, sixteen legs also evict
  // each other's cache lines half used.
  const Index spilled = std::max<Index>(0, radix - (simd_.is_wide ? 22 : 10));
  const Index evicted = radix == 16 && simd_.width <= 2 ? 3 * radix : 0;
  return around + butterfly_cost(radix) + real_product(2 * spilled + evicted);
}

const CostModel::Factoring& CostModel::factoring(Index n) {
  if (const auto found = known_.find(n); found != known_.end()) return found->second;
  Factoring best{.cost = n == 1 ? 0 : never};
  for (Index radix = 2; radix <= std::min<Index>(n, largest_prime_radix); ++radix) {
    if (n % radix != 0 || (!simd_.unrolls(radix) && prime_factors(radix).size() > 1)) continue;
    if (simd_.unrolls(radix) && radix > largest_) continue;
    const Factoring& rest = factoring(n / radix);
    const double cost = rest.cost + twiddled_butterfly(radix) / real_product(radix);
    if (cost >= best.cost) continue;
    best = {cost, rest.radices};
    best.radices.push_back(static_cast<int>(radix));
  }
  std::ranges::sort(best.radices);
  return known_[n] = best;
}

std::vector<int> CostModel::radices(Index n) {
  return factoring(n).radices;
}

double CostModel::block(Index n) {
  // The last pass has no twiddles. A block beyond the first-level cache pays for two passes.
  const double overflow = std::clamp(std::log2(real_product(n) / 256), 0.0, 4.0);
  return real_product(n, std::max(pass_cost, factoring(n).cost - product_cost) + 2 * overflow);
}

double CostModel::transposition(Index n) const {
  return real_product(round_up(n, simd_.width), std::log2(simd_.width));
}

double CostModel::side_by_side(Index n, Index lines) {
  double vector = 0;
  if (simd_.has_whole_lines(n)) {
    vector = butterfly_cost(n) + 2 * transposition(n) + real_product(n, 1 + pass_cost);
  } else if (n >= simd_.width) {
    vector = block(n) + 2 * (transposition(n) + real_product(n, 1 + pass_cost));
  } else {
    vector = block(n) + real_product(6, n, simd_.width);
  }
  return real_product(ceil_div(lines, simd_.width), vector) / real_product(lines);
}

CostModel::Split CostModel::four_step(Index n, bool is_long) {
  const Index width = simd_.width;
  Split best{.cost = never};
  for (const Index n1 : divisors(n)) {
    const Index n2 = n / n1;
    const bool is_fused = !is_long && simd_.splits(n1);
    if (n1 == 1 || n2 == 1 || (n1 < width ? !is_fused : n2 < width)) continue;
    const double first =
        is_fused ? twiddled_butterfly(n1) : block(n1) + real_product(n1, product_cost + pass_cost);
    double cost = real_product(ceil_div(n2, width), first + transposition(n1)) +
                  real_product(ceil_div(n1, width), block(n2));
    // Rows that are not whole vectors straddle cache lines, and threads then share some.
    const int straddling = (n1 % width != 0 ? 2 : 0) + (n2 % width != 0 ? 1 : 0);
    cost += real_product(n, straddling, is_long ? 1.5 : 0.3) / real_product(width);
    // Tasks are cut from both factors, so neither should be small.
    if (is_long) cost *= 1 + 0.04 * std::abs(std::log2(real_product(n1) / real_product(n2)));
    if (cost < best.cost) best = {n1, cost};
  }
  return best;
}

CostModel::Split CostModel::in_output(Index n, Index bytes) {
  const Index width = simd_.width;
  // Legs that are a multiple of 4 KiB apart share a set of the first-level cache. A pass that works
  // in place must find them there again.
  const auto suits = [&](Index radix, Index most_in_a_set) {
    return n % radix == 0 && radix * std::gcd(n / radix * bytes, 4096) <= 4096 * most_in_a_set;
  };
  // It moves less through the caches, so it may take some more instructions.
  Split best{.cost = 1.15 * four_step(n, false).cost};
  for (Index n1 = width; n1 <= largest_unrolled_radix; n1 += width) {
    if (!simd_.splits(n1) || !suits(n1, 16)) continue;
    for (Index last = std::max<Index>(width, 2); last <= largest_unrolled_radix; last += width) {
      if (!simd_.unrolls(last) || !suits(last, 8) || n % (n1 * last) != 0) continue;
      const Factoring& rest = factoring(n / (n1 * last));
      const double each = (twiddled_butterfly(n1) + transposition(n1)) / real_product(n1) +
                          rest.cost + twiddled_butterfly(last) / real_product(last) - product_cost;
      if (real_product(n / width, each) >= best.cost) continue;
      best = {n1, real_product(n / width, each), {rest.radices.rbegin(), rest.radices.rend()}};
      best.radices.push_back(static_cast<int>(last));
    }
  }
  return best;
}

double CostModel::line(Index n) {
  return std::min(four_step(n, false).cost, side_by_side(n, 1));
}

double CostModel::rough(Index n) {
  // Rader's two permutations move a number at a time.
  return suits_rader(n) ? convolution(n - 1) + real_product(4, n)
                        : convolution(quick_length(2 * n - 1));
}

Index CostModel::padded_length(Index least) {
  Index best = quick_length(least);
  if (best > 1 << 16) return best;
  for (Index n = round_up(least, 16); 4 * n < 5 * least; n += 16) {
    if (is_smooth(n, 7) && convolution(n) < convolution(best)) best = n;
  }
  return best;
}

double CostModel::convolution(Index n) {
  return 2 * line(n) + 3 * real_product(ceil_div(n, simd_.width), product_cost + 2 * pass_cost);
}

Index primitive_root(Index prime) {
  const std::vector<Index> factors = prime_factors(prime - 1);
  for (Index g = 2;; ++g) {
    const auto falls_short = [&](Index f) { return power_modulo(g, (prime - 1) / f, prime) == 1; };
    if (std::ranges::none_of(factors, falls_short)) return g;
  }
}

}  // namespace yoke::fft::cpu
