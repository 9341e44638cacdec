#pragma once

// Vector kernels that pick entries out of a piece of the input. Bit k % 64 of word k / 64 of a mask
// stands for entry k, and the bits past the last entry are 0.

#include <cstdint>

#include "sparse/transpose/arrays.hpp"

namespace yoke::transpose {

inline constexpr Index mask_bits = 64;

/// Marks the keys that are below `pivot`, and those that equal it.
void compare_keys(IndexArray keys, Index count, Index pivot, std::uint64_t* below,
                  std::uint64_t* equal);

/// Copies the marked ones of `count` items, of 1 to 16 bytes, to neighbouring places. It may write
/// to the room of all.
void compress(const std::byte* from, Index item_bytes, Index count, const std::uint64_t* mask,
              std::byte* to);

[[nodiscard]] bool are_below(IndexArray indices, Index count, Index limit);

/// Shifts the keys left by `bits`, or else starts from 0, and puts the indices in their low bits.
void append_field(IndexArray indices, Index count, int bits, bool is_first, IndexOutput keys);

/// Sets each index to the `bits` of its key from bit `low` on.
void extract_field(IndexArray keys, Index count, int low, int bits, IndexOutput indices);

}  // namespace yoke::transpose
