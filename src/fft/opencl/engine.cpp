#include "fft/opencl/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "fft/layout.hpp"
#include "fft/opencl/box.cl.hpp"
#include "fft/opencl/pass.hpp"
#include "yoke/error.hpp"

namespace yoke::fft::opencl {
namespace {

Dimensions dimensions_of(const Problem& problem) {
  return joined(problem.batch, problem.axes);
}

/// Whether both arrays are complex, laid out alike, and without gaps.
bool is_dense(const Problem& problem) {
  const Dimensions all = merged(dimensions_of(problem));
  return problem.kind == Kind::complex && (all.empty() || all == Dimensions{{volume(all), 1, 1}});
}

/// The passes of each axis in turn, for a problem that `is_dense`.
template <class Real>
class DenseRoute final : public Executable {
 public:
  DenseRoute(device::Device& device, const Problem& problem)
      : device_(device), direction_(problem.direction), scale_(problem.scale) {
    const Index elements = volume(dimensions_of(problem));
    for (const Dimension& axis : problem.axes) {
      for (const PassShape& shape : passes_along(elements, axis.length, axis.output_stride)) {
        passes_.emplace_back(device, shape);
        if (!shape.can_be_in_place()) scratch_bytes_ = elements * 2 * sizeof(Real);
      }
    }
  }

  [[nodiscard]] const char* name() const override { return "fft (Stockham)"; }
  [[nodiscard]] std::size_t scratch_bytes() const override { return scratch_bytes_; }

  void run(device::Queue& queue, const Operands& operands,
           const Checkpoint& /*checkpoint*/) override {
    const void* from = operands.input;
    for (const Pass<Real>& pass : passes_) {
      const bool to_output = pass.shape().can_be_in_place() || from == operands.scratch;
      const void* const to = to_output ? operands.output : operands.scratch;
      pass.run(queue, {device_, from}, {device_, to}, direction_,
               &pass == &passes_.back() ? scale_ : 1);
      from = to;
    }
  }

 private:
  device::Device& device_;
  Direction direction_;
  double scale_;
  std::vector<Pass<Real>> passes_;
  std::size_t scratch_bytes_ = 0;
};

/// The complex transform of the same lengths, in place on a row-major array.
Problem packed(Problem problem) {
  Index stride = 1;
  for (Dimensions* const dimensions : {&problem.axes, &problem.batch}) {
    for (std::size_t d = dimensions->size(); d-- > 0;) {
      Dimension& next = (*dimensions)[d];
      next.input_stride = next.output_stride = stride;
      stride *= next.length;
    }
  }
  problem.kind = Kind::complex;
  problem.in_place = true;
  return problem;
}

/// Any other layout, and real transforms: a packed copy is transformed. A real signal is the real
/// part of the backward transform of its half spectrum, if mirrored bins count twice.
template <class Real>
class PackingRoute final : public Executable {
 public:
  PackingRoute(device::Device& device, const Problem& problem)
      : device_(device),
        problem_(problem),
        transform_(device, packed(problem)),
        packed_bytes_(round_up(volume(dimensions_of(problem)) * 2 * sizeof(Real), 256)),
        copy_box_(device::runtime_for(device)
                      .program(device::Source{"box", embedded::opencl_box}.in_precision<Real>())
                      .kernel("copy_box")),
        inward_(box_of(&Dimension::output_stride, problem.has_complex_input())),
        outward_(box_of(&Dimension::input_stride, problem.has_complex_output())) {}

  [[nodiscard]] const char* name() const override { return transform_.name(); }
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return packed_bytes_ + transform_.scratch_bytes();
  }

  void run(device::Queue& queue, const Operands& operands, const Checkpoint& checkpoint) override {
    auto* const work = static_cast<std::byte*>(operands.scratch);
    const Index mirror = problem_.has_complex_output() ? 0 : problem_.axes.back().length;
    if (mirror > 0) queue.fill(work, 0, packed_bytes_);
    copy(queue, inward_, mirror, {device_, operands.input}, inward_.width, {device_, work}, 2);
    transform_.run(queue, {.input = work, .output = work, .scratch = work + packed_bytes_},
                   checkpoint);
    copy(queue, outward_, 0, {device_, work}, 2, {device_, operands.output}, outward_.width);
  }

 private:
  /// The elements that one of the caller's arrays has.
  struct Box {
    device::Buffer<Dimension> dimensions;
    int rank;
    Index count;
    int width;  ///< the reals in each
  };

  /// The packed array takes the place of the one that has the strides `packed_side`.
  [[nodiscard]] Box box_of(Index Dimension::* packed_side, bool is_complex) const {
    Dimensions box = dimensions_of(problem_);
    const Dimensions dense = dimensions_of(packed(problem_));
    for (std::size_t d = 0; d < box.size(); ++d) box[d].*packed_side = dense[d].*packed_side;
    if (is_complex && problem_.kind == Kind::real)
      box.back().length = half_spectrum(box.back().length);
    return {uploaded(device_, box), static_cast<int>(box.size()), volume(box), is_complex ? 2 : 1};
  }

  void copy(device::Queue& queue, const Box& box, Index mirror, Address from, int from_width,
            Address to, int to_width) const {
    copy_box_(queue, device::Grid::covering(box.count), box.dimensions.data(), box.rank, box.count,
              mirror, from.allocation, from.offset, from_width, to.allocation, to.offset, to_width);
  }

  device::Device& device_;
  Problem problem_;
  DenseRoute<Real> transform_;
  Index packed_bytes_;
  device::Kernel& copy_box_;
  Box inward_;
  Box outward_;
};

class OpenClEngine final : public Engine {
 public:
  explicit OpenClEngine(device::Device& device) : device_(device) {}

  [[nodiscard]] std::unique_ptr<Executable> prepare(const Problem& problem) override {
    require_kernels_for(problem);
    return problem.precision == Precision::float32 ? route<float>(problem) : route<double>(problem);
  }

 private:
  void require_kernels_for(const Problem& problem) const {
    const auto refuse = [&](const std::string& what) {
      throw DeviceError(fmt::format("{} has no {}; use cpu or cuda", device_.info().id(), what));
    };
    if (problem.is_convolution()) refuse("convolution");
    if (problem.kind == Kind::trigonometric) refuse("sine or cosine transform");
    if (problem.precision == Precision::float64 && !device::runtime_for(device_).features().doubles)
      refuse("double precision");
    for (const Dimension& axis : problem.axes) {
      if (std::has_single_bit(static_cast<std::uint64_t>(axis.length))) continue;
      refuse(fmt::format("FFT of length {}, which is not a power of two", axis.length));
    }
  }

  template <class Real>
  [[nodiscard]] std::unique_ptr<Executable> route(const Problem& problem) const {
    if (is_dense(problem)) return std::make_unique<DenseRoute<Real>>(device_, problem);
    return std::make_unique<PackingRoute<Real>>(device_, problem);
  }

  device::Device& device_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(device::Device& device) {
  return std::make_unique<OpenClEngine>(device);
}

}  // namespace yoke::fft::opencl
