#include "hpl/mxp/kernels.hpp"

#include <algorithm>

#include "core/triangular.hpp"
#include "dense/cpu/elimination.hpp"
#include "device/task_device.hpp"
#include "hpl/module.hpp"
#include "hpl/mxp/matrix.hpp"

namespace yoke::hpl {
namespace {

class HostMxpKernels final : public MxpKernels {
 public:
  [[nodiscard]] const char* precision() const override { return "FP32"; }

  [[nodiscard]] std::shared_ptr<lu::UpdateMethod<float>> make_update(
      lu::BasicKernels<float>& in_floats, UpdateSize /*size*/) override {
    return std::make_shared<lu::UpdateMethod<float>>(in_floats);
  }

  [[nodiscard]] Index strip_width() const override { return 8; }

  void factor_strip(device::Queue& queue, const lu::BasicStrip<float>& strip) override {
    device::launch(queue, 1, [=](Index) {
      const MatrixView<float>& a = strip.panel;
      const Range columns = strip.columns;
      lu::eliminate_columns(a.block({columns.begin, a.rows}, columns), [](Index) {});
      blas::solve_triangular(Triangle::unit_lower, a.block(columns, columns),
                             a.block(columns, {columns.end, strip.solve_end}));
    });
  }

  void multiply(device::Queue& queue, Index n, Range rows, const double* x, double* y) override {
    const Index tiles = std::min(rows.size(), ceil_div(rows.size() * n, Index{1} << 18));
    device::launch(queue, tiles, [=](Index tile) {
      const Range part = even_part(rows.size(), tiles, tile);
      for (Index i = part.begin; i < part.end; ++i) {
        double sum = 0;
        for_each_mxp_entry(n, rows.begin + i, {0, n},
                           [&](Index j, double entry) { sum += entry * x[j]; });
        y[i] = sum;
      }
    });
  }
};

}  // namespace

MxpKernels& mxp_kernels_for(device::Device& device) {
  return device.kernels<MxpKernels>([&]() -> std::unique_ptr<MxpKernels> {
    if (device::runs_host_kernels(device)) return std::make_unique<HostMxpKernels>();
    return Module::of(device).make_mxp_kernels(device);
  });
}

}  // namespace yoke::hpl
