// The module `hpl-cuda`: the matrix is generated on the card, and never exists on the host.

#include "hpl/module.hpp"

#include "hpl/cuda/half_update.hpp"
#include "hpl/cuda/launch.hpp"
#include "hpl/mxp/matrix.hpp"
#include "yoke/export.hpp"

namespace yoke::hpl::cuda {
namespace {

using yoke::cuda::stream_of;

class CudaMxpKernels final : public MxpKernels {
 public:
  explicit CudaMxpKernels(device::Device& device) : device_(device) {}

  [[nodiscard]] const char* precision() const override { return "FP16"; }

  [[nodiscard]] std::shared_ptr<lu::UpdateMethod<float>> make_update(
      lu::BasicKernels<float>& in_floats, UpdateSize size) override {
    return std::make_shared<HalfUpdate>(device_, in_floats, size);
  }

  [[nodiscard]] Index strip_width() const override { return unpivoted_strip_width; }

  void factor_strip(device::Queue& queue, const lu::BasicStrip<float>& strip) override {
    const device::Current current(device_);
    launch_factor_unpivoted_strip(stream_of(queue), strip);
  }

  void multiply(device::Queue& queue, Index n, Range rows, const double* x, double* y) override {
    if (rows.empty()) return;
    const device::Current current(device_);
    launch_multiply_generated(stream_of(queue), {n, rows.begin, 0, diagonal_shift(n)}, rows.size(),
                              x, y);
  }

 private:
  device::Device& device_;
};

class CudaModule final : public Module {
 public:
  void generate(device::Queue& queue, Origin origin, Matrix block) override {
    launch_generate(stream_of(queue), origin, block);
  }

  void generate(device::Queue& queue, Origin origin, MatrixView<float> block) override {
    launch_generate(stream_of(queue), origin, block);
  }

  std::unique_ptr<MxpKernels> make_mxp_kernels(device::Device& device) override {
    return std::make_unique<CudaMxpKernels>(device);
  }
};

}  // namespace
}  // namespace yoke::hpl::cuda

extern "C" YOKE_API yoke::hpl::Module* yoke_hpl_v2() {
  static yoke::hpl::cuda::CudaModule module;
  return &module;
}
