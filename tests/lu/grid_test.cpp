// The schedule on grids of processes, which here are threads with a device each.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "lu/factorization.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"
#include "support/thread_ranks.hpp"

namespace yoke::lu {
namespace {

using comm::GridShape;
using test::HostMatrix;

/// One process's part of a factorization, in the place that it has in the whole matrix.
class Part {
 public:
  Part(const std::string& device, const comm::Grid& grid, const Problem& problem, Tuning tuning)
      : simulation_(test::Simulation{.seed = static_cast<unsigned>(grid.all.rank() + problem.n)}),
        context({.device = device == "cpu" ? "cpu" : "cuda", .threads = 2},
                device == "simulated" ? simulation_ : device::cuda_backend()),
        rows{problem.block, grid.row()},
        columns{problem.block, grid.column()},
        lu(context, context.place({}), grid, problem, std::move(tuning)) {}

  [[nodiscard]] HostMatrix of(const HostMatrix& whole) const {
    HostMatrix part(rows.local(whole.rows()), columns.local(whole.cols()), Order::by_rows);
    for (Index i = 0; i < part.rows(); ++i) {
      for (Index j = 0; j < part.cols(); ++j) part(i, j) = whole(rows.global(i), columns.global(j));
    }
    return part;
  }

 private:
  test::SimulatedBackend simulation_;

 public:
  ContextState context;
  comm::BlockCyclic rows;
  comm::BlockCyclic columns;
  Factorization lu;
};

class Grids : public test::OnDevice {
 protected:
  /// Calls `body(part)` on each process.
  template <class Body>
  static void on_grid(GridShape shape, const Problem& problem, const Tuning& tuning, Body body) {
    test::on_ranks(shape.p * shape.q, [&](const comm::Group& ranks) {
      SCOPED_TRACE(fmt::format("N {} on {} x {}", problem.n, shape.p, shape.q));
      const comm::Grid grid = comm::Grid::of(ranks, shape).value_or(comm::Grid());
      Part part(GetParam(), grid, problem, tuning);
      body(part);
    });
  }

  static Tuning narrowing_and_split() {
    return {.stages = {{60, 20}, {0, 7}}, .widest_panel = 20, .split_columns = 10};
  }
};

YOKE_ON_EVERY_DEVICE(Grids);

constexpr std::array<GridShape, 4> shapes{{{1, 3}, {2, 1}, {2, 2}, {3, 2}}};

TEST_P(Grids, GiveTheTextbooksFactorsSoThePivotsAreThoseOfPartialPivoting) {
  for (const Index n : {5, 101}) {  // at 5, all but one process hold nothing
    const HostMatrix a = HostMatrix::random(n, n, Order::by_rows, 12);
    HostMatrix expected = a;
    reference_lu(expected);
    for (const GridShape shape : shapes) {
      on_grid(shape, {.n = n, .block = 20}, narrowing_and_split(), [&](Part& part) {
        const test::DeviceMatrix own(part.context, part.of(a));
        part.lu.factor(own.ref());
        EXPECT_LT(distance(own.download(), part.of(expected)), 1e-11);
      });
    }
  }
}

TEST_P(Grids, SolveForAKnownAnswer) {
  for (const Index n : {1, 30, 80}) {  // at 80, b is alone in its block
    HostMatrix system = HostMatrix::random(n, n + 1, Order::by_rows, 13);
    for (Index i = 0; i < n; ++i) {
      system(i, n) = 0;
      for (Index j = 0; j < n; ++j) system(i, n) += system(i, j) * static_cast<double>(j + 1);
    }
    for (const GridShape shape : shapes) {
      const Problem problem{.n = n, .block = 20, .carries_rhs = true};
      on_grid(shape, problem, narrowing_and_split(), [&](Part& part) {
        const test::DeviceMatrix own(part.context, part.of(system));
        part.lu.factor(own.ref());
        const std::vector<double> x = part.lu.back_substitute(own.ref());
        ASSERT_EQ(x.size(), part.rows.local(n));
        for (Index i = 0; i < std::ssize(x); ++i)
          EXPECT_NEAR(x[i], real_product(part.rows.global(i) + 1), 1e-8);
      });
    }
  }
}

TEST_P(Grids, EndWithNoFiniteAnswerForASingularMatrixOrNaN) {
  for (const double entry : {0.0, std::nan("")}) {
    HostMatrix system = HostMatrix::random(50, 51, Order::by_rows, 14);
    for (Index i = 0; i < 50; ++i) system(i, 23) = entry;
    on_grid({3, 2}, {.n = 50, .block = 4, .carries_rhs = true}, narrowing_and_split(),
            [&](Part& part) {
              const test::DeviceMatrix own(part.context, part.of(system));
              part.lu.factor(own.ref());
              EXPECT_FALSE(std::isfinite(part.lu.back_substitute(own.ref()).front()));
            });
  }
}

// Over all processes, in words: each panel goes to Q - 1 others, and so does U to P - 1, N^2 / 2 in
// all. Of the rows that the pivots displace, (P - 1) / P leave their process. Each column's pivot
// takes ceil(log2 P) messages of two rows from each process.
TEST_P(Grids, SendTheTextbookVolume) {
  constexpr Index n = 1024;
  constexpr Index block = 16;
  constexpr GridShape shape{3, 2};
  const HostMatrix system = HostMatrix::random(n, n + 1, Order::by_rows, 15);
  std::mutex mutex;
  std::map<std::string, Step> sent;
  const Tuning tuning{.stages = {{0, block}}, .widest_panel = block, .split_columns = n};
  on_grid(shape, {.n = n, .block = block, .carries_rhs = true}, tuning, [&](Part& part) {
    const test::DeviceMatrix own(part.context, part.of(system));
    part.lu.factor(own.ref());
    const std::scoped_lock held(mutex);
    for (const Step& step : part.context.ledger().steps()) {
      sent[step.name].bytes += step.bytes;
      sent[step.name].calls += step.calls;
    }
  });
  constexpr double triangle = real_product(n, n / 2, sizeof(double));
  // A panel also has its top on each process row, a column of labels, and padding.
  EXPECT_NEAR(sent["panel broadcast"].bytes / (triangle * (shape.q - 1)), 1.15, 0.15);
  EXPECT_NEAR(sent["row exchange"].bytes / (triangle * (shape.p - 1) * (1 + 1.0 / shape.p)), 1,
              0.05);
  EXPECT_EQ(sent["pivot search"].calls, n * shape.p * 2);
  EXPECT_EQ(sent["pivot search"].bytes, n * shape.p * 2 * (2 * block + 3) * sizeof(double));
}

}  // namespace
}  // namespace yoke::lu
