#include "sparse/transpose/matrix.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <functional>
#include <utility>

#include "sparse/transpose/part_counters.hpp"
#include "sparse/transpose/progress_counter.hpp"

namespace yoke::transpose {
namespace {

/// One transposition. Each thread has an even part of the entries, whatever lines they are in.
struct Job {
  CompressedPattern pattern;
  CompressedOutput output;
  MovedValues values;
  Index entries;
  int threads;
  std::span<const Bounds> bounds;
};

/// The last line that starts at or before `entry`.
Index line_of(const CompressedPattern& pattern, Index entry) {
  return with_indices(pattern.starts, [&](const auto* starts) -> Index {
    return std::upper_bound(starts, starts + pattern.lines, entry) - starts - 1;
  });
}

template <class Item>
void prefetch(const Item* items, Index k) {
  if constexpr (!std::is_empty_v<Item>) __builtin_prefetch(items + k, 1);
}

/// Stores leave the core in order, and the processor does not foresee where these go. So the
/// targets of a batch are found and prefetched before any is written.
template <class In, class Out, class Value, class TargetOf>
[[gnu::noinline]] void scatter(const CompressedPattern& pattern, Range entries, const In* indices,
                               Out* lines, const Value* from, Value* to, TargetOf target_of) {
  constexpr Index batch = 256;
  std::array<Index, batch> targets;
  const IndexArray starts = pattern.starts;
  Index line = line_of(pattern, entries.begin);
  for (Index first = entries.begin; first < entries.end; first += batch) {
    const Index end = std::min(first + batch, entries.end);
    for (Index k = first; k < end; ++k) {
      const Index target = target_of(indices[k]);
      targets[k - first] = target;
      prefetch(lines, target);
      prefetch(to, target);
    }
    for (Index k = first; k < end;) {
      while (index_at(starts, line + 1) <= k) ++line;
      for (const Index stop = std::min(index_at(starts, line + 1), end); k < stop; ++k) {
        set_index(lines, targets[k - first], line);
        move_value(from, k, to, targets[k - first]);
      }
    }
  }
}

/// Writes the line and the value of each entry of a part at `target_of(index)`.
template <class TargetOf>
void scatter_part(const Job& job, Index part, ProgressCounter& progress, TargetOf target_of) {
  const Range entries = even_part(job.entries, job.threads, part);
  with_indices(job.pattern.indices, [&](const auto* indices) {
    with_indices(job.output.indices, [&](auto* lines) {
      with_values(job.values, [&](const auto* from, auto* to) {
        progress.in_pieces(entries, [&](Range piece) {
          scatter(job.pattern, piece, indices, lines, from, to, target_of);
          progress.advance(piece.size());
        });
      });
    });
  });
}

void transpose_directly(const Job& job, const Poll& poll) {
  PartCounters counters(job.pattern.indices, job.entries, job.bounds, 0);
  poll(0.3);

  const Index runs = ceil_div(job.pattern.length, 2048);
  const auto run = [&](Index k) { return even_part(job.pattern.length, runs, k); };
  std::vector<Index> firsts(runs + 1);
  for_each_task(runs, job.threads, [&](Index k, int) { firsts[k] = counters.total(run(k)); });
  sizes_to_starts(firsts, 1);
  for_each_task(runs, job.threads, [&](Index k, int) {
    counters.counts_to_places(run(k), firsts[k], job.output.starts);
  });

  ProgressCounter progress(poll, 0.4, job.entries);
  for_each_task(job.threads, job.threads, [&](Index part, int) {
    scatter_part(job, part, progress,
                 [next = counters.counters(part), first = counters.keys(part).begin](Index index) {
                   return next[index - first]++;
                 });
  });
}

/// The route through blocks. The output arrays themselves hold the entries between the two passes,
/// so all that an entry needs besides is the lowest 16 bits of its index.
///
/// Entries are counted in groups of 2^shift output lines, and groups are joined into blocks with
/// about equally many entries, so that a skewed pattern gets narrow blocks where it is dense.
class BlockedTransposition {
 public:
  using LowBits = std::uint16_t;
  static constexpr Index widest_block = 1 << 16;

  static int group_shift(Index length) {
    constexpr int group_count_bits = 15;
    const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length - 1)));
    return std::clamp(bits - group_count_bits, 0, 16);
  }

  explicit BlockedTransposition(const Job& job)
      : job_(job),
        shift_(group_shift(job.pattern.length)),
        low_bits_(job.entries + low_bits_ahead) {}

  void run(const Poll& poll) {
    const PartCounters counters(job_.pattern.indices, job_.entries, job_.bounds, shift_);
    form_blocks(counters);
    ProgressCounter progress(poll, 0.1, 2 * job_.entries);
    partition(counters, progress);
    std::vector<Workspace> workspaces(job_.threads);
    std::ranges::sort(blocks_, std::greater(), [](const Block& b) { return b.entries.size(); });
    for_each_task(std::ssize(blocks_), job_.threads, [&](Index k, int thread) {
      sort_block(blocks_[k], workspaces[thread]);
      progress.advance(blocks_[k].entries.size());
    });
  }

 private:
  static constexpr Index low_bits_ahead = 32;  ///< a cache line

  struct Block {
    Range groups;
    Range entries;
  };

  struct Workspace {
    Array<Index> next;
    Array<std::byte> sorted;
  };

  /// A block should fit in cache, but each is also three streams of stores for `partition`.
  void form_blocks(const PartCounters& counters) {
    const Index max_entries = std::max<Index>(job_.entries / 512, 1 << 14);
    block_of_.resize(ceil_div(job_.pattern.length, Index{1} << shift_));
    blocks_.emplace_back();
    for (Index group = 0; group < std::ssize(block_of_); ++group) {
      const Index count = counters.total({group, group + 1});
      const auto [groups, entries] = blocks_.back();
      if (groups.size() << shift_ == widest_block ||
          (!entries.empty() && entries.size() + count > max_entries)) {
        blocks_.push_back({{group, group}, {entries.end, entries.end}});
      }
      ++blocks_.back().groups.end;
      blocks_.back().entries.end += count;
      block_of_[group] = static_cast<std::uint32_t>(blocks_.size() - 1);
    }
  }

  void partition(const PartCounters& counters, ProgressCounter& progress) {
    std::vector<std::vector<Index>> places(job_.threads, std::vector<Index>(blocks_.size()));
    for (Index block = 0; block < std::ssize(blocks_); ++block) {
      Index place = blocks_[block].entries.begin;
      for (int part = 0; part < job_.threads; ++part) {
        places[part][block] = place;
        place += counters.total(part, blocks_[block].groups);
      }
    }
    for_each_task(job_.threads, job_.threads, [&](Index part, int) {
      scatter_part(job_, part, progress,
                   [next = places[part].data(), block_of = block_of_.data(), shift = shift_,
                    low_bits = low_bits_.data()](Index index) {
                     const Index target = next[block_of[index >> shift]]++;
                     prefetch(low_bits, target + low_bits_ahead);
                     low_bits[target] = static_cast<LowBits>(index);
                     return target;
                   });
    });
  }

  void sort_block(const Block& block, Workspace& workspace) const {
    const Range lines{block.groups.begin << shift_,
                      std::min(block.groups.end << shift_, job_.pattern.length)};
    const auto low_bits = std::span(low_bits_).subspan(block.entries.begin, block.entries.size());
    workspace.next.assign(lines.size(), 0);
    const auto next_of = [next = workspace.next.data(), first = lines.begin](LowBits low) {
      return next + static_cast<LowBits>(low - first);
    };
    for (const LowBits low : low_bits) ++*next_of(low);
    for (Index k = 0, start = 0; k < lines.size(); ++k) {
      set_index(job_.output.starts, lines.begin + k, block.entries.begin + start);
      start += std::exchange(workspace.next[k], start);
    }
    if (lines.size() == 1 || low_bits.empty()) return;

    with_indices(job_.output.indices, [&](auto* indices) {
      with_values(job_.values, [&](const auto*, auto* values) {
        reorder(block.entries, low_bits.data(), next_of, indices, values, workspace.sorted);
      });
    });
  }

  /// Sorts into `room`, which stays in cache from block to block, and copies back.
  template <class NextOf, class Out, class Value>
  static void reorder(Range entries, const LowBits* low_bits, NextOf next_of, Out* indices,
                      Value* values, Array<std::byte>& room) {
    constexpr Index value_bytes = std::is_empty_v<Value> ? 0 : sizeof(Value);
    const Index count = entries.size();
    const Index bytes = count * (Index{sizeof(Out)} + value_bytes);
    if (std::ssize(room) < bytes) room.resize(bytes);
    auto* const sorted_indices = reinterpret_cast<Out*>(room.data());
    auto* const sorted_values = reinterpret_cast<Value*>(sorted_indices + count);
    for (Index k = 0; k < count; ++k) {
      const Index target = (*next_of(low_bits[k]))++;
      sorted_indices[target] = indices[entries.begin + k];
      move_value(values, entries.begin + k, sorted_values, target);
    }
    std::copy_n(sorted_indices, count, indices + entries.begin);
    if constexpr (value_bytes > 0) std::copy_n(sorted_values, count, values + entries.begin);
  }

  const Job& job_;
  int shift_;
  Array<LowBits> low_bits_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> block_of_;  ///< each group
};

Index total_width(std::span<const Bounds> bounds) {
  Index total = 0;
  for (const auto [least, greatest] : bounds) total += greatest - least + 1;
  return total;
}

}  // namespace

bool has_locality(IndexArray indices, Index entries) {
  constexpr Index run = 1 << 14;
  constexpr int neighbour_bits = 3;
  constexpr int hash_bits = 16;
  if (entries < 4 * run) return true;
  const Index samples = std::min<Index>(entries / (4 * run), 16);
  Index places = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    std::bitset<1 << hash_bits> seen;
    const Index first = even_part(entries, samples, sample).begin + run;
    for (Index k = first; k < first + run; ++k) {
      const auto place = static_cast<std::uint64_t>(index_at(indices, k)) >> neighbour_bits;
      seen[place * 0x9e3779b97f4a7c15 >> (64 - hash_bits)] = true;  // Fibonacci hashing
    }
    places += static_cast<Index>(seen.count());
  }
  return places < samples * run / 5;
}

MatrixTransposer::MatrixTransposer(const CompressedPattern& pattern, int threads)
    : pattern_(pattern),
      entries_(index_at(pattern.starts, pattern.lines)),
      threads_(threads_for(entries_, threads)),
      bounds_(threads_),
      is_local_(has_locality(pattern.indices, entries_)) {
  for_each_task(threads_, threads_, [&](Index part, int) {
    bounds_[part] = bounds_of(pattern_.indices, even_part(entries_, threads_, part));
  });
}

bool MatrixTransposer::has_valid_indices() const {
  return std::ranges::all_of(bounds_, [&](Bounds b) { return b.are_below(pattern_.length); });
}

/// The limit keeps the counters from growing as threads x length.
bool MatrixTransposer::goes_directly() const {
  return is_local_ && total_width(bounds_) <= 2 * pattern_.length + entries_ / 4;
}

double MatrixTransposer::scratch_bytes(Index entry_bytes) const {
  if (goes_directly()) return real_product(total_width(bounds_) + pattern_.length / 2048, 8);
  const Index groups = (pattern_.length >> BlockedTransposition::group_shift(pattern_.length)) + 1;
  const Index counters = 2 * groups + std::min(pattern_.length, BlockedTransposition::widest_block);
  // At worst a few blocks have all the entries, and are all being sorted at once.
  return real_product(entries_, 2 + entry_bytes) + real_product(threads_, counters, 8);
}

void MatrixTransposer::run(const CompressedOutput& output, const MovedValues& values,
                           const Poll& poll) const {
  const Job job{pattern_, output, values, entries_, threads_, bounds_};
  prepare_output({&output.indices, 1}, values, entries_);
  if (goes_directly()) {
    transpose_directly(job, poll);
  } else {
    BlockedTransposition(job).run(poll);
  }
  set_index(output.starts, pattern_.length, entries_);
}

}  // namespace yoke::transpose
