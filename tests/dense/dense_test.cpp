#include "dense/dense.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <cmath>
#include <memory>
#include <thread>

#include "support/devices.hpp"
#include "support/matrices.hpp"
#include "yoke/yoke.hpp"

namespace yoke::lu {
namespace {

using test::DeviceMatrix;
using test::HostMatrix;
using testing::HasSubstr;
using testing::Property;
using testing::Throws;
using testing::ThrowsMessage;

class Dense : public test::OnDevice {};
YOKE_ON_EVERY_DEVICE(Dense);

TEST_P(Dense, FactorsAsLapackDoesInEitherLayout) {
  for (const Layout order : {Layout::column_major, Layout::row_major}) {
    for (const Index n : {0, 1, 3, 97, 600}) {
      HostMatrix a = HostMatrix::random(n, n, order, 20);
      HostMatrix expected = HostMatrix::random(n, n, Layout::column_major, 20);
      EXPECT_EQ(factor(context(), a.view()), reference_lu(expected));
      EXPECT_LT(distance(expected, a), 1e-10) << n;
      EXPECT_TRUE(a.gaps_untouched());
    }
  }
}

TEST_P(Dense, SolvesInAnyMixOfLayoutAndMemory) {
  constexpr Index n = 300;
  for (int choice = 0; choice < 16; ++choice) {
    const auto order = [](bool by_rows) {
      return by_rows ? Layout::row_major : Layout::column_major;
    };
    const bool a_on_device = (choice & 1) != 0;
    const bool b_on_device = (choice & 2) != 0;
    const HostMatrix original = HostMatrix::random(n, n, order((choice & 4) != 0), 21);
    const HostMatrix rhs = HostMatrix::random(n, choice % 3 == 0 ? 1 : 7, order(choice >= 8), 22);
    HostMatrix a = original;
    HostMatrix b = rhs;
    const DeviceMatrix device_a(context(), a);
    const DeviceMatrix device_b(context(), b);

    const MatrixView<double> factors = a_on_device ? device_a.view() : a.view();
    const std::vector<Index> pivots = factor(context(), factors);
    solve(context(), factors, pivots, b_on_device ? device_b.view() : b.view());
    EXPECT_LT(distance(rhs, product(original, b_on_device ? device_b.download() : b)), 1e-10)
        << "choice " << choice;
    EXPECT_TRUE(b.gaps_untouched());
  }
}

TEST_P(Dense, ASingularMatrixIsReportedByItsFirstZeroPivot) {
  constexpr Index n = 400;
  for (const Index column : {0, 31, 290, 399}) {
    HostMatrix a = HostMatrix::random(n, n, Layout::column_major, 23);
    for (Index i = 0; i < n; ++i) a(i, column) = a(i, n - 1) = 0;
    EXPECT_THAT([&] { factor(context(), a.view()); },
                Throws<SingularMatrixError>(Property(&SingularMatrixError::pivot_index, column)));
  }
  HostMatrix zero(1, 1);
  HostMatrix b(1, 1);
  EXPECT_THROW(solve(context(), zero.view(), std::vector<Index>{0}, b.view()), SingularMatrixError);
}

TEST_P(Dense, ASubnormalPivotIsNamedAndDoesNotOverflow) {
  HostMatrix a(2, 2);
  a(0, 0) = 0x1p-1040;
  a(1, 0) = 0x1p-1041;
  a(1, 1) = 1;
  EXPECT_THAT([&] { factor(context(), a.view()); },
              ThrowsMessage<NumericalError>(HasSubstr("scale the matrix up")));
  EXPECT_EQ(a(1, 0), 0.5);
  EXPECT_EQ(a(1, 1), 1);
}

TEST_P(Dense, GivesTheSameBitsEveryTime) {
  HostMatrix first = HostMatrix::random(900, 900, Layout::row_major, 25);
  HostMatrix second = first;
  EXPECT_EQ(factor(context(), first.view()), factor(context(), second.view()));
  EXPECT_EQ(distance(first, second), 0);
}

TEST_P(Dense, RefusesWhatIsOverTheMemoryLimitAndLeavesTheMatrix) {
  reset({.memory_limit = 10'000});
  const HostMatrix original = HostMatrix::random(200, 200, Layout::column_major, 26);
  HostMatrix a = original;
  EXPECT_THAT([&] { factor(context(), a.view()); },
              ThrowsMessage<MemoryError>(HasSubstr("the limit is 9.77 KiB")));
  EXPECT_EQ(distance(original, a), 0);
}

TEST_P(Dense, CanBeCancelledAndThenUsedAgain) {
  bool stop = true;
  reset({.progress = [&](const Progress&) { return !stop; }});
  HostMatrix a = HostMatrix::random(1200, 1200, Layout::column_major, 27);
  EXPECT_THROW(factor(context(), a.view()), Cancelled);
  stop = false;
  a = HostMatrix::random(100, 100, Layout::column_major, 27);
  HostMatrix expected = a;
  EXPECT_EQ(factor(context(), a.view()), reference_lu(expected));
}

TEST(DenseFaults, EachAllocationMayFailWithNothingLostOrLeaked) {
  const HostMatrix original = HostMatrix::random(50, 50, Layout::column_major, 28);
  Index failing = 0;
  for (bool succeeded = false; !succeeded; ++failing) {
    test::SimulatedBackend gpu(test::Simulation{.failing_allocation = failing});
    ContextState context({.device = "cuda"}, gpu);
    HostMatrix a = original;
    try {
      factor(context, a.view());
      succeeded = true;
      context.release_memory();
    } catch (const MemoryError&) {
      EXPECT_EQ(distance(original, a), 0);
    }
    EXPECT_EQ(gpu.device().used_bytes(), 0);
  }
  EXPECT_GT(failing, 3);
}

TEST(DenseWorkspace, IsKeptForTheSameOrderUnlessMemoryIsLimited) {
  for (const std::size_t limit : {0, 1 << 30}) {
    test::SimulatedBackend gpu;
    ContextState context({.device = "cuda", .memory_limit = limit}, gpu);
    std::vector<Index> allocations{0};
    unsigned seed = 0;
    for (const Index n : {50, 50, 60}) {
      HostMatrix a = HostMatrix::random(n, n, Layout::row_major, ++seed);
      HostMatrix expected = a;
      EXPECT_EQ(factor(context, a.view()), reference_lu(expected));
      EXPECT_LT(distance(a, expected), 1e-12);
      allocations.push_back(gpu.device().allocations());
    }
    EXPECT_EQ(allocations[2] < 2 * allocations[1], limit == 0);
    EXPECT_EQ(gpu.device().used_bytes() > 0, limit == 0);
  }
}

TEST(PublicLu, RefusesMalformedArguments) {
  Context context({.device = "cpu"});
  std::vector<double> data{2, 0, 0, 2, 0, 0};
  const auto refuses = [&](MatrixView<double> a, const char* cause) {
    EXPECT_THAT([&] { return lu_factor(context, a); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses({data.data(), 2, 3}, "square");
  refuses({data.data(), -2, -2}, "from 0 to");
  refuses({data.data(), 2, 2, 1}, "stride 1");
  refuses({nullptr, 2, 2}, "null");
  refuses({.data = data.data(), .rows = 2, .cols = 2, .memory = Memory::device}, "device memory");

  const MatrixView<double> a{data.data(), 2, 2};
  const MatrixView<double> b{&data[4], 2, 1};
  EXPECT_THROW(lu_solve(context, a, std::vector<Index>{0}, b), InputError);
  EXPECT_THROW(lu_solve(context, a, std::vector<Index>{1, 2}, b), InputError);
  EXPECT_THROW(lu_solve(context, a, std::vector<Index>{0, 1}, {&data[4], 1, 1}), InputError);
  EXPECT_THROW(Context({.device = "abacus"}), InputError);
  EXPECT_THROW(Context({.threads = -1}), InputError);
}

TEST(PublicLu, SolvesAndSaysWhereItRan) {
  Context context({.device = "auto"});
  std::vector<double> a{1, 3, 2, 4};  // [1 2; 3 4]
  std::vector<double> b{5, 11};
  const auto pivots = lu_factor(context, {a.data(), 2, 2});
  lu_solve(context, {a.data(), 2, 2}, pivots, {b.data(), 2, 1});
  EXPECT_NEAR(b[0], 1, 1e-15);
  EXPECT_NEAR(b[1], 2, 1e-15);
  EXPECT_EQ(context.last_device().id, "cpu");
  EXPECT_THAT(context.ledger(), testing::Contains(testing::Field(&Step::name, "panel")));
  context.clear_ledger();
  EXPECT_TRUE(context.ledger().empty());
}

// A stride that puts most entries where those of a matrix beyond N = 65,536 would be. Only the
// pages that hold entries are touched.
TEST(PublicLu, OffsetsMayPass32Bits) {
  constexpr Index n = 300;
  constexpr Index stride = (Index{1} << 24) + 512;
  constexpr std::size_t bytes = n * stride * sizeof(double);
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "this needs 38 GiB of address space";
  const std::shared_ptr<void> owner(memory, [](void* mapped) { munmap(mapped, bytes); });
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  auto* const data = static_cast<double*>(memory);

  Context context({.device = "cpu"});
  for (const Layout order : {Layout::column_major, Layout::row_major}) {
    const HostMatrix original = HostMatrix::random(n, n, order, 30);
    const Matrix spread{data, n, n, stride, order};
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < n; ++j) spread(i, j) = original(i, j);
    }
    const MatrixView<double> a{data, n, n, stride,
                               spread.by_rows() ? Layout::row_major : Layout::column_major};
    const HostMatrix rhs = HostMatrix::random(n, 3, order, 31);
    HostMatrix x = rhs;
    lu_solve(context, a, lu_factor(context, a), x.view());
    EXPECT_LT(distance(rhs, product(original, x)), 1e-10);
  }
}

TEST(PublicLu, SeparateContextsWorkFromSeveralThreads) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned seed = 0; seed < 4; ++seed) {
    threads.emplace_back([seed] {
      const bool on_gpu = seed % 2 == 0 && test::why_no_gpu().empty();
      Context context({.device = on_gpu ? "cuda" : "cpu", .threads = 2});
      HostMatrix a = HostMatrix::random(500, 500, Layout::column_major, seed);
      HostMatrix expected = a;
      EXPECT_EQ(lu_factor(context, a.view()), reference_lu(expected));
      EXPECT_LT(distance(expected, a), 1e-10);
    });
  }
}

}  // namespace
}  // namespace yoke::lu
