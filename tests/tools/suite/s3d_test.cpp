#include <sstream>

#include "fixture.hpp"
#include "suite/s3d/reader.hpp"
#include "suite/s3d/reference.hpp"
#include "suite/s3d/route.hpp"
#include "suite/verify.hpp"
#include "support/files.hpp"
#include "support/own_files.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

namespace s3d = suite::s3d;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string mechanism_file() {
  return own_file("chemistry/mechanism.yaml");
}

TEST(SyntheticMechanism, HasShocsSizeAndConservesMass) {
  const s3d::Mechanism mechanism = s3d::synthetic_mechanism();
  const auto& reactions = mechanism.reactions;
  EXPECT_EQ(mechanism.species.size(), 22);
  EXPECT_EQ(reactions.size(), 206);
  EXPECT_EQ(std::ranges::count(reactions, s3d::Kind::falloff, &s3d::Reaction::kind), 21);
  for (const s3d::Reaction& reaction : reactions) {
    double gain = 0;
    for (const int k : reaction.products) gain += mechanism.species[k].weight;
    for (const int k : reaction.reactants) gain -= mechanism.species[k].weight;
    EXPECT_EQ(gain, 0);
  }
}

class Mechanisms : public testing::Test {
 protected:
  void SetUp() override {
    if (s3d::can_read_mechanisms()) return;
    EXPECT_THAT([] { s3d::read_mechanism(mechanism_file()); },
                ThrowsMessage<ResourceError>(HasSubstr("without yaml-cpp")));
    GTEST_SKIP() << "built without yaml-cpp";
  }

  /// The sample, with the first `from` replaced.
  static std::string changed(const std::string& from, const std::string& to) {
    std::string text = read_bytes(mechanism_file());
    return text.replace(text.find(from), from.size(), to);
  }

  static s3d::Mechanism parse(const std::string& text) {
    return s3d::parse_mechanism(text, "m.yaml");
  }
};

TEST_F(Mechanisms, HaveEachKindOfReaction) {
  const auto [name, species, reactions] = s3d::read_mechanism(mechanism_file());
  EXPECT_EQ(name, "mechanism.yaml");
  ASSERT_EQ(species.size(), 8);
  EXPECT_EQ(species[0].name, "H2");  // in the phase's order
  EXPECT_DOUBLE_EQ(species[5].weight, 18.015);
  ASSERT_EQ(reactions.size(), 15);

  EXPECT_THAT(reactions[1].reactants, ElementsAre(4, 4));
  EXPECT_TRUE(reactions[1].is_reversible);
  EXPECT_FALSE(reactions[2].is_reversible);
  EXPECT_EQ(reactions[3].reactants, reactions[4].reactants);
  EXPECT_EQ(reactions[4].rate.a, -2e11);
  EXPECT_EQ(reactions[8].kind, s3d::Kind::three_body);
  EXPECT_THAT(reactions[8].efficiencies, ElementsAre(2.5, 1, 1, 1, 1, 15, 1, 0));
  EXPECT_THAT(reactions[9].efficiencies, ElementsAre(0.5, 0.5, 0.5, 0.5, 0.5, 4, 0.5, 0.5));
  EXPECT_EQ(reactions[11].troe.value().t2, 5000);
  EXPECT_EQ(reactions[12].troe.value().t2, 0);
  EXPECT_EQ(reactions[13].kind, s3d::Kind::falloff);
  EXPECT_FALSE(reactions[13].troe);
  EXPECT_THAT(reactions[14].efficiencies, ElementsAre(0, 0, 0, 0, 0, 1, 0, 0));
}

TEST_F(Mechanisms, AreInMetresKilomolesAndJoulesUnlessTheySayOtherwise) {
  const auto reactions = parse(changed("units: {length", "# {length")).reactions;
  EXPECT_DOUBLE_EQ(reactions[0].rate.a, 4e4 * 1e3);
  EXPECT_DOUBLE_EQ(reactions[0].rate.activation, 6000 / 8314.46261815324);
  EXPECT_DOUBLE_EQ(reactions[5].rate.activation, 70 / 8.31446261815324e-3);
  EXPECT_DOUBLE_EQ(reactions[8].rate.a, 1e19 * 1e6);
  EXPECT_DOUBLE_EQ(reactions[12].rate.a, 1e11);
  EXPECT_DOUBLE_EQ(reactions[12].low_pressure.a, 3e15 * 1e3);
}

TEST_F(Mechanisms, CanLeaveOutTheReactionsOfUndeclaredSpecies) {
  const std::string text = changed("HO2, AR]", "AR]\n  reactions: declared-species");
  EXPECT_EQ(parse(text).reactions.size(), 9);
}

TEST_F(Mechanisms, AreRefusedWithTheCause) {
  struct Damage {
    std::string from, to, cause;
  };
  for (const auto& [from, to, cause] : std::vector<Damage>{
           {"ideal-gas", "Redlich-Kwong", "m.yaml:9: the first phase's model 'Redlich-Kwong'"},
           {"phases:", "phase:", "'phases' is missing"},
           {"[H, O, Ar]", "[H, O, Ar", "not valid YAML"},
           {"length: cm", "length: furlong", "unit 'furlong' is not supported"},
           {"length: cm", "length: s", "not a unit of length"},
           {"[H2, H,", "[H2, H2,", "listed twice"},
           {"[H2, H,", "[{gri30.yaml/species: all}, H,", "other sections or files"},
           {"{Ar: 1}", "{Uuo: 1}", "weight of 'Uuo' is not known"},
           {"NASA7", "NASA9", "only NASA7"},
           {"[2.5, 0, ", "[2.5, ", "seven coefficients"},
           {"H2 + O <=>", "H2 + N <=>", "'N' is not a species"},
           {"H2 + O <=>", "H2 + O2 <=>", "not balanced"},
           {"H2 + O <=>", "H2 + 0.5 O2 <=>", "whole, positive coefficients"},
           {"H2 + O <=>", "H2+O<=>", "a space on each side"},
           {"O2 + M", "O2", "differ in their third body"},
           {"type: three-body", "type: Chebyshev", "type 'Chebyshev' are not supported"},
           {"type: three-body", "type: falloff", "does not suit the equation"},
           {"duplicate: true", "orders: {OH: 2}", "'orders' is not supported"},
           {"Troe: {", "SRI: {", "'SRI' is not supported"},
           {"negative-A: true", "negative-A: false", "needs 'negative-A: true'"},
           {"m^3/kmol/s", "1/s", "order 2"},
           {"70 kJ/mol", "70 cm", "an activation energy needs a unit"},
           {"b: 2.6", "b: .nan", "'.nan'"},
           {"b: 2.6", "b: 2.6, b: 3", "'b' is given twice"},
           {"H2O: 15", "H2O: -15", "cannot be negative"},
           {"H2O: 15", "N2: 15", "'N2' is not a species"}}) {
    const std::string text = changed(from, to);
    EXPECT_THAT([&] { parse(text); }, ThrowsMessage<InputError>(HasSubstr(cause))) << to;
  }
}

TEST_F(Mechanisms, WithAnyByteChangedAreReadOrRefusedWithALine) {
  const std::string sample = read_bytes(mechanism_file());
  const std::string_view signs = " \n-:,[]{}&*#+(0eM";
  SplitMix random(1979);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = sample;
    text[random.below(static_cast<int>(text.size()))] =
        signs[random.below(static_cast<int>(signs.size()))];
    try {
      EXPECT_EQ(parse(text).species.size(), 8) << text;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::ContainsRegex("^m.yaml:[1-9][0-9]*: ")) << text;
    }
  }
}

TEST_F(Mechanisms, ThatOverflowAreRefusedByTheBenchmark) {
  ScratchFolder folder;
  const std::string file = folder.write("m.yaml", changed("b: 2.6", "b: 260"));
  EXPECT_THAT([&] { CheckContext("cpu").run("S3D", {.smoke = true, .mechanism = file}); },
              ThrowsMessage<InputError>(HasSubstr("overflow")));
}

/// A line of rates.txt, which make_rates.py explains.
struct Sample {
  s3d::State state;
  std::vector<double> net, gross;
};

std::vector<Sample> canteras_samples() {
  std::vector<Sample> samples;
  std::istringstream lines(read_bytes(own_file("chemistry/rates.txt")));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream numbers(line);
    Sample& sample = samples.emplace_back();
    numbers >> sample.state.temperature >> sample.state.pressure;
    for (double fraction = 0; numbers >> fraction;) {
      sample.state.mass_fractions.push_back(fraction);
      numbers >> sample.net.emplace_back() >> sample.gross.emplace_back();
    }
  }
  return samples;
}

/// Of the gross rate. The terms in the logarithm of a rate add up to a few hundred.
template <class T>
constexpr double tolerance = 300 * suite::epsilon<T>;

TEST_F(Mechanisms, GiveCanterasRatesInTheReference) {
  const s3d::Mechanism mechanism = s3d::read_mechanism(mechanism_file());
  const std::vector<Sample> samples = canteras_samples();
  ASSERT_EQ(samples.size(), 16);
  for (const auto& [state, net, gross] : samples) {
    const std::vector<s3d::Production> found = s3d::reference_production(mechanism, state);
    ASSERT_EQ(found.size(), net.size());
    for (std::size_t k = 0; k < net.size(); ++k) {
      EXPECT_NEAR(found[k].net, net[k], tolerance<double> * gross[k]) << k;
    }
  }
}

template <class T>
void expect_canteras_rates(suite::Harness& harness) {
  const s3d::Mechanism mechanism = s3d::read_mechanism(mechanism_file());
  const std::vector<Sample> samples = canteras_samples();
  const Index species = std::ssize(mechanism.species);
  const Index points = std::ssize(samples);
  const auto states = harness.input<T>((2 + species) * points, [&](Index k) {
    const s3d::State& state = samples[k % points].state;
    const Index row = k / points;
    return row == 0 ? state.temperature : row == 1 ? state.pressure : state.mass_fractions[row - 2];
  });
  const auto rates = harness.output<T>(species * points);
  const suite::Route route = s3d::production_route(harness, mechanism, states, rates);
  route.run();
  const auto canteras = [&](Index k) {
    const Sample& sample = samples[k % points];
    return suite::Expected(sample.net[k / points], tolerance<T> * sample.gross[k / points]);
  };
  EXPECT_EQ(suite::compare(harness.fetch(rates), 1, canteras), "");
}

class Chemistry : public Mechanisms, public testing::WithParamInterface<std::string> {};

TEST_P(Chemistry, GivesCanterasRatesAndPassesItsOwnCheck) {
  if (const std::string reason = why_absent(GetParam()); !reason.empty()) GTEST_SKIP() << reason;
  const auto in_both_precisions = [](suite::Harness& harness) {
    harness.for_each_precision([&]<class T>(T) { expect_canteras_rates<T>(harness); });
  };
  CheckContext check(GetParam());
  check.run({.name = "test", .run = in_both_precisions}, {.smoke = true});

  const suite::Report report = check.run("S3D", {.smoke = true, .mechanism = mechanism_file()});
  expect_verified(report);
  EXPECT_EQ(result_for(report, "Chemistry-SP").attribute, "mechanism.yaml:64_gridPoints");
}

INSTANTIATE_TEST_SUITE_P(, Chemistry, testing::Values("cpu", "opencl", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace yoke::test
