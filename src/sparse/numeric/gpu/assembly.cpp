// Threads take runs of the supernodes that are updated, twice: to count what each run adds to each
// list and each scatter, and then to write it.

#include "sparse/numeric/gpu/assembly.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "core/lists.hpp"

namespace yoke::sparse::gpu {
namespace {

class AssemblyLister {
 public:
  AssemblyLister(const Symbolic& symbolic, Index scatters, Plan& plan, int threads)
      : symbolic_(symbolic),
        plan_(plan),
        lists_(plan.lists),
        threads_(threads),
        // A path-shaped tree has nearly as many scatters as terms, so limit the runs: each needs a
        // counter per scatter.
        runs_(std::clamp<Index>(plan.sum_count / (scatters + 1), 1, 2 * parts_for(threads) - 1)),
        scatters_(scatters),
        shares_(std::ssize(runs_) * scatters),
        positions_(Index{threads} * symbolic.n()) {}

  void list(std::span<const Band> bands) {
    sort_by_source(bands);
    for_each_run([&](Index run, int) { count(run); });
    make_room();
    for_each_run([&](Index run, int thread) { write(run, thread); });
  }

 private:
  /// A run's counts for the per-column lists, later replaced by its offsets in them.
  struct Run {
    Index places = 0;
    Index sums = 0;
  };

  /// Likewise, to one scatter.
  struct Share {
    Index targets;
    Index terms;
    Vertex last_column;
  };

  /// The contribution of one off-diagonal row of a source supernode to the column of the same
  /// index.
  struct Contribution {
    Term term;
    Index sum;
    int scatter;
  };

  /// One item per contribution to a supernode, sorted by column and then by source.
  template <class Item>
  struct Columns {
    Array<Index> starts;
    Array<Item> items;

    [[nodiscard]] std::span<const Item> at(int column) const {
      return {items.data() + starts[column], items.data() + starts[column + 1]};
    }
  };

  /// The last supernodes have the longest updates, so they start first.
  template <class Visit>
  void for_each_run(Visit visit) const {
    for_each_task(std::ssize(runs_), threads_,
                  [&](Index k, int thread) { visit(std::ssize(runs_) - 1 - k, thread); });
  }

  [[nodiscard]] Range supernodes_of(Index run) const {
    return balanced_part(symbolic_.update_starts, std::ssize(runs_), run);
  }

  std::span<Share> shares_of(Index run) {
    return std::span(shares_).subspan(run * scatters_, scatters_);
  }

  void sort_by_source(std::span<const Band> bands) {
    const int threads = threads_for(std::ssize(bands), threads_);
    const Parts parts{std::vector<Range>(threads, {0, symbolic_.count()}), std::ssize(bands)};
    fill_lists(symbolic_.count(), parts, threads, band_starts_, bands_, [&](Index part, auto emit) {
      const Range range = even_part(std::ssize(bands), threads, part);
      for (const Band& band : bands.subspan(range.begin, range.size())) emit(band.source, band);
    });
  }

  /// Inlined by force, or GCC drops the call.
  [[gnu::always_inline]] void prefetch_after(const Update& update) const {
    if (symbolic_.updates.data() + symbolic_.updates.size() - &update <= 8) return;
    __builtin_prefetch(&lists_.nodes[(&update)[8].source]);
    __builtin_prefetch(&band_starts_[(&update)[8].source]);
    const Update& soon = (&update)[4];
    __builtin_prefetch(&symbolic_.rows[lists_.nodes[soon.source].first_row + soon.begin]);
    __builtin_prefetch(&bands_[band_starts_[soon.source]]);
  }

  /// Sorts `keep(contribution)` into the columns of a supernode. The places of the updates' rows
  /// follow each other from `place`, and their end is returned.
  template <class Item, class Keep>
  Index collect(Vertex s, Index place, Columns<Item>& columns, Keep keep) const {
    const Node target = lists_.nodes[s];
    Index end_place = place;
    fill_lists(target.width, columns.starts, columns.items, [&](auto emit) {
      end_place = place;
      for (const Update& update : symbolic_.updates_to(s)) {
        prefetch_after(update);
        const auto [source, begin, end] = update;
        const Node node = lists_.nodes[source];
        const Vertex* const rows = symbolic_.rows.data() + node.first_row;
        const Index first_place = end_place - begin;
        end_place += node.below - begin;
        const Band* next = &bands_[band_starts_[source]];
        for (int j = begin; j < end;) {
          const Band band = *next++;
          for (; j < std::min(end, band.first + band.cols); ++j) {
            const int diagonal = band.offset + (j - band.first) * (band.stride + 1);
            const Term term{first_place + j, diagonal, node.below - j};
            emit(rows[j] - target.first,
                 keep(Contribution{term, node.first_sum + j, band.scatter}));
          }
        }
      }
    });
    return end_place;
  }

  void count(Index run) {
    const std::span<Share> shares = shares_of(run);
    std::ranges::fill(shares, Share{0, 0, none});
    const Range range = supernodes_of(run);
    Columns<int> scatters;
    Run size;
    for (auto s = static_cast<Vertex>(range.begin); s < range.end; ++s) {
      if (symbolic_.updates_to(s).empty()) continue;
      const Node node = lists_.nodes[s];
      size.places =
          collect(s, size.places, scatters, [](const Contribution& a) { return a.scatter; });
      size.sums += std::ssize(scatters.items);
      for (int j = 0; j < node.width; ++j) {
        for (const int scatter : scatters.at(j)) {
          Share& share = shares[scatter];
          share.targets += std::exchange(share.last_column, node.first + j) != node.first + j;
          ++share.terms;
        }
      }
    }
    runs_[run] = size;
  }

  void make_room() {
    Run total;
    for (Run& run : runs_) {
      const Run size = std::exchange(run, total);
      total = {total.places + size.places, total.sums + size.sums};
    }
    Share next{0, 0, none};
    Index scatter = 0;
    for (Launch& launch : plan_.launches) {
      if (launch.kind != Launch::Kind::scatter) continue;
      launch.blocks.begin = next.targets;
      for (Index run = 0; run < std::ssize(runs_); ++run) {
        const Share size = std::exchange(shares_of(run)[scatter], next);
        next.targets += size.targets;
        next.terms += size.terms;
      }
      launch.blocks.end = next.targets;
      ++scatter;
    }
    lists_.places.resize(total.places);
    lists_.row_sums.resize(total.sums);
    lists_.row_starts.resize(symbolic_.n() + 1);
    lists_.row_starts.back() = total.sums;
    lists_.terms.resize(next.terms);
    lists_.targets.resize(next.targets + 1);
    lists_.targets.back() = {0, next.terms};
  }

  void write(Index run, int thread) {
    const std::span<Share> shares = shares_of(run);
    const Range range = supernodes_of(run);
    Columns<Contribution> contributions;
    Run at = runs_[run];
    for (auto s = static_cast<Vertex>(range.begin); s < range.end; ++s) {
      const Node node = lists_.nodes[s];
      if (symbolic_.updates_to(s).empty()) {
        std::fill_n(&lists_.row_starts[node.first], node.width, at.sums);
        continue;
      }
      collect(s, at.places, contributions, std::identity());
      for (int j = 0; j < node.width; ++j) {
        lists_.row_starts[node.first + j] = at.sums;
        for (const Contribution& contribution : contributions.at(j)) {
          Share& share = shares[contribution.scatter];
          if (std::exchange(share.last_column, node.first + j) != node.first + j) {
            lists_.targets[share.targets++] = {node.offset + Index{j} * node.stride, share.terms};
          }
          lists_.terms[share.terms++] = contribution.term;
          lists_.row_sums[at.sums++] = contribution.sum;
        }
      }
      at.places = write_places(s, at.places, &positions_[Index{thread} * symbolic_.n()]);
    }
  }

  /// For each update to a supernode, the places of its rows in the panel. Returns their end.
  Index write_places(Vertex s, Index first, Vertex* positions) {
    const Supernode& target = symbolic_.supernodes[s];
    symbolic_.mark_positions(target, {0, target.height()}, positions);
    int* place = lists_.places.data() + first;
    for (const Update& update : symbolic_.updates_to(s)) {
      const Node node = lists_.nodes[update.source];
      const Vertex* const rows = symbolic_.rows.data() + node.first_row;
      for (int i = update.begin; i < node.below; ++i) *place++ = positions[rows[i]];
    }
    return place - lists_.places.data();
  }

  const Symbolic& symbolic_;
  Plan& plan_;
  Lists& lists_;
  int threads_;
  std::vector<Run> runs_;
  Index scatters_;
  Array<Share> shares_;
  Array<Vertex> positions_;  ///< for each thread
  Array<Index> band_starts_;
  Array<Band> bands_;
};

}  // namespace

void list_assembly(const Symbolic& symbolic, std::span<const Band> bands, Index scatters,
                   Plan& plan, int threads) {
  AssemblyLister(symbolic, scatters, plan, threads).list(bands);
}

}  // namespace yoke::sparse::gpu
