#pragma once

// One pass of a radix sort on a GPU, as plain data. Matrices and tensors of every type are sorted
// by the same kernels: a pass moves up to 64 bits of each entry at a time, and is told at run time
// which arrays those bits come from and go to. So the first pass packs, and the last unpacks.

#include <array>
#include <cstdint>

#include "core/arithmetic.hpp"

namespace yoke::transpose::gpu {

/// Wider digits make runs so short that the memory is slower than with a further pass.
inline constexpr int widest_digit = 9;

/// What a pass leaves in `Pass::fault`.
enum Fault : std::uint8_t { no_fault, malformed, wider_than_window };

/// An array in device memory, and the bits that each of its items has in a word.
struct Field {
  void* data = nullptr;
  std::uint8_t bytes = 0;  ///< 1, 2, 4 or 8; or 16, for the first 8 bytes of each 16
  std::uint8_t shift = 0;
  std::uint8_t bits = 64;  ///< that are stored; all are loaded

  [[nodiscard]] constexpr std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - bits); }

  [[nodiscard]] constexpr std::uint64_t at(Index k) const {
    if (bytes == 1) return static_cast<const std::uint8_t*>(data)[k];
    if (bytes == 2) return static_cast<const std::uint16_t*>(data)[k];
    if (bytes == 4) return static_cast<const std::uint32_t*>(data)[k];
    return static_cast<const std::uint64_t*>(data)[k * (bytes / 8)];
  }

  /// An index of 4 or 8 bytes, which may be negative.
  [[nodiscard]] constexpr Index index_at(Index k) const {
    return bytes == 4 ? static_cast<const std::int32_t*>(data)[k]
                      : static_cast<const Index*>(data)[k];
  }

  constexpr void set(Index k, std::uint64_t item) const {
    if (bytes == 1) static_cast<std::uint8_t*>(data)[k] = static_cast<std::uint8_t>(item);
    if (bytes == 2) static_cast<std::uint16_t*>(data)[k] = static_cast<std::uint16_t>(item);
    if (bytes == 4) static_cast<std::uint32_t*>(data)[k] = static_cast<std::uint32_t>(item);
    if (bytes >= 8) static_cast<std::uint64_t*>(data)[k * (bytes / 8)] = item;
  }
};

/// Consecutive members of `Pass::fields`.
struct Fields {
  std::uint8_t first = 0;
  std::uint8_t end = 0;
};

/// Bits that move together: the OR of the sources, cut up among the targets.
struct Word {
  Fields sources;
  Fields targets;
  bool is_wide = false;  ///< Unless so, the targets have only the lowest 32 bits.
};

/// Runs of entries: run k is from `starts[k]` up to `starts[k + 1]`.
struct Runs {
  Field starts;
  Index count = 0;
};

/// What decides how much scratch a pass needs.
struct PassShape {
  Index entries = 0;
  Index segments = 1;
  int bits = 0;
};

/// Sorts each segment stably by a digit.
struct Pass {
  static constexpr int max_words = 64 + 2;  // coordinates, and a complex value

  Index entries = 0;
  Runs segments = {{}, 1};  ///< One segment needs no starts.

  Fields key;  ///< those sources of the first word that have bits of the digit
  int shift = 0;
  int bits = 0;

  /// Is given the run of each segment's each digit, at (segment << bits) + digit. Those past its
  /// count must be empty.
  ///
  /// The first pass of a matrix may have more runs than digits. It then sorts by all bits from
  /// `shift` up, which it can while neighbouring entries keep within a window of 2^bits runs, as in
  /// a band.
  Runs sorted;

  /// The lines of a matrix, which then go into the lowest bits of the first word. There is one
  /// segment, and the pass checks the lines' starts and that the word's one source is below
  /// `key_limit`.
  Runs lines;
  Index key_limit = 0;

  /// A failed check sets this, and no pass writes anything while it is set.
  int* fault = nullptr;

  /// Whether the second word is asked for early. That pays for a matrix; a tensor's entries would
  /// crowd the cache.
  bool prefetches = false;

  int word_count = 0;
  std::array<Word, max_words> words;
  std::array<Field, 2 * max_words> fields;

  [[nodiscard]] constexpr bool is_windowed() const { return sorted.count > segments.count << bits; }
  [[nodiscard]] constexpr PassShape shape() const { return {entries, segments.count, bits}; }
};

/// A tensor's coordinates, for the kernel that checks them and learns their order.
struct Survey {
  /// The order of later modes is not looked at, so they count as unsorted.
  static constexpr int tracked_modes = 12;

  struct Findings {
    unsigned is_out_of_range;
    /// For each set of modes in which two neighbouring entries differ, the modes that fall there.
    std::array<unsigned, 1 << tracked_modes> falling;
  };

  Index entries = 0;
  int order = 0;
  std::array<Field, 64> coordinates;
  std::array<Index, 64> shape;
  Findings* findings = nullptr;  ///< which start as zeros
};

}  // namespace yoke::transpose::gpu
