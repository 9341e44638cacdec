#pragma once

#include <gmock/gmock.h>
#include <yoke.h>

#include <complex>
#include <vector>

namespace yoke::test {

using Complex = std::complex<double>;

MATCHER(succeeds, "") {
  *result_listener << yoke_last_error();
  return arg == YOKE_OK;
}

MATCHER_P2(fails_with, status, words, "") {
  *result_listener << yoke_last_error();
  return arg == status && testing::Value(yoke_last_error(), testing::HasSubstr(words));
}

inline auto is_refused(const char* words) {
  return fails_with(YOKE_ERROR_INPUT, words);
}

MATCHER_P(is_within, tolerance, "") {
  return std::abs(Complex(std::get<0>(arg)) - Complex(std::get<1>(arg))) <= tolerance;
}

class CFixture : public testing::Test {
 protected:
  void SetUp() override { ASSERT_THAT(yoke_context_create(nullptr, &context), succeeds()); }
  void TearDown() override { yoke_context_destroy(context); }

  yoke_context* context = nullptr;
};

/// A matrix's entries that are not zero, in any of C's formats.
template <class Int, class T>
struct Compressed {
  /// `dense` is a list of rows.
  Compressed(const std::vector<std::vector<T>>& dense, int scalar, int layout, int base) {
    const auto rows = std::ssize(dense);
    const auto cols = std::ssize(dense.front());
    const bool by_rows = layout == YOKE_BY_ROWS;
    starts.push_back(base);
    for (int line = 0; line < (by_rows ? rows : cols); ++line) {
      for (int k = 0; k < (by_rows ? cols : rows); ++k) {
        const T value = by_rows ? dense[line][k] : dense[k][line];
        if (value == T{}) continue;
        indices.push_back(k + base);
        values.push_back(value);
      }
      starts.push_back(static_cast<Int>(indices.size()) + base);
    }
    matrix = {rows,
              cols,
              starts.data(),
              indices.data(),
              values.data(),
              scalar,
              sizeof(Int) == 8 ? YOKE_INT64 : YOKE_INT32,
              base,
              layout};
  }

  std::vector<Int> starts;
  std::vector<Int> indices;
  std::vector<T> values;
  yoke_sparse_matrix matrix{};
};

}  // namespace yoke::test
