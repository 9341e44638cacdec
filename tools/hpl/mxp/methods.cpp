#include "hpl/mxp/methods.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "dense/panel_recursion.hpp"
#include "hpl/mxp/kernels.hpp"

namespace yoke::hpl {
namespace {

using lu::BasicKernels;
using lu::Job;
using lu::kernels_for;
using lu::PanelTask;

UpdateSize size_of(const lu::Extent& extent) {
  return {std::max({extent.rows, extent.columns, extent.widest_panel}), extent.widest_panel};
}

class UnpivotedPanel final : public lu::PanelMethod<float> {
 public:
  explicit UnpivotedPanel(std::shared_ptr<lu::UpdateMethod<float>> update)
      : update_(std::move(update)) {}

  void factor(const PanelTask<float>& task) override {
    const Job& job = task.job;
    BasicKernels<float>& kernels = kernels_for<float>(task.device);
    device::Queue& queue = task.device.queue(device::Priority::high);
    const MatrixView<float> top = task.panel.diagonal_block();
    task.copy_in(queue);
    if (job.extent.exchanges_rows) share_top(task, queue);

    task.steps.run(queue, {.name = "panel", .flops = task.panel.flops()}, [&] {
      // A11 = L11 U11
      MxpKernels& unpivoted = mxp_kernels_for(task.device);
      const std::function leaf = [&](const lu::BasicStrip<float>& strip) {
        unpivoted.factor_strip(queue, strip);
      };
      lu::PanelRecursion<float>(kernels, queue, {.panel = top}, unpivoted.strip_width(), leaf)
          .factor({0, top.cols});
      // L21 = A21 inverse(U11), by its transpose
      const MatrixView<float> lower = task.panel.lower();
      if (lower.empty()) return;
      update_->solve_triangular(queue, TriangularPart(Triangle::upper).transposed(),
                                top.transposed(), lower.transposed());
    });
  }

 private:
  /// Gives the diagonal block to every process of the column, as one contiguous message.
  void share_top(const PanelTask<float>& task, device::Queue& queue) {
    const Job& job = task.job;
    const Index width = task.panel.width();
    const Index widest = job.extent.widest_panel;
    const comm::MessageBuffer<float>& message =
        top_ ? *top_ : top_.emplace(job.context, task.device, widest * widest);
    const MatrixView<float> packed{message.on_device(), width, width, width};
    BasicKernels<float>& kernels = kernels_for<float>(task.device);
    kernels.copy(queue, task.panel.diagonal_block(), packed);
    job.broadcast(task.device, job.grid.own_column, "panel broadcast", message, {0, width * width},
                  job.rows.owner(task.panel.columns().begin));
    kernels.copy(queue, packed, task.panel.diagonal_block());
  }

  std::shared_ptr<lu::UpdateMethod<float>> update_;
  std::optional<comm::MessageBuffer<float>> top_;
};

}  // namespace

lu::Methods<float> mxp_methods(device::Device& device, const lu::Extent& extent) {
  const auto update =
      mxp_kernels_for(device).make_update(kernels_for<float>(device), size_of(extent));
  return {std::make_shared<UnpivotedPanel>(update), update};
}

double mxp_method_bytes(const device::DeviceInfo& device, const lu::Extent& extent) {
  const Index shared_top = extent.exchanges_rows ? extent.widest_panel : 0;
  const Index halves = device.is_host() ? 0 : size_of(extent).halves_per_queue();
  return real_product(shared_top, shared_top, sizeof(float)) +
         real_product(device::queue_count, halves, 2);
}

}  // namespace yoke::hpl
