#include <algorithm>
#include <bit>
#include <cmath>

#include "core/numbers.hpp"
#include "io/write.hpp"
#include "sparse/matrix/triplets.hpp"
#include "support/property.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using io::Symmetry;
using MatrixProperties = MatrixFiles;

bool any_choice() {
  return any_between(0, 1) == 1;
}

double any_value() {
  const auto bits = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
  const auto wild = std::bit_cast<double>(bits);
  return any_of<double>(
      {std::isfinite(wild) ? wild : 1, any_between(-999, 999) / 8.0, -0.0, 5e-324});
}

SparseMatrix any_matrix(Symmetry symmetry) {
  const bool general = symmetry == Symmetry::general;
  Triplets triplets{.rows = any_between(0, 5), .is_complex = any_choice()};
  triplets.cols = general ? any_between(0, 5) : triplets.rows;
  for (Index col = 0; col < triplets.cols; ++col) {
    const Index top = general ? 0 : col + (symmetry == Symmetry::symmetric ? 0 : 1);
    for (Index row = top; row < triplets.rows; ++row) {
      if (any_choice()) triplets.add(row, col, {any_value(), any_value()});
    }
  }
  return compress(std::move(triplets));
}

bool same_bits(const std::vector<double>& a, const std::vector<double>& b) {
  const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(x); };
  return std::ranges::equal(a, b, {}, bits, bits);
}

std::string any_packing(const std::string& bytes) {
  return any_choice() ? bytes : packed(bytes, static_cast<io::Compression>(any_between(1, 4)));
}

std::string any_digits(int least, int most) {
  std::string digits(any_between(least, most), '0');
  for (char& digit : digits) digit = static_cast<char>('0' + any_between(0, 9));
  return digits;
}

TEST(NumberProperties, RoundingIsThatOfStrtod) {
  expect_always([] {
    const std::string text = fmt::format(
        "{}{}.{}e{}", any_of<std::string>({"", "-", "+"}), any_digits(1, 9), any_digits(0, 14),
        any_choice() ? any_between(-30, 30) : any_between(-340, 290));
    RC_ASSERT(parse_real(text).value() == std::strtod(text.c_str(), nullptr));
  });
}

TEST_F(MatrixProperties, SparseMatricesRoundTripExactly) {
  expect_always([&] {
    const auto symmetry = static_cast<Symmetry>(any_between(0, 3));
    const SparseMatrix a = any_matrix(symmetry);
    const std::string name = any_of<std::string>({"a.mtx", "a.rb", "a.npz"});
    const std::string bytes = any_packing(io::encode_sparse(a, symmetry, io::matrix_format(name)));
    RC_ASSERT(whole(bytes) == whole(io::encode_sparse(a, symmetry, {})));
    if (name == "a.npz" && symmetry != Symmetry::general) return;
    const SparseMatrix back = sparse(bytes).matrix;
    RC_ASSERT(back == a);
    RC_ASSERT(same_bits(back.values, a.values));
  });
}

TEST_F(MatrixProperties, DenseMatricesRoundTripExactly) {
  expect_always([&] {
    DenseMatrix x{any_between(0, 4), any_between(0, 3), any_choice()};
    x.values.resize(x.rows * x.cols * x.width());
    std::ranges::generate(x.values, any_value);
    const auto format = io::matrix_format(any_of<std::string>({"x", "x.npy"}));
    const DenseMatrix back = dense(any_packing(io::encode_dense(x, format, any_choice()))).matrix;
    RC_ASSERT(back == x);
    RC_ASSERT(same_bits(back.values, x.values));
  });
}

TEST_F(MatrixProperties, LayoutChangesNothing) {
  expect_always([&] {
    const SparseMatrix a = any_matrix(Symmetry::general);
    std::string text;
    for (const char c : io::encode_sparse(a, Symmetry::general, {})) {
      if (c == ' ') {
        text += any_of<std::string>({" ", "\t", "   ", "\xc2\xa0"});
      } else if (c == '\n') {
        text += any_of<std::string>({"\n", "\r\n", "\r", " \n\n\t", "\n% 1 1 1\n"});
      } else {
        text += c == 'e' && is_digit(text.back()) ? any_of<char>({'e', 'E', 'd', 'D'}) : c;
      }
    }
    RC_ASSERT(sparse(text).matrix == a);
  });
}

TEST_F(MatrixProperties, DamageToACheckedFileIsNeverMisread) {
  expect_always([&] {
    const SparseMatrix a = any_matrix(Symmetry::general);
    const auto format = io::matrix_format(any_of<std::string>({"a.mtx", "a.rb", "a.npz"}));
    std::string bytes = io::encode_sparse(a, Symmetry::general, format);
    using enum io::Compression;  // zstd's checksum is optional
    if (format != io::FileFormat::numpy)
      bytes = packed(bytes, any_of<io::Compression>({gzip, xz, bzip2}));
    const int at = any_between(0, static_cast<int>(bytes.size()) - 1);
    bytes[at] = static_cast<char>(any_between(0, 255));
    if (any_choice()) bytes.resize(at);
    if (refusal(bytes) == "(accepted)") RC_ASSERT(sparse(bytes).matrix == a);
  });
}

TEST_F(MatrixProperties, ATextThatLosesALineOfDataIsRefused) {
  expect_always([&] {
    const SparseMatrix a = any_matrix(Symmetry::general);
    const auto format = io::matrix_format(any_of<std::string>({"a.mtx", "a.rb"}));
    std::string text = io::encode_sparse(a, Symmetry::general, format);
    text.resize(text.rfind('\n', text.size() - 2) + 1);
    RC_ASSERT(refusal(text).find(", line ") != std::string::npos);
  });
}

}  // namespace
}  // namespace yoke::test
