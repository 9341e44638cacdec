#pragma once

#include <memory>

#include "device/device.hpp"
#include "sparse/transpose/gpu/buckets.hpp"
#include "sparse/transpose/gpu/maps.hpp"
#include "sparse/transpose/gpu/pass.hpp"

namespace yoke::transpose::gpu {

/// What a GPU does for a transposition. Each call only queues work, and the device is current.
class Kernels {
 public:
  virtual ~Kernels() = default;

  /// The most entries that one block sorts on chip.
  [[nodiscard]] virtual int tile_size() const = 0;

  /// Each queue has its own.
  [[nodiscard]] virtual Reports& reports(device::Priority priority) = 0;

  /// The two halves of a pass, which has at least one entry, and the scratch that they share.
  virtual void count(device::Queue& queue, const Pass& pass, std::byte* tables) = 0;
  virtual void move(device::Queue& queue, const Pass& pass, std::byte* tables) = 0;
  [[nodiscard]] virtual Index table_bytes(const PassShape& shape) const = 0;

  virtual void sort_batches(device::Queue& queue, const BatchSort& sort) = 0;

  /// The steps of `Buckets`, and the scratch of the last. `probe` reports the samples, and
  /// `split` and `swap_values` the status. The latter also reports a pattern that is not symmetric.
  virtual void probe(device::Queue& queue, const Buckets& buckets) = 0;
  virtual void swap_values(device::Queue& queue, const Buckets& buckets) = 0;
  virtual void split(device::Queue& queue, const Buckets& buckets) = 0;
  virtual void order_pieces(device::Queue& queue, const Buckets& buckets) = 0;
  virtual void merge(device::Queue& queue, const Buckets& buckets, const Tally& tally,
                     std::byte* tables) = 0;
  [[nodiscard]] virtual Index table_bytes(const Buckets& buckets) const = 0;

  virtual void survey(device::Queue& queue, const Survey& survey) = 0;

  /// Calls `map(k)` for each k below `count`.
  virtual void map(device::Queue& queue, Index count, const Map& map) = 0;
};

class KernelModule {
 public:
  static constexpr const char* entry = "yoke_transpose_v2";

  virtual ~KernelModule() = default;
  virtual std::unique_ptr<Kernels> make_kernels(device::Device& device) = 0;
};

}  // namespace yoke::transpose::gpu
