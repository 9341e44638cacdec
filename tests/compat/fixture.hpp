#pragma once

#include <cholmod.h>
#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::test {

/// A common in the 32-bit spelling that prints nothing, and frees what the test gives it to keep.
class CholmodFixture : public testing::Test {
 protected:
  struct Heard {
    int status;
    std::string function;
    std::string message;
  };

  void SetUp() override {
    heard.clear();
    cholmod_start(c);
    c->print = 0;
    c->error_handler = [](int status, const char* function, int, const char* message) {
      heard.push_back({status, function, message});
    };
  }

  void TearDown() override {
    kept_.clear();
    cholmod_finish(c);
  }

  cholmod_sparse* keep(cholmod_sparse* a) { return keep(a, cholmod_free_sparse); }
  cholmod_dense* keep(cholmod_dense* x) { return keep(x, cholmod_free_dense); }
  cholmod_factor* keep(cholmod_factor* l) { return keep(l, cholmod_free_factor); }
  cholmod_triplet* keep(cholmod_triplet* t) { return keep(t, cholmod_free_triplet); }

  /// From a stream that is no file, and so has no size.
  cholmod_sparse* read(std::string text) {
    FILE* const stream = fmemopen(text.data(), text.size(), "r");
    cholmod_sparse* const a = cholmod_read_sparse(stream, c);
    fclose(stream);
    return keep(a);
  }

  /// Rows of (-1, 2, -1). Pivot k of the natural order is (k + 2) / (k + 1).
  cholmod_sparse* second_difference(int n) {
    std::string text =
        std::to_string(n) + ' ' + std::to_string(n) + ' ' + std::to_string(2 * n - 1);
    for (int k = 1; k <= n; ++k) {
      text += '\n' + std::to_string(k) + ' ' + std::to_string(k) + " 2";
      if (k < n) text += '\n' + std::to_string(k + 1) + ' ' + std::to_string(k) + " -1";
    }
    return read(text);
  }

  cholmod_factor* factored(cholmod_sparse* a) {
    cholmod_factor* const l = keep(cholmod_analyze(a, c));
    cholmod_factorize(a, l, c);
    return l;
  }

  /// Of inverse(L L') b as a solution of A x = b, for a b of ones.
  double residual(cholmod_sparse* a, cholmod_factor* l) {
    double one[2] = {1, 0};
    double minus_one[2] = {-1, 0};
    cholmod_dense* const b = keep(cholmod_ones(a->nrow, 1, a->xtype, c));
    cholmod_dense* const x = keep(cholmod_solve(CHOLMOD_A, l, b, c));
    return cholmod_sdmult(a, 0, minus_one, one, x, b, c) ? cholmod_norm_dense(b, 0, c) : NAN;
  }

  std::vector<double> values_of(cholmod_sparse* a) {
    const cholmod_dense* const x = keep(cholmod_sparse_to_dense(a, c));
    if (x == nullptr) return {};
    const auto* const values = static_cast<const double*>(x->x);
    return {values, values + x->nrow * x->ncol * (x->xtype == CHOLMOD_COMPLEX ? 2 : 1)};
  }

  /// That the latest call failed so, and told the handler once.
  void expect_failure(int status, const std::string& cause) {
    EXPECT_EQ(c->status, status);
    ASSERT_EQ(heard.size(), 1);
    EXPECT_EQ(heard[0].status, status);
    EXPECT_THAT(heard[0].message, testing::HasSubstr(cause));
    heard.clear();
  }

  static inline std::vector<Heard> heard;  // NOLINT(readability-identifier-naming)
  cholmod_common common{};
  cholmod_common* const c = &common;

 private:
  template <class Object>
  Object* keep(Object* object, int (*release)(Object**, cholmod_common*)) {
    kept_.emplace_back(object, [this, release](Object* kept) { release(&kept, c); });
    return object;
  }

  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace yoke::test
