#pragma once

#include <functional>

#include "dense/emulation/kernels.hpp"
#include "device/buffer.hpp"

namespace yoke::lu {

/// C -= A B in FP64, by products of 8-bit integers. See moduli.hpp. A is stored by columns, and B
/// and C by rows. C is taken tile by tile, which bounds the workspace.
class EmulatedProduct {
 public:
  struct Limits {
    int moduli;
    Index rows;
    Index depth;  ///< at most `deepest_emulation`
    Index cols;
    Index tile_rows;
    Index tile_cols;
  };

  /// For products of up to that size.
  EmulatedProduct(device::Device& device, const Limits& limits);

  /// What the constructor allocates.
  static double bytes(const Limits& limits);

  /// Measures the operands, and says whether emulation would be as accurate as FP64. It has `await`
  /// wait for `queue`.
  bool admits(device::Queue& queue, ConstMatrix a, ConstMatrix b,
              const std::function<void(const device::Event&)>& await);

  /// Queues the product of the operands that were admitted last, on the same queue.
  void subtract(device::Queue& queue, ConstMatrix a, ConstMatrix b, Matrix c);

 private:
  Residues residues_of(device::Queue& queue, ConstMatrix lines, const double* norms,
                       std::int8_t* storage);

  EmulationKernels& kernels_;
  Moduli moduli_;
  Limits limits_;
  int refusal_on_host_ = 0;  // declared before the buffers, which wait for the copy to it
  device::Buffer<int> refusal_;
  device::Buffer<double> norms_;  ///< of the rows of A, and then of the columns of B
  device::Buffer<std::int8_t> a_residues_;
  device::Buffer<std::int8_t> b_residues_;
  device::Buffer<std::int32_t> products_;
  device::EventPtr workspace_free_;
};

}  // namespace yoke::lu
