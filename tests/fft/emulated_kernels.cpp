#include "fft/emulated_kernels.hpp"

#include <limits>
#include <vector>

#include "device/task_device.hpp"
#include "fft/cpu/engine.hpp"

namespace yoke::test {
namespace {

using fft::gpu::Complex;
using fft::gpu::Convolution;
using fft::gpu::OnChip;

constexpr Index small_chip_bytes = 7000;

template <class Real, class S>
void convolve_line(const Convolution<Real>& work, Index line) {
  using Line = OnChip<Real, S>;
  std::vector<Complex<Real>> shared(Line::room, {std::numeric_limits<Real>::quiet_NaN(), 0});
  Line::run(work.pairs != nullptr, [&](auto phase, bool /*is_local*/) {
    for (int thread = 0; thread < Line::threads; ++thread)
      phase(Line(work, line, thread, shared.data()));
  });
}

class EmulatedKernels final : public fft::gpu::Kernels {
 public:
  explicit EmulatedKernels(device::Device& device)
      : vendor_(fft::cpu::make_engine(device.info())) {}

  [[nodiscard]] std::unique_ptr<fft::Executable> vendor_transform(
      const fft::Problem& problem) override {
    return problem.axes.back().output_stride % 3 == 0 ? nullptr : vendor_->prepare(problem);
  }

  [[nodiscard]] Index chip_bytes() const override { return small_chip_bytes; }

  void convolve(device::Queue& queue, int points, const Convolution<float>& work) override {
    launch(queue, points, work);
  }
  void convolve(device::Queue& queue, int points, const Convolution<double>& work) override {
    launch(queue, points, work);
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
  template <class Real>
  static void launch(device::Queue& queue, int points, const Convolution<Real>& work) {
    fft::gpu::with_size(points, [&]<class S>(S /*size*/) {
      if constexpr (OnChip<Real, S>::room * sizeof(Complex<Real>) <= small_chip_bytes) {
        device::launch(queue, 1, [work](Index) {
          for (Index line = 0; line < work.lines; ++line) convolve_line<Real, S>(work, line);
        });
      }
    });
  }

  std::unique_ptr<fft::Engine> vendor_;
};

}  // namespace

std::unique_ptr<fft::gpu::Kernels> make_emulated_kernels(device::Device& device) {
  return std::make_unique<EmulatedKernels>(device);
}

}  // namespace yoke::test
