// An entry's coordinates are packed, in the output's order, into as many words as they need. A key
// of a few digits is sorted from the lowest that matters up. A longer one is sorted from the
// highest down, but only until its runs are short enough to be finished on chip.

#include <array>
#include <limits>

#include "sparse/transpose/gpu/schedules.hpp"

namespace yoke::transpose::gpu {
namespace {

/// The widest. A tensor's words go to several arrays, so short runs cost more than a matrix's.
constexpr int tensor_digit = usual_digit + 1;

/// Consecutive output modes, the last in the lowest bits.
struct PackedWord {
  Range modes;
  int bits = 0;
  std::vector<Field> sources;
  std::vector<Field> targets;
  std::array<std::vector<Field>, 2> spare;  ///< written by the even and by the odd passes

  [[nodiscard]] std::span<const Field> before(Index pass) const {
    return pass == 0 ? sources : spare.at((pass - 1) % 2);
  }

  /// The lowest bit of the modes before `mode`.
  [[nodiscard]] int bits_from(Index mode) const {
    if (mode <= modes.begin) return bits;
    return mode >= modes.end ? 0 : sources[modes.end - mode].shift;
  }
};

int width_of(const TensorJob& job, Index mode) {
  return std::max(bits_below(job.pattern.shape[job.modes[mode]]), 1);
}

/// The major word comes first, but a word's fields go from its last mode to its first.
std::vector<PackedWord> pack(const TensorJob& job) {
  std::vector<PackedWord> words;
  for (Index k = 0; k < std::ssize(job.modes); ++k) {
    if (words.empty() || words.back().bits + width_of(job, k) > 64)
      words.push_back({.modes = {k, k}});
    ++words.back().modes.end;
    words.back().bits += width_of(job, k);
  }
  for (PackedWord& word : words) {
    int shift = 0;
    for (Index k = word.modes.end - 1; k >= word.modes.begin; shift += width_of(job, k--)) {
      const IndexArray source = job.pattern.coordinates[job.modes[k]];
      word.sources.push_back(placed(field_of(source), shift, width_of(job, k)));
      word.targets.push_back(placed(field_of(job.output[k]), shift, width_of(job, k)));
    }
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

class TensorScheduler {
 public:
  TensorScheduler(const TensorJob& job, TensorOrder order, int tile_size, Arena& arena)
      : job_(job),
        entries_(job.pattern.entries),
        unsorted_(order.unsorted),
        is_checked_(order.is_checked),
        tile_size_(tile_size),
        arena_(arena),
        words_(pack(job)) {}

  Schedule schedule() && {
    if (!starts_from_top()) {
      from_lowest_digit(segment_bits());
    } else {
      const Index width = ceil_div(bits_to_short_runs() + 3, passes_from_top());
      from_highest_digit(run_bits(), static_cast<int>(std::clamp<Index>(width, 6, tensor_digit)));
    }
    return std::move(schedule_);
  }

  /// Sorting the batches takes about as long as another pass.
  [[nodiscard]] bool starts_from_top() const {
    return std::ssize(even_digits(segment_bits())) > passes_from_top() + 1;
  }

 private:
  /// If the input is in the order of the first output mode, its highest bits need no sorting: they
  /// cut the entries into segments. Only so many are used that the mean segment has this length.
  [[nodiscard]] int known_bits(Index mean_segment) const {
    if (unsorted_.begin == 0) return 0;
    return std::min(bits_below(job_.pattern.shape[job_.modes[0]]),
                    std::max(bits_below(entries_ / mean_segment) - 1, 0));
  }

  /// From the lowest digit, segments that save no pass are not worth finding.
  [[nodiscard]] int segment_bits() const {
    const int known = known_bits(1 << 12);
    return even_digits(known).size() < even_digits(0).size() ? known : 0;
  }

  /// From the highest, they are the first runs.
  [[nodiscard]] int run_bits() const { return known_bits(tile_size_ / 16); }

  /// If the keys are spread evenly. Skew takes a few more.
  [[nodiscard]] int bits_to_short_runs() const {
    return std::max(bits_below(ceil_div(entries_, tile_size_)) - run_bits(), 0);
  }

  [[nodiscard]] Index passes_from_top() const {
    return ceil_div(bits_to_short_runs() + 2, tensor_digit);
  }

  /// The bits of a word that need sorting.
  [[nodiscard]] Range key_bits(std::size_t word, int known) const {
    return {words_[word].bits_from(unsorted_.end), words_[word].bits - (word == 0 ? known : 0)};
  }

  /// From the lowest up.
  [[nodiscard]] std::vector<Digit> even_digits(int known) const {
    std::vector<Digit> digits;
    for (std::size_t word = words_.size(); word-- > 0;) {
      const Range bits = key_bits(word, known);
      const Index count = ceil_div(bits.size(), tensor_digit);
      for (Index k = 0; k < count; ++k) {
        const Range digit = even_part(bits.size(), count, k);
        digits.push_back(
            {word, static_cast<int>(bits.begin + digit.begin), static_cast<int>(digit.size())});
      }
    }
    return digits;
  }

  [[nodiscard]] std::vector<Digit> falling_digits(int known, int width) const {
    std::vector<Digit> digits;
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (Range bits = key_bits(word, known); !bits.empty(); bits.end = digits.back().shift) {
        // The first digit spreads a tile over the whole array, and the later ones over a run.
        const int most = digits.empty() ? std::min(width, usual_digit) : width;
        const Index shift = std::max(bits.begin, bits.end - most);
        digits.push_back({word, static_cast<int>(shift), static_cast<int>(bits.end - shift)});
      }
    }
    return digits;
  }

  void from_lowest_digit(int known) {
    std::vector<Digit> digits = even_digits(known);
    if (digits.empty()) digits.emplace_back();  // which only copies
    const Index passes = std::ssize(digits);
    take_spare_words(passes - 1);
    const ValueRoute values(job_.values, entries_, passes, arena_);
    const Runs segments = find_segments(known);
    const int widest = std::ranges::max(digits, {}, &Digit::bits).bits;
    const Field run_starts = take_starts(segments.count << widest);
    for (Index k = 0; k < passes; ++k) {
      Pass& pass = add_pass(digits[k], k + 1 == passes, values);
      pass.segments = segments;
      pass.sorted = {run_starts, segments.count << digits[k].bits};
    }
  }

  void from_highest_digit(int known, int width) {
    const std::vector<Digit> digits = falling_digits(known, width);
    const Index passes = std::ssize(digits);
    take_spare_words(passes);
    // The first pass writes none of the caller's arrays, so it is not too late for checks.
    const ValueRoute values(job_.values, entries_, round_up(passes, 2), arena_);
    if (!is_checked_) set_limits();
    const Index max_long = std::max<Index>(entries_ / tile_size_, 1);
    const Field run_starts = take_starts(max_long << width);
    std::array<Range*, 2> long_runs{};
    for (Range*& list : long_runs) arena_.take(list, max_long);
    ListRun list{.entries = entries_, .tile_size = tile_size_};
    // Each bit of a digit halves at most `max_long` groups of runs that are long together.
    arena_.take(list.batches, (std::max(known, width) + 2) * max_long);

    const auto add_finish = [&](const Digit& digit, Field starts) {
      const Index done = std::ssize(schedule_.passes);
      list.starts = starts;
      list.segments = list.long_runs;
      list.bits = digit.bits;
      list.long_runs = done < passes ? long_runs.at(done % 2) : nullptr;
      schedule_.finishes.push_back({list, batch_sort_after(digit, values)});
      schedule_.finishes.back().sort.batches = list.batches;
    };
    if (known > 0) add_finish({0, words_[0].bits - known, known}, find_segments(known).starts);
    for (const Digit& digit : digits) {
      Pass& pass = add_pass(digit, false, values);
      pass.listed = list.long_runs;
      pass.segments.count = schedule_.finishes.empty() ? 1 : max_long;
      pass.sorted.starts = run_starts;
      add_finish(digit, run_starts);
    }
    schedule_.passes.front().checks_sources = !is_checked_;
  }

  void set_limits() {
    for (PackedWord& word : words_) {
      for (Index mode = word.modes.end; Field& source : word.sources)
        source.limit = static_cast<std::uint32_t>(job_.pattern.shape[job_.modes[--mode]]);
    }
  }

  Pass& add_pass(const Digit& digit, bool unpacks, const ValueRoute& values) {
    const Index number = std::ssize(schedule_.passes);
    Pass& pass = schedule_.passes.emplace_back();
    pass.entries = entries_;
    WordBuilder builder(pass);
    move_words(builder, digit.word, unpacks, number);
    sort_by(pass, digit.shift, digit.bits);
    values.add_to(builder, number);
    return pass;
  }

  [[nodiscard]] BatchSort batch_sort_after(const Digit& digit, const ValueRoute& values) const {
    BatchSort sort;
    WordBuilder builder(sort);
    move_words(builder, digit.word, true, std::ssize(schedule_.passes));
    values.add_to_last(builder, std::ssize(schedule_.passes));
    for (std::size_t word = digit.word; word < words_.size(); ++word) {
      const Range bits = key_bits(word, 0);
      if (bits.empty()) break;
      sort.key.at(sort.key_words++) = {
          static_cast<std::uint8_t>(bits.begin),
          static_cast<std::uint8_t>(word == digit.word ? digit.shift : bits.end)};
    }
    return sort;
  }

  /// All of them, in a cycle from `first`, as the passes before this one have left them.
  void move_words(WordBuilder& builder, std::size_t first, bool unpacks, Index pass) const {
    for (std::size_t k = 0; k < words_.size(); ++k) {
      const PackedWord& word = words_[(first + k) % words_.size()];
      builder.move(word.before(pass), unpacks ? word.targets : word.before(pass + 1),
                   word.bits > 32);
    }
  }

  /// For so many passes that leave the words packed.
  void take_spare_words(Index passes) {
    for (PackedWord& word : words_) {
      for (Index side = 0; side < std::min<Index>(passes, 2); ++side)
        word.spare.at(side) = take_room(word, entries_, arena_);
    }
  }

  Field take_starts(Index runs) {
    return arena_.take(runs + 1, bytes_for_bits(std::max(bits_below(entries_) + 2, 32)));
  }

  Runs find_segments(int known) {
    if (known == 0) return {{}, 1};
    schedule_.segments = Index{1} << known;
    schedule_.find_segments = {field_of(job_.pattern.coordinates[job_.modes[0]]), entries_,
                               width_of(job_, 0) - known, take_starts(schedule_.segments)};
    return {schedule_.find_segments->starts, schedule_.segments};
  }

  const TensorJob& job_;
  Index entries_;
  Range unsorted_;
  bool is_checked_;
  int tile_size_;
  Arena& arena_;
  std::vector<PackedWord> words_;
  Schedule schedule_;
};

}  // namespace

bool first_pass_can_check(const TensorJob& job, int tile_size) {
  Arena unused;
  return std::ranges::max(job.pattern.shape) <= std::numeric_limits<std::int32_t>::max() &&
         TensorScheduler(job, {{0, std::ssize(job.modes)}}, tile_size, unused).starts_from_top();
}

Schedule schedule_tensor(const TensorJob& job, TensorOrder order, int tile_size, Arena& arena) {
  return TensorScheduler(job, order, tile_size, arena).schedule();
}

}  // namespace yoke::transpose::gpu
