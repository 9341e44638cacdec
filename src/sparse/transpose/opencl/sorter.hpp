#pragma once

// Transposition by kernels that compile for both OpenCL and CUDA. The entries' numbers are sorted
// by their indices, from the lowest byte up, and all else is then gathered by those numbers.

#include <array>
#include <cstdint>

#include "device/buffer.hpp"
#include "device/program.hpp"
#include "sparse/transpose/job.hpp"

namespace yoke::transpose::opencl {

/// Each array is an allocation of its own on the device, and its contents have been checked. Calls
/// only queue work, and do not conjugate.
class Sorter {
 public:
  /// Throws `DeviceError` if a count of `what` is beyond the kernels' 32 bits.
  static void require_within_reach(Index count, const char* what);

  /// What a sorter allocates.
  static double scratch_bytes(Index entries);

  /// For jobs of so many entries.
  Sorter(device::Device& device, device::Queue& queue, Index entries);

  void transpose(const MatrixJob& job);

  /// Only the first `unsorted` of the output's modes need sorting.
  void transpose(const TensorJob& job, Index unsorted);

 private:
  using Word = std::uint32_t;

  /// Refines `order_` by a more significant index, whose values are below `limit`.
  void sort_by(IndexArray indices, Index limit);
  void sort_by_byte(int shift);
  /// The one of the two that is not `used`.
  static Word* other(const std::array<device::Buffer<Word>, 2>& pair, const Word* used);

  device::Program& program_;
  device::Queue& queue_;
  Index entries_;
  device::Grid tiles_;
  std::array<device::Buffer<Word>, 2> key_room_;
  std::array<device::Buffer<Word>, 2> order_room_;
  device::Buffer<Word> tile_starts_;
  device::Buffer<Word> digit_starts_;
  const Word* keys_ = nullptr;   ///< what was last sorted by, in that order
  const Word* order_ = nullptr;  ///< the entries' numbers; null while they are as they came
};

/// Compiled on first use.
device::Program& kernels_for(device::Device& device);

/// Queues a gather: value k of the output is value `sources[k]` of the input.
void gather(device::Program& kernels, device::Queue& queue, const std::uint32_t* sources,
            Index entries, const MovedValues& values);

}  // namespace yoke::transpose::opencl
