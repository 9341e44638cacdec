// The host's memory, seen through an operator new that counts, and that fails on request.

#include <atomic>
#include <cstdlib>
#include <new>

#include "sparse/numeric/arrays.hpp"

namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
std::atomic<yoke::Index> live_blocks = 0;
std::atomic<yoke::Index> allocations_until_failure = -1;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

// Out of line, or GCC takes the `free` in a `delete` for a mismatch.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  if (allocations_until_failure-- == 0) return nullptr;
  ++live_blocks;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}

void* operator new(std::size_t bytes) {
  if (void* const memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (memory != nullptr) --live_blocks;
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  operator delete(memory);
}

namespace yoke::test {
namespace {

using sparse::Solver;

/// Runs `work` with its first allocation failing, then its second, and so on, until it needs no
/// more. Each run must end in `std::bad_alloc` or succeed, and leak nothing. Returns the failures.
template <class Work>
Index fail_each_allocation(Work work) {
  work();  // What is kept for the life of the process is no leak.
  for (Index failing = 0;; ++failing) {
    const Index before = live_blocks;
    allocations_until_failure = failing;
    bool threw = false;
    try {
      work();
    } catch (const std::bad_alloc&) {
      threw = true;
    }
    const bool reached = allocations_until_failure.exchange(-1) < 0;
    const Index leaked = live_blocks - before;
    EXPECT_EQ(leaked, 0) << failing;
    EXPECT_TRUE(reached || !threw) << failing;
    if (!reached) return failing;
  }
}

/// Every call once, in a context of its own. It checks the answer without allocating.
void use_solver(const SparseView<double>& a, const CholeskyOptions& options) {
  ContextState context({.device = "cpu", .threads = 2});
  Solver<double> solver(context, a, options);
  solver.factor(a);
  std::vector<double> b(a.rows, 1);
  EXPECT_LT(solver.solve_refined(a, {b.data(), a.rows, 1}).relative_residual, 1e-13);
  EXPECT_GE(solver.estimate_condition(a).scaled, 1);
  EXPECT_GT(solver.export_factor().values.back(), 0);
}

TEST(HostAllocations, EachMayFailInTurn) {
  const Arrays<double> a(model("cube,grid=4"));
  for (const Ordering ordering : orderings()) {
    EXPECT_GT(fail_each_allocation([&] { use_solver(a, {.ordering = ordering}); }), 50);
  }
  EXPECT_GT(fail_each_allocation([&] { use_solver(a, {.form = MatrixForm::normal}); }), 50);
}

TEST(HostAllocations, EachMayFailWhileThreadsShareTheWork) {
  const Arrays<double> a(model("cube,grid=2x1x1,dof=250"));
  EXPECT_GT(fail_each_allocation([&] { use_solver(a, {.ordering = Ordering::natural}); }), 50);
}

TEST(HostAllocations, EachMayFailWhileAGpusWorkIsPlanned) {
  const Arrays<double> a(model("cube,grid=4"));
  const auto plan = [&] {
    SimulatedBackend gpu;
    ContextState context({.device = "cuda"}, gpu);
    EXPECT_GT(Solver<double>(context, a).analysis().device_bytes, 0);
  };
  EXPECT_GT(fail_each_allocation(plan), 50);
}

TEST(HostAllocations, EachMayFailWhileThreadsShareTheAnalysis) {
  const Arrays<double> a(model("shell,grid=17"));
  const std::vector<Index> order = random_permutation(SparseView<double>(a).rows);
  const auto plan = [&] {
    SimulatedBackend gpu;
    ContextState context({.device = "cuda", .threads = 2}, gpu);
    EXPECT_GT(Solver<double>(context, a, {.permutation = order}).analysis().device_bytes, 0);
  };
  EXPECT_GT(fail_each_allocation(plan), 100);
}

class Refactoring : public OnDevice {};
YOKE_ON_EVERY_DEVICE(Refactoring);

TEST_P(Refactoring, ALargeNumberOfTimesTakesNoMoreMemory) {
  const Problem problem = model("cube,grid=5");
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a);
  const auto repeat = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      solver.factor(a);
      ASSERT_LT(forward_error(solver, problem, 1), tolerance<double>);
    }
  };
  repeat(3);
  const Index before = live_blocks;
  repeat(1000);
  // A queue holds one block more or less, as its commands happen to lie.
  EXPECT_LE(live_blocks, before + device::queue_count);
}

}  // namespace
}  // namespace yoke::test
