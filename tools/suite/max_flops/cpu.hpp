#pragma once

#include <array>
#include <cstdint>

#include "core/arithmetic.hpp"

namespace yoke::suite::max_flops {

/// s + b; s a a; s a + b; (s a + b) a; and for integers, rotate(s, 7) + (s ^ a).
enum class Step : std::uint8_t { add, multiply, multiply_add, both, mix };

constexpr int operations_in(Step step) {
  return step == Step::add ? 1 : step == Step::both || step == Step::mix ? 3 : 2;
}

/// A work-item shares the steps of a round among independent chains.
struct Variant {
  const char* name;  ///< SHOC's, and the kernel's
  Step step;
  int chains;
};

inline constexpr int steps_per_round = 240;

inline constexpr std::array<Variant, 18> variants{{{"Add1", Step::add, 1},
                                                   {"Add2", Step::add, 2},
                                                   {"Add4", Step::add, 4},
                                                   {"Add8", Step::add, 8},
                                                   {"Mul1", Step::multiply, 1},
                                                   {"Mul2", Step::multiply, 2},
                                                   {"Mul4", Step::multiply, 4},
                                                   {"Mul8", Step::multiply, 8},
                                                   {"MulMAdd1", Step::both, 1},
                                                   {"MulMAdd2", Step::both, 2},
                                                   {"MulMAdd4", Step::both, 4},
                                                   {"MulMAdd8", Step::both, 8},
                                                   {"MulMAddU", Step::both, 12},
                                                   {"MAdd1", Step::multiply_add, 1},
                                                   {"MAdd2", Step::multiply_add, 2},
                                                   {"MAdd4", Step::multiply_add, 4},
                                                   {"MAdd8", Step::multiply_add, 8},
                                                   {"MAddU", Step::multiply_add, 12}}};
inline constexpr Variant mixing{"Mix8", Step::mix, 8};

/// Chain c of work-item i starts from `start_of(i + c)`.
inline constexpr int distinct_starts = 16;
constexpr int start_of(int k) {
  return 1 + k % distinct_starts;
}

/// Writes each item's sum over its chains. The range's ends are multiples of 16.
template <class T>
using Iterate = void(T* sums, Range items, T a, T b, int rounds);

/// For one of the `variants` or, if T is an integer, for `mixing`.
template <class T>
Iterate<T>* loop_for(std::size_t variant);

}  // namespace yoke::suite::max_flops
