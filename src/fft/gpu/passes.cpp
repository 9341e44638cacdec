// The route through our own kernel.

#include <algorithm>
#include <tuple>

#include "fft/gpu/line_passes.hpp"
#include "fft/layout.hpp"

namespace yoke::fft::gpu {
namespace {

/// Whether each real array can be seen as one of half as many complex numbers.
bool can_pair_samples(const Problem& problem) {
  const auto suits = [&](Index Dimension::* stride) {
    return problem.axes[0].*stride == 1 &&
           std::ranges::all_of(problem.batch,
                               [&](const Dimension& d) { return d.*stride % 2 == 0; });
  };
  const Index n = problem.axes[0].length;
  return (problem.kind == Kind::real || problem.kind == Kind::real_convolution) && n % 2 == 0 &&
         n > 2 && (problem.has_complex_input() || suits(&Dimension::input_stride)) &&
         (problem.has_complex_output() || suits(&Dimension::output_stride));
}

/// Outer and inner, as `Line` has it. A lone dimension is the inner if its lines interleave.
std::array<Dimension, 2> batch_of(const Problem& problem) {
  if (problem.batch.size() == 2) return {problem.batch[0], problem.batch[1]};
  const Dimension lone = problem.batch.empty() ? Dimension() : problem.batch[0];
  const Dimension axis = problem.axes[0];
  if (lone.output_stride > axis.output_stride && lone.input_stride >= axis.input_stride)
    return {lone, {}};
  return {Dimension(), lone};
}

std::pair<Side, Access> array_of(const Problem& problem, Index Dimension::* stride,
                                 bool is_complex) {
  const auto [outer, inner] = batch_of(problem);
  const Dimension axis = problem.axes[0];
  const bool is_paired = can_pair_samples(problem);
  const bool is_half = problem.kind == Kind::real && is_complex;
  const Index points =
      is_paired ? axis.length / 2 : (is_half ? half_spectrum(axis.length) : axis.length);
  const Index width = is_complex ? 2 : 1;
  return {{{.samples = is_complex || is_paired ? Samples::complex : Samples::real,
            .stride = static_cast<int>((is_paired ? 2 : width) * axis.*stride),
            .length = static_cast<int>(points),
            .conjugates = problem.direction == Direction::backward},
           {.inner_stride = width * inner.*stride, .outer_stride = width * outer.*stride}},
          {inner.*stride < axis.*stride ? inner.length : 1, points}};
}

Ends ends_of(const Problem& problem) {
  const auto [outer, inner] = batch_of(problem);
  const bool is_paired = can_pair_samples(problem);
  Ends ends{.outers = outer.length, .inners = inner.length};
  LineProblem& line = ends.line;
  line.length = problem.axes[0].length / (is_paired ? 2 : 1);
  line.lines = volume(problem.batch);
  std::tie(ends.input, line.input) =
      array_of(problem, &Dimension::input_stride, problem.has_complex_input());
  std::tie(ends.output, line.output) =
      array_of(problem, &Dimension::output_stride, problem.has_complex_output());

  if (problem.kind == Kind::real && problem.direction == Direction::backward) {
    ends.input.form.samples = is_paired ? Samples::folded_spectrum : Samples::half_spectrum;
    ends.input.form.period = static_cast<int>(problem.axes[0].length);
  }
  // Half of the bins stand for all, and a real convolution's way back is half as long as its scale
  // allows for.
  const bool doubles =
      ends.input.form.samples == Samples::half_spectrum || problem.kind == Kind::real_convolution;
  ends.output.data.scale = problem.scale * (doubles ? 2 : 1);
  ends.output.form.scales = ends.output.data.scale != 1;

  line.has_pairs = is_paired && problem.direction == Direction::forward;
  line.has_plain_input = ends.input.form.samples == Samples::complex && !line.has_pairs;
  line.has_plain_output = problem.kind == Kind::complex || is_paired;
  // `Unfold` takes contiguous lines, and the scratch has the inner lines side by side.
  line.can_split = line.has_pairs ? ends.inners == 1 && problem.axes[0].output_stride == 1
                                  : line.output.side_by_side == ends.inners;
  if (ends.inners * line.length > std::numeric_limits<int>::max()) line.can_split = false;
  return ends;
}

template <class Real>
class PassRoute final : public Executable {
 public:
  PassRoute(Gpu gpu, const Problem& problem, const Chip& chip, const Ends& ends,
            const Method& method)
      : gpu_(gpu),
        kind_(problem.kind),
        ends_(ends),
        method_(method),
        passes_(gpu, chip, ends.outers, ends.inners) {
    (problem.is_convolution() ? add_convolution : add_transform)(passes_, ends, method);
    passes_.make_kernels();
    if (ends.line.has_pairs && method.passes.size() > 1) {
      const Index h = ends.line.length;
      unfolding_roots_ = passes_.table(h / 2 + 1, RootsOfUnity(2 * h));
    }
  }

  [[nodiscard]] const char* name() const override {
    if (kind_ == Kind::complex_convolution || kind_ == Kind::real_convolution)
      return "fft (fused convolution)";
    const Algorithm most = std::ranges::max(method_.passes, {}, &OnChip::algorithm).algorithm;
    if (most == Algorithm::mixed_radix) return step::mixed_radix;
    return most == Algorithm::rader ? step::rader : step::bluestein;
  }

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return filter_bytes() + passes_.scratch_bytes();
  }

  void run(device::Queue& queue, const Operands& operands,
           const Checkpoint& /*checkpoint*/) override {
    passes_.run(queue, {operands.input, operands.output, arrange_filter(queue, operands),
                        static_cast<std::byte*>(operands.scratch) + filter_bytes()});
    if (unfolding_roots_ == nullptr) return;
    const Index h = ends_.line.length;
    gpu_.kernels.map(queue, ends_.outers * (h / 2 + 1),
                     Unfold<Real>{static_cast<Complex<Real>*>(operands.output),
                                  ends_.output.data.outer_stride / 2, h,
                                  static_cast<const Complex<Real>*>(unfolding_roots_)});
  }

 private:
  /// Of a convolution's spectrum, if the passes cannot read it as it is.
  [[nodiscard]] std::size_t filter_bytes() const {
    const Index n = ends_.line.length;
    if (kind_ == Kind::real_convolution) return aligned_bytes(2 * n + 4, sizeof(Complex<Real>));
    const bool is_split = kind_ == Kind::complex_convolution && method_.passes.size() > 1;
    return is_split ? aligned_bytes(n, sizeof(Complex<Real>)) : 0;
  }

  const void* arrange_filter(device::Queue& queue, const Operands& operands) const {
    if (filter_bytes() == 0) return operands.spectrum;
    const Index n = ends_.line.length;
    const auto* const spectrum = static_cast<const Complex<Real>*>(operands.spectrum);
    auto* const arranged = static_cast<Complex<Real>*>(operands.scratch);
    if (kind_ == Kind::real_convolution) {
      gpu_.kernels.map(queue, n / 2 + 1, ArrangePairs<Real>{spectrum, n, arranged});
    } else {
      const Index rows = method_.passes[0].length;
      gpu_.kernels.map(queue, n, Arrange<Real, Real>{spectrum, rows, n / rows, arranged});
    }
    return arranged;
  }

  Gpu gpu_;
  Kind kind_;
  Ends ends_;
  Method method_;
  PassList passes_;
  const void* unfolding_roots_ = nullptr;
};

/// The kernel counts lines, and the samples of one, in 32 bits.
bool has_kernel(const Problem& problem) {
  if (!problem.is_aligned || problem.kind == Kind::trigonometric || problem.axes.size() > 1 ||
      problem.batch.size() > 2)
    return false;
  constexpr Index limit = Index{1} << 29;
  const Dimension axis = problem.axes[0];
  const Index inners = problem.batch.empty() ? 1 : problem.batch.back().length;
  return axis.length > 1 &&
         std::max({axis.length, axis.input_stride, axis.output_stride, inners}) < limit &&
         (problem.kind != Kind::real_convolution || can_pair_samples(problem));
}

}  // namespace

ExecutablePtr by_passes(Gpu gpu, const Problem& problem) {
  if (!has_kernel(problem)) return nullptr;
  const Ends ends = ends_of(problem);
  const Chip chip{gpu.kernels.chip_bytes(), problem.real_bytes(), is_worth_compiling(gpu, problem)};
  const Method method = problem.is_convolution() ? cheapest_convolution(chip, ends.line)
                                                 : cheapest_transform(chip, ends.line);
  return method.passes.empty() ? nullptr : make_route<PassRoute>(gpu, problem, chip, ends, method);
}

}  // namespace yoke::fft::gpu
