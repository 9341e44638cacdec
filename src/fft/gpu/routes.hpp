#pragma once

// The ways in which a GPU can run a problem. Those that suit only some return null for the others.

#include "fft/gpu/kernels.hpp"

namespace yoke::fft::gpu {

using ExecutablePtr = std::unique_ptr<Executable>;

struct Gpu {
  device::Device& device;
  Kernels& kernels;
};

/// The best of them.
ExecutablePtr best_route(Gpu gpu, const Problem& problem);

/// Straight to the vendor's library.
ExecutablePtr by_vendor(Gpu gpu, const Problem& problem);

/// A Fourier transform or a convolution along one axis, in one to three passes of our own kernel.
ExecutablePtr by_passes(Gpu gpu, const Problem& problem);

/// Any transform along one axis, at any alignment: its lines are packed as complex ones,
/// transformed, and unpacked.
ExecutablePtr by_packing(Gpu gpu, const Problem& problem);

/// Any transform, an axis at a time, each by the first of `by_passes`, `by_vendor` and `by_packing`
/// that takes it.
ExecutablePtr by_axes(Gpu gpu, const Problem& problem);

/// Any convolution, as two transforms and a product.
ExecutablePtr by_transforms(Gpu gpu, const Problem& problem);

inline bool is_worth_compiling(Gpu gpu, const Problem& problem) {
  return volume(problem.batch) * volume(problem.axes) >= gpu.kernels.points_worth_compiling();
}

/// Whether the vendor is slow at a length.
bool is_awkward(Index length);

/// The steps in the ledger, from the least telling.
namespace step {
inline constexpr const char* copy = "fft (copy)";
inline constexpr const char* mixed_radix = "fft (mixed radix)";
inline constexpr const char* rader = "fft (Rader, on chip)";
inline constexpr const char* bluestein = "fft (Bluestein, on chip)";
}  // namespace step

/// For the vendor's refusal of plain complex lines, to which there is no other way.
[[noreturn]] void reject_length(Gpu gpu, Index length);

/// `Route<float>` or `Route<double>`, as the problem is.
template <template <class> class Route, class... Arguments>
ExecutablePtr make_route(Gpu gpu, const Problem& problem, Arguments&&... arguments) {
  if (problem.precision == Precision::float32) {
    return std::make_unique<Route<float>>(gpu, problem, std::forward<Arguments>(arguments)...);
  }
  return std::make_unique<Route<double>>(gpu, problem, std::forward<Arguments>(arguments)...);
}

/// `count` complex lines, one after another, transformed in place.
inline Problem packed_lines(Precision precision, Direction direction, Index length, Index count) {
  Problem problem{
      .precision = precision, .direction = direction, .axes = {{length, 1, 1}}, .in_place = true};
  if (count > 1) problem.batch = {{count, length, length}};
  return problem;
}

constexpr std::size_t aligned_bytes(Index count, Index item_bytes) {
  return round_up(count * item_bytes, 256);
}

/// The strides of a problem's spectra when they lie one after another with no gaps: batch, then
/// axes.
inline std::vector<Index> dense_spectrum_strides(const Problem& problem, bool is_halved) {
  std::vector<Index> strides;
  for (const Dimension& dimension : problem.batch) strides.push_back(dimension.length);
  for (const Dimension& dimension : problem.axes) strides.push_back(dimension.length);
  if (is_halved) strides.back() = strides.back() / 2 + 1;
  Index stride = 1;
  for (std::size_t k = strides.size(); k-- > 0;) stride *= std::exchange(strides[k], stride);
  return strides;
}

inline Index spectrum_bins(const Problem& problem, bool is_halved) {
  const Index last = problem.axes.back().length;
  return volume(problem.axes) / last * (is_halved ? last / 2 + 1 : last);
}

}  // namespace yoke::fft::gpu
