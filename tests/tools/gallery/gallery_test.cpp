#include "gallery/gallery.hpp"

#include <map>
#include <numeric>

#include "gallery/named_input.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using io::Model;
using io::parse_model;

/// The definition, pair by pair.
Rows by_definition(const Model& model) {
  const Index n = model.order();
  Rows rows(n, Rows::value_type(n));
  for (Index i = 0; i < n; ++i) {
    double couplings = 0;
    for (Index j = 0; j < n; ++j) {
      Index squared = 0;
      Index stride = model.dof;
      for (const Index side : model.grid) {
        const Index offset = i / stride % side - j / stride % side;
        squared += offset * offset;
        stride *= side;
      }
      if (i == j || squared > model.r2) continue;
      rows[i][j] = -1;
      ++couplings;
    }
    rows[i][i] = couplings + 0.01;
  }
  return rows;
}

TEST(Gallery, FollowsTheDefinition) {
  for (const std::string name : {"cube,grid=1", "cube,grid=5x4x3", "ball26,grid=6", "shell,grid=3",
                                 "solid,grid=2x3x4", "plane,grid=9x1,r2=4", "solid,grid=2,r2=0"}) {
    const Model model = parse_model(name);
    EXPECT_EQ(rows_of(io::read_general("gallery:" + name).matrix), by_definition(model)) << name;
    EXPECT_EQ(io::count_entries(model), io::generate(model).entries()) << name;
  }
}

TEST(Gallery, HasTheStandardSet) {
  std::map<std::string_view, Index> orders;
  for (const io::NamedModel& named : io::named_models()) {
    if (!named.model.irregular) orders[named.name] = named.model.order();
  }
  EXPECT_EQ(orders, (decltype(orders){{"ball26", 17'576},
                                      {"ball42", 74'088},
                                      {"shell", 142'296},
                                      {"plane", 1'000'000},
                                      {"cube", 1'000'000},
                                      {"solid", 648'000},
                                      {"stokes", 415'292},
                                      {"kkt", 421'824},
                                      {"helmholtz", 405'224},
                                      {"convection", 405'224}}));
}

TEST(Gallery, EquationsFollowTheirDefinitions) {
  const auto entry = [](const std::string& model, Index row, Index col) {
    const SparseMatrix a = io::read_general("gallery:" + model).matrix;
    for (Index k = a.starts[col]; k < a.starts[col + 1]; ++k) {
      if (a.indices[k] == row) return a.value(k);
    }
    return std::complex<double>();
  };
  // The first cell's velocity along x leaves that cell and enters the second.
  EXPECT_EQ(entry("stokes,grid=2x1x1", 3, 0), 1.0);
  EXPECT_EQ(entry("stokes,grid=2x1x1", 7, 0), -1.0);
  EXPECT_EQ(entry("stokes,grid=2x1x1", 3, 3), 0.0);
  EXPECT_EQ(entry("kkt,grid=2x1x1", 5, 0), -1.0);
  EXPECT_EQ(entry("kkt,grid=2x1x1", 2, 2), -1e-8);
  EXPECT_NEAR(entry("helmholtz,grid=2x1x1", 0, 0).imag(), -0.05 * 0.394784, 1e-7);
  // At y = 1/4 and z = 1/2 the cell Peclet number along x is -5.
  EXPECT_EQ(entry("convection,grid=2x2x1", 0, 1), -1 - 2.5);
  EXPECT_EQ(entry("convection,grid=2x2x1", 1, 0), -1 + 2.5);
  for (const std::string name : {"stokes", "kkt", "helmholtz", "convection"}) {
    const Model model = parse_model(name + ",grid=3x4x5,seed=2");
    EXPECT_EQ(io::count_entries(model), io::generate(model).entries()) << name;
  }
}

TEST(Gallery, RenumbersAlikeEverywhere) {
  const std::vector old_of = {4, 3, 2, 7, 5, 6, 0, 1};  // worked out separately, in Python
  const Rows plain = by_definition(parse_model("plane,grid=4x2"));
  const Rows renumbered = rows_of(io::read_general("gallery:plane,grid=4x2,seed=1").matrix);
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 8; ++j) EXPECT_EQ(renumbered[i][j], plain[old_of[i]][old_of[j]]);
  }
  const Model large = parse_model("cube,grid=40,seed=7");
  EXPECT_TRUE(io::generate(large, {.threads = 1}) == io::generate(large, {.threads = 4}));
}

std::vector<double> sorted_degrees(const std::string& name) {
  const SparseMatrix a = io::generate(parse_model(name));
  std::vector<double> degrees(a.cols);
  for (Index col = 0; col < a.cols; ++col) degrees[col] = std::floor(a.values[a.starts[col]]);
  std::ranges::sort(degrees);
  return degrees;
}

TEST(Gallery, IrregularRowsSumToTheShift) {
  for (const std::string name : {"cloud2,n=1", "cloud2,n=60", "cloud3,n=70,seed=2,dof=2", "web,n=2",
                                 "web,n=50,degree=6", "arrow,n=3", "arrow,n=40,degree=4,seed=1"}) {
    for (const auto& row : rows_of(io::read_general("gallery:" + name).matrix)) {
      EXPECT_NEAR(std::reduce(row.begin(), row.end()).real(), 0.01, 1e-13) << name;
    }
  }
}

TEST(Gallery, IrregularNodesCoupleAllTheirUnknowns) {
  const auto nodes = rows_of(io::read_general("gallery:cloud2,n=30").matrix);
  const auto unknowns = rows_of(io::read_general("gallery:cloud2,n=30,dof=3").matrix);
  ASSERT_EQ(unknowns.size(), 90);
  for (int i = 0; i < 90; ++i) {
    for (int j = 0; j < 90; ++j) EXPECT_EQ(unknowns[i][j] == 0.0, nodes[i / 3][j / 3] == 0.0);
  }
}

TEST(Gallery, IrregularModelsHaveTheDegreesOfTheirKind) {
  for (const std::string kind : {"cloud2", "cloud3", "web", "arrow"}) {
    const std::string name = kind + ",n=20000";
    const std::vector<double> degrees = sorted_degrees(name);
    EXPECT_EQ(degrees, sorted_degrees(name + ",seed=3")) << name;
    const double edges = std::reduce(degrees.begin(), degrees.end()) / 2;
    EXPECT_NEAR(edges / parse_model(name).irregular->edge_count(), 1, 0.12) << name;
  }
  // Of nodes that attach to m = 2 others, a share m (m + 1) / (k (k + 1)) has degree k or more.
  EXPECT_NEAR(sorted_degrees("web,n=20000").end()[-20000 * 6 / (20 * 21)], 20, 2);
  const std::vector<double> arrow = sorted_degrees("arrow,n=20000");
  EXPECT_NEAR(arrow.end()[-8], 10000, 300);
  EXPECT_LE(arrow.end()[-9], 28);
}

TEST(Gallery, ReadsSettings) {
  EXPECT_EQ(parse_model("gallery:Shell,grid=7"), (Model{{7, 7, 1}, 2, 6}));
  EXPECT_EQ(parse_model("cube,seed=0,dof=2,grid=3x4,r2=5"), (Model{{3, 4, 1}, 5, 2, 0}));
  for (const char* bad :
       {"", "sphere", "cube,", "cube,n=3", "web,grid=3", "web,n=0", "web,degree=1", "cube,grid=0",
        "cube,grid=2x", "cube,grid=1x1x1x1", "cube,dof=1,dof=2", "cube,r2=-1", "cube,r2=1000001",
        "cube,grid=999999999999"}) {
    EXPECT_THROW(parse_model(bad), InputError) << bad;
  }
}

TEST(Gallery, IsBudgetedAndCanBeCancelled) {
  EXPECT_THROW(io::generate(parse_model("cube,grid=50000")), MemoryError);
  EXPECT_THROW(io::generate({}, {.progress = [](auto) { return false; }}), Cancelled);
}

}  // namespace
}  // namespace yoke::test
