// Any convolution, as two transforms and a product.

#include <algorithm>

#include "fft/gpu/routes.hpp"

namespace yoke::fft::gpu {
namespace {

/// One of a convolution's two transforms, between the caller's array and spectra with no gaps.
Problem half_of(const Problem& convolution, Direction direction) {
  const bool is_real = convolution.kind == Kind::real_convolution;
  Problem half = convolution;
  half.kind = is_real ? Kind::real : Kind::complex;
  half.direction = direction;
  half.scale = 1;
  half.in_place = false;
  const std::vector<Index> strides = dense_spectrum_strides(convolution, is_real);
  auto stride = strides.begin();
  for (Dimensions* dimensions : {&half.batch, &half.axes}) {
    for (Dimension& dimension : *dimensions) {
      (direction == Direction::forward ? dimension.output_stride : dimension.input_stride) =
          *stride++;
    }
  }
  return half;
}

template <class Real>
class TransformsRoute final : public Executable {
 public:
  TransformsRoute(Gpu gpu, const Problem& problem)
      : gpu_(gpu),
        forward_(best_route(gpu, half_of(problem, Direction::forward))),
        backward_(best_route(gpu, half_of(problem, Direction::backward))),
        bins_(spectrum_bins(problem, problem.kind == Kind::real_convolution)),
        all_bins_(bins_ * volume(problem.batch)),
        scale_(static_cast<Real>(problem.scale)) {}

  [[nodiscard]] const char* name() const override { return forward_->name(); }
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return spectra_bytes() + std::max(forward_->scratch_bytes(), backward_->scratch_bytes());
  }

  void run(device::Queue& queue, const Operands& operands, const Checkpoint& checkpoint) override {
    auto* const spectra = static_cast<Complex<Real>*>(operands.scratch);
    void* const rest = static_cast<std::byte*>(operands.scratch) + spectra_bytes();
    forward_->run(queue, {operands.input, spectra, nullptr, rest}, checkpoint);
    gpu_.kernels.map(queue, all_bins_,
                     Multiply<Real>{spectra, static_cast<const Complex<Real>*>(operands.spectrum),
                                    bins_, scale_});
    backward_->run(queue, {spectra, operands.output, nullptr, rest}, checkpoint);
  }

 private:
  [[nodiscard]] std::size_t spectra_bytes() const {
    return aligned_bytes(all_bins_, sizeof(Complex<Real>));
  }

  Gpu gpu_;
  ExecutablePtr forward_;
  ExecutablePtr backward_;
  Index bins_;
  Index all_bins_;
  Real scale_;
};

}  // namespace

ExecutablePtr by_transforms(Gpu gpu, const Problem& problem) {
  return make_route<TransformsRoute>(gpu, problem);
}

}  // namespace yoke::fft::gpu
