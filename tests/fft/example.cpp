#include "fft/example.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "device/buffer.hpp"
#include "fft/convolution.hpp"
#include "fft/cpu/engine.hpp"
#include "fft/plan_cache.hpp"
#include "fft/transform.hpp"

namespace yoke::test {
namespace {

std::string describe(const FftLayout& layout) {
  return fmt::format("shape {}, axes {}, strides {} and {}", layout.shape, layout.axes,
                     layout.input_strides, layout.output_strides);
}

double allowance_for(const FftLayout& layout) {
  for (const int axis : layout.axes) {
    Index n = layout.shape[axis];
    for (const Index prime : {2, 3, 5, 7}) {
      while (n % prime == 0) n /= prime;
    }
    if (n > 1) return 3;
  }
  return 1;
}

/// Where each element of a tensor starts, in reals.
std::vector<Index> places_of(const Tensor& tensor, const std::vector<Index>& strides,
                             bool is_complex) {
  std::vector<Index> places(tensor.values.size());
  for (Index k = 0; k < std::ssize(places); ++k) {
    for (Index d = std::ssize(strides) - 1, rest = k; d >= 0; rest /= tensor.shape[d--]) {
      places[k] += rest % tensor.shape[d] * strides[d];
    }
    places[k] = (strides.empty() ? k : places[k]) * (is_complex ? 2 : 1);
  }
  return places;
}

/// One stretch of memory for all of a call's arrays. What lies between their elements is so large
/// that reading it would spoil any result.
template <class T>
struct Arena {
  static constexpr T filler = 1e30F;
  static constexpr Index margin = 18;  // so that no array starts on a vector's boundary

  /// Returns where the tensor starts: at `start`, or else after all the others.
  Index put(const Tensor& tensor, const std::vector<Index>& places, bool is_complex,
            std::optional<Index> start = {}) {
    const Index first = start.value_or(std::ssize(reals));
    const Index end = first + round_up(places.empty() ? 0 : std::ranges::max(places), 2) + margin;
    reals.resize(std::max(end, std::ssize(reals)), filler);
    for (std::size_t k = 0; k < tensor.values.size(); ++k) {
      reals[first + places[k]] = static_cast<T>(tensor.values[k].real());
      if (is_complex) reals[first + places[k] + 1] = static_cast<T>(tensor.values[k].imag());
    }
    return first;
  }

  std::vector<T> reals = std::vector<T>(margin, filler);
};

/// Calls `use` on a copy of `reals` in the device's memory, and brings that back.
template <class T, class Use>
void on_device(ContextState& context, std::vector<T>& reals, Use use) {
  device::Device& device = context.place({});
  device::Queue& queue = device.queue(device::Priority::high);
  const device::Buffer<T> copy(device, std::ssize(reals));
  queue.copy(device::Copy::array(reals.data(), copy.data(), std::ssize(reals)));
  use(copy.data());
  queue.copy(device::Copy::array(copy.data(), reals.data(), std::ssize(reals)));
  context.finish(device, queue, {});
}

/// Calls `use` on a copy of `reals` in which the one at `first` starts a cache line.
template <class T, class Use>
void aligned_at(Index first, std::vector<T>& reals, Use use) {
  constexpr Index line = 64 / sizeof(T);
  std::vector<T> room(reals.size() + line);
  const auto address = reinterpret_cast<std::intptr_t>(room.data() + first) / Index{sizeof(T)};
  T* const copy = room.data() + (round_up(address, line) - address);
  std::ranges::copy(reals, copy);
  use(copy);
  std::copy_n(copy, reals.size(), reals.begin());
}

}  // namespace

Example::Example(FftKind kind, const FftLayout& layout, FftNorm norm)
    : layout_(layout),
      description_(fmt::format("kind {}, norm {}, {}", static_cast<int>(kind),
                               static_cast<int>(norm), describe(layout))),
      has_complex_input_(kind <= FftKind::inverse || kind == FftKind::real_inverse),
      has_complex_output_(kind <= FftKind::real_forward),
      allowance_(allowance_for(layout)) {
  std::vector<Index> shape = layout.shape;
  if (kind == FftKind::real_inverse) shape[layout.axes.back()] = shape[layout.axes.back()] / 2 + 1;
  input_ = Tensor::random(shape, has_complex_input_, 1);
  expected_ = transformed(input_, kind, norm, layout.axes, layout.shape);
  const auto plan = std::make_shared<fft::Transform>(kind, layout, norm);
  EXPECT_EQ(plan->output_shape(), expected_.shape) << description_;
  run_ = [plan, from = has_complex_input_, to = has_complex_output_](
             ContextState& context, const void* in, const void*, void* out, bool is_double,
             Memory memory) {
    plan->run(context, in, {is_double, from}, out, {is_double, to}, memory);
  };
}

Example::Example(ConvolutionMode mode, const FftLayout& layout,
                 const std::vector<Index>& filter_shape, bool is_complex)
    : layout_(layout),
      description_(fmt::format("mode {}, complex {}, filter {}, {}", static_cast<int>(mode),
                               is_complex, filter_shape, describe(layout))),
      input_(Tensor::random(layout.shape, is_complex, 1)),
      filter_(Tensor::random(filter_shape, is_complex, 2)),
      expected_(convolved(input_, filter_, mode, layout.axes)),
      has_complex_input_(is_complex),
      has_complex_output_(is_complex),
      allowance_(2 * allowance_for(layout)) {
  const auto plan = std::make_shared<fft::Convolution>(mode, layout, filter_shape);
  EXPECT_EQ(plan->output_shape(), expected_.shape) << description_;
  run_ = [=](ContextState& context, const void* in, const void* filter, void* out, bool is_double,
             Memory memory) {
    plan->run(context, in, filter, out, {is_double, is_complex}, memory);
  };
}

testing::AssertionResult Example::holds(ContextState& context, Arrangement arrangement) const {
  testing::AssertionResult result = holds_in<double>(context, arrangement);
  if (result) result = holds_in<float>(context, arrangement);
  if (result) return result;
  return result << "; " << description_ << (arrangement.in_place ? ", in place" : "")
                << (arrangement.is_aligned ? ", aligned" : "")
                << (arrangement.on_device ? ", on the device" : "");
}

template <class T>
testing::AssertionResult Example::holds_in(ContextState& context, Arrangement arrangement) const {
  constexpr bool is_double = std::is_same_v<T, double>;
  Arena<T> arena;
  const Index filter =
      arena.put(filter_, places_of(filter_, {}, has_complex_input_), has_complex_input_);
  const Index in = arena.put(input_, places_of(input_, layout_.input_strides, has_complex_input_),
                             has_complex_input_);
  const auto places = places_of(expected_, layout_.output_strides, has_complex_output_);
  const Index out =
      arena.put({}, places, false, arrangement.in_place ? std::optional(in) : std::nullopt);

  std::vector<T> after = arena.reals;
  const auto run = [&](T* reals, Memory memory) {
    run_(context, reals + in, reals + filter, reals + out, is_double, memory);
  };
  if (arrangement.on_device && !context.place({}).info().is_host()) {
    on_device(context, after, [&](T* reals) { run(reals, Memory::device); });
  } else if (arrangement.is_aligned) {
    aligned_at(out, after, [&](T* reals) { run(reals, Memory::host); });
  } else {
    run(after.data(), Memory::host);
  }

  long double error = 0;
  long double size = 0;
  for (std::size_t k = 0; k < places.size(); ++k) {
    const Index at = out + places[k];
    error +=
        std::norm(Exact(after[at], has_complex_output_ ? after[at + 1] : 0) - expected_.values[k]);
    size += std::norm(expected_.values[k]);
    std::copy_n(&arena.reals[at], has_complex_output_ ? 2 : 1, &after[at]);
  }
  // A few sums of a convolution may cancel, and leave nothing to be relative to.
  size = std::max(size, std::ssize(filter_.values) * std::ssize(places) / 144.0L);
  if (!(std::sqrt(error) <= allowance_ * (is_double ? 1e-15 : 6e-7) * std::sqrt(size))) {
    return testing::AssertionFailure() << "the error in " << (is_double ? "double" : "float")
                                       << " is " << std::sqrt(error / size);
  }
  for (Index at = 0; at < std::ssize(after); ++at) {
    const bool was_input = arrangement.in_place && at >= in && arena.reals[at] != Arena<T>::filler;
    if (after[at] == arena.reals[at] || was_input) continue;
    return testing::AssertionFailure() << "real " << at - out << " from the output's start changed";
  }
  return testing::AssertionSuccess();
}

FftLayout padded_layout(FftKind kind, const std::vector<Index>& shape, std::vector<int> axes) {
  const int last = axes.back();
  std::vector<Index> complex(shape.size(), 1);
  std::vector<Index> real = complex;
  Index stride = shape[last] / 2 + 1;
  for (Index d = std::ssize(shape) - 1; d >= 0; --d) {
    if (d == last) continue;
    complex[d] = stride;
    real[d] = 2 * stride;
    stride *= shape[d];
  }
  if (kind == FftKind::real_inverse) real.swap(complex);
  return {shape, std::move(axes), real, complex};
}

std::unique_ptr<ContextState> context_with(const fft::cpu::InstructionSet& instructions,
                                           int threads) {
  auto context =
      std::make_unique<ContextState>(ContextOptions{.device = "cpu", .threads = threads});
  device::Device& cpu = context->host();
  cpu.cache<fft::PlanCache>([&] {
    return std::make_unique<fft::PlanCache>(cpu,
                                            fft::cpu::make_engine(cpu.info(), {&instructions}));
  });
  return context;
}

}  // namespace yoke::test
