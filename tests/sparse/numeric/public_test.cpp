// The public class as a user links it, on made-up matrices and on public ones.

#include <cmath>
#include <fstream>
#include <thread>

#include "gallery/named_input.hpp"
#include "sparse/numeric/arrays.hpp"
#include "support/files.hpp"
#include "yoke/yoke.hpp"

namespace yoke::test {
namespace {

class PublicCholesky : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda" && !why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  }
};
INSTANTIATE_TEST_SUITE_P(, PublicCholesky, testing::Values("cpu", "cuda"),
                         [](const auto& instance) { return instance.param; });

TEST_P(PublicCholesky, SolvesAndSaysWhereItRan) {
  const std::vector<int> starts{0, 2, 3};
  const std::vector<int> rows{0, 1, 1};
  const std::vector<double> values{4, 2, 10};  // [4 2; 2 10] = L L', with L = [2 0; 1 3]
  const SparseView<double> a{2, 2, starts.data(), rows.data(), values.data()};
  Context context({.device = GetParam()});
  Cholesky<double> cholesky(context, a, {.ordering = Ordering::natural});
  cholesky.factor(a);
  std::vector<double> b{8, 22};
  cholesky.solve({b.data(), 2, 1});

  const auto near = [](const std::vector<double>& expected) {
    return testing::Pointwise(testing::DoubleNear(1e-14), expected);
  };
  EXPECT_THAT(b, near({1, 2}));
  EXPECT_THAT(cholesky.export_factor().values, near({2, 1, 3}));
  EXPECT_THAT(cholesky.pivots(), near({4, 9}));
  EXPECT_THAT(cholesky.permutation(), testing::ElementsAre(0, 1));
  EXPECT_NEAR(cholesky.log_determinant(), std::log(36.0), 1e-14);
  EXPECT_NEAR(cholesky.estimate_condition(a).unscaled, 4, 1e-13);
  EXPECT_EQ(cholesky.analysis().factor_flops, 5);
  EXPECT_EQ(context.last_device().backend, GetParam());
  EXPECT_THROW(cholesky.factor(a, -5), PivotError);
}

TEST_P(PublicCholesky, CanBeMovedAndOutliveItsContext) {
  for_each_scalar([&]<class T>(T) {
    const Problem problem = model("cube,grid=6", is_complex_v<T>);
    const Arrays<T> a(problem);
    const auto analyzed = [&] {
      Context context({.device = GetParam()});
      return Cholesky<T>(context, a);
    };
    Cholesky<T> first = analyzed();
    Cholesky<T> second = analyzed();
    first.factor(a);
    second.factor(a, 1);
    second = std::move(first);
    const Dense x = Dense::random(problem.rows, 2, is_complex_v<T>);
    Block<T> b(hermitian_product(problem, x));
    second.solve_refined(a, b.view());
    EXPECT_LT(relative_distance(x, b.read()), tolerance<T>);
  });
}

TEST_P(PublicCholesky, SeparateContextsWorkFromSeveralThreads) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned seed = 0; seed < 4; ++seed) {
    threads.emplace_back([seed, device = GetParam()] {
      const Problem problem = model("solid,grid=6", false, seed);
      const Arrays<double> a(problem);
      Context context({.device = device, .threads = 2});
      Cholesky<double> cholesky(context, a, {.ordering = orderings().back()});
      for (int round = 0; round < 3; ++round) cholesky.factor(a);
      const Dense x = Dense::random(problem.rows, 1);
      Block<double> b(hermitian_product(problem, x));
      cholesky.solve(b.view());
      EXPECT_LT(relative_distance(x, b.read()), tolerance<double>);
    });
  }
}

/// A line of the table of what CHOLMOD finds.
struct Reference {
  std::string file;
  std::string ordering;
  double entries = 0;
  double flops = 0;
};

std::vector<Reference> read_references(const std::filesystem::path& table) {
  std::ifstream lines(table);
  std::string heading;
  std::getline(lines, heading);
  std::vector<Reference> references;
  for (Reference next; lines >> next.file >> next.ordering >> next.entries >> next.flops;) {
    references.push_back(next);
  }
  return references;
}

// The same methods break their ties differently when a vertex's neighbours come in another order.
TEST(PublicMatrices, TheLargeAndSmallOnesFillAsTheyDoInCholmod) {
  const auto folder = public_data("matrices");
  if (!folder) GTEST_SKIP() << "YOKE_TEST_DATA is not set";
  if (orderings().size() < 5) GTEST_SKIP() << "this build lacks AMD or METIS";
  const std::vector<Reference> references = read_references(*folder / "cholmod-reference.tsv");
  EXPECT_FALSE(references.empty());
  for (const auto& [file, method, entries, flops] : references) {
    const SparseMatrix lower =
        io::read_hermitian(*folder / (file + ".gz"), {}, {.pattern = io::PatternValues::laplacian})
            .matrix;
    if (lower.rows > 100'000) continue;
    const SparseView<double> a{lower.rows, lower.cols, lower.starts.data(), lower.indices.data()};
    Context context({.device = "cpu"});
    const Cholesky<double> cholesky(
        context, a, {.ordering = method == "AMD" ? Ordering::amd : Ordering::metis});
    EXPECT_NEAR(static_cast<double>(cholesky.analysis().factor_entries) / entries, 1, 0.05) << file;
    EXPECT_NEAR(cholesky.analysis().factor_flops / flops, 1, 0.1) << file;
  }
}

}  // namespace
}  // namespace yoke::test
