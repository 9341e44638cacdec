#pragma once

// One pass of a radix sort on a GPU, as plain data. Matrices and tensors of every type are sorted
// by the same kernels: a pass moves up to 64 bits of each entry at a time, and is told at run time
// which arrays those bits come from and go to. So the first pass packs, and the last unpacks.

#include <array>
#include <cstdint>

#include "core/arithmetic.hpp"

namespace yoke::transpose::gpu {

/// The counts of a wider digit would not fit on chip.
inline constexpr int widest_digit = 10;

/// A wider digit makes runs so short that it pays only where it saves a pass.
inline constexpr int usual_digit = 8;

/// A kernel that finds a fault notes it, and none does any work while one is noted.
enum Fault : std::uint8_t { no_fault, malformed };

/// What the host must know of some runs to queue the work on them. A run is long if one block
/// cannot sort it.
struct Tally {
  Index long_runs = 0;
  Index in_long_runs = 0;  ///< entries
  Index longest_short_run = 0;
  Index batches = 0;
  bool is_too_scattered = false;  ///< for `Buckets`
};

struct Status {
  int fault = no_fault;
  Tally tally;
};

/// What kernels tell the host, in memory of the host's.
struct Reports {
  static constexpr int sampled_tiles = 32;

  Status status;

  // Of a matrix; see `Buckets`.
  std::array<bool, sampled_tiles> is_tile_scattered;
  bool may_be_symmetric;
};

/// An array in device memory, and the bits that each of its items has in a word.
struct Field {
  void* data = nullptr;
  std::uint8_t bytes = 0;  ///< 1, 2, 4 or 8; or 16, for the first 8 bytes of each 16
  std::uint8_t shift = 0;
  std::uint8_t bits = 64;   ///< that are stored; all are loaded
  std::uint32_t limit = 0;  ///< of a source whose items a pass must find below it, or else 0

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

/// Consecutive members of `Words::fields`.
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

/// All that moves with an entry.
struct Words {
  static constexpr int max_words = 64 + 2;  // coordinates, and a complex value

  int word_count = 0;
  std::array<Word, max_words> words;
  std::array<Field, 2 * max_words> fields;
};

/// Runs of entries: run k is from `starts[k]` up to `starts[k + 1]`.
struct Runs {
  Field starts;
  Index count = 0;
};

/// What decides how much scratch a pass needs. With fewer entries or segments it needs no more.
struct PassShape {
  Index entries = 0;
  Index segments = 1;
  int bits = 0;
};

/// Segments of the entries, and the runs into which a digit divides them.
struct Segments {
  Index entries = 0;
  Runs segments = {{}, 1};  ///< One segment needs no starts.

  /// Or else the segments are these, which are long and in any order. Other entries do not move.
  const Range* listed = nullptr;
  Index in_listed = 0;  ///< entries

  int bits = 0;  ///< of the digit

  /// Is given the run of each segment's each digit, at (segment << bits) + digit. Those past its
  /// count must be empty. Those of long segments are known before the entries move.
  Runs sorted;

  int* fault = nullptr;

  [[nodiscard]] constexpr PassShape shape() const { return {entries, segments.count, bits}; }

  [[nodiscard]] constexpr Range segment(Index k) const {
    if (listed != nullptr) return listed[k];
    if (segments.starts.data == nullptr) return {0, entries};
    return {segments.starts.index_at(k), segments.starts.index_at(k + 1)};
  }
};

/// Sorts each segment stably by a digit.
struct Pass : Segments, Words {
  Fields key;  ///< those sources of the first word that have bits of the digit
  int shift = 0;

  /// The lines of a matrix, which then go into the lowest bits of the first word. There is one
  /// segment, and the pass checks the lines' starts and that the word's one source is below
  /// `key_limit`.
  Runs lines;
  Index key_limit = 0;

  /// Whether any source has a limit. The targets are then written in part, even if there is a
  /// fault.
  bool checks_sources = false;

  /// Whether the second word is asked for early. That pays for a matrix; a tensor's entries would
  /// crowd the cache.
  bool prefetches = false;
};

/// Neighbouring runs of a pass, which one block can sort.
struct Batch {
  Index begin;
  int size;
  int digit_bits;  ///< the lowest bits of the pass's digit, in which the runs differ
};

/// Sorts each batch stably by all that is left of its key. An array may be a word's source and its
/// target.
struct BatchSort : Words {
  struct Bits {
    std::uint8_t low = 0;
    std::uint8_t end = 0;
  };

  const Batch* batches = nullptr;
  Index count = 0;

  /// The key is these bits of the leading words, of which the first is the major one. That has a
  /// batch's `digit_bits` more.
  std::array<Bits, max_words> key;
  int key_words = 0;

  const int* fault = nullptr;
};

/// A tensor's coordinates, for the kernel that checks them and learns their order.
struct Survey {
  /// The order of later modes is not looked at, so they count as unsorted.
  static constexpr int tracked_modes = 12;

  struct Findings {
    unsigned is_out_of_range;
    unsigned has_stopped;
    /// For each set of modes in which two neighbouring entries differ, the modes that fall there.
    std::array<unsigned, 1 << tracked_modes> falling;
  };

  Index entries = 0;
  int order = 0;
  std::array<Field, 64> coordinates;
  std::array<Index, 64> shape;
  Findings* findings = nullptr;  ///< which start as zeros

  /// Whether to leave the rest unchecked once each mode has fallen, so that no order can be learnt.
  bool may_stop = false;
};

}  // namespace yoke::transpose::gpu
