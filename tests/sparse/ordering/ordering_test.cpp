#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>

#include "sparse/ordering/graphs.hpp"
#include "sparse/ordering/methods.hpp"

namespace yoke::ordering {
namespace {

using test::fill_of;
using test::identity;
using testing::ElementsAre;
using testing::IsEmpty;

/// A grid of `width` x `height` vertices, of which each is joined to those beside it.
Graph grid(Vertex width, Vertex height) {
  std::vector<Index> starts{0};
  std::vector<Vertex> rows;
  for (Vertex v = 0; v < width * height; ++v) {
    if ((v + 1) % width != 0) rows.push_back(v + 1);
    if (v + width < width * height) rows.push_back(v + width);
    starts.push_back(std::ssize(rows));
  }
  return graph_of_triangle(starts, rows, false);
}

TEST(Graph, TakesOneStrictTriangle) {
  const std::vector<Index> starts{0, 3, 4, 6};
  const std::vector<Vertex> rows{2, 0, 1, 1, 1, 2};
  const Graph lower = graph_of_triangle(starts, rows, false);
  EXPECT_THAT(lower.starts, ElementsAre(0, 2, 3, 4));
  EXPECT_THAT(std::vector(lower.indices.begin(), lower.indices.begin() + 2), ElementsAre(1, 2));
  const Graph upper = graph_of_triangle(starts, rows, true);
  EXPECT_THAT(upper.starts, ElementsAre(0, 0, 1, 2));
  EXPECT_THAT(upper.indices, ElementsAre(2, 1));
}

TEST(Permutation, HasAnInverse) {
  EXPECT_THAT(inverse({2, 0, 1}), ElementsAre(1, 2, 0));
  EXPECT_THAT(inverse({}), IsEmpty());
}

class Method : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!(GetParam() == "amd" ? has_amd() : metis_can_order({}))) {
      GTEST_SKIP() << "this build lacks " << GetParam();
    }
  }

  static Permutation order(const Graph& graph) {
    return GetParam() == "amd" ? amd(graph) : metis(graph);
  }
};
INSTANTIATE_TEST_SUITE_P(, Method, testing::Values("amd", "metis"),
                         [](const auto& instance) { return instance.param; });

TEST_P(Method, OrdersEachVertexOnceAndAlikeEveryTime) {
  Graph no_edges(9);
  std::ranges::fill(no_edges.starts, 0);
  for (const Graph& graph :
       {Graph{}, grid(1, 1), grid(2, 1), no_edges, grid(500, 1), grid(17, 23)}) {
    const Permutation found = order(graph);
    EXPECT_TRUE(std::ranges::is_permutation(found, identity(graph.size())));
    EXPECT_EQ(order(graph), found);
  }
}

TEST_P(Method, HalvesTheFillOfAGrid) {
  const Graph graph = grid(50, 50);
  EXPECT_LT(fill_of(graph, order(graph)).edges, fill_of(graph, identity(graph.size())).edges / 2);
}

TEST_P(Method, LeavesTheCallersSignalHandlerAsItWas) {
  struct sigaction ours{};
  ours.sa_sigaction = [](int, siginfo_t*, void*) {};
  ours.sa_flags = SA_SIGINFO;
  struct sigaction earlier{};
  sigaction(SIGTERM, &ours, &earlier);
  order(grid(20, 20));
  struct sigaction found{};
  sigaction(SIGTERM, &earlier, &found);
  EXPECT_EQ(found.sa_sigaction, ours.sa_sigaction);
  EXPECT_NE(found.sa_flags & SA_SIGINFO, 0);
}

}  // namespace
}  // namespace yoke::ordering
