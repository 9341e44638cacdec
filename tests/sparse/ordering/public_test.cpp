#include <gmock/gmock.h>

#include "sparse/ordering/graphs.hpp"
#include "yoke/yoke.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// ChildOptions the entries of a graph's matrix for which `listed(row, column)` holds.
template <class Int, class Listed>
Permutation order_of(const Graph& graph, Listed listed, bool reversed = false) {
  std::vector<Int> starts{0};
  std::vector<Int> rows;
  for (Vertex col = 0; col < graph.size(); ++col) {
    if (listed(col, col)) rows.push_back(col);
    for (const Vertex row : graph.neighbours(col)) {
      if (listed(row, col)) rows.push_back(row);
    }
    if (reversed) std::reverse(rows.begin() + starts.back(), rows.end());
    starts.push_back(static_cast<Int>(rows.size()));
  }
  Context context({.threads = 2});
  const std::vector<Index> order =
      fill_reducing_order(context, {graph.size(), starts.data(), rows.data()});
  EXPECT_EQ(context.last_device().id, "cpu");
  EXPECT_EQ(context.ledger().at(0).name, "ordering");
  return {order.begin(), order.end()};
}

TEST(FillReducingOrder, IsTheSameForAnyPartThatImpliesTheWholePattern) {
  const Graph graph = gallery_graph("plane,grid=50");
  const Permutation order = order_of<int>(graph, std::greater_equal());
  EXPECT_LT(fill_of(graph, order).edges, fill_of(graph, identity(graph.size())).edges / 3);
  EXPECT_EQ(order_of<Index>(graph, std::less()), order);
  EXPECT_EQ(order_of<int>(graph, std::less(), true), order);
  EXPECT_EQ(order_of<int>(graph, std::greater(), true), order);
  EXPECT_EQ(order_of<int>(graph, [](Vertex, Vertex) { return true; }), order);
  EXPECT_EQ(
      order_of<int>(graph, [](Vertex i, Vertex j) { return i > j ? j % 3 != 0 : i % 3 != 1; }),
      order);
}

TEST(FillReducingOrder, TakesAnEmptyMatrix) {
  EXPECT_TRUE(order_of<int>({}, std::less()).empty());
}

TEST(FillReducingOrder, KeepsToTheMemoryLimit) {
  const std::vector<int> starts(100'001);
  for (const std::size_t limit : {1'000'000, 10'000'000}) {
    Context context({.memory_limit = limit});
    EXPECT_THROW(std::ignore = fill_reducing_order(context, {100'000, starts.data()}), MemoryError);
  }
}

TEST(FillReducingOrder, RefusesBadInput) {
  Context context;
  const std::vector starts{0, 1, 2};
  const std::vector rows{1, 1};
  const std::vector stray{1, 2};
  const auto refuses = [&](SquarePattern pattern, OrderingOptions options, const char* cause) {
    EXPECT_THAT([&] { return fill_reducing_order(context, pattern, options); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses({2, starts.data(), stray.data()}, {}, "column 1 has row 2");
  refuses({-1, starts.data(), rows.data()}, {}, "-1 x -1");
  refuses({2, {}, rows.data()}, {}, "null");
  refuses({2, starts.data(), rows.data()}, {.effort = 0}, "effort is 0");
  refuses({2, starts.data(), rows.data()}, {.effort = 33}, "from 1 to 32");
  refuses({2, starts.data(), rows.data()}, {.method = Ordering::given}, "must be nd, amd");
}

}  // namespace
}  // namespace yoke::test
