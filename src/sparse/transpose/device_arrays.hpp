#pragma once

// Transposition of arrays that are on a GPU. The arguments have been checked, and these check the
// arrays' contents.

#include "sparse/transpose/call.hpp"

namespace yoke::transpose::device_arrays {

/// The GPU that holds all of a job's arrays, or null if all are empty. Throws `InputError`.
device::Device* holder(const Call& call, const MatrixJob& job);
device::Device* holder(const Call& call, const TensorJob& job);
device::Device* holder(const Call& call, const FiberJob& job);

Index count_entries(const Call& call, device::Device& gpu, const CompressedPattern& pattern);

void run(const Call& call, device::Device& gpu, const MatrixJob& job);
void run(const Call& call, device::Device& gpu, const TensorJob& job);
void run(const Call& call, device::Device& gpu, const FiberJob& job);

/// Value k of the output is value `sources[k]` of the input.
void gather(const Call& call, IndexArray sources, Index entries, const MovedValues& values);

}  // namespace yoke::transpose::device_arrays
