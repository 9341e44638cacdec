#pragma once

#include "comm/grid.hpp"
#include "device/device.hpp"

namespace yoke::hpl {

/// A block of [A | b] of order `n`, by the position of its first entry.
struct Origin {
  Index n = 0;
  Index row = 0;
  Index column = 0;
};

/// Queues the generation of that block, stored by rows, in the device's own memory.
void generate(device::Device& device, device::Queue& queue, Origin origin, Matrix block);

/// The same for one process's part of [A | b], from a local column at which a block starts.
void generate(device::Device& device, device::Queue& queue, Index n, comm::BlockCyclic rows,
              comm::BlockCyclic columns, Index first_column, Matrix part);

/// What the module `hpl-<back end>` provides.
class GeneratorModule {
 public:
  static constexpr const char* entry = "yoke_hpl_v1";

  virtual ~GeneratorModule() = default;
  virtual void generate(device::Queue& queue, Origin origin, Matrix block) = 0;
};

}  // namespace yoke::hpl
