// A leaf is small enough for its elimination graph to be a matrix of bits. Degrees are then exact,
// and eliminating a vertex is an OR of its row into its neighbours'.

#include "sparse/ordering/nd/leaf.hpp"

#include <bit>

#include "sparse/ordering/nd/bucket_queue.hpp"

namespace yoke::ordering::nd {
namespace {

using Word = std::uint64_t;

/// Numbers vertices in the order in which they are first looked up.
class LocalNumbers {
 public:
  explicit LocalNumbers(Index most)
      : bits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(2 * most)))),
        table_(Index{1} << bits_, Slot{none, 0}) {}

  Vertex operator[](Vertex v) {
    std::size_t at = (v * std::uint64_t{0x9e37'79b9'7f4a'7c15}) >> (64 - bits_);
    for (; table_[at].vertex != v; at = (at + 1) & (table_.size() - 1)) {
      if (table_[at].vertex == none) return (table_[at] = {v, count_++}).number;
    }
    return table_[at].number;
  }
  [[nodiscard]] Vertex count() const { return count_; }

 private:
  struct Slot {
    Vertex vertex;
    Vertex number;
  };

  int bits_;
  Scratch<Slot> table_;
  Vertex count_ = 0;
};

struct Summary {
  int count = 0;
  Word hash = 0;
};

/// row = (row | pivot) & live
#ifdef __x86_64__
[[gnu::target_clones("popcnt", "default")]]
#endif
Summary absorb(Word* __restrict row, const Word* pivot, const Word* live, Index words) {
  Summary summary{0, 0};  // Clang emits no constructor that only clones call
  for (Index k = 0; k < words; ++k) {
    row[k] = (row[k] | pivot[k]) & live[k];
    summary.count += std::popcount(row[k]);
    summary.hash = std::rotl(summary.hash, 7) + row[k];
  }
  return summary;
}

class Elimination {
 public:
  Elimination(const FineMesh& whole, std::span<const Vertex> vertices)
      : n_(static_cast<Vertex>(vertices.size())), states_(n_) {
    Index edges = 0;
    for (const Vertex v : vertices) edges += whole[v].degree;
    LocalNumbers numbers(std::min<Index>(n_ + edges, whole.size()));
    for (const Vertex v : vertices) numbers[v];
    Scratch<Vertex> local(edges);
    Vertex* next = local.data();
    for (const Vertex v : vertices) {
      for (const Vertex u : whole[v]) *next++ = numbers[u];
    }

    words_ = ceil_div(numbers.count(), 64);
    bits_.assign((n_ + 2) * words_, 0);
    live_ = row(n_);
    heads_ = row(n_ + 1);
    std::fill_n(live_, words_, ~Word{0});
    queue_.clear();
    next = local.data();
    for (Vertex v = 0; v < n_; ++v) {
      const Vertex degree = whole[vertices[v]].degree;
      for (const Vertex u : std::span(std::exchange(next, next + degree), degree)) flip(row(v), u);
      flip(row(v), v);
      flip(heads_, v);
      states_[v] = {.count = degree + 1, .size = 1, .next = none, .last = v, .bucket = -1};
      rate(v, 1);
    }
    twin_table_.fill(0);
  }

  Scratch<Vertex> run() && {
    order_.reserve(n_);
    while (std::ssize(order_) < n_) {
      const auto [v, bucket] = queue_.pop();
      if (states_[v].bucket == bucket) eliminate(v);
    }
    return std::move(order_);
  }

 private:
  /// A supervariable: one vertex represents a group of indistinguishable ones, eliminated together.
  struct State {
    int count;  ///< of its row, with the group itself
    int size;
    Vertex next;
    Vertex last;
    int bucket;  ///< -1 once it represents no group
  };

  Word* row(Vertex v) { return bits_.data() + v * words_; }
  static void flip(Word* bits, Vertex v) { bits[v >> 6] ^= Word{1} << (v & 63); }

  /// Rothberg and Eisenstat's approximate mean fill: the pairs of its neighbours, less those within
  /// the latest clique, for each vertex of the group.
  void rate(Vertex v, int clique) {
    State& state = states_[v];
    const auto outside = static_cast<float>(state.count - state.size);
    const auto joined = static_cast<float>(clique - state.size);
    const float fill =
        (outside * (outside - 1) - joined * (joined - 1)) / static_cast<float>(state.size);
    state.bucket = BucketQueue::bucket_of(-fill);
    queue_.push(v, state.bucket);
  }

  void retire(Vertex v) {
    flip(heads_, v);
    states_[v].bucket = -1;
  }

  void emit(Vertex head) {
    retire(head);
    for (Vertex v = head; v != none; v = states_[v].next) {
      order_.push_back(v);
      flip(live_, v);
    }
  }

  void eliminate(Vertex pivot) {
    emit(pivot);
    const int clique = states_[pivot].count - states_[pivot].size;
    neighbours_.clear();
    for (Index k = 0; k * 64 < n_; ++k) {
      for (Word bits = row(pivot)[k] & heads_[k]; bits != 0; bits &= bits - 1) {
        neighbours_.push_back(static_cast<Vertex>(64 * k + std::countr_zero(bits)));
      }
    }
    for (const Vertex v : neighbours_) {
      const Summary summary = absorb(row(v), row(pivot), live_, words_);
      states_[v].count = summary.count;
      Vertex& twin = twin_table_[(summary.hash * 0x9e37'79b9'7f4a'7c15) >> 56];
      if (twin < v && states_[twin].count == summary.count && states_[twin].bucket >= 0 &&
          std::equal(row(v), row(v) + words_, row(twin))) {
        merge(v, twin);
      } else {
        twin = v;
      }
    }
    // Those with no neighbour outside the clique cause no fill.
    int gone = 0;
    for (const Vertex v : neighbours_) {
      if (states_[v].bucket < 0 || states_[v].count != clique) continue;
      gone += states_[v].size;
      emit(v);
    }
    for (const Vertex v : neighbours_) {
      if (states_[v].bucket < 0) continue;
      states_[v].count -= gone;
      rate(v, clique - gone);
    }
  }

  void merge(Vertex v, Vertex into) {
    retire(v);
    State& head = states_[into];
    states_[head.last].next = v;
    head.last = states_[v].last;
    head.size += states_[v].size;
  }

  Vertex n_;
  Index words_ = 0;
  Scratch<Word> bits_;  ///< a row for each vertex of the leaf, which includes itself
  Word* live_ = nullptr;
  Word* heads_ = nullptr;
  Scratch<State> states_;
  BucketQueue queue_;
  Scratch<Vertex> neighbours_;
  std::array<Vertex, 256> twin_table_;  ///< the last vertex whose row had each hash
  Scratch<Vertex> order_;
};

}  // namespace

void order_leaf(const FineMesh& whole, std::span<Vertex> vertices) {
  if (vertices.size() < 2) return;
  Scratch<Vertex> order = Elimination(whole, vertices).run();
  for (Vertex& v : order) v = vertices[v];
  std::ranges::copy(order, vertices.begin());
}

}  // namespace yoke::ordering::nd
