#pragma once

// The library counts from 0. Input that counts from 1 is copied, and output is shifted in place.

#include <vector>

#include "arguments.hpp"
#include "yoke/transpose.hpp"

namespace yoke::c {

/// How a matrix's or a tensor's indices are stored.
struct IndexFormat {
  template <class Described>
  explicit IndexFormat(const Described& a) : IndexFormat(a.index, a.base, a.memory) {}
  IndexFormat(int index_code, int base_code, int memory_code);

  [[nodiscard]] IndexOutput output(void* array) const;

  /// Makes the first `count` indices that the library wrote count from the base.
  void shift_output(void* array, std::int64_t count) const;

  /// Of an array on the host.
  [[nodiscard]] std::int64_t at(const void* array, std::int64_t k) const;

  bool is_wide;
  int base;
  Memory memory;
};

/// `count` indices, counted from 0: the caller's array, or else a copy of it.
class ZeroBased {
 public:
  ZeroBased() = default;

  /// Throws `InputError` if an index that it copies is not from 1 to `max`.
  ZeroBased(const IndexFormat& format, const void* array, std::int64_t count, std::int64_t max,
            const char* name);

  [[nodiscard]] IndexArray view() const { return copy_.empty() ? given_ : copy_.data(); }

 private:
  IndexArray given_;
  std::vector<std::int64_t> copy_;
};

/// A matrix's pattern, counted from 0. Its lines are the columns in CSC, and the rows in CSR.
class Pattern {
 public:
  explicit Pattern(const yoke_sparse_matrix& a);

  [[nodiscard]] CompressedPattern view() const {
    return {lines_, length_, starts_.view(), indices_.view(), memory_};
  }

  /// 0 for a pattern on a GPU.
  [[nodiscard]] std::int64_t entries_on_host() const { return entries_; }

 private:
  std::int64_t lines_;
  std::int64_t length_;
  Memory memory_;
  std::int64_t entries_ = 0;
  ZeroBased starts_;
  ZeroBased indices_;
};

}  // namespace yoke::c
