// An entry's coordinates are packed, in the output's order, into as many words as they need, and
// sorted from the lowest digit that matters up.

#include <array>

#include "sparse/transpose/gpu/schedules.hpp"

namespace yoke::transpose::gpu {
namespace {

/// Consecutive output modes, the last in the lowest bits.
struct PackedWord {
  Range modes;
  int bits = 0;
  std::vector<Field> sources;
  std::vector<Field> targets;
  std::array<std::vector<Field>, 2> spare;  ///< written by the even and by the odd passes

  /// The lowest bit of the modes before `mode`.
  [[nodiscard]] int bits_from(Index mode) const {
    if (mode <= modes.begin) return bits;
    return mode >= modes.end ? 0 : sources[modes.end - mode].shift;
  }
};

/// From the last mode to the first, as are each word's fields.
std::vector<PackedWord> pack(const TensorJob& job) {
  std::vector<PackedWord> words;
  for (Index k = std::ssize(job.modes) - 1; k >= 0; --k) {
    const int width = std::max(bits_below(job.pattern.shape[job.modes[k]]), 1);
    if (words.empty() || words.back().bits + width > 64) words.push_back({.modes = {k, k + 1}});
    PackedWord& word = words.back();
    word.sources.push_back(
        placed(field_of(job.pattern.coordinates[job.modes[k]]), word.bits, width));
    word.targets.push_back(placed(field_of(job.output[k]), word.bits, width));
    word.modes.begin = k;
    word.bits += width;
  }
  return words;
}

/// Room for a word between two passes. One of a little over 32 bits has two arrays, which are less
/// to move, and to count: most digits are in the upper one.
std::vector<Field> take_room(const PackedWord& word, Index entries, Arena& arena) {
  const int bits = word.bits;
  const int lower = bits - 32;
  if (word.sources.size() == 1 || lower <= 0 || lower > 16)
    return {arena.take(entries, bytes_for_bits(bits))};
  return {placed(arena.take(entries, bytes_for_bits(lower)), 0, lower),
          placed(arena.take(entries, 4), lower, 32)};
}

struct Digit {
  std::size_t word = 0;
  int shift = 0;
  int bits = 0;
};

/// Digits of even width for the modes before `end`, without the first mode's `known_bits` highest.
std::vector<Digit> cut_digits(std::span<const PackedWord> words, Index end, int known_bits) {
  std::vector<Digit> digits;
  for (std::size_t w = 0; w < words.size(); ++w) {
    const int low = words[w].bits_from(end);
    const Index bits = words[w].bits - (w + 1 == words.size() ? known_bits : 0) - low;
    const Index count = ceil_div(bits, widest_digit);
    for (Index k = 0; k < count; ++k) {
      const Range digit = even_part(bits, count, k);
      digits.push_back({w, low + static_cast<int>(digit.begin), static_cast<int>(digit.size())});
    }
  }
  return digits;
}

/// If the input is in the order of the first output mode, its highest bits need no sorting: they
/// cut the entries into segments. Only so many are used that the segments are long.
int segment_bits(const TensorJob& job, Range unsorted) {
  constexpr Index min_mean_segment = 1 << 12;
  if (unsorted.begin == 0) return 0;
  return std::min(bits_below(job.pattern.shape[job.modes[0]]),
                  std::max(bits_below(job.pattern.entries / min_mean_segment) - 1, 0));
}

Runs find_segments(const TensorJob& job, int bits, Arena& arena, Schedule& schedule) {
  if (bits == 0) return {{}, 1};
  const Index length = job.pattern.shape[job.modes[0]];
  const int shift = bits_below(length) - bits;
  const Index count = ((length - 1) >> shift) + 1;
  const Field starts = arena.take(count + 1, sizeof(Index));
  schedule.find_segments = {field_of(job.pattern.coordinates[job.modes[0]]), job.pattern.entries,
                            shift, starts};
  return {starts, count};
}

}  // namespace

Schedule schedule_tensor(const TensorJob& job, Range unsorted, Arena& arena) {
  const Index entries = job.pattern.entries;
  std::vector<PackedWord> words = pack(job);
  int known_bits = segment_bits(job, unsorted);
  std::vector<Digit> digits = cut_digits(words, unsorted.end, 0);
  if (cut_digits(words, unsorted.end, known_bits).size() == digits.size()) known_bits = 0;
  digits = cut_digits(words, unsorted.end, known_bits);
  if (digits.empty()) digits.emplace_back();  // which only copies

  const Index passes = std::ssize(digits);
  for (PackedWord& word : words) {
    for (Index side = 0; side < std::min<Index>(passes - 1, 2); ++side) {
      word.spare.at(side) = take_room(word, entries, arena);
    }
  }
  const ValueRoute values(job.values, entries, passes, arena);
  Schedule schedule{.passes = std::vector<Pass>(passes)};
  const Runs segments = find_segments(job, known_bits, arena, schedule);
  const int widest = std::ranges::max(digits, {}, &Digit::bits).bits;
  const Field run_starts = arena.take((segments.count << widest) + 1,
                                      bytes_for_bits(std::max(bits_below(entries) + 2, 32)));

  for (Index k = 0; k < passes; ++k) {
    const auto sources = [k](const PackedWord& word) {
      return std::span(k == 0 ? word.sources : word.spare.at((k - 1) % 2));
    };
    Pass& pass = schedule.passes[k];
    pass.entries = entries;
    pass.segments = segments;
    pass.sorted = {run_starts, segments.count << digits[k].bits};
    PassBuilder builder(pass);
    for (std::size_t w = 0; w < words.size(); ++w) {
      const PackedWord& word = words[(digits[k].word + w) % words.size()];
      builder.move(sources(word), k + 1 == passes ? word.targets : word.spare.at(k % 2),
                   word.bits > 32);
    }
    builder.sort_by(digits[k].shift, digits[k].bits);
    values.add_to(builder, k);
  }
  return schedule;
}

}  // namespace yoke::transpose::gpu
