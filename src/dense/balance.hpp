#pragma once

#include "device/context_state.hpp"

namespace yoke::lu {

/// The flops a second of a GPU and of the CPU, while both update a matrix.
struct UpdateRates {
  double gpu = 0;
  double cpu = 0;

  /// The CPU's share of the update with which both finish a step at the same time. It is 0 where
  /// the gain is not worth the risk that a busy host holds up the GPU.
  [[nodiscard]] double cpu_share() const;
};

/// Times a few products on both at once, in at most `gpu_bytes` of the GPU's memory.
UpdateRates measure_update_rates(ContextState& context, device::Device& gpu, double gpu_bytes);

}  // namespace yoke::lu
