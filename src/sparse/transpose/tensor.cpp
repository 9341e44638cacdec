// An entry's coordinates are packed, in the output's order, into as many 64-bit words as they need.
// The entries are sorted stably by one word after another, from the last to the first.

#include "sparse/transpose/tensor.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "core/array.hpp"
#include "core/parallel.hpp"
#include "sparse/transpose/known_order.hpp"
#include "sparse/transpose/radix_sort.hpp"

namespace yoke::transpose {
namespace {

constexpr double share_of_survey = 0.1;

/// An output mode, and its place in a word.
struct Field {
  Index mode;
  IndexArray from;
  IndexOutput to;
  Bits bits;
};

using Word = std::vector<Field>;

std::vector<Word> lay_out(const CoordinatePattern& pattern, std::span<const int> modes,
                          std::span<const IndexOutput> output) {
  std::vector<Word> words;
  int free_bits = 0;
  for (Index k = 0; k < std::ssize(modes); ++k) {
    const auto greatest = static_cast<std::uint64_t>(pattern.shape[modes[k]] - 1);
    const auto width = static_cast<int>(std::bit_width(greatest | 1));
    if (width > free_bits) {
      words.emplace_back();
      free_bits = 64;
    }
    const Bits bits{free_bits - width, free_bits};
    words.back().push_back({k, pattern.coordinates[modes[k]], output[k], bits});
    free_bits = bits.low;
  }
  return words;
}

/// The bits that these modes have in a word.
Bits bits_of(const Word& word, Range modes) {
  Bits bits;
  for (const Field& field : word) {
    if (field.mode < modes.begin || field.mode >= modes.end) continue;
    bits = {field.bits.low, std::max(bits.high, field.bits.high)};
  }
  return bits;
}

/// Skipping the modes between two runs takes a second sort, within the ties that the first leaves.
/// Runs are joined unless that saves a pass, and the ties are long enough to be sorted by passes.
std::vector<Range> join_runs(const Word& word, std::span<const Range> runs, Index entries) {
  constexpr Index long_tie = 32;
  const auto passes = [&](Range modes) {
    return ceil_div(bits_of(word, modes).count(), widest_digit);
  };
  std::vector<Range> joined{runs.front()};
  for (const Range run : runs.subspan(1)) {
    const Range both{joined.back().begin, run.end};
    const bool has_long_ties = entries >> bits_of(word, {0, run.begin}).count() >= long_tie;
    if (has_long_ties && passes(joined.back()) + passes(run) < passes(both)) {
      joined.push_back(run);
    } else {
      joined.back() = both;
    }
  }
  return joined;
}

/// Calls `body(range)` for batches that stay in cache while one array after another is handled.
template <class Body>
void for_each_batch(Index entries, int threads, ProgressCounter& progress, Body body) {
  constexpr Index batch = 1024;
  for_each_range(entries, threads, [&](Range own) {
    for (Index k = own.begin; k < own.end; k += batch) {
      body(Range{k, std::min(k + batch, own.end)});
      progress.advance(batch);
    }
  });
}

template <class SourceOf>
void gather_mode(const Field& field, Range targets, SourceOf source_of) {
  with_indices(field.from, [&](const auto* from) {
    with_indices(field.to, [=](auto* to) {
      for (Index k = targets.begin; k < targets.end; ++k) set_index(to, k, from[source_of(k)]);
    });
  });
}

/// The entries as records. A payload is the entry's place in the input, by which the other words
/// and the value are fetched. If there is one word and the value fits, the payload is the value.
class PackedEntries {
 public:
  PackedEntries(std::span<const Word> words, const MovedValues& values, Index entries, int threads,
                ProgressCounter& progress)
      : words_(words),
        values_(values),
        carries_values_(words.size() == 1 && values.bytes <= sizeof(Record::payload)),
        threads_(threads),
        progress_(progress),
        records_(entries),
        spare_(entries) {}

  void sort_by(const Word& word, std::span<const Range> runs) {
    for_each_batch(std::ssize(records_), threads_, progress_, [&](Range batch) {
      if (has_moved_) return pack(word, batch, source_of());
      pack_payloads(batch);
      pack(word, batch, std::identity());
    });
    for (const Range modes : runs)
      radix_sort(records_, spare_, bits_of(word, modes), threads_, progress_);
    has_moved_ = true;
  }

  /// The latest sort must have been by the first word.
  void write() const {
    for_each_batch(std::ssize(records_), threads_, progress_, [&](Range batch) {
      for (const Field& field : words_.front()) unpack(field, batch);
      if (carries_values_) return unpack_values(batch);
      for (const Word& word : words_.subspan(1)) {
        for (const Field& field : word) gather_mode(field, batch, source_of());
      }
      gather_values(values_, batch, source_of());
    });
  }

 private:
  struct SourceOf {
    const Record* records;
    Index operator()(Index k) const { return static_cast<Index>(records[k].payload); }
  };

  template <class Value>
  static constexpr bool fits = !std::is_empty_v<Value> && sizeof(Value) <= sizeof(Record::payload);

  [[nodiscard]] SourceOf source_of() const { return {records_.data()}; }

  void pack_payloads(Range batch) {
    Record* const records = records_.data();
    for (Index k = batch.begin; k < batch.end; ++k) records[k].payload = k;
    if (!carries_values_) return;
    with_values(values_, [=]<class Value>(const Value* from, Value*) {
      if constexpr (fits<Value>) {
        for (Index k = batch.begin; k < batch.end; ++k) {
          std::memcpy(&records[k].payload, from + k, sizeof(Value));
        }
      }
    });
  }

  void unpack_values(Range batch) const {
    with_values(values_, [batch, records = records_.data()]<class Value>(const Value*, Value* to) {
      if constexpr (fits<Value>) {
        for (Index k = batch.begin; k < batch.end; ++k) {
          std::memcpy(to + k, &records[k].payload, sizeof(Value));
        }
      }
    });
  }

  template <class Source>
  void pack(const Word& word, Range batch, Source source) {
    Record* const records = records_.data();
    for (Index k = batch.begin; k < batch.end; ++k) records[k].key = 0;
    for (const Field& field : word) {
      with_indices(field.from, [=, low = field.bits.low](const auto* from) {
        for (Index k = batch.begin; k < batch.end; ++k) {
          records[k].key |= static_cast<std::uint64_t>(from[source(k)]) << low;
        }
      });
    }
  }

  void unpack(const Field& field, Range batch) const {
    with_indices(field.to, [batch, bits = field.bits, records = records_.data()](auto* to) {
      for (Index k = batch.begin; k < batch.end; ++k) set_index(to, k, bits.of(records[k].key));
    });
  }

  std::span<const Word> words_;
  MovedValues values_;
  bool carries_values_;
  bool has_moved_ = false;
  int threads_;
  ProgressCounter& progress_;
  Array<Record> records_;
  Array<Record> spare_;
};

void copy_entries(std::span<const Word> words, const MovedValues& values, Index entries,
                  int threads, const Poll& poll) {
  ProgressCounter progress(poll, share_of_survey, entries);
  for_each_batch(entries, threads, progress, [&](Range range) {
    for (const Word& word : words) {
      for (const Field& field : word) gather_mode(field, range, std::identity());
    }
    gather_values(values, range, std::identity());
  });
}

}  // namespace

void permute_modes(const CoordinatePattern& pattern, std::span<const int> modes,
                   std::span<const IndexOutput> output, const MovedValues& values, int threads,
                   const Poll& poll) {
  if (pattern.entries == 0) return;
  prepare_output(output, values, pattern.entries);
  const std::vector<Word> words = lay_out(pattern, modes, output);
  std::vector<Range> runs = runs_to_sort(pattern, modes, threads);
  poll(share_of_survey);
  if (runs.empty()) return copy_entries(words, values, pattern.entries, threads, poll);

  const Index rounds = std::ranges::count_if(
      words, [&](const Word& word) { return word.front().mode < runs.back().end; });
  // A sort by a later word undoes the order of the first.
  runs = rounds > 1 ? std::vector{Range{0, runs.back().end}}
                    : join_runs(words[0], runs, pattern.entries);
  // Each round packs and sorts, and then all is written.
  ProgressCounter progress(poll, share_of_survey,
                           pattern.entries * (rounds * (1 + std::ssize(runs)) + 1));
  PackedEntries entries(words, values, pattern.entries, threads, progress);
  for (Index word = rounds - 1; word >= 0; --word) entries.sort_by(words[word], runs);
  entries.write();
}

}  // namespace yoke::transpose
