#pragma once

#include <cstdint>
#include <span>

#include "core/arithmetic.hpp"
#include "sparse/transpose/progress_counter.hpp"

namespace yoke::transpose {

/// The most bits that one pass sorts by.
inline constexpr int widest_digit = 10;

struct Record {
  std::uint64_t key;
  std::uint64_t payload;
};

/// The bits of a key from `low` up to, but without, `high`.
struct Bits {
  int low = 0;
  int high = 0;

  [[nodiscard]] int count() const { return high - low; }

  /// There must be fewer than 64, and `low` must be below 64.
  [[nodiscard]] Index of(std::uint64_t key) const {
    return static_cast<Index>(key >> low & ((std::uint64_t{1} << count()) - 1));
  }
};

/// Sorts stably by the keys from bit `bits.low` upwards, given that the records are already in the
/// order of the bits from `bits.high` upwards. `spare` is scratch of the same size. `progress`
/// advances by one for each record.
void radix_sort(std::span<Record> records, std::span<Record> spare, Bits bits, int threads,
                ProgressCounter& progress);

}  // namespace yoke::transpose
