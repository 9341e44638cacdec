#pragma once

#include "dense/emulation/product.hpp"
#include "dense/job.hpp"
#include "dense/update_method.hpp"

namespace yoke::lu {

/// The trailing update by an `EmulatedProduct`, where the job's `Emulation` asks for that and the
/// operands allow it, and otherwise in native FP64.
class EmulatedUpdate final : public UpdateMethod<double> {
 public:
  /// That of the updates that are emulated, in the ledger.
  static constexpr const char* step_name = "emulated update";

  EmulatedUpdate(const Job& job, device::Device& device)
      : UpdateMethod(kernels_for(device)),
        job_(job),
        device_(device),
        product_(device, limits(job.extent, job.tuning.emulation)) {}

  /// What the constructor allocates.
  static double bytes(const Extent& extent, const Emulation& emulation) {
    return EmulatedProduct::bytes(limits(extent, emulation));
  }

  const char* choose_product(device::Queue& queue, ConstMatrix l, ConstMatrix u) override {
    emulates_ = l.rows >= job_.tuning.emulation.fewest_rows &&
                product_.admits(queue, l, u,
                                [&](const device::Event& event) { job_.await(device_, event); });
    return emulates_ ? step_name : UpdateMethod::choose_product(queue, l, u);
  }

  void subtract_product(device::Queue& queue, ConstMatrix l, ConstMatrix u,
                        Matrix trailing) override {
    if (emulates_) return product_.subtract(queue, l, u, trailing);
    UpdateMethod::subtract_product(queue, l, u, trailing);
  }

 private:
  static EmulatedProduct::Limits limits(const Extent& extent, const Emulation& emulation) {
    return {emulation.moduli, extent.rows,         extent.widest_panel,
            extent.columns,   emulation.tile_rows, emulation.tile_cols};
  }

  const Job& job_;
  device::Device& device_;
  EmulatedProduct product_;
  bool emulates_ = false;
};

}  // namespace yoke::lu
