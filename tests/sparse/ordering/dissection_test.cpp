#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "sparse/ordering/graphs.hpp"
#include "sparse/ordering/methods.hpp"
#include "sparse/ordering/nd/scratch.hpp"
#include "sparse/ordering/nd/team.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using ordering::nested_dissection;
namespace nd = ordering::nd;

Fill dissected(const Graph& graph, int effort = 1) {
  const Permutation order = nested_dissection(graph, {.threads = 2, .effort = effort});
  EXPECT_TRUE(lists_each_once(order, graph.size()));
  return fill_of(graph, order);
}

TEST(Dissection, IsTheSameOnAnyNumberOfThreads) {
  std::vector<Graph> graphs;
  for (const char* name : {"cube,grid=32,seed=1", "shell,grid=70", "ball26,grid=13",
                           "cloud2,n=30000", "web,n=30000", "arrow,n=15000"}) {
    graphs.push_back(gallery_graph(name));
  }
  for (int family = 0; family < family_count; ++family) {
    const bool is_dense = static_cast<Family>(family) == Family::clique;
    graphs.push_back(family_graph(static_cast<Family>(family), is_dense ? 1000 : 20'000));
  }
  for (const Graph& graph : graphs) {
    for (const int effort : {1, 2}) {
      const Permutation alone = nested_dissection(graph, {.threads = 1, .effort = effort});
      EXPECT_TRUE(lists_each_once(alone, graph.size()));
      for (const int threads : {2, 7}) {
        EXPECT_TRUE(nested_dissection(graph, {threads, effort}) == alone)
            << "graph " << &graph - graphs.data() << " on " << threads;
      }
    }
  }
}

TEST(Dissection, NeedsAboutTheFlopsOfMetisOrFewer) {
  if (!ordering::metis_can_order({})) GTEST_SKIP() << "this build lacks METIS";
  double product = 1;
  const std::vector<std::string> names{
      "plane,grid=200",      "plane,grid=200,seed=1", "cube,grid=24,seed=2", "shell,grid=40,seed=3",
      "solid,grid=18,dof=1", "cloud2,n=60000",        "cloud3,n=20000",      "web,n=8000",
      "arrow,n=10000"};
  for (const std::string& name : names) {
    const Graph graph = gallery_graph(name);
    const double ratio = dissected(graph).flops / fill_of(graph, ordering::metis(graph)).flops;
    EXPECT_LT(ratio, 1.35) << name;
    product *= ratio;
  }
  EXPECT_LT(product, std::pow(1.1, names.size()));
}

// A hub is cheap to put in a separator, but the cluster around it is not.
TEST(Dissection, SeesThroughHubsOnAGrid) {
  if (!ordering::metis_can_order({})) GTEST_SKIP() << "this build lacks METIS";
  constexpr Vertex side = 200;
  constexpr Vertex hubs = 60;
  Edges edges;
  SplitMix random(1);
  for (Vertex v = 0; v < side * side; ++v) {
    if (v % side > 0) edges.emplace_back(v, v - 1);
    if (v >= side) edges.emplace_back(v, v - side);
    if (random.below(3) > 0) edges.emplace_back(v, side * side + random.below(hubs));
  }
  const Graph graph = graph_of(side * side + hubs, edges);
  EXPECT_LT(dissected(graph).flops, 1.35 * fill_of(graph, ordering::metis(graph)).flops);
}

// George (1973) counted 31/4 n log2(k) entries for a k x k grid of squares, cut by straight lines.
TEST(Dissection, FillsAGridLessThanGeorgesOrder) {
  EXPECT_LT(dissected(gallery_graph("plane,grid=128,r2=2,seed=1")).edges, 31 * 128 * 128 * 7 / 4);
}

TEST(Dissection, MoreEffortSavesFlops) {
  const Graph graph = gallery_graph("cloud2,n=40000");
  EXPECT_LT(dissected(graph, 6).flops, 0.95 * dissected(graph).flops);
}

TEST(Dissection, AddsNoFillToStarsAndCliques) {
  for (const Family family : {Family::no_edges, Family::star, Family::clique}) {
    for (const Vertex n : {0, 1, 2, 30, 1000}) {
      const Graph graph = family_graph(family, n);
      EXPECT_EQ(dissected(graph).edges, std::ssize(graph.indices) / 2) << n;
    }
  }
}

TEST(Dissection, GivesPathsAndForestsALowTreeWithLittleFill) {
  constexpr Vertex n = 100'000;
  for (const Family family : {Family::path, Family::forest}) {
    const Fill fill = dissected(family_graph(family, n));
    EXPECT_LT(fill.edges, 2 * n);
    EXPECT_LT(fill.height, 3 * std::log2(n));
  }
}

TEST(Dissection, PutsDenseRowsLast) {
  const Graph graph = gallery_graph("arrow,n=8000,seed=4");
  const Permutation order = nested_dissection(graph);
  for (const Vertex v : std::span(order).last(8)) EXPECT_GT(graph.neighbours(v).size(), 3000);
}

TEST(Dissection, KeepsTheUnknownsOfANodeTogether) {
  const Permutation order = nested_dissection(gallery_graph("shell,grid=30,dof=3"));
  for (std::size_t k = 0; k < order.size(); ++k) ASSERT_EQ(order[k] / 3, order[k / 3 * 3] / 3);
}

TEST(Dissection, ReportsOnTheCallersThreadAndCanBeStopped) {
  const std::thread::id caller = std::this_thread::get_id();
  int calls = 0;
  const auto stop = [&](double done) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_TRUE(done >= 0 && done <= 1);
    ++calls;
    throw Cancelled();
  };
  EXPECT_THROW(nested_dissection(gallery_graph("cube,grid=40"), {3, 8, stop}), Cancelled);
  EXPECT_EQ(calls, 1);
}

TEST(Team, RunsEveryItemOfEveryTaskOnce) {
  std::vector<int> runs(2000);
  nd::Team::run(5, {}, [&](nd::Team& team) {
    for (Index task = 0; task < 20; ++task) {
      team.spawn(task, [&, task] {
        team.for_each(10, [&](Index outer) {
          team.for_each(10, [&](Index inner) { ++runs[100 * task + 10 * outer + inner]; });
        });
      });
    }
  });
  EXPECT_EQ(runs, std::vector(2000, 1));
}

TEST(Team, PassesOnAnExceptionFromAnyThread) {
  const auto root = [](nd::Team& team) {
    team.spawn(0, [&team] {
      team.for_each(100, [](Index k) {
        if (k == 57) throw InputError("57");
      });
      ADD_FAILURE() << "the loop's owner went on";
    });
  };
  EXPECT_THROW(nd::Team::run(4, {}, root), InputError);
}

TEST(Scratch, BlocksNeverOverlap) {
  nd::Team::run(1, {}, [](nd::Team&) {
    SplitMix random(1);
    std::vector<nd::Scratch<int>> live(50);
    for (int step = 0; step < 3000; ++step) {
      const int slot = random.below(50);
      ASSERT_EQ(std::ranges::count(live[slot], slot), std::ssize(live[slot]));
      live[slot] = nd::Scratch<int>(random.below(2 << random.below(18)), slot);
    }
  });
}

}  // namespace
}  // namespace yoke::test
