// Which route a problem takes.

#include <algorithm>
#include <optional>

#include "device/buffer.hpp"
#include "fft/gpu/routes.hpp"

namespace yoke::fft::gpu {
namespace {

/// Whether one side's elements lie together, in any order.
bool is_dense(const Problem& problem, Index Dimension::* stride, bool is_halved) {
  Index last = 0;
  for (const Dimension& dimension : problem.batch)
    last += (dimension.length - 1) * dimension.*stride;
  for (const Dimension& axis : problem.axes) {
    last += (is_halved && &axis == &problem.axes.back() ? axis.length / 2 : axis.length - 1) *
            axis.*stride;
  }
  return last + 1 == volume(problem.batch) * spectrum_bins(problem, is_halved);
}

/// The vendor's transform, which does not scale, and which may use a real transform's spectrum as
/// its scratch: it is then given a copy.
template <class Real>
class VendorRoute final : public Executable {
 public:
  VendorRoute(Gpu gpu, const Problem& problem, ExecutablePtr transform, Index copied_bins)
      : gpu_(gpu),
        transform_(std::move(transform)),
        copied_bins_(copied_bins),
        scale_(static_cast<Real>(problem.scale)),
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
      own.input = operands.scratch;
      own.scratch = static_cast<std::byte*>(operands.scratch) + copy_bytes();
    }
    transform_->run(queue, own, checkpoint);
    if (scale_ != 1)
      gpu_.kernels.map(queue, outputs_, Scale<Real>{static_cast<Real*>(operands.output), scale_});
  }

 private:
  [[nodiscard]] std::size_t copy_bytes() const {
    return aligned_bytes(copied_bins_, sizeof(Complex<Real>));
  }

  Gpu gpu_;
  ExecutablePtr transform_;
  Index copied_bins_;
  Real scale_;
  Index outputs_;  ///< real numbers
};

/// Alignment is known only when the arrays are. Those that lack it are rare, and take the general
/// route with memory of its own.
class AnyAlignment final : public Executable {
 public:
  AnyAlignment(Gpu gpu, const Problem& problem)
      : gpu_(gpu), problem_(problem), aligned_(best_route(gpu, problem)) {}

  [[nodiscard]] const char* name() const override { return aligned_->name(); }
  [[nodiscard]] std::size_t scratch_bytes() const override { return aligned_->scratch_bytes(); }

  void run(device::Queue& queue, const Operands& operands, const Checkpoint& checkpoint) override {
    if (is_aligned(operands.input) && is_aligned(operands.output))
      return aligned_->run(queue, operands, checkpoint);
    if (!general_) {
      ExecutablePtr route = problem_.is_convolution() ? by_transforms(gpu_, problem_, by_lines)
                                                      : by_lines(gpu_, problem_);
      scratch_.emplace(gpu_.device, static_cast<Index>(route->scratch_bytes()));
      general_ = std::move(route);
    }
    general_->run(queue, {operands.input, operands.output, operands.spectrum, scratch_->data()},
                  checkpoint);
  }

 private:
  [[nodiscard]] bool is_aligned(const void* array) const {
    return reinterpret_cast<std::uintptr_t>(array) % (2 * problem_.real_bytes()) == 0;
  }

  Gpu gpu_;
  Problem problem_;
  ExecutablePtr aligned_;
  ExecutablePtr general_;
  std::optional<device::Buffer<std::byte>> scratch_;
};

class GpuEngine final : public Engine {
 public:
  GpuEngine(device::Device& device, std::unique_ptr<Kernels> kernels)
      : device_(device), kernels_(std::move(kernels)) {}

  [[nodiscard]] ExecutablePtr prepare(const Problem& problem) override {
    return std::make_unique<AnyAlignment>(Gpu{device_, *kernels_}, problem);
  }

 private:
  device::Device& device_;
  std::unique_ptr<Kernels> kernels_;
};

}  // namespace

ExecutablePtr by_vendor(Gpu gpu, const Problem& problem) {
  if (problem.kind == Kind::cosine || problem.axes.size() > 3 || problem.batch.size() > 1)
    return nullptr;
  const bool is_real = problem.kind == Kind::real;
  const bool is_forward = problem.direction == Direction::forward;
  const bool needs_copy = is_real && !is_forward && !problem.in_place;
  if (needs_copy && !is_dense(problem, &Dimension::input_stride, true)) return nullptr;
  if (problem.scale != 1 && !is_dense(problem, &Dimension::output_stride, is_real && is_forward))
    return nullptr;
  Problem unscaled = problem;
  unscaled.scale = 1;
  ExecutablePtr transform = gpu.kernels.vendor_transform(unscaled);
  if (!transform) return nullptr;
  return make_route<VendorRoute>(
      gpu, problem, std::move(transform),
      needs_copy ? volume(problem.batch) * spectrum_bins(problem, true) : 0);
}

ExecutablePtr best_route(Gpu gpu, const Problem& problem) {
  if (problem.is_convolution()) {
    ExecutablePtr fused = by_fused_convolution(gpu, problem);
    return fused ? std::move(fused) : by_transforms(gpu, problem, best_route);
  }
  if (ExecutablePtr own = by_bluestein(gpu, problem)) return own;
  if (ExecutablePtr vendors = by_vendor(gpu, problem)) return vendors;
  return by_lines(gpu, problem);
}

std::unique_ptr<Engine> make_engine(device::Device& device, std::unique_ptr<Kernels> kernels) {
  return std::make_unique<GpuEngine>(device, std::move(kernels));
}

}  // namespace yoke::fft::gpu
