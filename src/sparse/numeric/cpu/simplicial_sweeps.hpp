#pragma once

#include <array>

#include "core/scalar.hpp"
#include "sparse/numeric/cpu/simplicial_pattern.hpp"

namespace yoke::sparse {

/// Substitution with a unit L, for `Width` right-hand sides that are stored by rows. A group's own
/// unknowns stay in registers, and its columns share one pass over their rows.
template <class T, int Width>
class SimplicialSweeps {
 public:
  SimplicialSweeps(const SimplicialPattern& pattern, const T* l, T* y)
      : groups_(pattern.groups),
        starts_(pattern.starts.data()),
        rows_(pattern.rows.data()),
        l_(l),
        y_(y) {}

  /// y = inverse(L) y
  void forward() const {
    for (const auto [first, size] : groups_) {
      switch (size) {
        case 1:
          forward_group<1>(first);
          break;
        case 2:
          forward_group<2>(first);
          break;
        case 3:
          forward_group<3>(first);
          break;
        case 4:
          forward_group<4>(first);
          break;
        default:
          forward_path(first, first + size - 1);
      }
    }
  }

  /// y = inverse(L') inverse(D) y, where D has `pivots`, or is the identity if that is null.
  void backward(const Real<T>* pivots) {
    pivots_ = pivots;
    for (Index g = std::ssize(groups_) - 1; g >= 0; --g) {
      const auto [first, size] = groups_[g];
      switch (size) {
        case 1:
          backward_group<1>(first);
          break;
        case 2:
          backward_group<2>(first);
          break;
        case 3:
          backward_group<3>(first);
          break;
        case 4:
          backward_group<4>(first);
          break;
        default:
          backward_path(first, first + size - 1);
      }
    }
  }

 private:
  using Row = std::array<T, Width>;
  static_assert(SimplicialPattern::Group::max_size == 4);

  [[nodiscard]] Row load(Index k) const {
    Row x;
    for (int r = 0; r < Width; ++r) x[r] = y_[k * Width + r];
    return x;
  }

  [[nodiscard]] Row load_divided(Index k) const {
    Row x = load(k);
    for (int r = 0; r < Width && pivots_ != nullptr; ++r) x[r] /= pivots_[k];
    return x;
  }

  void store(Index k, const Row& x) const {
    for (int r = 0; r < Width; ++r) y_[k * Width + r] = x[r];
  }

  /// y - a x
  static Row reduced(Row y, T a, const Row& x) {
    for (int r = 0; r < Width; ++r) y[r] -= a * x[r];
    return y;
  }

  /// Each column's entries below the group. Those in it lie just before them.
  template <int Size>
  [[nodiscard]] std::array<const T*, Size> columns_below(Vertex first) const {
    std::array<const T*, Size> columns;
    for (int j = 0; j < Size; ++j) columns[j] = l_ + starts_[first + j] + (Size - 1 - j);
    return columns;
  }

  template <int Size>
  void forward_group(Vertex first) const {
    const std::array<const T*, Size> columns = columns_below<Size>(first);
    std::array<Row, Size> x;
    for (int i = 0; i < Size; ++i) {
      x[i] = load(first + i);
      for (int j = 0; j < i; ++j) x[i] = reduced(x[i], columns[j][i - Size], x[j]);
      if (i > 0) store(first + i, x[i]);
    }
    const Vertex* const rows = rows_ + starts_[first + Size - 1];
    const Index count = rows_ + starts_[first + Size] - rows;
    for (Index q = 0; q < count; ++q) {
      Row y = load(rows[q]);
      for (int j = 0; j < Size; ++j) y = reduced(y, columns[j][q], x[j]);
      store(rows[q], y);
    }
  }

  /// A column is summed from its far end, so that only the last term waits for the group before.
  template <int Size>
  void backward_group(Vertex first) const {
    const std::array<const T*, Size> columns = columns_below<Size>(first);
    std::array<Row, Size> x;
    for (int j = 0; j < Size; ++j) x[j] = load_divided(first + j);
    const Vertex* const rows = rows_ + starts_[first + Size - 1];
    for (Index q = rows_ + starts_[first + Size] - rows - 1; q >= 0; --q) {
      const Row known = load(rows[q]);
      for (int j = 0; j < Size; ++j) x[j] = reduced(x[j], conjugate(columns[j][q]), known);
    }
    for (int j = Size - 1; j >= 0; --j) {
      for (int i = Size - 1; i > j; --i)
        x[j] = reduced(x[j], conjugate(columns[j][i - Size]), x[i]);
      store(first + j, x[j]);
    }
  }

  void forward_path(Vertex first, Vertex last) const {
    const T* const entries = l_ + starts_[first];
    Row x = load(first);
    for (Index j = first; j < last; ++j) {
      x = reduced(load(j + 1), entries[j - first], x);
      store(j + 1, x);
    }
    forward_group<1>(last);
  }

  void backward_path(Vertex first, Vertex last) const {
    backward_group<1>(last);
    const T* const entries = l_ + starts_[first];
    Row x = load(last);
    for (Index j = last - 1; j >= first; --j) {
      x = reduced(load_divided(j), conjugate(entries[j - first]), x);
      store(j, x);
    }
  }

  std::span<const SimplicialPattern::Group> groups_;
  const Vertex* starts_;
  const Vertex* rows_;
  const T* l_;
  T* y_;
  const Real<T>* pivots_ = nullptr;
};

}  // namespace yoke::sparse
