#pragma once

// The ways in which a GPU can run a problem. Those that suit only some return null for the others.

#include "fft/gpu/kernels.hpp"

namespace yoke::fft::gpu {

using ExecutablePtr = std::unique_ptr<Executable>;

struct Gpu {
  device::Device& device;
  Kernels& kernels;
};

/// The best of them. Only `by_lines` and `by_transforms` take arrays that are not aligned.
ExecutablePtr best_route(Gpu gpu, const Problem& problem);

/// Straight to the vendor's library.
ExecutablePtr by_vendor(Gpu gpu, const Problem& problem);

/// Complex lines with no gaps, of a length that the vendor is slow at.
ExecutablePtr by_bluestein(Gpu gpu, const Problem& problem);
bool is_awkward(Index length);

/// Convolution of lines with no gaps, in one kernel.
ExecutablePtr by_fused_convolution(Gpu gpu, const Problem& problem);

/// Any transform at any alignment: an axis at a time, its lines are packed as complex ones,
/// transformed by the best route, and unpacked.
ExecutablePtr by_lines(Gpu gpu, const Problem& problem);

/// Any convolution, as two transforms and a product.
ExecutablePtr by_transforms(Gpu gpu, const Problem& problem);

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
