#pragma once

// Passes that are ready to launch, and the tables that they read.

#include <functional>

#include "device/buffer.hpp"
#include "fft/gpu/phases.hpp"
#include "fft/gpu/routes.hpp"

namespace yoke::fft::gpu {

/// One array of a pass: the scratch, or else the caller's input or output.
struct Side {
  SideForm form;
  SideData data;
  bool is_scratch = false;
  /// Geometric factors are those of point 0 of a part, times w^(part point) for this w.
  std::function<std::complex<double>(Index part)> first_factor = {};
  Index twiddle_period = 0;
};

struct PassSpec {
  Side input;
  Side output;
  Index parts = 1;
  const void* filter = nullptr;  ///< a convolution's, unless each run brings its own
  Pairs pairs = Pairs::none;
  Index pair_length = 0;
  const void* pair_factors = nullptr;
};

class PassList {
 public:
  using Entry = std::function<std::complex<double>(Index)>;

  /// The batch is `outers` x `inners` lines.
  PassList(Gpu gpu, const Chip& chip, Index outers, Index inners);

  /// Complex numbers in the passes' precision.
  const void* table(Index count, const Entry& entry);
  const int* table(const std::vector<int>& numbers);
  /// The transform of a filter, over its length, as `Arrange` leaves it.
  const void* spectrum(Index rows, Index columns, const Entry& tap);

  /// Room for a line of so many points between two passes.
  Side scratch(Index points);

  void add(const Tile& tile, const PassSpec& spec);
  /// After the last.
  void make_kernels();

  [[nodiscard]] std::size_t scratch_bytes() const;

  /// `operands.spectrum` is the filter or the factors of the pairs, where a pass has none.
  void run(device::Queue& queue, const Operands& operands) const;

 private:
  struct Arguments {
    PassData data;
    Index lines_per_outer;
    bool reads_scratch;
    bool writes_scratch;
  };

  template <class Item>
  Item* keep(const std::vector<Item>& items);
  SideData data_of(const Side& side, Index parts, const Phase& phase);
  [[nodiscard]] Index outers_at_once() const;

  Gpu gpu_;
  Chip chip_;
  Index outers_;
  Index inners_;
  Index scratch_points_ = 0;  ///< of one line
  std::vector<device::Buffer<std::byte>> tables_;
  std::vector<Pass> passes_;
  std::vector<Arguments> arguments_;
  std::vector<PassKernel> kernels_;
};

}  // namespace yoke::fft::gpu
