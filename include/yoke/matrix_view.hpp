#pragma once

#include <cstdint>
#include <type_traits>

namespace yoke {

/// Which index runs fastest in memory: the row (as in LAPACK), or the column (as in C).
enum class Layout : std::uint8_t { column_major, row_major };

/// Where an array lives: in the host's memory, or in a GPU's.
enum class Memory : std::uint8_t { host, device };

/// The half-open range [begin, end).
struct IndexRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] constexpr std::int64_t size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] constexpr bool overlaps(IndexRange other) const {
    return begin < other.end && other.begin < end;
  }
};

/// A dense matrix. The view owns nothing. A line is a column or, if the matrix is row-major, a row.
template <class T>
struct MatrixView {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  /// Entries from the start of one line to the next. The library's calls take 0 to mean no gaps.
  std::int64_t stride = 0;
  Layout layout = Layout::column_major;
  Memory memory = Memory::host;

  /// Any view can be passed where a read-only one is wanted.
  template <class Const, std::enable_if_t<std::is_same_v<Const, const T>, int> = 0>
  constexpr operator MatrixView<Const>() const {
    return {data, rows, cols, stride, layout, memory};
  }

  [[nodiscard]] constexpr bool by_rows() const { return layout == Layout::row_major; }
  [[nodiscard]] constexpr bool empty() const { return rows == 0 || cols == 0; }
  [[nodiscard]] constexpr std::int64_t lines() const { return by_rows() ? rows : cols; }
  [[nodiscard]] constexpr std::int64_t line_length() const { return by_rows() ? cols : rows; }
  [[nodiscard]] constexpr double bytes() const {
    return static_cast<double>(rows) * static_cast<double>(cols) * sizeof(T);
  }

  /// The same memory, read as the transpose.
  [[nodiscard]] constexpr MatrixView transposed() const {
    return {data, cols, rows, stride, by_rows() ? Layout::column_major : Layout::row_major, memory};
  }

  // These need the true stride, and not 0.

  [[nodiscard]] constexpr T* at(std::int64_t row, std::int64_t col) const {
    return data + (by_rows() ? row * stride + col : col * stride + row);
  }
  constexpr T& operator()(std::int64_t row, std::int64_t col) const { return *at(row, col); }

  [[nodiscard]] constexpr MatrixView block(IndexRange row_range, IndexRange col_range) const {
    return {at(row_range.begin, col_range.begin),
            row_range.size(),
            col_range.size(),
            stride,
            layout,
            memory};
  }
  [[nodiscard]] constexpr MatrixView row_block(IndexRange range) const {
    return block(range, {0, cols});
  }
  [[nodiscard]] constexpr MatrixView col_block(IndexRange range) const {
    return block({0, rows}, range);
  }
};

}  // namespace yoke
