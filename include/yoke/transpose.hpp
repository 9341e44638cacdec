#pragma once

// Sparse transposition. Every result is sorted and stable: entries with equal coordinates are kept,
// in the order in which they came, and it is the same on every device. Inputs may be unsorted, and
// may not overlap the outputs. A pattern's `memory` says where its indices, the values and the
// outputs are; shapes, modes and lists of arrays are always on the host. A malformed input throws
// `InputError`, and leaves the outputs as they were.

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include "yoke/context.hpp"
#include "yoke/export.hpp"
#include "yoke/sparse_view.hpp"

namespace yoke {

/// Room for 32-bit or 64-bit indices. A pointer to either converts to it.
class IndexOutput {
 public:
  IndexOutput() = default;
  IndexOutput(std::int32_t* data) : data_(data) {}
  IndexOutput(long* data) : data_(data), is_wide_(true) {}
  IndexOutput(long long* data) : data_(data), is_wide_(true) {}

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] bool is_wide() const { return is_wide_; }

 private:
  void* data_ = nullptr;
  bool is_wide_ = false;
};

/// The entries' values, and their output array. They are copied bit for bit. The default is no
/// values: only the pattern is transposed.
struct MovedValues {
  MovedValues() = default;

  /// T is any arithmetic or complex type of 1, 2, 4, 8 or 16 bytes. `conjugated` leaves one that is
  /// not complex as it is.
  template <class T>
  MovedValues(const T* source, T* target, bool conjugated = false)
      : from(source),
        to(target),
        bytes(sizeof(T)),
        conjugate(conjugated && !std::is_arithmetic_v<T>) {}

  const void* from = nullptr;
  void* to = nullptr;
  std::size_t bytes = 0;   ///< of one value
  bool conjugate = false;  ///< negates the imaginary part
};

/// Room for `length` + 1 starts, and an index for each entry.
struct CompressedOutput {
  IndexOutput starts;
  IndexOutput indices;
};

/// A tensor's entries by their coordinates, counted from 0. A COO matrix is a tensor of order 2.
struct CoordinatePattern {
  std::span<const std::int64_t> shape;
  std::int64_t entries = 0;
  std::span<const IndexArray> coordinates;  ///< an array for each mode
  Memory memory = Memory::host;
};

/// A tensor in compressed sparse fibers (CSF): a tree with a level for each mode. Node k of a level
/// has the coordinate `indices[level][k]`, and its children are the next level's nodes from
/// `starts[level][k]` up to `starts[level][k + 1]`. The last level's nodes are the entries.
/// Siblings may be unsorted or equal, and a node may have no children.
struct FiberPattern {
  std::span<const std::int64_t> shape;
  std::span<const std::int64_t> nodes;  ///< how many each level has
  std::span<const IndexArray> starts;   ///< an array for each level but the last
  std::span<const IndexArray> indices;  ///< an array for each level
  Memory memory = Memory::host;
};

/// Output arrays for a CSF tree. The last level has a node for each entry. Any other level has at
/// most as many, and at most the product of the output's dimensions down to that level. It needs
/// one more start than nodes.
struct FiberOutput {
  std::span<std::int64_t> nodes;  ///< gets how many each level has
  std::span<const IndexOutput> starts;
  std::span<const IndexOutput> indices;
};

inline constexpr int most_tensor_modes = 64;

/// CSR to CSC, or back. That is also the transpose of the matrix, in the same format.
YOKE_API void transpose_matrix(Context& context, const CompressedPattern& pattern,
                               const CompressedOutput& output, const MovedValues& values = {});

/// Mode k of the output is mode `modes[k]` of the input, and the output is sorted by its first
/// mode, then its second, and so on. `output` has an array for each mode. Time and memory do not
/// depend on the product of the shape, which may be far beyond 64 bits.
YOKE_API void transpose_tensor(Context& context, const CoordinatePattern& pattern,
                               std::span<const int> modes, std::span<const IndexOutput> output,
                               const MovedValues& values = {});

/// The same from CSF to CSF. Only the last level of the output has equal siblings: the duplicates.
YOKE_API void transpose_tensor(Context& context, const FiberPattern& pattern,
                               std::span<const int> modes, const FiberOutput& output,
                               const MovedValues& values = {});

/// Transposes a pattern once, and keeps the permutation, so that each set of values on that pattern
/// costs one gather.
class YOKE_API TransposePlan {
 public:
  TransposePlan(Context& context, const CompressedPattern& pattern, const CompressedOutput& output);
  TransposePlan(Context& context, const CoordinatePattern& pattern, std::span<const int> modes,
                std::span<const IndexOutput> output);
  TransposePlan(Context& context, const FiberPattern& pattern, std::span<const int> modes,
                const FiberOutput& output);

  /// The values are in the memory that the pattern was in.
  void apply(const MovedValues& values) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace yoke
