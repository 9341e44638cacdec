#pragma once

// What a transposition asks of a caller's arguments. Each function throws `InputError`.

#include "sparse/transpose/job.hpp"

namespace yoke::transpose {

// These do not look into the arrays, which may be on a GPU.

void check_shape(const CompressedPattern& pattern);
void check_arguments(const MatrixJob& job);
void check_arguments(const TensorJob& job);
void check_arguments(const FiberJob& job);
void check_values(const MovedValues& values, Index entries);

// These do, and name the first fault.

void check_starts(const CompressedPattern& pattern, int threads);
void check_indices(const CompressedPattern& pattern, int threads);
void check_coordinates(const CoordinatePattern& pattern, int threads);
void check_tree(const FiberPattern& pattern, int threads);

}  // namespace yoke::transpose
