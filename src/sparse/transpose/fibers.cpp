#include "sparse/transpose/fibers.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/array.hpp"
#include "core/parallel.hpp"

namespace yoke::transpose {
namespace {

/// Replaces each of some rising nodes by its parent, which is one of `parents`.
void climb(IndexArray starts, Index parents, std::span<Index> nodes) {
  with_indices(starts, [=](const auto* typed) {
    Index parent = std::upper_bound(typed, typed + parents, nodes.front()) - typed - 1;
    for (Index& node : nodes) {
      while (typed[parent + 1] <= node) ++parent;
      node = parent;
    }
  });
}

void copy_indices(IndexArray indices, std::span<const Index> nodes, IndexOutput to, Index first) {
  with_indices(indices, [&](const auto* from) {
    with_indices(to, [&](auto* typed) {
      for (Index k = 0; k < std::ssize(nodes); ++k) set_index(typed, first + k, from[nodes[k]]);
    });
  });
}

/// Each entry's fork is the first level on which it leaves the path of the entry before it. It
/// opens a node on that level and on all below. A duplicate forks on the last.
class Forks {
 public:
  Forks(std::span<const IndexArray> inner, Index entries) : inner_(inner), forks_(entries) {}

  void find(Range entries) {
    std::uint8_t* const forks = forks_.data();
    std::fill_n(forks + entries.begin, entries.size(), inner_.size());
    for (auto level = static_cast<std::uint8_t>(inner_.size()); level-- > 0;) {
      with_indices(inner_[level], [=](const auto* at) {
        for (Index k = std::max<Index>(entries.begin, 1); k < entries.end; ++k) {
          forks[k] = at[k] == at[k - 1] ? forks[k] : level;
        }
      });
    }
    if (entries.begin == 0 && !entries.empty()) forks[0] = 0;
  }

  [[nodiscard]] Index count_nodes(Range entries, Index level) const {
    return std::count_if(forks_.begin() + entries.begin, forks_.begin() + entries.end,
                         [level](std::uint8_t fork) { return fork <= level; });
  }

  /// Writes the nodes that these entries open on a level. The first is number `node`, and the first
  /// that they open on the next level is number `child`.
  void write_nodes(Range entries, Index level, Index node, Index child,
                   const FiberOutput& output) const {
    for (Index k = entries.begin; k < entries.end; ++k) {
      if (forks_[k] <= level) {
        set_index(output.indices[level], node, index_at(inner_[level], k));
        set_index(output.starts[level], node++, child);
      }
      child += Index{forks_[k] <= level + 1};
    }
  }

 private:
  std::span<const IndexArray> inner_;
  Array<std::uint8_t> forks_;
};

bool is_wide(Index length) {
  return length > std::numeric_limits<std::int32_t>::max();
}

IndexArray read_only(IndexOutput indices) {
  return with_indices(indices, [](const auto* typed) -> IndexArray { return typed; });
}

void expand_fibers(const FiberPattern& pattern, std::span<const IndexOutput> inner, int threads) {
  for_each_range(pattern.nodes.back(), threads, [&](Range entries) {
    constexpr Index batch = 1024;
    std::array<Index, batch> room;
    for (Index first = entries.begin; first < entries.end; first += batch) {
      const auto ancestors = std::span(room).first(std::min(batch, entries.end - first));
      std::iota(ancestors.begin(), ancestors.end(), first);
      for (Index level = std::ssize(inner) - 1; level >= 0; --level) {
        climb(pattern.starts[level], pattern.nodes[level], ancestors);
        copy_indices(pattern.indices[level], ancestors, inner[level], first);
      }
    }
  });
}

void compress_fibers(std::span<const IndexArray> inner, Index entries, const FiberOutput& output,
                     int threads) {
  const Index last = std::ssize(inner);
  const int parts = threads_for(entries, threads);
  Forks forks(inner, entries);
  // firsts[level][part] becomes the number of the first node that the part opens on the level.
  std::vector firsts(last + 1, std::vector<Index>(parts + 1));
  for_each_task(parts, parts, [&](Index part, int) {
    const Range own = even_part(entries, parts, part);
    forks.find(own);
    for (Index level = 0; level <= last; ++level) {
      firsts[level][part] = forks.count_nodes(own, level);
    }
  });
  for (Index level = 0; level <= last; ++level) {
    sizes_to_starts(firsts[level], 1);
    output.nodes[level] = firsts[level].back();
  }
  for (Index level = 0; level < last; ++level) {
    for_each_task(parts, parts, [&](Index part, int) {
      forks.write_nodes(even_part(entries, parts, part), level, firsts[level][part],
                        firsts[level + 1][part], output);
    });
    set_index(output.starts[level], firsts[level].back(), firsts[level + 1].back());
  }
}

}  // namespace

double FiberCoordinates::bytes(const FiberJob& job) {
  Index entry_bytes = 1;  // its fork
  for (std::size_t level = 0; level + 1 < job.modes.size(); ++level) {
    entry_bytes += (is_wide(job.pattern.shape[level]) ? 8 : 4) +
                   (is_wide(job.pattern.shape[job.modes[level]]) ? 8 : 4);
  }
  return real_product(entries_of(job), entry_bytes);
}

FiberCoordinates::FiberCoordinates(const FiberJob& job) : job_(job) {
  for (std::size_t level = 0; level + 1 < job.modes.size(); ++level) {
    from_.push_back(read_only(expanded_.emplace_back(make_room(job.pattern.shape[level]))));
    to_.push_back(make_room(job.pattern.shape[job.modes[level]]));
  }
  from_.push_back(job.pattern.indices.back());
  to_.push_back(job.output.indices.back());
}

IndexOutput FiberCoordinates::make_room(Index length) {
  if (is_wide(length)) return wide_.emplace_back(entries_of(job_)).data();
  return narrow_.emplace_back(entries_of(job_)).data();
}

void FiberCoordinates::expand(int threads) const {
  expand_fibers(job_.pattern, expanded_, threads);
}

TensorJob FiberCoordinates::sort() const {
  return {{job_.pattern.shape, entries_of(job_), from_}, job_.modes, to_, job_.values};
}

void FiberCoordinates::compress(int threads) const {
  std::vector<IndexArray> inner(expanded_.size());
  std::transform(to_.begin(), to_.end() - 1, inner.begin(), read_only);
  compress_fibers(inner, entries_of(job_), job_.output, threads);
}

}  // namespace yoke::transpose
