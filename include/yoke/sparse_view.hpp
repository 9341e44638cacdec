#pragma once

#include <cstdint>
#include <optional>

#include "yoke/matrix_view.hpp"

namespace yoke {

/// An array of 32-bit or 64-bit indices. A pointer to either converts to it.
class IndexArray {
 public:
  IndexArray() = default;
  IndexArray(const std::int32_t* data) : data_(data) {}
  IndexArray(const long* data) : data_(data), is_wide_(true) {}
  IndexArray(const long long* data) : data_(data), is_wide_(true) {}

  [[nodiscard]] const void* data() const { return data_; }
  [[nodiscard]] bool is_wide() const { return is_wide_; }

 private:
  const void* data_ = nullptr;
  bool is_wide_ = false;
};

/// A pattern compressed along one axis, counted from 0: line k has the entries from `starts[k]` up
/// to `starts[k + 1]`, at `indices` below `length`. Lines are rows in CSR and columns in CSC.
struct CompressedPattern {
  std::int64_t lines = 0;
  std::int64_t length = 0;
  IndexArray starts;
  IndexArray indices;
  Memory memory = Memory::host;
  /// The last start. For arrays on a GPU, giving it saves one synchronization.
  std::optional<std::int64_t> entries = {};
};

/// A sparse matrix in the caller's memory, compressed by columns and counted from 0. Column j has
/// the entries from `column_starts[j]` up to `column_starts[j + 1]`, in any order, but each row
/// only once. The view owns nothing.
template <class T>
struct SparseView {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  IndexArray column_starts;
  IndexArray row_indices;
  const T* values = nullptr;
  Memory memory = Memory::host;  ///< of all three arrays
};

}  // namespace yoke
