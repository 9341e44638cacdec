#include "fft/emulated_kernels.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <span>
#include <vector>

#include "device/task_device.hpp"
#include "fft/cpu/engine.hpp"
#include "fft/gpu/kernels.hpp"
#include "fft/plan_cache.hpp"

namespace yoke::test {
namespace {

using fft::gpu::Complex;
using fft::gpu::Pass;
using fft::gpu::PassData;
using fft::gpu::Phase;

constexpr Index small_chip_bytes = 14'000;

/// The tasks of a phase run backwards, since they may run in any order.
template <class Real>
void run_block(const Pass& pass, const PassData& data, Index block) {
  std::vector<Complex<Real>> shared(pass.shared_bytes / sizeof(Complex<Real>),
                                    {std::numeric_limits<Real>::quiet_NaN(), 0});
  const auto first_line = static_cast<int>(block * pass.form.tile_lines);
  for (const Phase& phase : std::span(pass.form.phases, pass.form.phase_count)) {
    for (int k = phase.tasks; k-- > 0;) {
      fft::gpu::TaskRunner<Real>(pass.form, data, phase, data.tasks[phase.first_task + k],
                                 first_line, shared.data())
          .template run_up_to<fft::gpu::max_radix>();
    }
  }
}

class EmulatedKernels final : public fft::gpu::Kernels {
 public:
  EmulatedKernels(device::Device& device, std::function<void(const Pass&)> on_compiling)
      : vendor_(fft::cpu::make_engine(device.info())), on_compiling_(std::move(on_compiling)) {}

  [[nodiscard]] std::unique_ptr<fft::Executable> vendor_transform(
      const fft::Problem& problem) override {
    return problem.axes.back().output_stride % 3 == 0 ? nullptr : vendor_->prepare(problem);
  }

  [[nodiscard]] Index chip_bytes() const override { return small_chip_bytes; }
  [[nodiscard]] Index points_worth_compiling() const override {
    return on_compiling_ ? 0 : std::numeric_limits<Index>::max();
  }

  [[nodiscard]] std::vector<fft::gpu::PassKernel> kernels_for(
      std::span<const Pass> passes) override {
    std::vector<fft::gpu::PassKernel> kernels;
    for (const Pass& pass : passes) {
      EXPECT_LE(pass.shared_bytes, small_chip_bytes);
      if (pass.has_own_kernel) on_compiling_(pass);
      kernels.emplace_back([pass](device::Queue& queue, const PassData& data) {
        const auto run = pass.real_bytes == sizeof(float) ? run_block<float> : run_block<double>;
        device::launch(queue, pass.blocks(data), [=](Index block) { run(pass, data, block); });
      });
    }
    return kernels;
  }

  void map(device::Queue& queue, Index count, const fft::gpu::Map& map) override {
    device::launch(queue, 1, [count, map](Index) {
      std::visit(
          [count](const auto& body) {
            for (Index k = 0; k < count; ++k) body(k);
          },
          map);
    });
  }

 private:
  std::unique_ptr<fft::Engine> vendor_;
  std::function<void(const Pass&)> on_compiling_;
};

}  // namespace

void emulate_fft_kernels(device::Device& device, std::function<void(const Pass&)> on_compiling) {
  device.cache<fft::PlanCache>([&] {
    auto kernels = std::make_unique<EmulatedKernels>(device, std::move(on_compiling));
    return std::make_unique<fft::PlanCache>(device,
                                            fft::gpu::make_engine(device, std::move(kernels)));
  });
}

}  // namespace yoke::test
