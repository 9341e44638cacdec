#include "yoke/fft.hpp"

#include "arguments.hpp"

struct yoke_fft_plan {  // NOLINT(readability-identifier-naming)
  yoke::FftPlan plan;
};

namespace yoke::c {
namespace {

template <class T>
std::vector<T> vector_of(const T* items, int count, const char* name) {
  const std::span list = list_of(items, count, name);
  return {list.begin(), list.end()};
}

FftPlan plan_of(const yoke_fft_description& given) {
  const auto strides = [&](const std::int64_t* list) {
    return vector_of(list, list == nullptr ? 0 : given.rank, "a list of strides");
  };
  return {decode(given.kind, "kind",
                 {FftKind::forward, FftKind::inverse, FftKind::real_forward, FftKind::real_inverse,
                  FftKind::dct2, FftKind::dct3, FftKind::dct1, FftKind::dct4, FftKind::dst1,
                  FftKind::dst2, FftKind::dst3, FftKind::dst4}),
          {vector_of(given.shape, given.rank, "the shape"),
           vector_of(given.axes, given.axis_count, "the list of axes"),
           strides(given.input_strides), strides(given.output_strides)},
          decode(given.norm, "norm", {FftNorm::backward, FftNorm::ortho, FftNorm::forward})};
}

}  // namespace

extern "C" {

yoke_status yoke_fft_plan_create(const yoke_fft_description* description, yoke_fft_plan** plan) {
  return created(plan,
                 [&] { return yoke_fft_plan{plan_of(required(description, "the description"))}; });
}

void yoke_fft_plan_destroy(yoke_fft_plan* plan) {
  delete plan;
}

yoke_status yoke_fft(yoke_context* context, const yoke_fft_plan* plan, const void* input,
                     int input_scalar, void* output, int output_scalar, int memory) {
  const auto execute = [&](const auto* from, auto* to) {
    required(plan, "the plan").plan.execute(context_of(context), from, to, memory_of(memory));
  };
  return guarded([&] {
    with_scalar(input_scalar, [&]<class Input>(Input) {
      with_scalar(output_scalar, [&]<class Output>(Output) {
        execute(static_cast<const Input*>(input), static_cast<Output*>(output));
      });
    });
  });
}

}  // extern "C"
}  // namespace yoke::c
