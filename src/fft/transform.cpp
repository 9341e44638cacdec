#include "fft/transform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "fft/job.hpp"
#include "fft/layout.hpp"
#include "yoke/error.hpp"

namespace yoke::fft {
namespace {

Problem trigonometric_problem(Trigonometric transform) {
  return {.kind = Kind::trigonometric,
          .direction = transform.type == 3 ? Direction::backward : Direction::forward,
          .trigonometric = transform};
}

Problem problem_of(FftKind kind) {
  switch (kind) {
    case FftKind::forward:
      return {.kind = Kind::complex};
    case FftKind::inverse:
      return {.kind = Kind::complex, .direction = Direction::backward};
    case FftKind::real_forward:
      return {.kind = Kind::real};
    case FftKind::real_inverse:
      return {.kind = Kind::real, .direction = Direction::backward};
    case FftKind::dct1:
      return trigonometric_problem({1, false});
    case FftKind::dct2:
      return trigonometric_problem({2, false});
    case FftKind::dct3:
      return trigonometric_problem({3, false});
    case FftKind::dct4:
      return trigonometric_problem({4, false});
    case FftKind::dst1:
      return trigonometric_problem({1, true});
    case FftKind::dst2:
      return trigonometric_problem({2, true});
    case FftKind::dst3:
      return trigonometric_problem({3, true});
    case FftKind::dst4:
      return trigonometric_problem({4, true});
  }
  throw InputError(fmt::format("{} is not a kind of transform", static_cast<int>(kind)));
}

double scale_of(const Problem& problem, FftNorm norm) {
  const bool is_trigonometric = problem.kind == Kind::trigonometric;
  double n = 1;
  for (const Dimension& axis : problem.axes) {
    n *= real_product(is_trigonometric ? problem.trigonometric.period(axis.length) : axis.length);
  }
  if (norm == FftNorm::ortho) return 1 / std::sqrt(n);
  const bool is_inverse = !is_trigonometric && problem.direction == Direction::backward;
  return is_inverse == (norm == FftNorm::backward) ? 1 / n : 1;
}

std::uint64_t next_number() {
  static std::atomic<std::uint64_t> next = 0;
  return next++;
}

}  // namespace

Transform::Transform(FftKind kind, const FftLayout& layout, FftNorm norm)
    : number_(next_number()),
      shape_(layout.shape),
      axes_(checked_axes(layout.axes, shape_)),
      problem_(problem_of(kind)) {
  if (kind == FftKind::dct1 && std::ranges::any_of(axes_, [&](int a) { return shape_[a] == 1; })) {
    throw InputError("a cosine transform of type 1 needs at least 2 points along each axis");
  }
  const auto shape_of = [&](bool is_complex) {
    Shape shape = shape_;
    Index& last = shape[axes_.back()];
    if (is_complex && problem_.kind == Kind::real) last = half_spectrum(last);
    return shape;
  };
  input_ =
      Strided::checked(shape_of(problem_.has_complex_input()), layout.input_strides, "the input");
  output_ = Strided::checked(shape_of(problem_.has_complex_output()), layout.output_strides,
                             "the output");
  output_.require_distinct_elements("the output");
  problem_ = with_arrays(problem_, shape_, axes_, input_, output_);
  problem_.scale = scale_of(problem_, norm);
  problem_.trigonometric.orthogonal =
      problem_.kind == Kind::trigonometric && norm == FftNorm::ortho;
  if (output_.count() == 0) return;
  input_reals_ = input_.span() * (problem_.has_complex_input() ? 2 : 1);
  output_reals_ = output_.span() * (problem_.has_complex_output() ? 2 : 1);
}

void Transform::require_elements(Element input, Element output) const {
  if (input.is_double != output.is_double) {
    throw InputError("the input and the output of a transform must have the same precision");
  }
  if (input.is_complex != problem_.has_complex_input() ||
      output.is_complex != problem_.has_complex_output()) {
    const auto word = [](bool is_complex) { return is_complex ? "complex" : "real"; };
    throw InputError(fmt::format(
        "the plan takes {} numbers to {} ones, not {} to {}", word(problem_.has_complex_input()),
        word(problem_.has_complex_output()), word(input.is_complex), word(output.is_complex)));
  }
}

void Transform::require_in_place_layout() const {
  const bool is_real = problem_.kind == Kind::real;
  for (int d = 0; d < std::ssize(shape_); ++d) {
    const Index from = input_.strides[d];
    const Index to = output_.strides[d];
    const bool agrees = is_real && d == axes_.back() ? from == 1 && to == 1
                                                     : from * problem_.input_element_bytes() ==
                                                           to * problem_.output_element_bytes();
    if (agrees || shape_[d] == 1) continue;
    throw InputError(fmt::format(
        "dimension {} has the strides {} and {}, but in place {}", d, from, to,
        is_real
            ? "both must be 1 along the last axis, and elsewhere the real array's must be twice "
              "the complex one's"
            : "they must be the same"));
  }
}

void Transform::run(ContextState& context, const void* input, Element input_element, void* output,
                    Element output_element, Memory memory) const {
  require_elements(input_element, output_element);
  if (output_reals_ == 0) return;
  const Repeats::Key key{number_, input_element.is_double ? Precision::float64 : Precision::float32,
                         input == output && input != nullptr};
  if (!key.in_place) {
    const Index real_bytes = input_element.is_double ? sizeof(double) : sizeof(float);
    require_apart({input, input_reals_ * real_bytes, "the input"},
                  {output, output_reals_ * real_bytes, "the output"});
  }
  if (memory == Memory::host && Repeats::try_to_run(context, key, input, output)) return;
  run_anew(context, key, {input, output}, memory);
}

void Transform::run_anew(ContextState& context, Repeats::Key key, const Operands& arrays,
                         Memory memory) const {
  if (key.in_place) require_in_place_layout();
  Problem problem = problem_;
  problem.precision = key.precision;
  problem.in_place = key.in_place;
  Job job(context, place(context, problem, memory, {arrays.input, arrays.output}),
          shared_from_this());
  if (!job.must_stage(memory)) {
    return job.run_alone(problem, arrays,
                         memory == Memory::host ? std::optional(key) : std::nullopt);
  }

  const Index input_bytes = problem.input_element_bytes();
  const Index output_bytes = problem.output_element_bytes();
  const Strided staged_input = input_.compact();
  const Strided staged_output = output_.compact();
  problem = with_arrays(problem, shape_, axes_, staged_input, staged_output);
  problem.in_place = problem.in_place && problem.kind != Kind::real;
  Executable& executable = job.prepare(problem);
  const auto staged = job.allocate(
      {problem.in_place ? 0 : input_.count() * input_bytes, output_.count() * output_bytes});
  std::byte* const from = problem.in_place ? staged[1] : staged[0];
  job.upload({input_.shape, input_bytes, arrays.input, input_, from, staged_input});
  job.run(executable, problem, {from, staged[1]});
  job.download({output_.shape, output_bytes, staged[1], staged_output, arrays.output, output_});
  job.finish();
}

}  // namespace yoke::fft
