#include <fmt/format.h>

#include <algorithm>

#include "bsde/equation/equation.hpp"
#include "bsde/formula/interpreter.hpp"
#include "bsde/formula/interval.hpp"
#include "io/formats/bsde_problem.hpp"
#include "support/property.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

using test::any_between;
using test::any_of;

constexpr std::array x{0.5, -1.25, 2.0};

/// A formula in a scalar x, with no more brackets than it needs, and its value at each point.
struct Written {
  std::string text;
  int precedence = 3;
  std::array<double, 3> values{};

  [[nodiscard]] std::string at_least(int wanted) const {
    return precedence >= wanted ? text : '(' + text + ')';
  }
};

Written any_formula(int depth) {
  const int kind = any_between(0, depth == 0 ? 1 : 7);
  if (kind == 0) return {"x", 3, x};
  if (kind == 1) return {"0.75", 3, {0.75, 0.75, 0.75}};
  const Written a = any_formula(depth - 1);
  const Written b = any_formula(depth - 1);
  const auto combined = [&](std::string text, int precedence, auto operation) {
    Written result{std::move(text), precedence};
    std::ranges::transform(a.values, b.values, result.values.begin(), operation);
    return result;
  };
  if (kind == 2) return combined(a.text + " + " + b.at_least(1), 0, std::plus());
  if (kind == 3) return combined(a.text + '-' + b.at_least(1), 0, std::minus());
  if (kind == 4) return combined(a.at_least(1) + '*' + b.at_least(2), 1, std::multiplies());
  if (kind == 5)
    return combined('-' + a.at_least(3) + "^2", 2, [](double v, double) { return -(v * v); });
  if (kind == 6)
    return combined("sin(" + a.text + ')', 3, [](double v, double) { return std::sin(v); });
  return combined(fmt::format("max({}, {})", a.text, b.text), 3, std::ranges::max);
}

TEST(FormulaProperty, ItHasItsValueAtPointsAndOverComponents) {
  test::expect_always([] {
    const Written written = any_formula(4);
    const Formula scalar = parse_formula(written.text, {});
    Interpreter at_points(scalar, Interpreter::Rows::points, 3);
    RC_ASSERT(std::ranges::equal(written.values,
                                 std::span(at_points(0, x.data(), x.data(), x.data()), 3)));
    const Formula vector = parse_formula("min(" + written.text + ')', {.dimension = 3});
    Interpreter over_components(vector, Interpreter::Rows::components, 3);
    RC_ASSERT(*over_components(0, x.data(), x.data(), x.data()) ==
              std::ranges::min(written.values));
  });
}

TEST(FormulaProperty, ItsIntervalHoldsItsValues) {
  test::expect_always([] {
    const auto outer = any_of<std::string>(
        {"abs({})", "floor({})", "sqrt({})", "exp({})", "log({})", "cos({})", "tan({})", "cosh({})",
         "erf({})", "1/({})", "({})^5", "({})^-2", "x^({})", "if(x < {}, x, 2)", "min(x, {})"});
    const Formula formula =
        parse_formula(fmt::format(fmt::runtime(outer), any_formula(3).text), {});
    const double low = any_between(-300, 300) / 100.0;
    const double width = std::ldexp(1, any_between(-8, 2));
    const Interval range = IntervalInterpreter(formula, 1)({.x = {{low, low + width}}});
    const double point = low + width * any_between(0, 16) / 16;
    const double value = *Interpreter(formula, Interpreter::Rows::points, 1)(0, &point, {}, {});
    RC_PRE(std::isfinite(value));
    const double rounding = 1e-12 * (1 + std::abs(value));
    RC_ASSERT(range.low <= value + rounding);
    RC_ASSERT(value - rounding <= range.high);
  });
}

TEST(ProblemProperty, ADamagedOneIsRefusedOrIsWhole) {
  test::expect_always([] {
    std::string text =
        R"-({"dimension": 2, "horizon": 1, "terminal": "max(dot([1, 2], x) - 3, x[1])",
        "forward": {"model": "gbm", "x0": [1, 2], "volatility": 0.2, "correlation": [[1, 0], [0, 1]]},
        "exercise": {"dates": 4}})-";
    for (int k = any_between(0, 2); k > 0; --k) {
      text[any_between(0, static_cast<int>(text.size()) - 1)] =
          any_of<char>({'"', ',', '[', '(', '-', '3', ' ', 'e'});
    }
    try {
      const Equation equation(io::parse_problem(text));
      RC_ASSERT(std::ssize(equation.x0) == equation.dimension);
      RC_ASSERT(!equation.terminal.nodes.back().is_vector);
    } catch (const InputError& error) {
      RC_ASSERT(std::string_view(error.what()).size() > 10U);
    }
  });
}

}  // namespace
}  // namespace yoke::bsde
