// Which route a problem takes.

#include <fmt/format.h>

#include "fft/gpu/method.hpp"
#include "fft/gpu/routes.hpp"
#include "fft/layout.hpp"
#include "yoke/error.hpp"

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
      gpu_.kernels.map(queue, volume(problem_.batch),
                       MakeHermitian<Real>{static_cast<Complex<Real>*>(operands.scratch),
                                           problem_.axes[0].length});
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

  Gpu gpu_;
  Problem problem_;
  ExecutablePtr transform_;
  Index copied_bins_;
  Index outputs_;  ///< real numbers
};

/// Whether the vendor is quick at it, and leaves us no pass of our own to make. Its Bluestein
/// transform of a short line is one kernel, which is quicker than ours unless that is compiled.
bool suits_vendor(Gpu gpu, const Problem& problem) {
  if (problem.scale != 1 || !problem.has_complex_output()) return false;
  const Index n = problem.axes[0].length;
  if (problem.axes.size() == 1 && n > 256 && n < 2048 && !is_worth_compiling(gpu, problem))
    return true;
  return std::ranges::none_of(problem.axes, is_awkward, &Dimension::length);
}

class GpuEngine final : public Engine {
 public:
  GpuEngine(device::Device& device, std::unique_ptr<Kernels> kernels)
      : device_(device), kernels_(std::move(kernels)) {}

  /// Bluestein's are the largest: a few tables of 2 n complex doubles, while they are made. The
  /// twiddles of other lengths, and a real signal's roots, are at most n complex numbers.
  [[nodiscard]] double table_bytes(const Problem& problem) const override {
    if (suits_vendor({device_, *kernels_}, problem)) return 0;
    double bytes = 0;
    for (const Dimension& axis : problem.axes) {
      const Index n = problem.inner_length(axis.length);
      if (is_awkward(n) && n <= max_table_points) {
        bytes += real_product(5, 2 * n, sizeof(Complex<double>));
      } else if (n <= 2 * max_split_points) {
        bytes += real_product(n, 2, problem.real_bytes());
      }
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
  if (!problem.is_aligned || problem.kind == Kind::trigonometric || problem.axes.size() > 3 ||
      problem.batch.size() > 1)
    return nullptr;
  if (problem.kind == Kind::real) {
    const bool has_hermitian_planes = !problem.has_complex_output() && problem.axes.size() > 1;
    if (problem.in_place || !is_row_major(problem) || has_hermitian_planes) return nullptr;
  } else if (problem.scale != 1 && !has_dense_output(problem)) {
    return nullptr;
  }
  Problem unscaled = problem;
  unscaled.scale = 1;
  ExecutablePtr transform = gpu.kernels.vendor_transform(unscaled);
  return transform ? make_route<VendorRoute>(gpu, problem, std::move(transform)) : nullptr;
}

/// cuFFT runs at the speed of a copy up to a factor of 31, and at a third of it from 61 on.
bool is_awkward(Index length) {
  return !is_smooth(length, 47);
}

ExecutablePtr best_route(Gpu gpu, const Problem& problem) {
  if (problem.is_convolution()) {
    ExecutablePtr fused = by_passes(gpu, problem);
    return fused ? std::move(fused) : by_transforms(gpu, problem);
  }
  ExecutablePtr vendors = suits_vendor(gpu, problem) ? by_vendor(gpu, problem) : nullptr;
  return vendors ? std::move(vendors) : by_axes(gpu, problem);
}

void reject_length(Gpu gpu, Index length) {
  throw DeviceError(
      fmt::format("{} has no transform of length {}", gpu.device.info().id(), length));
}

std::unique_ptr<Engine> make_engine(device::Device& device, std::unique_ptr<Kernels> kernels) {
  return std::make_unique<GpuEngine>(device, std::move(kernels));
}

}  // namespace yoke::fft::gpu
