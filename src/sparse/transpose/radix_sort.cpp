// The highest digit goes first, so that after a pass or two through memory the rest is in cache.

#include "sparse/transpose/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "core/parallel.hpp"

namespace yoke::transpose {
namespace {

constexpr Index max_for_insertion = 24;
constexpr Index max_in_cache = 1 << 16;

using Counters = std::array<Index, 1 << widest_digit>;

/// Records that alternate between two arrays, and must end in the one that they started in.
struct Run {
  std::span<Record> records;
  std::span<Record> other;
  ProgressCounter* progress;
  bool is_home = true;

  [[nodiscard]] Index size() const { return std::ssize(records); }
  [[nodiscard]] Run moved() const { return {other, records, progress, !is_home}; }
  [[nodiscard]] Run part(Range range) const {
    return {records.subspan(range.begin, range.size()), other.subspan(range.begin, range.size()),
            progress, is_home};
  }
  void go_home() const {
    if (!is_home) std::ranges::copy(records, other.begin());
    progress->advance(size());
  }

  template <class Visit>
  void for_each_record(Visit visit) const {
    progress->in_pieces({0, size()}, [first = records.data(), visit](Range piece) {
      for (Index k = piece.begin; k < piece.end; ++k) visit(first[k]);
    });
  }
};

/// The passes that `bits` would take, with no more counters than records.
int passes_for(Bits bits, Index size) {
  const auto affordable = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))) - 1;
  return static_cast<int>(ceil_div(bits.count(), std::min(affordable, widest_digit)));
}

int digit_width(Bits bits, int passes) {
  return static_cast<int>(ceil_div(bits.count(), passes));
}

Bits highest_digit(Bits bits, Index size) {
  return {bits.high - digit_width(bits, passes_for(bits, size)), bits.high};
}

void count_digits(Run run, Bits digit, Counters& counts) {
  std::fill_n(counts.begin(), 1 << digit.count(), 0);
  run.for_each_record([&counts, digit](const Record& record) { ++counts[digit.of(record.key)]; });
}

void scatter(Run run, Bits digit, Counters& next, std::span<Record> to) {
  constexpr Index ahead = 4;  // a cache line
  run.for_each_record([&next, digit, to](const Record& record) {
    const Index target = next[digit.of(record.key)]++;
    __builtin_prefetch(&to[std::min(target + ahead, std::ssize(to) - 1)], 1);
    to[target] = record;
  });
}

/// Returns the sorted run, and in `ends` where each digit's records end.
Run sort_by_digit(Run run, Bits digit, Counters& ends) {
  count_digits(run, digit, ends);
  Index start = 0;
  for (Index& end : std::span(ends).first(1 << digit.count())) start += std::exchange(end, start);
  scatter(run, digit, ends, run.other);
  return run.moved();
}

void insertion_sort(Run run, int low) {
  const std::span<Record> home = run.is_home ? run.records : run.other;
  for (Index k = 0; k < run.size(); ++k) {
    const Record record = run.records[k];
    Index place = k;
    for (; place > 0 && home[place - 1].key >> low > record.key >> low; --place) {
      home[place] = home[place - 1];
    }
    home[place] = record;
  }
  run.progress->advance(run.size());
}

void sort_from_lowest_digit(Run run, Bits bits, Counters& counters) {
  for (int passes = passes_for(bits, run.size()); passes > 0; --passes) {
    const Bits digit{bits.low, bits.low + digit_width(bits, passes)};
    run = sort_by_digit(run, digit, counters);
    bits.low = digit.high;
  }
  run.go_home();
}

void sort_alone(Run run, Bits bits) {
  if (bits.count() == 0) return run.go_home();
  if (run.size() <= max_for_insertion) return insertion_sort(run, bits.low);
  Counters ends;
  if (run.size() <= max_in_cache && passes_for(bits, run.size()) <= 3) {
    return sort_from_lowest_digit(run, bits, ends);
  }
  const Bits digit = highest_digit(bits, run.size());
  run = sort_by_digit(run, digit, ends);
  Index begin = 0;
  for (const Index end : std::span(ends).first(1 << digit.count())) {
    if (begin < end) sort_alone(run.part({begin, end}), {bits.low, digit.low});
    begin = end;
  }
}

/// Moves the run, and returns where each digit's records are.
std::vector<Range> sort_by_digit_in_parallel(Run run, Bits digit, int threads) {
  std::vector<Counters> next(threads);
  const auto own = [&](Index k) { return run.part(even_part(run.size(), threads, k)); };
  for_each_task(threads, threads, [&](Index k, int) { count_digits(own(k), digit, next[k]); });
  std::vector<Range> buckets(Index{1} << digit.count());
  for (Index value = 0, start = 0; value < std::ssize(buckets); ++value) {
    buckets[value].begin = start;
    for (Counters& counters : next) start += std::exchange(counters[value], start);
    buckets[value].end = start;
  }
  for_each_task(threads, threads,
                [&](Index k, int) { scatter(own(k), digit, next[k], run.other); });
  return buckets;
}

/// Whether `size` of `total` records would keep one thread busy long after the others.
bool needs_team(Index size, Index total, int threads) {
  return threads_for(size, threads) > 1 && size > total / parts_for(threads);
}

void sort_in_parallel(Run run, Bits bits, int threads) {
  if (bits.count() == 0) {
    return for_each_range(run.size(), threads, [&](Range range) { run.part(range).go_home(); });
  }
  const Bits digit = highest_digit(bits, run.size());
  const Bits rest{bits.low, digit.low};
  const std::vector<Range> buckets = sort_by_digit_in_parallel(run, digit, threads);
  const auto is_large = [&](Range bucket) {
    return needs_team(bucket.size(), run.size(), threads);
  };
  for_each_task(std::ssize(buckets), threads, [&](Index k, int) {
    if (!is_large(buckets[k])) sort_alone(run.moved().part(buckets[k]), rest);
  });
  for (const Range bucket : buckets) {
    if (is_large(bucket)) sort_in_parallel(run.moved().part(bucket), rest, threads);
  }
}

/// The end of the records that agree with record `first` from bit `high` upwards, by galloping.
Index end_of_ties(std::span<const Record> records, Index first, int high) {
  if (high == 64) return std::ssize(records);
  const auto is_tied = [&](const Record& r) { return (r.key ^ records[first].key) >> high == 0; };
  Index step = 1;
  while (first + step < std::ssize(records) && is_tied(records[first + step])) step *= 2;
  const auto end = records.begin() + std::min(first + step, std::ssize(records));
  return std::partition_point(records.begin() + first + step / 2, end, is_tied) - records.begin();
}

}  // namespace

void radix_sort(std::span<Record> records, std::span<Record> spare, Bits bits, int threads,
                ProgressCounter& progress) {
  if (bits.count() == 0) return;
  const Run all{records, spare, &progress};
  threads = threads_for(all.size(), threads);
  const Index parts = parts_for(threads);
  std::vector<Index> cuts(parts + 1);
  for (Index part = 0; part < parts; ++part) {
    const Index end = even_part(all.size(), parts, part).end;
    cuts[part + 1] = end == 0 ? 0 : end_of_ties(records, end - 1, bits.high);
  }

  std::vector<std::vector<Range>> large(parts);
  for_each_task(parts, threads, [&](Index part, int) {
    for (Range ties{cuts[part], cuts[part]}; ties.end < cuts[part + 1];) {
      ties = {ties.end, end_of_ties(records.first(cuts[part + 1]), ties.end, bits.high)};
      if (needs_team(ties.size(), all.size(), threads)) {
        large[part].push_back(ties);
      } else {
        sort_alone(all.part(ties), bits);
      }
    }
  });
  for (const std::vector<Range>& found : large) {
    for (const Range ties : found) sort_in_parallel(all.part(ties), bits, threads);
  }
}

}  // namespace yoke::transpose
