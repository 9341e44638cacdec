// Which route a problem takes.

#include "fft/gpu/routes.hpp"
#include "fft/layout.hpp"

namespace yoke::fft::gpu {
namespace {

/// Whether the output's elements are contiguous, in any order.
bool has_dense_output(const Problem& problem) {
  Index last = 0;
  for (const Dimension& dimension : joined(problem.batch, problem.axes))
    last += (dimension.length - 1) * dimension.output_stride;
  return last + 1 == volume(problem.batch) * volume(problem.axes);
}

/// Whether both arrays of a real transform are row-major with no gaps: batch, then axes.
bool is_row_major(const Problem& problem) {
  const std::vector<Index> input = dense_spectrum_strides(problem, problem.has_complex_input());
  const std::vector<Index> output = dense_spectrum_strides(problem, problem.has_complex_output());
  const Dimensions all = joined(problem.batch, problem.axes);
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (all[k].input_stride != input[k] || all[k].output_stride != output[k]) return false;
  }
  return true;
}

/// The vendor's transform, and what it leaves to us: the scale and, before a real backward
/// transform, a Hermitian copy of the spectra that it may overwrite.
template <class Real>
class VendorRoute final : public Executable {
 public:
  VendorRoute(Gpu gpu, const Problem& problem, ExecutablePtr transform)
      : gpu_(gpu),
        problem_(problem),
        transform_(std::move(transform)),
        copied_bins_(problem.has_complex_output()
                         ? 0
                         : volume(problem.batch) * spectrum_bins(problem, true)),
        outputs_(volume(problem.batch) *
                 (problem.has_complex_output()
                      ? 2 * spectrum_bins(problem, problem.kind == Kind::real)
                      : volume(problem.axes))) {}

  [[nodiscard]] const char* name() const override { return transform_->name(); }
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return copy_bytes() + transform_->scratch_bytes();
  }

  void run(device::Queue& queue, const Operands& operands, const Checkpoint& checkpoint) override {
    Operands own = operands;
    if (copied_bins_ > 0) {
      queue.copy({operands.input, operands.scratch, copied_bins_ * sizeof(Complex<Real>)});
      make_hermitian(queue, static_cast<Complex<Real>*>(operands.scratch));
      own.input = operands.scratch;
      own.scratch = static_cast<std::byte*>(operands.scratch) + copy_bytes();
    }
    transform_->run(queue, own, checkpoint);
    if (problem_.scale == 1) return;
    gpu_.kernels.map(
        queue, outputs_,
        Scale<Real>{static_cast<Real*>(operands.output), static_cast<Real>(problem_.scale)});
  }

 private:
  [[nodiscard]] std::size_t copy_bytes() const {
    return aligned_bytes(copied_bins_, sizeof(Complex<Real>));
  }

  void make_hermitian(device::Queue& queue, Complex<Real>* spectra) const {
    const auto from_last = [&](std::size_t k) {
      return k < problem_.axes.size() ? problem_.axes[problem_.axes.size() - 1 - k].length : 1;
    };
    const MakeHermitian<Real> map{spectra, from_last(2), from_last(1), from_last(0)};
    gpu_.kernels.map(queue, copied_bins_ / half_spectrum(map.n) * map.planes(), map);
  }

  Gpu gpu_;
  Problem problem_;
  ExecutablePtr transform_;
  Index copied_bins_;
  Index outputs_;  ///< real numbers
};

class GpuEngine final : public Engine {
 public:
  GpuEngine(device::Device& device, std::unique_ptr<Kernels> kernels)
      : device_(device), kernels_(std::move(kernels)) {}

  /// Only Bluestein's are large: a few tables of 2 n complex doubles, while they are made.
  [[nodiscard]] double table_bytes(const Problem& problem) const override {
    double bytes = 0;
    for (const Dimension& axis : problem.axes) {
      if (const Index length = problem.inner_length(axis.length); is_awkward(length))
        bytes += real_product(5, 2 * length, sizeof(Complex<double>));
    }
    return bytes;
  }

  [[nodiscard]] ExecutablePtr prepare(const Problem& problem) override {
    return best_route({device_, *kernels_}, problem);
  }

 private:
  device::Device& device_;
  std::unique_ptr<Kernels> kernels_;
};

}  // namespace

ExecutablePtr by_vendor(Gpu gpu, const Problem& problem) {
  if (problem.kind == Kind::trigonometric || problem.axes.size() > 3 || problem.batch.size() > 1)
    return nullptr;
  if (problem.kind == Kind::real) {
    if (problem.in_place || !is_row_major(problem)) return nullptr;
  } else if (problem.scale != 1 && !has_dense_output(problem)) {
    return nullptr;
  }
  Problem unscaled = problem;
  unscaled.scale = 1;
  ExecutablePtr transform = gpu.kernels.vendor_transform(unscaled);
  return transform ? make_route<VendorRoute>(gpu, problem, std::move(transform)) : nullptr;
}

ExecutablePtr best_route(Gpu gpu, const Problem& problem) {
  if (problem.is_convolution()) {
    ExecutablePtr fused = problem.is_aligned ? by_fused_convolution(gpu, problem) : nullptr;
    return fused ? std::move(fused) : by_transforms(gpu, problem);
  }
  if (!problem.is_aligned) return by_lines(gpu, problem);
  if (ExecutablePtr own = by_bluestein(gpu, problem)) return own;
  if (ExecutablePtr vendors = by_vendor(gpu, problem)) return vendors;
  return by_lines(gpu, problem);
}

std::unique_ptr<Engine> make_engine(device::Device& device, std::unique_ptr<Kernels> kernels) {
  return std::make_unique<GpuEngine>(device, std::move(kernels));
}

}  // namespace yoke::fft::gpu
