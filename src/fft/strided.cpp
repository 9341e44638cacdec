#include "fft/strided.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "fft/layout.hpp"
#include "yoke/error.hpp"

namespace yoke::fft {
namespace {

/// Beyond any memory, and far enough from 2^63 for sizes in bytes, padded.
constexpr double max_elements = 0x1p48;

/// The dimensions, by rising stride.
std::vector<int> innermost_first(const std::vector<Index>& strides) {
  std::vector<int> order(strides.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, {}, [&](int d) { return strides[d]; });
  return order;
}

void check_shape(const Shape& shape, std::string_view name) {
  double count = 1;
  for (const Index length : shape) count *= static_cast<double>(std::max<Index>(length, 1));
  if (shape.empty() || std::ranges::min(shape) < 0 || count > max_elements) {
    throw InputError(fmt::format(
        "{} has the shape ({}); it needs at least one length, none negative, and at most 2^48 "
        "elements",
        name, fmt::join(shape, ", ")));
  }
}

}  // namespace

Strided Strided::checked(Shape shape, std::vector<Index> strides, std::string_view name) {
  check_shape(shape, name);
  const std::size_t rank = shape.size();
  if (strides.empty()) return Strided{{}, std::vector<Index>(rank)}.compact(std::move(shape));
  if (strides.size() != rank) {
    throw InputError(
        fmt::format("{} has {} dimensions, but {} strides", name, rank, strides.size()));
  }
  Strided array{std::move(shape), std::move(strides)};
  double span = 0;
  for (std::size_t d = 0; d < rank; ++d) {
    if (array.shape[d] == 1 || array.count() == 0) array.strides[d] = 1;  // it is never used
    span += real_product(array.shape[d], array.strides[d]);
    if (array.strides[d] <= 0 || span > 2 * max_elements) {
      throw InputError(fmt::format(
          "{} has the stride {} in dimension {}; strides must be positive, and stay in memory",
          name, array.strides[d], d));
    }
  }
  return array;
}

Index Strided::count() const {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

Index Strided::span() const {
  Index last = 0;
  for (std::size_t d = 0; d < shape.size(); ++d) last += (shape[d] - 1) * strides[d];
  return last + 1;
}

Strided Strided::compact(Shape other) const {
  Strided array{std::move(other), strides};
  Index stride = 1;
  for (const int d : innermost_first(strides)) {
    array.strides[d] = stride;
    stride *= std::max<Index>(array.shape[d], 1);
  }
  return array;
}

void Strided::require_distinct_elements(std::string_view name) const {
  if (count() == 0) return;
  Index covered = 1;
  for (const int d : innermost_first(strides)) {
    if (shape[d] > 1 && strides[d] < covered) {
      throw InputError(fmt::format("{} overlaps itself: its shape is ({}), and its strides ({})",
                                   name, fmt::join(shape, ", "), fmt::join(strides, ", ")));
    }
    covered += (shape[d] - 1) * strides[d];
  }
}

std::vector<int> checked_axes(const std::vector<int>& axes, const Shape& shape) {
  check_shape(shape, "the array");
  const auto rank = static_cast<int>(shape.size());
  std::vector<int> found(axes.empty() ? rank : 0);
  std::iota(found.begin(), found.end(), 0);
  for (const int given : axes) {
    if (given < -rank || given >= rank) {
      throw InputError(fmt::format("there is no axis {}: the array's axes are 0 to {}, or {} to -1",
                                   given, rank - 1, -rank));
    }
    const int axis = given < 0 ? given + rank : given;
    if (std::ranges::count(found, axis) > 0) {
      throw InputError(fmt::format("axis {} is named twice", axis));
    }
    found.push_back(axis);
  }
  for (const int axis : found) {
    if (shape[axis] == 0) {
      throw InputError(fmt::format("axis {} has length 0; a transform needs at least 1", axis));
    }
  }
  return found;
}

std::vector<int> normal_axes(Kind kind, std::vector<int> axes, const Shape& shape,
                             const Strided& output) {
  const int last = axes.back();
  if (kind == Kind::real) axes.pop_back();
  // One sample is its own transform, but a sine or cosine transform scales it.
  if (kind != Kind::trigonometric) std::erase_if(axes, [&](int axis) { return shape[axis] == 1; });
  std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return output.strides[axis]; });
  if (kind == Kind::real || axes.empty()) axes.push_back(last);
  return axes;
}

Problem with_arrays(Problem problem, const Shape& shape, const std::vector<int>& axes,
                    const Strided& input, const Strided& output) {
  Dimensions all;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    all.push_back(shape[d] == 1 ? Dimension{}
                                : Dimension{shape[d], input.strides[d], output.strides[d]});
  }
  problem.axes.clear();
  for (const int axis : normal_axes(problem.kind, axes, shape, output)) {
    problem.axes.push_back(std::exchange(all[axis], {}));
  }
  problem.batch = merged(std::move(all));
  return problem;
}

void refuse_null(std::string_view array) {
  throw InputError(fmt::format("{} is null", array));
}

void refuse_overlap(std::string_view array, std::string_view other) {
  throw InputError(fmt::format("{} overlaps {}", array, other));
}

}  // namespace yoke::fft
