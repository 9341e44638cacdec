#include <algorithm>
#include <numeric>

#include "core/random.hpp"
#include "fft/emulated_kernels.hpp"
#include "fft/example.hpp"
#include "support/devices.hpp"
#include "support/property.hpp"

namespace yoke::test {
namespace {

using Shape = std::vector<Index>;

bool any_bool() {
  return any_between(0, 1) == 1;
}

std::vector<int> any_order(Index count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  SplitMix(any_between(0, 1000)).shuffle(order);
  return order;
}

FftLayout any_shape_and_axes(Index max_elements) {
  FftLayout layout;
  for (int rank = any_between(1, 4); rank > 0; --rank) {
    const Index n =
        any_bool() ? any_between(1, 12) : any_of<Index>({1, 16, 17, 24, 32, 64, 67, 134, 256});
    layout.shape.push_back(std::min(n, max_elements));
    max_elements /= layout.shape.back();
  }
  layout.axes = any_order(std::ssize(layout.shape));
  layout.axes.resize(any_between(1, static_cast<int>(layout.shape.size())));
  return layout;
}

/// The dimensions in any order, with or without gaps.
Shape any_strides(const Shape& shape) {
  const bool has_gaps = any_bool();
  Shape strides(shape.size());
  Index stride = has_gaps ? any_between(1, 3) : 1;
  for (const int d : any_order(std::ssize(shape))) {
    strides[d] = stride;
    stride = stride * shape[d] + (has_gaps ? any_between(0, 3) : 0);
  }
  return strides;
}

void any_transform_holds(ContextState& context) {
  const auto kind = static_cast<FftKind>(any_between(0, 5));
  const Arrangement arrangement{any_bool(), any_bool()};
  FftLayout layout = any_shape_and_axes(3000);
  Shape halved = layout.shape;
  halved[layout.axes.back()] = halved[layout.axes.back()] / 2 + 1;
  if (arrangement.in_place && (kind == FftKind::real_forward || kind == FftKind::real_inverse)) {
    layout = padded_layout(kind, layout.shape, layout.axes);
  } else if (any_between(0, 3) > 0) {
    layout.input_strides = any_strides(kind == FftKind::real_inverse ? halved : layout.shape);
    layout.output_strides =
        arrangement.in_place ? layout.input_strides
                             : any_strides(kind == FftKind::real_forward ? halved : layout.shape);
  }
  const auto result =
      Example(kind, layout, static_cast<FftNorm>(any_between(0, 2))).holds(context, arrangement);
  if (!result) RC_FAIL(result.message());
}

void any_convolution_holds(ContextState& context) {
  const auto mode = static_cast<ConvolutionMode>(any_between(0, 3));
  const Arrangement arrangement{any_bool(), any_bool()};
  FftLayout layout = any_shape_and_axes(300);
  const bool may_be_longer = mode == ConvolutionMode::full || mode == ConvolutionMode::same;
  Shape filter;
  Shape roomy = layout.shape;
  for (const int axis : layout.axes) {
    const auto n = static_cast<int>(layout.shape[axis]);
    filter.push_back(
        std::min(any_between(1, layout.axes.size() > 2 ? 3 : 14), may_be_longer ? 14 : n));
    if (mode == ConvolutionMode::full) roomy[axis] += filter.back() - 1;
  }
  layout.output_strides = any_strides(roomy);
  layout.input_strides = arrangement.in_place ? layout.output_strides : any_strides(layout.shape);
  const auto result = Example(mode, layout, filter, any_bool()).holds(context, arrangement);
  if (!result) RC_FAIL(result.message());
}

class FftLayouts : public OnDevice {
 protected:
  /// A GPU's library takes milliseconds over each plan, so it gets one case in ten.
  void expect_of_context(void (*property)(ContextState&)) {
    if (GetParam() == "simulated") emulate_fft_kernels(device());
    expect_always([&] {
      if (GetParam() != "cuda" || any_between(0, 9) == 0) property(context());
    });
  }
};

TEST_P(FftLayouts, AnyTransformIsRight) {
  expect_of_context(any_transform_holds);
}

TEST_P(FftLayouts, AnyConvolutionIsRight) {
  expect_of_context(any_convolution_holds);
}

YOKE_ON_EVERY_DEVICE(FftLayouts);

TEST(FftLayoutsOnCpu, AnyTransformIsRightWithEachInstructionSet) {
  std::vector<std::unique_ptr<ContextState>> contexts;
  for (const auto& set : tested_instruction_sets()) contexts.push_back(context_with(set, 1));
  const auto last = static_cast<int>(contexts.size()) - 1;
  expect_always([&] { any_transform_holds(*contexts[any_between(std::min(1, last), last)]); });
}

}  // namespace
}  // namespace yoke::test
