#include <gmock/gmock.h>

#include "io/formats/npy.hpp"
#include "io/pack.hpp"
#include "support/files.hpp"
#include "support/own_files.hpp"
#include "tools/io/entry_files.hpp"

namespace yoke::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Indices = std::vector<Index>;
using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Tns : testing::Test, EntryFiles {};
using MatrixMarketEntries = Tns;
using NpzEntries = Tns;

std::string mtx(const std::string& rest) {
  return "%%MatrixMarket matrix coordinate " + rest;
}

TEST_F(Tns, ReadsEveryDialectAndHabitAlike) {
  const io::EntryList clean = read("2 3 1.5\n1 1 -2\n2 3 4\n").list;
  EXPECT_THAT(clean.shape, ElementsAre(2, 3));
  EXPECT_THAT(clean.coordinates, ElementsAre(Indices{1, 0, 1}, Indices{2, 0, 2}));
  EXPECT_EQ(clean.value<double>(1), -2);
  for (const char* text :
       {"2\n2 3\n2 3 1.5\n1 1 -2\n2 3 4", "sptensor\n2\n2 3 \n3\n2 3 1.5\n1 1 -2\n2 3 4\n",
        "2 3 3 0\n2 3 1.5\n1 1 -2\n2 3 4", "# caf\xe9\n2 3 1.5\n1 1 -2\n2 3 0.4+001",
        "# MLIR\n2 3\n2 3\n2 3 1.5\n1 1 -2\n2 3 4",
        "\xef\xbb\xbf 2\t3  1.5 \r\n\r\n # a\r\n1 1 -2 # b\r\n2 3 4\r\n\r\n",
        "2.0e+00 3.0 15D-1\r1\xc2\xa0+1 -2\r2 3 4"}) {
    EXPECT_EQ(read(text).list, clean) << text;
  }
}

TEST_F(Tns, TellsAVectorFromAHeader) {
  EXPECT_THAT(read("1 1\n9\n4 7\n").list.shape, ElementsAre(9));
  EXPECT_EQ(read("2 1\n3 4\n5 6\n").list.entries(), 3);
  EXPECT_THAT(refusal("2 0\n3 4\n"), HasSubstr("give its --shape"));
  EXPECT_EQ(read("2 0\n3 4\n", {.shape = {3}}).list.entries(), 2);
  EXPECT_EQ(read("2 0\n3 4\n", {.shape = {3, 4}}).list.entries(), 0);
}

TEST_F(Tns, KeepsValuesExactly) {
  for (const char* text :
       {"1 9223372036854775807\n9223372036854775807 -9223372036854775808\n",
        "1 3\n2 18446744073709551615\n", "1 -0.0\n2 5e-324\n3 0.1\n4 3.0\n5 nan\n6 -inf\n"}) {
    EXPECT_EQ(rewritten(text), text);
  }
  EXPECT_EQ(rewritten("1 -3\n2 -0\n3 100000000000000000000\n"), "1 -3.0\n2 -0.0\n3 1e+20\n");
}

TEST_F(Tns, CountsFromZeroOnlyIfEveryModeHasOne) {
  EXPECT_EQ(rewritten("0 2 5\n1 0 6\n"), "1 3 5\n2 1 6\n");
  EXPECT_THAT(refusal("2 2 5\n1 0 6\n"),
              testing::ContainsRegex("line 2: mode 1 .*--base 0 .*--base 1,0"));
  EXPECT_THAT(read("2 2 5\n1 0 6\n", {.bases = {1, 0}}).list.shape, ElementsAre(2, 3));
  EXPECT_EQ(rewritten("2 2 5\n", {.bases = {0}}), "3 3 5\n");
  EXPECT_THAT(refusal("2 2 5\n1 0 6\n", {.bases = {1}}), HasSubstr("line 2: mode 1"));
}

TEST_F(Tns, RefusesASizeLineThatCouldBeAnEntry) {
  for (const char* text : {"3 3 2\n1 2 7\n3 1 8\n", "3 3 2\n0 2 7\n2 0 8\n", "3 3 9\n1 2 1.5\n",
                           "3.0e0 3.0e0 1.0e0\n1 2 7\n", "4 3 2 1\n1 1 1 7\n"}) {
    EXPECT_THAT(refusal(text), testing::ContainsRegex("line 1: .*--size-line")) << text;
  }
  const std::string text = "3 4 2\n1 2 7\n3 1 8\n";
  EXPECT_EQ(rewritten(text, {.has_size_line = true}), "# shape 3x4\n1 2 7\n3 1 8\n");
  EXPECT_EQ(read(text, {.has_size_line = false}).list.entries(), 3);
  EXPECT_EQ(read("% no banner\n" + text, {.has_size_line = true}).list.entries(), 2);
  EXPECT_THAT(refusal("3 4 2\n1 2 7\n", {.has_size_line = true}), HasSubstr("after 1 of the 2"));
  EXPECT_EQ(read("3 3 2\n1 4 7\n3 1 8\n").list.entries(), 3);
}

TEST_F(Tns, KeepsItsShape) {
  EXPECT_EQ(rewritten("2\n2 2\n1 3 5\n", {.shape = {4, 3}}), "# shape 4x3\n1 3 5\n");
  EXPECT_THAT(read("# shape 4x3\r\n1 3 5\r\n").list.shape, ElementsAre(4, 3));
  EXPECT_THAT(read("# shape unknown\n1 3 5\n").list.shape, ElementsAre(1, 3));
  EXPECT_EQ(read("# nothing\n", {.shape = {0, 0}}).list.order(), 2);
  EXPECT_THAT(refusal("1 3 5\n", {.shape = {4, 2}}), HasSubstr("line 1: the coordinate 3 is past"));
  EXPECT_THAT(refusal("1 3 5\n", {.shape = {4}}), HasSubstr("--shape is for order 1"));
}

TEST_F(Tns, RefusesWithTheLine) {
  for (const auto& [text, cause] :
       Pairs{{"# nothing", "line 1: the file has no entries"},
             {"1 1 1\n\n-1 1 1\n", "line 3: the coordinate '-1'"},
             {"1 18446744073709551616 1\n", "line 1: the coordinate"},
             {"0 0 1\n9223372036854775807 1 1\n", "line 2: the coordinate"},
             {"1 1.5 1\n", "line 1: the coordinate '1.5'"},
             {"1 1 1\n1 1\n", "line 2: an entry of this file has 3 fields"},
             {"1 1 1,5\n", "line 1: '1,5' is not a number"},
             {"1,1,1\n", "line 1: found '1,1,1'"},
             {"2\n2 2\n0 0 1\n2 1 1\n", "line 4: the coordinate 2 is past the shape"},
             {"3\n2 2\n", "line 2: the header needs a line with the lengths of 3 modes"},
             {"sptensor\n2\n2 2\n2\n1 1 1\n", "line 5: the file ends after 1 of the 2"},
             {"1 1 1-100\n", "line 1: '1-100' is not a number"},
             {"1 1 \x1b[2J\n", "'\\x1b[2J'"},
             {"99999999999\n", "line 1: the order is 99999999999"},
             {"2 2\n2 2\n1 1 1\n", "line 3: the file ends after 1 of the 2"},
             {"2 1\n2 2\n1 1 1\n2 2 1\n", "line 4: there are more entries"},
             {"2 999999999999\n2 2\n1 1 1\n", "line 3: the file ends after 1"},
             {"1 1 9007199254740993\n1 1 0.5\n", "line 1: the values are not all integers"},
             {"1 1 -1\n1 1 18446744073709551615\n", "line 2: the values are not all integers"},
             {"% sizes\n2 2 1\n1 1 1\n", "line 1: a banner is missing"},
             {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"}}) {
    EXPECT_THAT(refusal(text), HasSubstr(cause));
  }
}

/// Enough for several blocks of text.
std::string repeated(std::string_view line) {
  std::string text;
  for (int k = 0; k < 200'000; ++k) text += line;
  return text;
}

TEST_F(Tns, KnowsItsLinesAndTypeAcrossBlocks) {
  options.threads = 3;
  const std::string plain = repeated("2 3 -7\r\n");
  const io::EntryList list = read(plain + "# a remark\n\n9 1 0.5\n" + plain).list;
  EXPECT_THAT(list.shape, ElementsAre(9, 3));
  ASSERT_EQ(list.entries(), 400'001);
  EXPECT_EQ(list.coordinates[0][200'000], 8);
  for (const Index k : {100'000, 400'000}) EXPECT_EQ(list.value<double>(k), -7);
  EXPECT_EQ(read(plain).list.value<Index>(100'000), -7);

  EXPECT_THAT(refusal(plain + "1 0 1\n" + plain), HasSubstr("line 200001: mode 1 has"));
  for (const auto& [line, message] :
       Pairs{{"1 4 1\n", "the coordinate 4 is past the shape"},
             {"1 -1 1\n", "the coordinate"},
             {"1 1-1\n", "an entry of this file has 3"},
             {"1 1 1 1\n", "an entry of this file"},
             {"1 1 9223372036854775809\n", "the values are not all"}}) {
    EXPECT_THAT(refusal((plain + line).append(plain), {.shape = {2, 3}}),
                HasSubstr("line 200001: " + message));
  }
}

TEST_F(MatrixMarketEntries, KnowTheirLinesAcrossBlocks) {
  options.threads = 3;
  const std::string plain = repeated("2 3 1.5 -2\n");
  const std::string opening = mtx("complex general\n2 3 400000\n") + plain;
  const io::EntryList list = read(opening + plain).list;
  EXPECT_THAT(list.coordinates, ElementsAre(Indices(400'000, 1), Indices(400'000, 2)));
  EXPECT_EQ(list.value<double>(799'999), -2);
  EXPECT_THAT(refusal(opening + "3 1 0 0\n" + plain), HasSubstr("line 200003: the row index"));
  EXPECT_THAT(refusal(opening + plain + plain), HasSubstr("line 400003: there are more entries"));
  EXPECT_THAT(refusal(opening), HasSubstr("line 200002: the file ends after 200000"));
}

TEST_F(Tns, BudgetsItsMemory) {
  options.memory_limit = 50;
  EXPECT_THROW(std::ignore = read("1 1 1\n1 1 1\n1 1 1\n"), MemoryError);
}

TEST_F(Tns, ReadsThePublicTensors) {
  if (!public_data("tensors")) GTEST_SKIP() << "YOKE_TEST_DATA is not set";
  const auto tensor = [&](const std::string& name, const io::EntryHints& hints = {}) {
    return read(read_bytes(*public_data("tensors/" + name + ".tns")), hints).list;
  };
  const auto expect = [&](const std::string& name, Index entries, const Indices& shape) {
    const io::EntryList list = tensor(name);
    EXPECT_EQ(list.entries(), entries) << name;
    EXPECT_EQ(list.shape, shape) << name;
  };
  expect("parti_3D_12031", 12031, {100, 80, 60});
  expect("parti_3d-24", 22, {6, 9, 10});
  expect("parti_4d_3_16", 16, {3, 3, 3, 3});
  expect("splatt_small", 6, {2, 3, 2});
  expect("splatt_small4", 8, {2, 2, 3, 3});
  expect("taco_3tensor", 3, {1073, 1, 7});
  EXPECT_THROW(tensor("splatt_small4_zeroidx"), InputError);
  EXPECT_EQ(tensor("splatt_small4_zeroidx", {.bases = {1, 1, 1, 0}}), tensor("splatt_small4"));
}

TEST_F(MatrixMarketEntries, KeepTheirFieldOrderAndDuplicates) {
  for (const char* rest : {"integer general\n2 2 3\n2 1 9007199254740993\n1 1 0\n2 1 -1\n",
                           "unsigned-integer general\n1 1 1\n1 1 18446744073709551615\n",
                           "complex general\n1 2 1\n1 2 0.1 -0.0\n", "real general\n0 0 0\n",
                           "pattern general\n1000000000000 1000000000000 1\n1000000000000 7\n"}) {
    EXPECT_EQ(rewritten(mtx(rest)), mtx(rest));
  }
}

TEST_F(MatrixMarketEntries, GetTheirMirrorImages) {
  for (const auto& [half, whole] :
       Pairs{{"real symmetric\n2 2 2\n1 1 5\n1 2 3",
              "real general\n2 2 3\n1 1 5.0\n1 2 3.0\n2 1 3.0\n"},
             {"integer skew-symmetric\n2 2 1\n2 1 3", "integer general\n2 2 2\n2 1 3\n1 2 -3\n"},
             {"integer symmetric\n2 2 2\n2 1 3\n1 2 3", "integer general\n2 2 2\n2 1 3\n1 2 3\n"},
             {"pattern symmetric\n2 2 1\n2 1", "pattern general\n2 2 2\n2 1\n1 2\n"},
             {"complex hermitian\n2 2 1\n2 1 3 4",
              "complex general\n2 2 2\n2 1 3.0 4.0\n1 2 3.0 -4.0\n"}}) {
    EXPECT_EQ(rewritten(mtx(half)), mtx(whole));
  }
}

TEST_F(MatrixMarketEntries, AreRefusedWhereTheyContradictTheHeader) {
  for (const auto& [rest, cause] :
       Pairs{{"real general\n2 2 1\n3 1 1", "line 3: the row index '3'"},
             {"real general\n2 2 1\n1 1", "line 3: an entry of this file has 3 fields"},
             {"real general\n2 2 2\n1 1 1", "line 3: the file ends after 1"},
             {"real general\n2 2 0\n1 1 1", "line 3: there are more entries"},
             {"integer general\n2 2 1\n1 1 1.5", "line 3: '1.5' is not an integer"},
             {"real symmetric\n2 2 2\n2 1 1\n1 2 2", "(2, 1) is listed in both triangles"},
             {"real skew-symmetric\n2 2 1\n1 1 1", "(1, 1) is not 0"},
             {"complex hermitian\n2 2 1\n1 1 1 1", "(1, 1) is not real"},
             {"integer skew-symmetric\n2 2 1\n2 1 -9223372036854775808", "cannot be negated"}}) {
    EXPECT_THAT(refusal(mtx(rest)), HasSubstr(cause));
  }
}

TEST_F(NpzEntries, AreExpandedFromPointersAndChecked) {
  const auto archive = [&](std::string_view format, const Indices& starts, const Indices& indices) {
    const io::Job job("npz", "write", options);
    constexpr std::byte big_endian[] = {std::byte{1}, std::byte{2}, std::byte{0}, std::byte{3}};
    std::string data = io::write_npy(big_endian, "i2", {2}, job);
    data[data.find("i2") - 1] = '>';
    io::Packer zip(job);
    zip.add("format.npy", io::write_npy(format, job));
    zip.add("shape.npy", io::write_npy(Indices{2, 3}, job));
    zip.add("indptr.npy", io::write_npy(starts, job));
    zip.add("indices.npy", io::write_npy(indices, job));
    zip.add("data.npy", data);
    return std::move(zip).finish();
  };
  EXPECT_EQ(write({read(archive("csr", {0, 0, 2}, {2, 0})).list}), "# shape 2x3\n2 3 258\n2 1 3\n");
  EXPECT_EQ(write({read(archive("csc", {0, 0, 1, 1}, {0, 9})).list}), "# shape 2x3\n1 2 258\n");
  EXPECT_THAT(refusal(archive("csr", {0, 2, 1}, {2, 0})), HasSubstr("does not rise"));
  EXPECT_THAT(refusal(archive("csr", {0, 0, 2}, {2, 3})),
              HasSubstr("indices.npy holds 3 as item 1"));
}

TEST_F(NpzEntries, KeepTheirTypeInScipysOtherFormats) {
  const auto entries = [&](const char* name) {
    const io::EntryList list = read(read_bytes(own_file("packed") / name)).list;
    EXPECT_EQ(list.type.name(), "int16");
    return write({list});
  };
  EXPECT_EQ(entries("bsr.npz"), "1 1 2\n1 2 0\n1 3 1\n1 4 0\n2 1 0\n2 2 3\n");
  EXPECT_EQ(entries("dia.npz"), "# shape 2x4\n1 1 2\n2 2 3\n1 3 1\n");
  EXPECT_EQ(entries("dense.npz"), "# shape 2x4\n1 1 2\n1 3 1\n2 2 3\n");
}

TEST_F(NpzEntries, AnArrayOfAnyOrderGivesItsNonzeros) {
  const io::Job job("npy", "write", options);
  const std::vector<double> items = {0, 5, 0, -0.0, 7, 0, 0, 8};
  EXPECT_EQ(write({read(io::write_npy(items, false, {2, 2, 2}, job)).list}),
            "2 1 1 5.0\n1 1 2 7.0\n2 2 2 8.0\n");
}

}  // namespace
}  // namespace yoke::test
