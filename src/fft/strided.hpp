#pragma once

// The shape and strides of one array, and the checks on what a caller says of them.

#include <cstdint>
#include <string_view>
#include <vector>

#include "fft/problem.hpp"

namespace yoke::fft {

using Shape = std::vector<Index>;

struct Strided {
  Shape shape;
  std::vector<Index> strides;

  /// Empty `strides` mean row-major. Throws `InputError`, which calls the array `name`.
  static Strided checked(Shape shape, std::vector<Index> strides, std::string_view name);

  [[nodiscard]] Index count() const;
  /// The elements from the first to the last, gaps included.
  [[nodiscard]] Index span() const;

  /// An array of that shape without gaps, whose dimensions lie in the same order as this one's.
  [[nodiscard]] Strided compact(Shape other) const;
  [[nodiscard]] Strided compact() const { return compact(shape); }

  /// Throws `InputError` unless the strides keep all elements apart.
  void require_distinct_elements(std::string_view name) const;
};

/// The axes counted from 0; all, if none is given. Throws `InputError`.
std::vector<int> checked_axes(const std::vector<int>& axes, const Shape& shape);

/// `axes` in the order of a `Problem` that has this output, without needless ones.
std::vector<int> normal_axes(Kind kind, std::vector<int> axes, const Shape& shape,
                             const Strided& output);

/// Fills in the axes and the batch of `problem`, for a signal of that `shape`.
Problem with_arrays(Problem problem, const Shape& shape, const std::vector<int>& axes,
                    const Strided& input, const Strided& output);

/// A caller's array.
struct Extent {
  const void* data = nullptr;
  Index bytes = 0;
  std::string_view name;

  [[nodiscard]] Range addresses() const {
    const auto first = reinterpret_cast<std::intptr_t>(data);
    return {first, first + bytes};
  }
};

[[noreturn]] void refuse_null(std::string_view array);
[[noreturn]] void refuse_overlap(std::string_view array, std::string_view other);

/// Throws `InputError` if an array is null, or if the two overlap.
inline void require_apart(const Extent& a, const Extent& b) {
  if (a.data == nullptr) refuse_null(a.name);
  if (b.data == nullptr) refuse_null(b.name);
  if (a.addresses().overlaps(b.addresses())) refuse_overlap(a.name, b.name);
}

}  // namespace yoke::fft
