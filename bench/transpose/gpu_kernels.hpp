#pragma once

// The peer for tensors, and the checks of results that stay on the GPU.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::bench {

/// A tensor on the GPU, with its modes in the order of the result.
struct TensorArrays {
  Index entries = 0;
  std::vector<Index> shape;
  std::vector<const int*> from;
  std::vector<int*> to;
  const double* from_values = nullptr;
  double* to_values = nullptr;
};

/// Packs the coordinates into a key, sorts keys and positions with CUB over only the key's bits,
/// unpacks the keys and gathers the values. Modes beyond 64 bits get a sort of their own before
/// that.
void sort_with_cub(const TensorArrays& tensor, std::byte* scratch);

/// The same, but the values move with the keys, which have 32 bits if that is enough. Returns false
/// if 64 are not.
bool sort_values_with_cub(const TensorArrays& tensor, std::byte* scratch);

Index cub_scratch_bytes(Index entries);

/// Puts the items in a pseudo-random order, which depends only on their count.
void scramble(const int* from, int* to, Index count);

/// The sizes are multiples of 4 bytes.
bool are_equal(const void* a, const void* b, std::size_t bytes);

/// A square matrix with `degree` entries a row in pseudo-random columns. An entry's value is its
/// place in its row, so that the transpose shows where each came from.
struct HashedMatrix {
  Index n = 0;
  int degree = 0;
  Index* starts = nullptr;
  int* indices = nullptr;
  std::uint8_t* values = nullptr;
};

void generate(const HashedMatrix& matrix);

/// Whether each column has only entries of its own, in rising order, and all of them together.
bool is_transpose(const HashedMatrix& result);

}  // namespace yoke::bench
