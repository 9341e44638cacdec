// The route that takes every transform along one axis.

#include <ranges>

#include "fft/gpu/routes.hpp"

namespace yoke::fft::gpu {
namespace {

Lines lines_of(const Problem& problem, Index Dimension::* stride, bool is_complex) {
  const Index width = is_complex ? 2 : 1;
  Lines lines{problem.axes[0].length, width * problem.axes[0].*stride};
  for (const Dimension& dimension : std::views::reverse(problem.batch)) {
    lines.lengths.at(lines.dimensions) = dimension.length;
    lines.strides.at(lines.dimensions++) = width * dimension.*stride;
  }
  return lines;
}

Form form_of(const Problem& problem, bool is_complex) {
  if (problem.kind == Kind::trigonometric) return Form::trigonometric;
  if (problem.kind == Kind::complex) return Form::complex;
  return is_complex ? Form::half_spectrum : Form::real;
}

ExecutablePtr transform_packed(Gpu gpu, const Problem& lines) {
  const Index length = lines.axes[0].length;
  if (length == 1) return nullptr;
  ExecutablePtr transform = is_awkward(length) ? by_passes(gpu, lines) : nullptr;
  if (!transform) transform = by_vendor(gpu, lines);
  if (!transform) reject_length(gpu, length);
  return transform;
}

template <class Real>
class PackingRoute final : public Executable {
 public:
  PackingRoute(Gpu gpu, const Problem& problem)
      : gpu_(gpu),
        lines_(volume(problem.batch)),
        points_(problem.inner_length(problem.axes[0].length)),
        pack_{nullptr, lines_of(problem, &Dimension::input_stride, problem.has_complex_input()),
              form_of(problem, problem.has_complex_input()), problem.trigonometric, points_},
        unpack_{nullptr,
                static_cast<Real>(problem.scale),
                form_of(problem, problem.has_complex_output()),
                problem.trigonometric,
                points_,
                lines_of(problem, &Dimension::output_stride, problem.has_complex_output())},
        transform_(transform_packed(
            gpu, packed_lines(problem.precision, problem.direction, points_, lines_))) {}

  [[nodiscard]] const char* name() const override {
    return transform_ ? transform_->name() : step::copy;
  }
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return packed_bytes() + (transform_ ? transform_->scratch_bytes() : 0);
  }

  void run(device::Queue& queue, const Operands& operands, const Checkpoint& checkpoint) override {
    auto* const packed = static_cast<Complex<Real>*>(operands.scratch);
    void* const rest = static_cast<std::byte*>(operands.scratch) + packed_bytes();
    pack_.array = static_cast<const Real*>(operands.input);
    unpack_.array = static_cast<Real*>(operands.output);
    unpack_.packed = pack_.packed = packed;
    gpu_.kernels.map(queue, lines_ * points_, pack_);
    if (transform_) transform_->run(queue, {packed, packed, nullptr, rest}, checkpoint);
    gpu_.kernels.map(queue, lines_ * unpack_.lines.length, unpack_);
  }

 private:
  [[nodiscard]] std::size_t packed_bytes() const {
    return aligned_bytes(lines_ * points_, sizeof(Complex<Real>));
  }

  Gpu gpu_;
  Index lines_;
  Index points_;
  Pack<Real> pack_;
  Unpack<Real> unpack_;
  ExecutablePtr transform_;  ///< none for a length of 1
};

}  // namespace

ExecutablePtr by_packing(Gpu gpu, const Problem& problem) {
  return make_route<PackingRoute>(gpu, problem);
}

}  // namespace yoke::fft::gpu
