#include "gallery/named_input.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using namespace std::complex_literals;

const io::EntryHints ones{.pattern = io::PatternValues::ones};

class PublicMatrices : public testing::Test {
 protected:
  void SetUp() override {
    if (!public_data("matrices")) GTEST_SKIP() << "YOKE_TEST_DATA is not set";
  }

  static std::string path(const std::string& name) { return *public_data("matrices/" + name); }
  static Rows odd(const std::string& name) {
    return rows_of(io::read_general(*public_data("odd-files/" + name + ".mtx"), {}, ones).matrix);
  }
};

/// Of the whole matrix, by SciPy. The Boeing files were cut into fields by a script.
struct Reference {
  std::string file;
  Index entries;
  double moment;  ///< the sum of |a(i, j)| (i + 2j), counting from 1
  bool is_hermitian;
};

const std::vector<Reference> references = {
    {"1138_bus.mtx.gz", 4054, 2852281441.7370477, true},
    {"Trefethen_20000.mtx.gz", 554466, 87000478661394.0, true},
    {"adder_dcop_05.mtx.gz", 11097, 139576.45569075155, false},
    {"apache1.mtx.gz", 542184, 951668246834184.5, true},
    {"bcspwr10.mtx.gz", 21842, 201221256, true},
    {"bcsstk13.mtx.gz", 83883, 8.274701006396864e+17, true},
    {"bcsstk38.mtx.gz", 355460, 4.448372512010557e+16, true},
    {"bloweybq.mtx.gz", 69991, 1200209870.25, true},
    {"cvxbqp1.mtx.gz", 349968, 1015666375365000.0, true},
    {"hangGlider_2.mtx.gz", 14754, 49525837.159579165, true},
    {"illc1850.mtx.gz", 8758, 3088931.842294815, false},
    {"mdual_lap.mtx.gz", 1284833, 900243090657.0, true},
    {"bcsstk01.rb", 400, 3866424992491.762, true},
    {"bcsstk02.rsa", 4356, 85871835.54049471, true},
    {"illc1033.rra", 4732, 816733.3362803257, false},
    {"utm300.rua", 3155, 233716.04746706254, false},
    {"lock1074.pse", 51588, 83647674, true},
    {"mhd1280b.tar.gz", 22778, 486346.77331344277, true},
};

TEST_F(PublicMatrices, AgreeWithScipy) {
  for (const Reference& reference : references) {
    const SparseMatrix a = io::read_general(path(reference.file), {}, ones).matrix;
    double moment = 0;
    for (Index k = 0; k < a.entries(); ++k) {
      moment += real_product(std::abs(a.value(k)), a.indices[k] + 2 * a.column_of(k) + 3);
    }
    EXPECT_EQ(a.entries(), reference.entries) << reference.file;
    EXPECT_NEAR(moment / reference.moment, 1, 1e-11) << reference.file;
  }
}

TEST_F(PublicMatrices, AreHermitianOrRefused) {
  for (const Reference& reference : references) {
    const std::string file = path(reference.file);
    if (reference.is_hermitian) {
      EXPECT_EQ(io::read_hermitian(file, {}, ones).matrix.indices,
                io::read_sparse(file).matrix.indices);
    } else {
      EXPECT_THROW(io::read_hermitian(file), InputError) << file;
    }
  }
}

TEST_F(PublicMatrices, OddSpacingIsRead) {
  for (const std::string prefix : {"", "windows_lineendings_"}) {
    EXPECT_EQ(odd(prefix + "nist_ex1_more_freeformat"), (Rows{{1, 0, 0, 6, 0},
                                                              {0, 10.5, 0, 0, 0},
                                                              {0, 0, 0.015, 0, 0},
                                                              {0, 250.5, 0, -280, 33.32},
                                                              {0, 0, 0, 0, 12}}));
  }
  const Rows identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  EXPECT_EQ(odd("permissive_banner_leading_spaces_eye3"), identity);
  EXPECT_EQ(odd("permissive_banner_one_percent_eye3"), identity);
  EXPECT_EQ(odd("permissive_lines_indented"), (Rows{{1}}));
}

TEST_F(PublicMatrices, OddKindsAreRead) {
  const auto arrow = [](double a, double b, double c) {
    return Rows{{0, 0, a}, {0, 0, b}, {a, b, c}};
  };
  EXPECT_EQ(odd("coordinate_hermitian_real_row"), arrow(10, 20, 30));
  EXPECT_EQ(odd("coordinate_pattern_symmetric_row"), arrow(1, 1, 0));
  EXPECT_EQ(odd("coordinate_symmetric_row_general_dup"), arrow(10, 20, 60));
  EXPECT_EQ(odd("coordinate_symmetric_row_general_zero"), arrow(10, 20, 30));
  EXPECT_EQ(odd("matrix_bool"), (Rows{{1}, {1}, {2}}));
  EXPECT_EQ(odd("vector_coordinate"), (Rows{{101}, {202}, {0}, {404}}));
  EXPECT_EQ(
      odd("array_hermitian"),
      (Rows{{1, 22.0 - 1i, 33.0 - 1i}, {22.0 + 1i, 2, 44.0 - 1i}, {33.0 + 1i, 44.0 + 1i, 3}}));
}

}  // namespace
}  // namespace yoke::test
