#include "fft/convolution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fft/job.hpp"
#include "fft/layout.hpp"
#include "yoke/error.hpp"

namespace yoke::fft {
namespace {

/// Of the full convolution's sums, along one axis.
Range wanted_sums(ConvolutionMode mode, Index samples, Index taps) {
  const bool needs_no_zeros = mode == ConvolutionMode::circular || mode == ConvolutionMode::valid;
  if (taps < 1 || (needs_no_zeros && taps > samples)) {
    throw InputError(fmt::format(
        "the filter has {} taps for {} samples; it needs at least 1 and, in the modes circular and "
        "valid, no more than the samples",
        taps, samples));
  }
  if (mode == ConvolutionMode::full) return {0, samples + taps - 1};
  if (mode == ConvolutionMode::same) return {(taps - 1) / 2, (taps - 1) / 2 + samples};
  return {mode == ConvolutionMode::valid ? taps - 1 : 0, samples};
}

/// Copies one of the caller's arrays to the start of a larger one, and zeros around it.
void pad(Job& job, const Transfer& transfer, Memory memory) {
  if (transfer.shape != transfer.target.shape) {
    job.zero(transfer.to, transfer.target.count() * transfer.element_bytes);
  }
  if (job.must_stage(memory)) return job.upload(transfer);
  job.copy(transfer);
}

}  // namespace

Convolution::Convolution(ConvolutionMode mode, const FftLayout& layout, const Shape& filter_shape)
    : axes_(checked_axes(layout.axes, layout.shape)),
      input_(Strided::checked(layout.shape, layout.input_strides, "the input")),
      filter_{Shape(layout.shape.size(), 1), Shape(layout.shape.size(), 1)},
      period_(layout.shape),
      first_(layout.shape.size()) {
  if (filter_shape.size() != axes_.size()) {
    throw InputError(fmt::format("the filter has {} dimensions, but there are {} axes",
                                 filter_shape.size(), axes_.size()));
  }
  const Strided given = Strided::checked(filter_shape, {}, "the filter");
  Shape output_shape = layout.shape;
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    const int d = axes_[a];
    const Index taps = filter_.shape[d] = given.shape[a];
    filter_.strides[d] = given.strides[a];
    const Range sums = wanted_sums(mode, layout.shape[d], taps);
    first_[d] = sums.begin;
    output_shape[d] = sums.size();
    if (mode == ConvolutionMode::circular) continue;
    period_[d] = quick_length(std::max({sums.end, layout.shape[d] + taps - 1 - sums.begin, taps}));
  }
  Strided::checked(period_, {}, "the padded signal");
  output_ = Strided::checked(output_shape, layout.output_strides, "the output");
  output_.require_distinct_elements("the output");
}

void Convolution::check(const Arrays& arrays, Index element_bytes) const {
  const Extent output{arrays.output, output_.span() * element_bytes, "the output"};
  require_apart({arrays.filter, filter_.span() * element_bytes, "the filter"}, output);
  if (arrays.input != arrays.output) {
    return require_apart({arrays.input, input_.span() * element_bytes, "the input"}, output);
  }
  for (std::size_t d = 0; d < period_.size(); ++d) {
    if (input_.strides[d] == output_.strides[d] || std::min(input_.shape[d], output_.shape[d]) == 1)
      continue;
    throw InputError(
        fmt::format("dimension {} has the strides {} and {}, but in place they must be the same", d,
                    input_.strides[d], output_.strides[d]));
  }
}

/// The transform that gives the spectrum for `problem`, whose output is laid out as `signal`.
Problem Convolution::filter_problem(const Problem& problem, const Strided& signal,
                                    const Strided& filter) const {
  const bool is_real = problem.kind == Kind::real_convolution;
  Problem forward{.kind = is_real ? Kind::real : Kind::complex, .precision = problem.precision};
  const std::vector<int> order = normal_axes(problem.kind, axes_, period_, signal);
  Index stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    const Index n = period_[*axis];
    forward.axes.insert(forward.axes.begin(), {n, n == 1 ? 1 : filter.strides[*axis], stride});
    stride *= is_real && axis == order.rbegin() ? half_spectrum(n) : n;
  }
  return forward;
}

void Convolution::run(ContextState& context, const void* input, const void* filter, void* output,
                      Element element, Memory memory) const {
  if (output_.count() == 0) return;
  Problem problem{.kind = element.is_complex ? Kind::complex_convolution : Kind::real_convolution,
                  .precision = element.is_double ? Precision::float64 : Precision::float32,
                  .in_place = input == output};
  const Arrays arrays{input, filter, output, memory};
  check(arrays, problem.input_element_bytes());
  problem = with_arrays(problem, period_, axes_, input_, output_);
  problem.scale = 1 / static_cast<double>(volume(problem.axes));

  Job job(context, place(context, problem, memory, {input, filter, output}), shared_from_this());
  run(job, problem, arrays);
  job.finish();
}

void Convolution::run(Job& job, Problem problem, const Arrays& arrays) const {
  const bool is_staged = job.must_stage(arrays.memory);
  const bool copies_signal = is_staged || period_ != input_.shape || period_ != output_.shape;
  const Strided signal = copies_signal ? output_.compact(period_) : output_;
  if (copies_signal) {
    problem = with_arrays(problem, period_, axes_, signal, signal);
    problem.in_place = true;
  } else {
    problem.is_aligned =
        job.is_aligned(problem, arrays.input) && job.is_aligned(problem, arrays.output);
  }
  Shape filter_period = filter_.shape;
  for (const int axis : axes_) filter_period[axis] = period_[axis];
  const bool copies_filter = is_staged || filter_period != filter_.shape;
  const Strided filter = copies_filter ? signal.compact(filter_period) : filter_;
  Problem forward = filter_problem(problem, signal, filter);
  forward.is_aligned = copies_filter || job.is_aligned(forward, arrays.filter);

  Executable& to_spectrum = job.prepare(forward);
  Executable& convolve = job.prepare(problem);
  const Index bytes = problem.input_element_bytes();
  const auto own = job.allocate({copies_signal ? signal.count() * bytes : 0,
                                 copies_filter ? filter.count() * bytes : 0,
                                 filter.count() * forward.output_element_bytes()});
  if (copies_filter)
    pad(job, {filter_.shape, bytes, arrays.filter, filter_, own[1], filter}, arrays.memory);
  job.run(to_spectrum, forward, {copies_filter ? own[1] : arrays.filter, own[2]});
  if (!copies_signal) return job.run(convolve, problem, {arrays.input, arrays.output, own[2]});

  pad(job, {input_.shape, bytes, arrays.input, input_, own[0], signal}, arrays.memory);
  job.run(convolve, problem, {own[0], own[0], own[2]});
  const Index skip =
      std::inner_product(first_.begin(), first_.end(), signal.strides.begin(), Index{0});
  const Transfer result{output_.shape, bytes,         own[0] + skip * bytes,
                        signal,        arrays.output, output_};
  return is_staged ? job.download(result) : job.copy(result);
}

}  // namespace yoke::fft
