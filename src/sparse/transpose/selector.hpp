#pragma once

#include "device/staging.hpp"
#include "sparse/transpose/parts.hpp"

namespace yoke::transpose {

/// Where the entries of a part go. Those past `capacity` are only counted.
struct Destination {
  Side side = Side::gpu;
  Part part;
  Index capacity = 0;
  std::vector<device::Staging::Column> columns;
  Index count = 0;

  [[nodiscard]] bool has_overflowed() const { return count > capacity; }
};

/// Reads the input once. It sends the entries of one part to the GPU, in the copy to pinned memory
/// that any upload needs, and gives those of another, if there is one, to the CPU. Returns false if
/// an entry is not valid. `checkpoint` may throw.
[[nodiscard]] bool select_entries(Parts& parts, device::Queue& queue, Destination& gpu,
                                  Destination* cpu, int threads,
                                  const std::function<void()>& checkpoint);

}  // namespace yoke::transpose
