#include <zlib.h>

#include <limits>
#include <map>

#include "gallery/named_input.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using namespace std::string_literals;
using Members = std::map<std::string, std::string>;
using Numpy = MatrixFiles;

template <class T>
std::string bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

/// `width` bytes, the lowest first.
std::string number(int width, std::uint64_t value) {
  std::string bytes;
  for (; width > 0; --width, value >>= 8) bytes += static_cast<char>(value & 0xff);
  return bytes;
}

std::string npy(std::string_view type, std::string_view shape, std::string_view data,
                std::string_view fortran_order = "False") {
  const std::string header = fmt::format(
      "{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, fortran_order, shape);
  std::string file = "\x93NUMPY\x01\x00"s;
  file += number(2, header.size());
  return (file += header) += data;
}

std::string integers(const std::vector<std::int32_t>& items) {
  return npy("<i4", fmt::format("{},", items.size()), bytes_of(items));
}

/// A plain zip archive of stored members, as `numpy.savez` writes it.
std::string stored_zip(const Members& members) {
  std::string archive;
  std::string directory;
  for (const auto& [name, contents] : members) {
    const std::string common =
        number(10, 20) +
        number(4, crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size())) +
        number(4, contents.size()) + number(4, contents.size()) + number(4, name.size());
    directory += fmt::format("PK\1\2{}{}{}{}{}", number(2, 20), common, number(10, 0),
                             number(4, archive.size()), name);
    archive += fmt::format("PK\3\4{}{}{}", common, name, contents);
  }
  return archive + directory + "PK\5\6" + number(4, 0) + number(2, members.size()) +
         number(2, members.size()) + number(4, directory.size()) + number(6, archive.size());
}

/// A matrix of 2 rows and 4 columns.
std::string npz(std::string_view format, Members members) {
  members["format.npy"] = npy("|S3", "", format);
  members.emplace("shape.npy", integers({2, 4}));
  return stored_zip(members);
}

std::string csr(const std::vector<std::int32_t>& pointers,
                const std::vector<std::int32_t>& columns) {
  return npz("csr", {{"indptr.npy", integers(pointers)},
                     {"indices.npy", integers(columns)},
                     {"data.npy", integers({1, 2, 3})}});
}

TEST_F(Numpy, ReadsEitherOrder) {
  const std::string data = bytes_of<double>({1, 2, 3, 4, 5, 6});
  EXPECT_EQ(dense(npy("<f8", "2, 3", data)).matrix, (DenseMatrix{2, 3, false, {1, 4, 2, 5, 3, 6}}));
  EXPECT_THAT(dense(npy("<f8", "2, 3", data, "True")).matrix.values, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_TRUE(dense(npy("<f8", "6,", data)).is_vector);
  EXPECT_FALSE(dense(npy("<f8", "6, 1", data)).is_vector);
}

TEST_F(Numpy, ReadsEachTypeInEitherByteOrder) {
  const auto values = [&](std::string_view type, const std::string& data) {
    return dense(npy(type, "1,", data)).matrix.values;
  };
  EXPECT_THAT(values("|b1", "\1"), ElementsAre(1));
  EXPECT_THAT(values("|i1", "\xff"), ElementsAre(-1));
  EXPECT_THAT(values("<u2", "\xfe\xff"), ElementsAre(65534));
  EXPECT_THAT(values(">i2", "\xff\xfe"), ElementsAre(-2));
  EXPECT_THAT(values("<i8", bytes_of<Index>({-5})), ElementsAre(-5));
  EXPECT_THAT(values("<f4", bytes_of<float>({0.5})), ElementsAre(0.5));
  EXPECT_THAT(values(">c8", "\x3f\x80\0\0\xc0\0\0\0"s), ElementsAre(1, -2));
}

TEST_F(Numpy, RefusesBadArrays) {
  const std::string two = bytes_of<double>({1, std::numeric_limits<double>::infinity()});
  EXPECT_THAT(refusal(npy("<f8", "2,", two)), HasSubstr("inf, which is not a finite number"));
  EXPECT_THAT(refusal(npy("<f8", "1,", two)), HasSubstr("more data"));
  EXPECT_THAT(refusal(npy("<f8", "1000000, 1000000", two)), HasSubstr("declares the shape"));
  EXPECT_THAT(refusal(npy("<f8", "1, 1, 2", two)), HasSubstr("3 dimensions"));
  EXPECT_THAT(refusal(npy("<f2", "8,", two)), HasSubstr("save it as float64"));
  EXPECT_THAT(refusal(npy("|O", "2,", two)), HasSubstr("not a kind of number"));
  EXPECT_THAT(refusal(npy("<f8", "-2,", two)), HasSubstr("damaged header"));
}

TEST_F(Numpy, ReadsEachSparseFormat) {
  const Rows expected = {{2, 0, 1, 0}, {0, 3, 0, 0}};
  EXPECT_EQ(whole(csr({0, 2, 3}, {2, 0, 1})), expected);
  EXPECT_EQ(whole(npz("csc", {{"indptr.npy", integers({0, 1, 3, 4, 4})},
                              {"indices.npy", integers({0, 1, 1, 0})},
                              {"data.npy", integers({2, 1, 2, 1})}})),
            expected);
  EXPECT_EQ(whole(npz("coo", {{"row.npy", integers({1, 0, 0})},
                              {"col.npy", integers({1, 2, 0})},
                              {"data.npy", integers({3, 1, 2})}})),
            expected);
  EXPECT_EQ(whole(npz("bsr", {{"indptr.npy", integers({0, 2})},
                              {"indices.npy", integers({1, 0})},
                              {"data.npy", npy("|i1", "2, 2, 2", "\1\0\0\0\2\0\0\3"s)}})),
            expected);
  EXPECT_EQ(whole(npz("dia", {{"offsets.npy", integers({2, 0})},
                              {"data.npy", npy("|i1", "2, 3", "\7\2\7\3\1\7", "True")}})),
            expected);
}

TEST_F(Numpy, RefusesBadSparseMatrices) {
  EXPECT_THAT(refusal(csr({0, 2, 3}, {2, 4, 1})), HasSubstr("indices.npy holds 4 as item 1"));
  EXPECT_THAT(refusal(csr({0, 3, 2}, {2, 0, 1})), HasSubstr("does not rise"));
  EXPECT_THAT(refusal(csr({0, 3}, {2, 0, 1})), HasSubstr("should be a list of 3"));
  EXPECT_THAT(refusal(npz("csr", {})), HasSubstr("lacks data.npy"));
  EXPECT_THAT(refusal(npz("lil", {})), HasSubstr("the format 'lil'"));
  EXPECT_THAT(refusal(stored_zip({{"data.npy", integers({1})}})), HasSubstr("save_npz"));
}

TEST_F(Numpy, NoticesADamagedArchive) {
  std::string archive = csr({0, 2, 3}, {2, 0, 1});
  EXPECT_THAT(refusal(archive.substr(0, archive.size() / 2)), HasSubstr("cut short"));
  archive[archive.find(bytes_of<std::int32_t>({1, 2, 3}))] = 9;
  EXPECT_THAT(refusal(archive), HasSubstr("damaged"));
}

TEST_F(Numpy, BudgetsForAZipBomb) {
  const io::Job job("bomb", "write", options);
  io::Packer archive(job);
  archive.add("format.npy", npy("|S3", "", "coo"));
  archive.add("shape.npy", integers({1, 1}));
  archive.add("data.npy", npy("|i1", "4000000,", std::string(4'000'000, '\0')));
  const std::string bytes = std::move(archive).finish();
  options.memory_limit = 1 << 20;
  EXPECT_THAT(refusal<MemoryError>(bytes), HasSubstr("data.npy would take 3.81 MiB"));
}

TEST_F(Numpy, CountsFromZeroAndForgivesTheRoundingOfFloats) {
  const auto pair = [](float upper) {
    return npy("<f4", "2, 2", bytes_of<float>({0, upper, 1, 0}));
  };
  EXPECT_THAT(hermitian(pair(1.0000001F)).warnings, ElementsAre(HasSubstr("rounding")));
  EXPECT_THAT(refusal(pair(2), io::read_hermitian), HasSubstr("entry (0, 1) is 2"));
}

}  // namespace
}  // namespace yoke::test
