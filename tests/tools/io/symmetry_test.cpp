#include "gallery/named_input.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using namespace std::complex_literals;

class Symmetries : public MatrixFiles {
 protected:
  Rows lower(std::string_view kind, std::string_view body) {
    io::SparseInput input = hermitian(coordinate(kind, body));
    warnings = std::move(input.warnings);
    return rows_of(input.matrix);
  }
  std::string why_not(std::string_view kind, std::string_view body) {
    return refusal(coordinate(kind, body), io::read_hermitian);
  }

  std::vector<std::string> warnings;
};

TEST_F(Symmetries, AreUnfolded) {
  EXPECT_EQ(whole(coordinate("complex symmetric", "2 2 1\n2 1 0 1\n")), (Rows{{0, 1i}, {1i, 0}}));
  EXPECT_EQ(whole(coordinate("complex hermitian", "2 2 1\n1 2 0 1\n")), (Rows{{0, 1i}, {-1i, 0}}));
  EXPECT_EQ(whole(coordinate("real skew-symmetric", "2 2 1\n1 2 3\n")), (Rows{{0, 3}, {-3, 0}}));
}

TEST_F(Symmetries, AGeneralFileIsRecognized) {
  EXPECT_EQ(lower("real general", "2 2 3\n1 2 5\n2 1 5\n2 2 1\n"), (Rows{{0, 0}, {5, 1}}));
  EXPECT_EQ(lower("complex general", "2 2 2\n1 2 1 2\n2 1 1 -2\n"), (Rows{{0, 0}, {1.0 - 2i, 0}}));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(hermitian(coordinate("real general", "2 2 1\n1 2 0\n")).matrix.indices,
              ElementsAre(1));
}

TEST_F(Symmetries, RoundingIsAveragedWithAWarning) {
  EXPECT_EQ(lower("real general", "2 2 2\n2 1 1\n1 2 1.0000000000000004\n")[1][0],
            1.0000000000000002);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("within rounding")));
  EXPECT_EQ(lower("real general", "2 2 3\n1 1 1\n2 2 1\n1 2 2e-17\n")[1][0], 1e-17);
  EXPECT_EQ(lower("complex hermitian", "1 1 1\n1 1 4 1e-16\n"), (Rows{{4}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("the diagonal must be real")));
}

TEST_F(Symmetries, AnUnsymmetricMatrixIsRefusedWithAPair) {
  EXPECT_THAT(why_not("real general", "3 3 2\n3 2 1\n2 3 1.000001\n"),
              HasSubstr("not symmetric: entry (3, 2) is 1, but entry (2, 3) is 1.000001"));
  EXPECT_THAT(why_not("real general", "2 2 1\n2 1 1\n"),
              AllOf(HasSubstr("one triangle"), HasSubstr("entry (1, 2) is absent")));
  EXPECT_THAT(why_not("real general", "2 2 2\n2 1 1e308\n1 2 -1e308\n"),
              HasSubstr("not symmetric"));
}

TEST_F(Symmetries, APenaltyHidesNoAsymmetry) {
  EXPECT_THAT(why_not("real general", "2 2 4\n1 1 1e30\n2 2 1\n2 1 1\n1 2 2\n"),
              HasSubstr("not symmetric"));
}

TEST_F(Symmetries, EitherTriangleOrAMixtureWillDo) {
  const Rows expected = {{1, 0, 0}, {2, 0, 0}, {0, 3, 0}};
  EXPECT_EQ(lower("real symmetric", "3 3 3\n1 1 1\n1 2 2\n2 3 3\n"), expected);
  EXPECT_EQ(lower("real symmetric", "3 3 3\n1 1 1\n1 2 2\n3 2 3\n"), expected);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Symmetries, BothTrianglesAreNotDoubledAndMustAgree) {
  EXPECT_EQ(lower("real symmetric", "2 2 3\n1 1 1\n1 2 2\n2 1 2\n"), (Rows{{1, 0}, {2, 0}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("both triangles")));
  EXPECT_THAT(why_not("real symmetric", "2 2 2\n1 2 2\n2 1 3\n"),
              HasSubstr("declared symmetric but is not: entry (2, 1) is 3, but entry (1, 2) is 2"));
  EXPECT_THAT(why_not("real symmetric", "3 3 3\n1 2 2\n2 1 2\n3 1 1\n"),
              HasSubstr("entry (1, 3) is absent"));
}

TEST_F(Symmetries, OtherKindsAreRefused) {
  EXPECT_THAT(why_not("real general", "2 3 0\n"), HasSubstr("2 x 3, but must be square"));
  EXPECT_THAT(why_not("real skew-symmetric", "2 2 1\n2 1 1\n"), HasSubstr("is skew-symmetric"));
  EXPECT_THAT(why_not("real skew-symmetric", "1 1 1\n1 1 1\n"), HasSubstr("must be zero"));
  EXPECT_THAT(why_not("complex hermitian", "1 1 1\n1 1 1 1\n"), HasSubstr("must be real"));
  EXPECT_THAT(why_not("complex symmetric", "2 2 1\n2 1 1 2\n"),
              HasSubstr("not Hermitian: entry (2, 1) is 1+2i, but entry (1, 2) is 1+2i"));
  EXPECT_EQ(lower("complex symmetric", "2 2 1\n2 1 1 0\n"), (Rows{{0, 0}, {1, 0}}));
}

TEST_F(Symmetries, PatternsGetValuesOnlyOnRequest) {
  EXPECT_THAT(why_not("pattern symmetric", "1 1 1\n1 1\n"), HasSubstr("--pattern laplacian"));
  EXPECT_THAT(refusal(coordinate("pattern general", "1 1 1\n1 1\n"), io::read_general),
              HasSubstr("--pattern ones"));
  hints.pattern = io::PatternValues::laplacian;
  EXPECT_EQ(lower("pattern symmetric", "3 3 4\n1 1\n2 1\n2 2\n3 2\n"),
            (Rows{{2, 0, 0}, {-1, 3, 0}, {0, -1, 0}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("1 of the pattern's diagonal entries are absent")));
  hints.pattern = io::PatternValues::ones;
  EXPECT_EQ(lower("pattern general", "2 2 3\n1 1\n2 1\n1 2\n"), (Rows{{1, 0}, {1, 0}}));
}

}  // namespace
}  // namespace yoke::test
