#include "io/formats/fortran_format.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using namespace std::complex_literals;
using io::FortranFormat;
using RutherfordBoeing = MatrixFiles;

std::string boeing(std::string_view sizes, std::string_view formats, std::string_view body) {
  return fmt::format("title\n3 1 1 1\n{}\n{}\n{}", sizes, formats, body);
}

std::string two_by_two(std::string_view body) {
  return boeing("RUA 2 2 3 0", "(3I2) (3I1) (2F4.1)", body);
}

TEST(FortranFormats, AreParsed) {
  EXPECT_EQ(FortranFormat::parse("16I5"), (FortranFormat{16, 5}));
  EXPECT_EQ(FortranFormat::parse("1P,5D16.9"), (FortranFormat{5, 16, 9, 1}));
  EXPECT_EQ(FortranFormat::parse(" -2p3e25.16E3"), (FortranFormat{3, 25, 16, -2}));
  EXPECT_EQ(FortranFormat::parse("3(1PES24.16)"), (FortranFormat{3, 24, 16, 1}));
  EXPECT_EQ(FortranFormat::parse("F8.2"), (FortranFormat{1, 8, 2, 0, true}));
  for (const char* bad : {"", "0I5", "4I0", "4A8", "4(1X,E19.12)", "99999I5"}) {
    EXPECT_EQ(FortranFormat::parse(bad), std::nullopt) << bad;
  }
}

TEST(FortranFormats, ReadFieldsByFortransRules) {
  const FortranFormat scaled{1, 16, 3, 1};
  EXPECT_EQ(scaled.read_real("1.5D+02"), 150);
  EXPECT_EQ(scaled.read_real("1.5D 02"), 150);
  EXPECT_EQ(scaled.read_real("-.5-100"), -0.5e-100);
  EXPECT_EQ(scaled.read_real("1.5"), 0.15);
  EXPECT_EQ(scaled.read_real("1500E1"), 15);
  for (const char* bad : {"", "NaN", "1.0E", "1.0 2.0", "1.0+999", "*****"}) {
    EXPECT_EQ(scaled.read_real(bad), std::nullopt) << bad;
  }
}

TEST_F(RutherfordBoeing, CutsFieldsThatTouchByWidth) {
  EXPECT_EQ(whole(two_by_two(" 1 3 4\n212\n-1.5-2.5\n 3.0\n")), (Rows{{-2.5, 0}, {-1.5, 3}}));
}

TEST_F(RutherfordBoeing, TakesFieldsOfAnotherWidthIfBlanksPartThem) {
  EXPECT_EQ(whole(two_by_two("1 3 4\n1 2 2\n1.0625 2.0625\n3.0625")),
            (Rows{{1.0625, 0}, {2.0625, 3.0625}}));
  EXPECT_EQ(whole(two_by_two("1 3 4\n1 2 2\n1.0E-01-2.0E-200\n3.0\n")),
            (Rows{{0.1, 0}, {-2e-200, 3}}));
}

TEST_F(RutherfordBoeing, ReadsEachType) {
  const char* formats = "(3I2) (3I2) (2F4.0)";
  EXPECT_EQ(whole(boeing("cha 2 2 1", formats, "1 2 2\n2\n1. 2.\n")),
            (Rows{{0, 1.0 - 2i}, {1.0 + 2i, 0}}));
  EXPECT_EQ(whole(boeing("iza 2 2 1", formats, "1 2 2\n2\n7\n")), (Rows{{0, -7}, {7, 0}}));
  hints.pattern = io::PatternValues::ones;
  EXPECT_EQ(whole(boeing("pra 1 2 1", "(3I2) (3I2)", "1 1 2\n1\n")), (Rows{{0, 1}}));
}

TEST_F(RutherfordBoeing, PassesOverRightHandSidesAndABlankTitle) {
  EXPECT_THAT(refusal("title\n4 1 1 1 1\nRUA 1 1 1 0\n", read_dense_file),
              HasSubstr("right-hand sides within"));
  EXPECT_EQ(whole("\r\n4 1 1 1 1\r\nRUA 1 1 1 0\r\n(2I2)(2I2)(1F4.1)(1F4.1)\r\nF 1\r\n"
                  " 1 2\r\n 1\r\n 5.0\r\n 6.0\r\n"),
            (Rows{{5}}));
}

TEST_F(RutherfordBoeing, AsksBeforeItMovesADecimalPoint) {
  const auto scalar = [](std::string_view format, std::string_view value) {
    return boeing("rua 1 1 1", fmt::format("(2I2) (2I2) ({})", format),
                  fmt::format("1 2\n1\n{}\n", value));
  };
  EXPECT_EQ(whole(scalar("E12.4", "0")), (Rows{{0}}));
  EXPECT_EQ(whole(scalar("1PE12.4", "1.5E+01")), (Rows{{15}}));
  EXPECT_EQ(whole(scalar("1PF12.4", "15.0")), (Rows{{1.5}}));
  for (const std::string& text :
       {scalar("F4.1", "15"), scalar("E8.1", "15e0"), scalar("1PG12.4", "15.0")}) {
    hints.fortran_scaling.reset();
    EXPECT_THAT(refusal(text), AllOf(HasSubstr("line 7"), HasSubstr("--fortran-scaling")));
    hints.fortran_scaling = true;
    EXPECT_EQ(whole(text), (Rows{{1.5}}));
    hints.fortran_scaling = false;
    EXPECT_EQ(whole(text), (Rows{{15}}));
  }
}

TEST_F(RutherfordBoeing, AssemblesElements) {
  const char* formats = "(9I2) (9I2) (9I2)";
  EXPECT_EQ(whole(boeing("rse 3 2 4 6", formats, "1 3 5\n1 2 3 2\n1 2 3 4 5 6\n")),
            (Rows{{1, 2, 0}, {2, 9, 5}, {0, 5, 4}}));
  EXPECT_EQ(whole(boeing("rue 2 1 2 4", formats, "1 3\n2 1\n1 2 3 4\n")), (Rows{{4, 2}, {3, 1}}));
  EXPECT_THAT(refusal(boeing("rue 2 1 2 3", formats, "1 3\n2 1\n1 2 3\n")),
              HasSubstr("line 3: the header declares 3 values, but the elements need 4"));
  EXPECT_THAT(refusal(boeing("rre 2 1 2 4", formats, "")), HasSubstr("rectangular elements"));
}

TEST_F(RutherfordBoeing, NamesTheLineOfAFault) {
  EXPECT_THAT(refusal(two_by_two(" 1 4 3\n")), HasSubstr("line 5: the column pointers fall"));
  EXPECT_THAT(refusal(two_by_two(" 1 2 3\n")), HasSubstr("line 5: the column pointers run"));
  EXPECT_THAT(refusal(two_by_two(" 1 3 4\n132\n")), HasSubstr("line 6: '3' among the row indices"));
  EXPECT_THAT(refusal(two_by_two(" 1 3 4\n12\n")), HasSubstr("line 6: by the header this line"));
  EXPECT_THAT(refusal(two_by_two(" 1 3 4\n122\n 1.0 NaN\n")), HasSubstr("line 7: 'NaN' is not"));
  EXPECT_THAT(refusal(two_by_two(" 1 3 4\n122\n 1.0 2.0\n")),
              HasSubstr("line 7: the file ends after 2 of the 3 values"));
  EXPECT_THAT(refusal(two_by_two(" 1 3 4\n122\n 1.0 2.0\n 3.0\n 4.0\n")),
              HasSubstr("line 9: there is more data"));
  EXPECT_THAT(refusal(boeing("rua 2 2 1000000000000 0", "", "")),
              HasSubstr("line 3: the header declares"));
  EXPECT_THAT(refusal(boeing("rua 2 2 1 0", "(3I2) (3I2) (3A8)", "")),
              HasSubstr("line 4: the format '3A8'"));
}

}  // namespace
}  // namespace yoke::test
