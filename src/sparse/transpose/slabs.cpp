#include "sparse/transpose/slabs.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/array.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace yoke::transpose {
namespace {

using SlabNumber = std::uint16_t;

/// Whether one entry comes before another in the result.
struct Precedes {
  const TensorJob& job;

  bool operator()(Index a, Index b) const {
    for (const int mode : job.modes) {
      const IndexArray at = job.pattern.coordinates[mode];
      if (index_at(at, a) != index_at(at, b)) return index_at(at, a) < index_at(at, b);
    }
    return a < b;
  }
};

/// The first entry of each slab but the first. With s samples a slab's size varies by 1 / sqrt(s).
std::vector<Index> choose_pivots(const TensorJob& job, std::span<const double> cuts) {
  const Index entries = job.pattern.entries;
  std::vector<Index> sample(std::min(entries, 1024 * (std::ssize(cuts) + 4)));
  SplitMix random(1);
  for (Index k = 0; k < std::ssize(sample); ++k) {
    const Range stratum = even_part(entries, std::ssize(sample), k);
    sample[k] = stratum.begin + static_cast<Index>(random.below(stratum.size()));
  }
  std::ranges::sort(sample, Precedes{job});
  std::vector<Index> pivots(cuts.size());
  std::ranges::transform(cuts, pivots.begin(), [&](double cut) {
    return sample[std::min(static_cast<std::size_t>(cut * static_cast<double>(sample.size())),
                           sample.size() - 1)];
  });
  return pivots;
}

/// Finds the slab of each of some entries, and counts them. The first mode nearly always decides.
void assign(const TensorJob& job, std::span<const Index> pivots, Range entries, SlabNumber* slab_of,
            std::span<Index> counts) {
  with_indices(job.pattern.coordinates[job.modes[0]], [&](const auto* first_mode) {
    std::vector<Index> keys(pivots.size());
    std::ranges::transform(pivots, keys.begin(), [&](Index pivot) { return first_mode[pivot]; });
    for (Index k = entries.begin; k < entries.end; ++k) {
      Index slab = first_not(std::ssize(keys), [&](Index p) { return keys[p] < first_mode[k]; });
      if (slab < std::ssize(keys) && keys[slab] == first_mode[k]) {
        slab = std::upper_bound(pivots.begin() + slab, pivots.end(), k, Precedes{job}) -
               pivots.begin();
      }
      slab_of[k] = static_cast<SlabNumber>(slab);
      ++counts[slab];
    }
  });
}

void scatter(const TensorJob& job, Range entries, const SlabNumber* slab_of,
             std::span<Index> next) {
  constexpr Index batch = 1024;
  std::array<Index, batch> targets;
  for (Index first = entries.begin; first < entries.end; first += batch) {
    const Index count = std::min(batch, entries.end - first);
    for (Index k = 0; k < count; ++k) targets[k] = next[slab_of[first + k]]++;
    for (std::size_t mode = 0; mode < job.modes.size(); ++mode) {
      with_indices(job.pattern.coordinates[job.modes[mode]], [&](const auto* from) {
        with_indices(job.output[mode], [&](auto* to) {
          for (Index k = 0; k < count; ++k) set_index(to, targets[k], from[first + k]);
        });
      });
    }
    with_values(job.values, [&](const auto* from, auto* to) {
      for (Index k = 0; k < count; ++k) move_value(from, first + k, to, targets[k]);
    });
  }
}

}  // namespace

Slabs::Slabs(const TensorJob& job, std::span<const double> cuts, int threads)
    : starts_(cuts.size() + 2) {
  const Index entries = job.pattern.entries;
  const std::vector<Index> pivots = choose_pivots(job, cuts);
  const int parts = threads_for(entries, threads);
  Array<SlabNumber> slab_of(entries);
  constexpr Index padding = 16;  // keeps the threads' counters off each other's cache lines
  std::vector places(parts, std::vector<Index>(count() + padding));
  for_each_task(parts, parts, [&](Index part, int) {
    assign(job, pivots, even_part(entries, parts, part), slab_of.data(), places[part]);
  });
  for (Index slab = 0, place = 0; slab < count(); starts_[++slab] = place) {
    for (std::vector<Index>& own : places) place += std::exchange(own[slab], place);
  }
  for_each_task(parts, parts, [&](Index part, int) {
    scatter(job, even_part(entries, parts, part), slab_of.data(), places[part]);
  });
}

InPlaceJob::InPlaceJob(const TensorJob& whole, Range entries)
    : entries_(entries.size()), modes_(whole.modes.size()), values_(whole.values) {
  std::iota(modes_.begin(), modes_.end(), 0);
  for (const int k : modes_) {
    shape_.push_back(whole.pattern.shape[whole.modes[k]]);
    with_indices(whole.output[k], [&](auto* mode) {
      from_.emplace_back(mode + entries.begin);
      to_.emplace_back(mode + entries.begin);
    });
  }
  values_.from = values_.to = static_cast<std::byte*>(values_.to) + entries.begin * values_.bytes;
}

}  // namespace yoke::transpose
