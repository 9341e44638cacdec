// The routes that take every problem.

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "fft/gpu/routes.hpp"
#include "yoke/error.hpp"

namespace yoke::fft::gpu {
namespace {

/// One of the arrays that the steps go between, by the problem's dimensions: batch, then axes.
struct Side {
  enum class Place : std::uint8_t { input, output, spectra };

  Place place;
  std::vector<Index> strides;  ///< in its own elements
  bool is_complex;
};

Side side_of(const Problem& problem, Side::Place place) {
  if (place == Side::Place::spectra) return {place, dense_spectrum_strides(problem, true), true};
  const bool is_input = place == Side::Place::input;
  Side side{place, {}, is_input ? problem.has_complex_input() : problem.has_complex_output()};
  for (const Dimensions* dimensions : {&problem.batch, &problem.axes}) {
    for (const Dimension& dimension : *dimensions) {
      side.strides.push_back(is_input ? dimension.input_stride : dimension.output_stride);
    }
  }
  return side;
}

Lines lines_of(const Side& side, std::span<const Index> lengths, std::size_t axis) {
  const Index width = side.is_complex ? 2 : 1;
  Lines lines{lengths[axis], width * side.strides[axis]};
  for (std::size_t k = lengths.size(); k-- > 0;) {
    if (k == axis || lengths[k] == 1) continue;
    lines.lengths.at(lines.dimensions) = lengths[k];
    lines.strides.at(lines.dimensions++) = width * side.strides[k];
  }
  return lines;
}

template <class Real>
class LinesRoute final : public Executable {
 public:
  LinesRoute(Gpu gpu, const Problem& problem) : gpu_(gpu), problem_(problem) {
    const Side input = side_of(problem, Side::Place::input);
    const Side output = side_of(problem, Side::Place::output);
    const std::size_t last = problem.axes.size() - 1;
    if (problem.kind == Kind::real && problem.direction == Direction::backward) {
      // The input must stay as it is, and the output is too small for the spectra.
      const Side spectra = side_of(problem, Side::Place::spectra);
      if (last > 0)
        spectra_bytes_ = aligned_bytes(volume(problem.batch) * spectrum_bins(problem, true),
                                       sizeof(Complex<Real>));
      for (std::size_t axis = 0; axis <= last; ++axis)
        add_step(axis, axis == 0 ? input : spectra, axis == last ? output : spectra);
    } else {
      for (std::size_t axis = last + 1; axis-- > 0;)
        add_step(axis, axis == last ? input : output, output);
    }
    steps_.back().unpack.scale = static_cast<Real>(problem.scale);
  }

  [[nodiscard]] const char* name() const override {
    return name_ != nullptr ? name_ : "fft (copy)";
  }
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return spectra_bytes_ + packed_bytes_ + inner_bytes_;
  }

  void run(device::Queue& queue, const Operands& operands, const Checkpoint& checkpoint) override {
    auto* const spectra = static_cast<std::byte*>(operands.scratch);
    auto* const packed = reinterpret_cast<Complex<Real>*>(spectra + spectra_bytes_);
    const auto written = [&](Side::Place place) {
      return static_cast<Real*>(place == Side::Place::output ? operands.output : spectra);
    };
    for (Step& step : steps_) {
      step.pack.array = step.from == Side::Place::input ? static_cast<const Real*>(operands.input)
                                                        : written(step.from);
      step.unpack.array = written(step.to);
      step.unpack.packed = step.pack.packed = packed;
      gpu_.kernels.map(queue, step.lines * step.pack.points, step.pack);
      if (step.transform)
        step.transform->run(
            queue, {packed, packed, nullptr, spectra + spectra_bytes_ + packed_bytes_}, checkpoint);
      gpu_.kernels.map(queue, step.lines * step.unpack.lines.length, step.unpack);
    }
  }

 private:
  struct Step {
    Side::Place from;
    Side::Place to;
    Index lines;
    Pack<Real> pack;
    Unpack<Real> unpack;
    ExecutablePtr transform;  ///< none for a length of 1
  };

  /// Of the signal and of the spectrum along an axis.
  [[nodiscard]] std::pair<Form, Form> forms(std::size_t axis) const {
    if (problem_.kind == Kind::trigonometric) return {Form::trigonometric, Form::trigonometric};
    if (problem_.kind == Kind::real && axis + 1 == problem_.axes.size())
      return {Form::real, Form::half_spectrum};
    return {Form::complex, Form::complex};
  }

  void add_step(std::size_t axis, const Side& from, const Side& to) {
    std::vector<Index> lengths;
    for (const Dimension& dimension : problem_.batch) lengths.push_back(dimension.length);
    for (const Dimension& dimension : problem_.axes) lengths.push_back(dimension.length);
    const bool is_halved = problem_.kind == Kind::real && axis + 1 < problem_.axes.size();
    if (is_halved) lengths.back() = lengths.back() / 2 + 1;
    const std::size_t place = problem_.batch.size() + axis;
    auto [read_as, written_as] = forms(axis);
    if (problem_.direction == Direction::backward) std::swap(read_as, written_as);

    const Index count =
        volume(problem_.batch) * spectrum_bins(problem_, is_halved) / lengths[place];
    const Index points = problem_.inner_length(lengths[place]);
    const Trigonometric kind = problem_.trigonometric;
    steps_.push_back({from.place,
                      to.place,
                      count,
                      {nullptr, lines_of(from, lengths, place), read_as, kind, points},
                      {nullptr, 1, written_as, kind, points, lines_of(to, lengths, place)},
                      transform_packed(points, count)});
    packed_bytes_ = std::max(packed_bytes_, aligned_bytes(count * points, sizeof(Complex<Real>)));
  }

  ExecutablePtr transform_packed(Index length, Index count) {
    if (length == 1) return nullptr;
    const Problem lines = packed_lines(problem_.precision, problem_.direction, length, count);
    ExecutablePtr transform = by_bluestein(gpu_, lines);
    if (!transform) transform = by_vendor(gpu_, lines);
    if (!transform) reject_length(gpu_, length);
    inner_bytes_ = std::max(inner_bytes_, transform->scratch_bytes());
    const bool is_mixed = name_ != nullptr && std::string_view(name_) != transform->name();
    name_ = is_mixed ? "fft (cuFFT and Bluestein)" : transform->name();
    return transform;
  }

  Gpu gpu_;
  Problem problem_;
  std::vector<Step> steps_;
  const char* name_ = nullptr;  ///< of the engines that the steps use
  std::size_t spectra_bytes_ = 0;
  std::size_t packed_bytes_ = 0;
  std::size_t inner_bytes_ = 0;
};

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

ExecutablePtr by_lines(Gpu gpu, const Problem& problem) {
  return make_route<LinesRoute>(gpu, problem);
}

ExecutablePtr by_transforms(Gpu gpu, const Problem& problem) {
  return make_route<TransformsRoute>(gpu, problem);
}

void reject_length(Gpu gpu, Index length) {
  throw DeviceError(
      fmt::format("{} has no transform of length {}", gpu.device.info().id(), length));
}

}  // namespace yoke::fft::gpu
