// The analysis gives the same on any number of threads. Every input is large enough to be shared.

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "core/parallel.hpp"
#include "gallery/gallery.hpp"
#include "sparse/numeric/gpu/plan.hpp"
#include "sparse/ordering/methods.hpp"
#include "yoke/error.hpp"

namespace yoke::sparse {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::array thread_counts{2, 5, 16};

/// Expects two lists to agree in these members, or in whole if none is named.
template <class List, class... Member>
void expect_same(const char* name, const List& a, const List& b, Member... member) {
  const auto same = [&](const auto& x, const auto& y) {
    if constexpr (sizeof...(member) == 0) {
      return x == y;
    } else {
      return ((std::invoke(member, x) == std::invoke(member, y)) && ...);
    }
  };
  EXPECT_TRUE(std::ranges::equal(a, b, same)) << name;
}

struct Input {
  std::string name;
  Pattern pattern;
  bool upper = false;
};

Input from_gallery(const std::string& name) {
  const SparseMatrix a = io::generate(io::parse_model(name));
  return {name, checked_pattern(pattern_of(
                    SparseView<double>{a.rows, a.cols, a.starts.data(), a.indices.data()}))};
}

/// Entries in both triangles and in no order, some empty columns, and a few dense rows.
Input scattered(Vertex n, int per_column, bool upper) {
  std::mt19937 random(n);
  Pattern pattern{.rows = n};
  for (Vertex col = 0; col < n; ++col) {
    std::vector<Vertex> rows;
    for (int k = 0; col % 7 != 0 && k < per_column; ++k) {
      rows.push_back(static_cast<Vertex>(k == 0 ? random() % 3 * (n / 2 - 1)
                                                : (col + n - 20 + random() % 40) % n));
    }
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    std::ranges::shuffle(rows, random);
    pattern.indices.insert(pattern.indices.end(), rows.begin(), rows.end());
    pattern.starts.push_back(std::ssize(pattern.indices));
  }
  return {"scattered " + std::to_string(n), pattern, upper};
}

std::vector<Input> inputs() {
  return {from_gallery("plane,grid=130,seed=1"), from_gallery("cube,grid=21"),
          from_gallery("ball26,grid=10,seed=2"), from_gallery("shell,grid=28"),
          from_gallery("plane,grid=50000x1"),    from_gallery("plane,grid=200,r2=0"),
          scattered(20'000, 3, false),           scattered(6000, 12, true)};
}

std::vector<Permutation> orders_of(const ordering::Graph& graph) {
  std::vector<Permutation> orders(2, Permutation(graph.size()));
  std::iota(orders[0].begin(), orders[0].end(), 0);
  std::iota(orders[1].begin(), orders[1].end(), 0);
  std::ranges::shuffle(orders[1], std::mt19937(1));
  if (ordering::has_amd()) orders.push_back(ordering::amd(graph));
  if (ordering::metis_can_order(graph)) orders.push_back(ordering::metis(graph));
  return orders;
}

ordering::Graph graph_of(const Input& input, int threads) {
  return ordering::graph_of_triangle(input.pattern.starts, input.pattern.indices, input.upper,
                                     threads);
}

Symbolic symbolic_of(const Input& input, const EliminationTree& tree, int threads) {
  constexpr Index largest_panel = 100'000;  // splits the widest groups
  const Pattern& pattern = input.pattern;
  const TransposedTriangle mirror =
      transpose_triangle(pattern.starts, pattern.indices, input.upper, threads);
  return build_symbolic({pattern, mirror, input.upper}, amalgamate(tree, threads), largest_panel,
                        threads);
}

/// Calls `visit(input, graph, order)` for every input and order.
template <class Visit>
void for_each_ordered_input(Visit visit) {
  for (const Input& input : inputs()) {
    const ordering::Graph graph = graph_of(input, 1);
    int index = 0;
    for (const Permutation& order : orders_of(graph)) {
      SCOPED_TRACE(input.name + ", order " + std::to_string(index++));
      visit(input, graph, order);
    }
  }
}

TEST(ParallelAnalysis, GivesTheSameGraph) {
  for (const Input& input : inputs()) {
    SCOPED_TRACE(input.name);
    ASSERT_EQ(threads_for(input.pattern.entries() + input.pattern.rows, 2), 2);
    const ordering::Graph serial = graph_of(input, 1);
    for (const int threads : {2, 5, 16, 100}) {
      const ordering::Graph graph = graph_of(input, threads);
      expect_same("starts", graph.starts, serial.starts);
      expect_same("adjacency", graph.indices, serial.indices);
    }
  }
}

TEST(ParallelAnalysis, GivesTheSameTree) {
  for_each_ordered_input([](const Input&, const ordering::Graph& graph, const Permutation& order) {
    const EliminationTree serial = elimination_tree(graph, order, Ordering::amd);
    for (const int threads : thread_counts) {
      const EliminationTree tree = elimination_tree(graph, order, Ordering::amd, threads);
      expect_same("order", tree.order, serial.order);
      expect_same("parent", tree.parent, serial.parent);
      expect_same("first descendant", tree.first_descendant, serial.first_descendant);
      expect_same("earliest", tree.earliest, serial.earliest);
      expect_same("counts", tree.counts, serial.counts);
      EXPECT_EQ(tree.entries, serial.entries);
      EXPECT_EQ(tree.flops, serial.flops);
    }
  });
}

TEST(ParallelAnalysis, GivesTheSameSupernodes) {
  for_each_ordered_input([](const Input& input, const auto& graph, const Permutation& order) {
    const EliminationTree tree = elimination_tree(graph, order, Ordering::amd);
    const Symbolic serial = symbolic_of(input, tree, 1);
    for (const int threads : thread_counts) {
      const Symbolic plan = symbolic_of(input, tree, threads);
      expect_same("order", plan.order, serial.order);
      expect_same("supernodes", plan.supernodes, serial.supernodes, &Supernode::first,
                  &Supernode::width, &Supernode::below, &Supernode::stride, &Supernode::parent,
                  &Supernode::first_row, &Supernode::offset);
      expect_same("supernode of", plan.supernode_of, serial.supernode_of);
      expect_same("rows", plan.rows, serial.rows);
      expect_same("update starts", plan.update_starts, serial.update_starts);
      expect_same("updates", plan.updates, serial.updates, &Update::source, &Update::begin,
                  &Update::end);
      expect_same("placement starts", plan.placement_starts, serial.placement_starts);
      expect_same("placements", plan.placements, serial.placements, &Placement::source,
                  &Placement::drop);
    }
  });
}

void expect_same_lists(const gpu::Lists& a, const gpu::Lists& b) {
  using namespace gpu;  // NOLINT(google-build-using-namespace)
  expect_same("diagonals", a.diagonals, b.diagonals);
  expect_same("strips", a.strips, b.strips, &Strip::offset, &Strip::width, &Strip::below);
  expect_same("products", a.products, b.products, &Product::a, &Product::c, &Product::rows,
              &Product::cols, &Product::depth);
  expect_same("blocks", a.blocks, b.blocks, &Block::task, &Block::row, &Block::col);
  expect_same("targets", a.targets, b.targets, &Target::offset, &Target::first_term);
  expect_same("terms", a.terms, b.terms, &Term::first_place, &Term::from, &Term::length);
  expect_same("places", a.places, b.places);
  expect_same("nodes", a.nodes, b.nodes, &Node::offset, &Node::first_row, &Node::first_sum);
  expect_same("chunks", a.chunks, b.chunks, &Chunk::node, &Chunk::start);
  expect_same("row starts", a.row_starts, b.row_starts);
  expect_same("row sums", a.row_sums, b.row_sums);
}

TEST(ParallelAnalysis, GivesTheSamePlanForAGpu) {
  for_each_ordered_input([](const Input& input, const auto& graph, const Permutation& order) {
    const EliminationTree tree = elimination_tree(graph, order, Ordering::amd);
    if (tree.entries > 3'000'000) return;
    const Symbolic symbolic = symbolic_of(input, tree, 1);
    for (const Index slot : {symbolic.stored_entries, symbolic.stored_entries / 5}) {
      const gpu::Limits limits{std::max(slot, symbolic.max_entries + 4), 50'000, 1 << 20};
      const gpu::Plan serial = gpu::make_plan(symbolic, limits);
      for (const int threads : thread_counts) {
        const gpu::Plan plan = gpu::make_plan(symbolic, limits, threads);
        expect_same_lists(plan.lists, serial.lists);
        expect_same("launches", plan.launches, serial.launches, &gpu::Launch::kind,
                    &gpu::Launch::flops, &gpu::Launch::typical_length,
                    [](const gpu::Launch& launch) {
                      return std::pair(launch.blocks.begin, launch.blocks.end);
                    });
      }
    }
  });
}

TEST(ParallelAnalysis, NamesTheFirstFaultOfAPattern) {
  constexpr int n = 100'000;
  std::vector<int> starts(n + 1);
  std::vector<int> rows(2 * n);
  for (int col = 0; col < n; ++col) {
    starts[col + 1] = 2 * col + 2;
    rows[2 * col + col % 2] = n - 1;
  }
  const SparseView<double> a{n, n, starts.data(), rows.data()};
  const Pattern sound = checked_pattern(pattern_of(a), 5);
  EXPECT_TRUE(std::ranges::equal(sound.indices, rows));
  EXPECT_TRUE(has_pattern(pattern_of(a), sound, 5));
  const auto refuses = [&](const char* cause) {
    for (const int threads : thread_counts) {
      EXPECT_THAT([&] { checked_pattern(pattern_of(a), threads); },
                  ThrowsMessage<InputError>(HasSubstr(cause)));
      EXPECT_FALSE(has_pattern(pattern_of(a), sound, threads));
    }
  };
  rows.back() = n;
  refuses("column 99999 has row 100000");
  rows[2 * 49'999] = rows[2 * 49'999 + 1] = 3;
  rows[2 * 50'001] = -1;
  refuses("column 49999 has row 3 twice");
  starts[50'000] = starts[90'000] = 0;
  refuses("column 49999 ends before it starts");
}

}  // namespace
}  // namespace yoke::sparse
