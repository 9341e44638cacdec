#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/array.hpp"
#include "core/parallel.hpp"
#include "sparse/transpose/arrays.hpp"

namespace yoke::transpose {

/// The counters of a parallel counting sort. Each part of the entries has one for every key within
/// its own bounds, so the parts of a banded matrix have about one for each key between them.
class PartCounters {
 public:
  /// An entry's key is its index without the lowest `shift` bits. `bounds` are of the indices.
  PartCounters(IndexArray indices, Index entries, std::span<const Bounds> bounds, int shift)
      : parts_(bounds.size()) {
    const auto parts = static_cast<int>(bounds.size());
    for_each_task(parts, parts, [&](Index k, int) {
      Part& part = parts_[k];
      part.keys = {bounds[k].least >> shift, (bounds[k].greatest >> shift) + 1};
      part.counters.assign(part.keys.size(), 0);
      with_indices(indices, [&](const auto* typed) {
        count(typed, even_part(entries, parts, k), shift, part.keys.begin, part.counters);
      });
    });
  }

  /// The keys of a part, and its counters, of which the first is for the first key.
  [[nodiscard]] Range keys(Index part) const { return parts_[part].keys; }
  Index* counters(Index part) { return parts_[part].counters.data(); }

  /// The entries that a part has with these keys.
  [[nodiscard]] Index total(Index part, Range keys) const {
    Index sum = 0;
    parts_[part].for_each(keys, [&](Index, Index slot) { sum += parts_[part].counters[slot]; });
    return sum;
  }

  [[nodiscard]] Index total(Range keys) const {
    Index sum = 0;
    for (Index part = 0; part < std::ssize(parts_); ++part) sum += total(part, keys);
    return sum;
  }

  /// Turns each count of `keys` into the place of the first of those entries, and notes in `starts`
  /// where each key begins. The first begins at `start`.
  void counts_to_places(Range keys, Index start, IndexOutput starts) {
    std::vector<Index> next(keys.size());
    for (const Part& part : parts_) {
      part.for_each(keys,
                    [&](Index key, Index slot) { next[key - keys.begin] += part.counters[slot]; });
    }
    for (Index key = keys.begin; key < keys.end; ++key) {
      set_index(starts, key, start);
      start += std::exchange(next[key - keys.begin], start);
    }
    for (Part& part : parts_) {
      part.for_each(keys, [&](Index key, Index slot) {
        Index& place = next[key - keys.begin];
        place += std::exchange(part.counters[slot], place);
      });
    }
  }

 private:
  struct Part {
    Range keys;
    Array<Index> counters;

    /// Calls `visit(key, slot)` for those of `wanted` that have a counter here.
    template <class Visit>
    void for_each(Range wanted, Visit visit) const {
      const Index first = keys.begin;
      const Index end = std::min(wanted.end, keys.end);
      for (Index key = std::max(wanted.begin, first); key < end; ++key) visit(key, key - first);
    }
  };

  template <class Int>
  static void count(const Int* indices, Range entries, int shift, Index first,
                    std::span<Index> counters) {
    for (Index k = entries.begin; k < entries.end; ++k) ++counters[(indices[k] >> shift) - first];
  }

  std::vector<Part> parts_;
};

}  // namespace yoke::transpose
