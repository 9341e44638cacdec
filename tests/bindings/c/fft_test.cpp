#include <array>
#include <numbers>

#include "bindings/c/fixture.hpp"

namespace yoke::test {
namespace {

class CFft : public CFixture {
 protected:
  void TearDown() override {
    yoke_fft_plan_destroy(plan);
    CFixture::TearDown();
  }

  yoke_status make_plan(const yoke_fft_description& description) {
    yoke_fft_plan_destroy(plan);
    return yoke_fft_plan_create(&description, &plan);
  }

  yoke_fft_plan* plan = nullptr;
};

TEST_F(CFft, TransformsTheColumnsOfAPaddedArray) {
  constexpr int n = 7;
  const std::array<std::int64_t, 2> shape{n, 2};
  const std::array<std::int64_t, 2> strides{3, 1};
  const int axis = 0;
  std::vector<std::complex<float>> x(3 * n);
  for (int k = 0; k < 3 * n; ++k) x[k] = {static_cast<float>(k % 5), static_cast<float>(k % 4)};
  std::vector<Complex> expected(2 * n);
  for (int k = 0; k < 2 * n; ++k) {
    for (int j = 0, bin = k / 2; j < n; ++j) {
      expected[k] += Complex(x[3 * j + k % 2]) *
                     std::polar(1 / std::sqrt(n), -2 * std::numbers::pi * j * bin / n);
    }
  }
  std::vector<std::complex<float>> y(2 * n);
  ASSERT_THAT(
      make_plan({YOKE_FFT_FORWARD, YOKE_NORM_ORTHO, 2, shape.data(), 1, &axis, strides.data()}),
      succeeds());
  ASSERT_THAT(yoke_fft(context, plan, x.data(), YOKE_COMPLEX_FLOAT, y.data(), YOKE_COMPLEX_FLOAT,
                       YOKE_ON_HOST),
              succeeds());
  EXPECT_THAT(y, testing::Pointwise(is_within(1e-5), expected));
}

TEST_F(CFft, EachKindIsTheOneThatItsCodeNames) {
  struct Case {
    int kind, input, output;
    std::vector<double> x, y;
  };
  constexpr int real = YOKE_DOUBLE;
  constexpr int complex = YOKE_COMPLEX_DOUBLE;
  const double root = std::numbers::sqrt3;
  const std::int64_t n = 3;
  for (const Case& c : std::vector<Case>{
           {YOKE_FFT_INVERSE, complex, complex, {0, 0, 6, 0, 0, 0}, {2, 0, -1, root, -1, -root}},
           {YOKE_FFT_REAL_FORWARD, real, complex, {0, 2, 0}, {2, 0, -1, -root}},
           {YOKE_FFT_REAL_INVERSE, complex, real, {2, 0, -1, -root}, {0, 2, 0}},
           {YOKE_FFT_DCT2, real, real, {1, 0, 0}, {2, root, 1}},
           {YOKE_FFT_DCT3, real, real, {2, root, 1}, {6, 0, 0}}}) {
    std::vector<double> y(c.y.size());
    ASSERT_THAT(make_plan({.kind = c.kind, .rank = 1, .shape = &n}), succeeds());
    ASSERT_THAT(yoke_fft(context, plan, c.x.data(), c.input, y.data(), c.output, YOKE_ON_HOST),
                succeeds());
    EXPECT_THAT(y, testing::Pointwise(is_within(1e-14), c.y)) << "kind " << c.kind;
  }
}

TEST_F(CFft, RefusesWhatDoesNotSuit) {
  const std::int64_t n = 4;
  std::array<double, 8> x{};
  const auto run = [&](int scalar) {
    return yoke_fft(context, plan, x.data(), scalar, x.data(), scalar, YOKE_ON_HOST);
  };
  EXPECT_THAT(make_plan({.kind = 12, .rank = 1, .shape = &n}), is_refused("kind"));
  EXPECT_THAT(make_plan({.rank = -1, .shape = &n}), is_refused("-1"));
  EXPECT_THAT(make_plan({.rank = 1}), is_refused("the shape is NULL"));
  EXPECT_THAT(run(YOKE_COMPLEX_DOUBLE), is_refused("the plan is NULL"));
  ASSERT_THAT(make_plan({.rank = 1, .shape = &n}), succeeds());
  EXPECT_THAT(run(YOKE_DOUBLE), is_refused("complex"));
}

}  // namespace
}  // namespace yoke::test
