#include <gmock/gmock.h>

#include <filesystem>

#include "bsde/cpu/row_program.hpp"
#include "bsde/equation/program.hpp"
#include "bsde/equation/source.hpp"
#include "bsde/formula/derivative.hpp"
#include "bsde/formula/interpreter.hpp"
#include "device/module.hpp"
#include "known_equations.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

using testing::HasSubstr;

/// At t = 0.5, x = (1, 2, 4), y = 3 and z = (-1, 0, 2).
double value_of(std::string_view text) {
  const Formula formula = parse_formula(text, {"driver", 3, 2, true});
  const double y = 3;
  return *Interpreter(formula, Interpreter::Rows::components, 3)(
      0.5, std::array{1.0, 2.0, 4.0}.data(), &y, std::array{-1.0, 0.0, 2.0}.data());
}

TEST(Formula, MeansWhatItSays) {
  const std::pair<const char*, double> cases[] = {
      {"1 - 2 - 3 * 4 / 8", -2.5},
      {"-y^2", -9},
      {"2^3^2", 512},
      {"2**-1 + .5e1", 5.5},
      {"T - t + d", 4.5},
      {"sum(x*z + t)", 8.5},
      {"geomean(x) + prod(x)", 10},
      {"min(x) - max(z)", -1},
      {"mean(max(x, y, 0))", 10.0 / 3},
      {"norm(z)^2", 5},
      {"dot([1, -1, 0.5], x)", 1},
      {"x[2] * (x - z)[0]", 8},
      {"sum(x > 1) + (y <= 3) + (y == 2)", 3},
      {"sum(if(z >= 0, x, -10))", -4},
      {"clamp(y, 0, 1) + sign(-t) + floor(-t)", -1},
      {"sum(exp(log(x))) + cos(pi) + ln(e)", 7},
      {"erf(t) + tanh(t)", std::erf(0.5) + std::tanh(0.5)}};
  for (const auto& [text, value] : cases) EXPECT_NEAR(value_of(text), value, 1e-13) << text;
  EXPECT_TRUE(std::isnan(value_of("max(min(log(z)), 0)")));
}

TEST(Formula, ItsGradientOnRowsAgreesWithDifferences) {
  for (const char* text :
       {"sum(x*y) + prod(x)/y - x[1]", "max(x) + 2*min(x*t) + max(y, 1) + min(sum(x), y)",
        "geomean(x) + norm(x - y) + sum(abs(x - 1.5)) + y^x[0] + sum(x^1.5)",
        "sum(sin(x) + cos(x*y) + tan(x) + atan(x) + sinh(x)*cosh(y) + tanh(x) + erf(x/y))",
        "sum(if(x > 1.5, y*x, -y)) + floor(y)*exp(-y) + sum(x + y)", "t"}) {
    const Formula formula = parse_formula(text, {"driver", 3, 2, true});
    Builder builder(3);
    const int root = builder.insert(formula).back();
    const cpu::RowProgram program(builder.finish({root, derivative(builder, root, Formula::Kind::y),
                                                  derivative(builder, root, Formula::Kind::x)}),
                                  3, 2);
    std::array point{3.3, 1.0, 2.0, 4.0};  // y and x
    const std::vector<cpu::Row> rows(point.begin(), point.end());
    std::vector<cpu::Row> results(5);
    std::vector<cpu::Row> scratch;
    program({0.5, &rows[1], rows.data()}, scratch, {results});

    Interpreter interpreter(formula, Interpreter::Rows::components, 3);
    const auto value = [&] { return *interpreter(0.5, &point[1], point.data(), nullptr); };
    EXPECT_NEAR(results[0].values[7], value(), 1e-11) << text;
    for (int k = 0; k < 4; ++k) {
      point[k] += 1e-6;
      const double above = value();
      point[k] -= 2e-6;
      EXPECT_NEAR(results[k + 1].values[31], (above - value()) / 2e-6, 1e-5) << text << ", " << k;
      point[k] += 1e-6;
    }
  }
}

TEST(Formula, AnErrorPointsAtItsCharacter) {
  const std::pair<std::string, const char*> cases[] = {
      {"2 * (y + )", "driver, character 10: a value is expected\n  2 * (y + )\n           ^"},
      {"2 y", "character 3: an operator"},
      {"2d-1", "character 2: an operator"},
      {"1 + spot", "character 5: 'spot' is not known"},
      {"system(1)", "not a function"},
      {"exp(1, 2)", "takes 1 argument"},
      {"x + 1", "is a vector"},
      {"x[3]", "from 0 to 2"},
      {"sum([1, 2])", "3 numbers"},
      {"1e999", "too large"},
      {"", "a value is expected"},
      {std::string(100'000, '('), "nested"},
      {std::string(100'000, '-'), "nested"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { value_of(bad.first); },
                testing::ThrowsMessage<InputError>(HasSubstr(bad.second)));
  }
  EXPECT_THROW(parse_formula("x + y", {"terminal"}), InputError);
}

TEST(VectorUnit, DrawsBoxAndMullersNormalsAndKeepsToTheLibrarysFunctions) {
  for (const cpu::VectorUnit& unit : cpu::vector_units()) {
    std::vector<double> normals(38);
    unit.draw_normals({5}, 37, normals.data());
    for (int k = 0; k < 37; ++k) {
      const Stream pair = Stream{5}.child(k / 2);
      const double turn = k % 2 == 0 ? std::cos(pair.angle()) : std::sin(pair.angle());
      EXPECT_NEAR(normals[k], std::sqrt(-2 * std::log(pair.tail())) * turn, 2e-6) << unit.name;
    }
    normals[3] = 800;
    std::vector<double> powers(37);
    unit.operations[static_cast<int>(Op::exp)](37, normals.data(), normals.data(), normals.data(),
                                               powers.data());
    for (int k = 0; k < 37; ++k) EXPECT_DOUBLE_EQ(powers[k], std::exp(normals[k])) << unit.name;
    EXPECT_EQ(unit.reduce(Op::min, 37, powers.data()), std::ranges::min(powers));
  }
}

TEST(VectorUnit, EvaluatesANetworkAsAGpuDoes) {
  const Network network{{0.5, {1, -2}}, 2, {{0.1, {0.3, 0.7}}, {-1, {2, 0.2}}}, {1.5, -0.4}};
  const std::array features{0.8, -0.3};
  std::array<double, 2> slopes{};
  const double value = evaluate_network(network, 2, features.data(), slopes.data());
  EXPECT_NEAR(value, 1.9 + 1.5 * std::hypot(1, 0.13) - 0.4 * std::hypot(1, 0.54), 1e-14);
  for (const cpu::VectorUnit& unit : cpu::vector_units()) {
    std::vector<cpu::Row> rows{0.8, -0.3, 0, 0, 0};
    unit.evaluate_network(network, 2, rows.data(), &rows[2], rows[4]);
    EXPECT_THAT(rows[4].values, testing::Each(testing::DoubleNear(value, 1e-14))) << unit.name;
    EXPECT_THAT(rows[3].values, testing::Each(testing::DoubleNear(slopes[1], 1e-14))) << unit.name;
  }
}

TEST(KernelSource, CompilesForEachKindOfJob) {
  if (!std::filesystem::exists(device::module_folder() / "bsde-cuda.so"))
    GTEST_SKIP() << "built without NVRTC";
  auto& module = device::load_module<CompilerModule>("bsde-cuda");
  const Bsde listed{.dimension = 3, .terminal = "dot([1, 2, -3], x) + x[1]", .driver = "-y"};
  const Bsde all_functions{.terminal = "tan(atan(x)) + sinh(x) * cosh(x)^tanh(t)",
                           .driver = "if(y < z, erf(y), floor(z))"};
  const std::pair<Bsde, Job::Kind> cases[] = {
      {all_functions, Job::Kind::evaluate},
      {listed, Job::Kind::value},
      {test::bermudan_heston_put().equation, Job::Kind::value},
      {test::two_rate_basket().equation, Job::Kind::picard}};
  for (const auto& [equation, kind] : cases) {
    EXPECT_THAT(module.compile(kernel_source(Equation(equation), kind), "sm_90"),
                testing::StartsWith("\177ELF"));
  }
}

}  // namespace
}  // namespace yoke::bsde
