#pragma once

// Counting sorts of items into lists: list k is from starts[k] to starts[k + 1].

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/array.hpp"
#include "core/parallel.hpp"

namespace yoke {

/// Sorts items into `count` lists, keeping their order.
/// `for_each(emit)` calls emit(list, item) for every item, and is itself called twice.
template <class Starts, class Items, class ForEach>
void fill_lists(Index count, Starts& starts, Items& items, ForEach for_each) {
  using Item = Items::value_type;
  starts.assign(count + 2, 0);
  for_each([&](Index list, const Item&) { ++starts[list + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  items.resize(starts.back());
  for_each([&](Index list, const Item& item) { items[starts[list + 1]++] = item; });
  starts.pop_back();
}

/// Items that come in parts. Each part's items go only to a known range of lists, its reach.
struct Parts {
  std::vector<Range> reaches;
  Index max_items = 0;  ///< in all parts together
};

namespace detail {

/// A counter for each share of the items and each list within its reach. A share is one part, or a
/// run of them where there would otherwise be many more counters than items.
template <class Counter>
class ListCounters {
 public:
  ListCounters(Index lists, const Parts& parts) : lists_(lists) {
    constexpr Index max_per_item = 4;
    const Index limit = max_per_item * (parts.max_items + lists);
    for (Index run = 1; share_out(parts.reaches, run) > limit;) run *= 2;
    counters_.resize(shares_.back().first + shares_.back().reach.size());
  }

  /// Calls `visit(part, counter_of)` for every part, in order within each share.
  template <class Visit>
  void for_each_part(int threads, bool clear, Visit visit) {
    for_each_task(std::ssize(shares_), threads, [&](Index k, int) {
      const Share& share = shares_[k];
      Counter* const own = counters_.data() + share.first;
      if (clear) std::fill_n(own, share.reach.size(), 0);
      for (Index part = share.parts.begin; part < share.parts.end; ++part) {
        visit(part, [own, first = share.reach.begin](Index list) -> Counter& {
          return own[list - first];
        });
      }
    });
  }

  /// Turns each count into the place of the first of those items.
  void find_starts(Array<Index>& starts, int threads) {
    starts.resize(lists_ + 1);
    const Index blocks = ceil_div(lists_, block_size);
    const auto block = [&](Index k) {
      return Range{k * block_size, std::min((k + 1) * block_size, lists_)};
    };
    for_each_task(blocks, threads, [&](Index k, int) {
      std::fill_n(&starts[block(k).begin], block(k).size(), 0);
      for_each_counter(block(k), [&](Index list, Counter count) { starts[list] += count; });
    });
    sizes_to_starts(starts, threads);
    for_each_task(blocks, threads, [&](Index k, int) {
      std::array<Counter, block_size> next;  // NOLINT: written first
      const Range lists = block(k);
      std::copy_n(&starts[lists.begin], lists.size(), next.begin());
      for_each_counter(lists, [&](Index list, Counter& counter) {
        next[list - lists.begin] += std::exchange(counter, next[list - lists.begin]);
      });
    });
  }

 private:
  static constexpr Index block_size = 2048;

  struct Share {
    Range parts;
    Range reach;
    Index first;  ///< of its counters
  };

  /// Returns the number of counters.
  Index share_out(std::span<const Range> reaches, Index run) {
    shares_.clear();
    Index total = 0;
    for (Index first = 0; first < std::ssize(reaches); first += run) {
      const Range parts{first, std::min(first + run, std::ssize(reaches))};
      Range hull{lists_, 0};
      for (const Range reach : reaches.subspan(first, parts.size())) {
        if (reach.empty()) continue;
        hull = {std::min(hull.begin, reach.begin), std::max(hull.end, reach.end)};
      }
      shares_.push_back({parts, hull.empty() ? Range{} : hull, total});
      total += shares_.back().reach.size();
    }
    return total;
  }

  template <class Visit>
  void for_each_counter(Range lists, Visit visit) {
    for (const auto [parts, reach, first] : shares_) {
      const Index end = std::min(lists.end, reach.end);
      for (Index list = std::max(lists.begin, reach.begin); list < end; ++list) {
        visit(list, counters_[first + list - reach.begin]);
      }
    }
  }

  Index lists_;
  std::vector<Share> shares_;
  Array<Counter> counters_;
};

template <class Counter, class Item, class ForEach>
void fill_lists_by_parts(Index count, const Parts& parts, int threads, Array<Index>& starts,
                         Array<Item>& items, ForEach for_each) {
  ListCounters<Counter> counters(count, parts);
  counters.for_each_part(threads, true, [&](Index part, auto counter_of) {
    for_each(part, [&](Index list, const Item&) { ++counter_of(list); });
  });
  counters.find_starts(starts, threads);
  items.resize(starts.back());
  counters.for_each_part(threads, false, [&](Index part, auto counter_of) {
    for_each(part, [&, to = items.data()](Index list, const Item& item) {
      // Stores leave the core in order, so without this their cache misses would not overlap.
      Item* const place = to + counter_of(list)++;
      __builtin_prefetch(place, 1);
      *place = item;
    });
  });
}

}  // namespace detail

/// The same lists, filled by several threads: `for_each(part, emit)` emits the items of one part.
/// Items go straight to their places, so the only scratch is the counters.
template <class Item, class ForEach>
void fill_lists(Index count, const Parts& parts, int threads, Array<Index>& starts,
                Array<Item>& items, ForEach for_each) {
  if (parts.reaches.size() == 1) {
    fill_lists(count, starts, items, [&](auto emit) { for_each(0, emit); });
  } else if (parts.max_items <= std::numeric_limits<std::uint32_t>::max()) {
    detail::fill_lists_by_parts<std::uint32_t>(count, parts, threads, starts, items, for_each);
  } else {
    detail::fill_lists_by_parts<Index>(count, parts, threads, starts, items, for_each);
  }
}

}  // namespace yoke
