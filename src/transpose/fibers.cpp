#include "transpose/fibers.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/array.hpp"
#include "core/parallel.hpp"
#include "transpose/tensor.hpp"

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

/// Room for the coordinates of every mode but the last, in 32 bits where that is enough.
class InnerCoordinates {
 public:
  static double bytes(std::span<const Index> shape, Index entries) {
    Index sum = 0;
    for (const Index length : shape.first(shape.size() - 1)) sum += is_wide(length) ? 8 : 4;
    return real_product(entries, sum);
  }

  InnerCoordinates(std::span<const Index> shape, Index entries) {
    for (const Index length : shape.first(shape.size() - 1)) {
      if (is_wide(length)) {
        add(wide_.emplace_back(entries).data());
      } else {
        add(narrow_.emplace_back(entries).data());
      }
    }
  }

  [[nodiscard]] const std::vector<IndexOutput>& outputs() const { return outputs_; }
  [[nodiscard]] const std::vector<IndexArray>& inputs() const { return inputs_; }

 private:
  static bool is_wide(Index length) { return length > std::numeric_limits<std::int32_t>::max(); }

  template <class Int>
  void add(Int* mode) {
    outputs_.emplace_back(mode);
    inputs_.emplace_back(mode);
  }

  std::vector<Array<std::int32_t>> narrow_;
  std::vector<Array<Index>> wide_;
  std::vector<IndexOutput> outputs_;
  std::vector<IndexArray> inputs_;
};

std::vector<Index> permuted(std::span<const Index> shape, std::span<const int> modes) {
  std::vector<Index> lengths(modes.size());
  std::ranges::transform(modes, lengths.begin(), [shape](int mode) { return shape[mode]; });
  return lengths;
}

template <class Item>
std::vector<Item> followed_by(std::vector<Item> items, Item last) {
  items.push_back(last);
  return items;
}

}  // namespace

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

double bytes_to_permute_fibers(const FiberPattern& pattern, std::span<const int> modes) {
  const Index entries = pattern.nodes.back();
  return InnerCoordinates::bytes(pattern.shape, entries) + bytes_to_permute_modes(entries) +
         InnerCoordinates::bytes(permuted(pattern.shape, modes), entries);
}

void permute_fibers(const FiberPattern& pattern, std::span<const int> modes,
                    const FiberOutput& output, const MovedValues& values, int threads,
                    const Poll& poll) {
  const Index entries = pattern.nodes.back();
  const InnerCoordinates expanded(pattern.shape, entries);
  expand_fibers(pattern, expanded.outputs(), threads);

  const InnerCoordinates sorted(permuted(pattern.shape, modes), entries);
  const std::vector<IndexArray> from = followed_by(expanded.inputs(), pattern.indices.back());
  const std::vector<IndexOutput> to = followed_by(sorted.outputs(), output.indices.back());
  permute_modes({pattern.shape, entries, from}, modes, to, values, threads,
                [&](double fraction) { poll(0.1 + 0.8 * fraction); });

  compress_fibers(sorted.inputs(), entries, output, threads);
}

}  // namespace yoke::transpose
