#include "suite/registration.hpp"
#include "suite/s3d/reader.hpp"
#include "suite/s3d/reference.hpp"
#include "suite/s3d/route.hpp"
#include "suite/verify.hpp"
#include "yoke/error.hpp"

namespace yoke::suite {
namespace {

using s3d::Mechanism;

/// The flops that SHOC counts per point, whatever the actual work.
constexpr double nominal_flops = 10'000;

Mechanism mechanism_of(const Settings& settings) {
  return settings.mechanism ? s3d::read_mechanism(*settings.mechanism) : s3d::synthetic_mechanism();
}

template <class T>
Index choose_points(const Harness& harness) {
  constexpr std::array<Index, 4> single{24, 32, 40, 48};
  constexpr std::array<Index, 4> twice{16, 24, 32, 40};
  const Index edge = harness.settings().choose({.smoke = 4,
                                                .shoc = std::is_same_v<T, float> ? single : twice,
                                                .own = harness.on_accelerator() ? 64 : 32});
  return edge * edge * edge;
}

/// From 600 to 2800 K and from 0.1 to 32 atm. Every species is present, so that every reaction
/// runs. The mass fractions need not add up to 1, since only their ratios count.
template <class T>
Data<T> make_states(Harness& harness, Index species, Index points) {
  return harness.input<T>((2 + species) * points, [&](Index k) {
    const double unit = random_unit(1, k);
    if (k < points) return 600 + 2200 * unit;
    if (k < 2 * points) return 0.1 * s3d::atmosphere * std::pow(320, unit);
    return (0.01 + 2 * unit) / static_cast<double>(species);
  });
}

/// In the order of the rates.
template <class T>
std::vector<s3d::Production> expected_production(const Harness& harness, const Mechanism& mechanism,
                                                 std::span<const T> states, Index points) {
  const Index species = std::ssize(mechanism.species);
  harness.context().require_host_memory(real_product(species, points, sizeof(s3d::Production)),
                                        "the reference");
  std::vector<s3d::Production> expected(species * points);
  const Index parts = points / 64;
  for_each_task(parts, harness.threads(), [&](Index part, int thread) {
    if (thread == 0) harness.context().report({"S3D", 0});
    for (Index point = 64 * part; point < 64 * (part + 1); ++point) {
      s3d::State state{states[point], states[points + point], std::vector<double>(species)};
      for (Index k = 0; k < species; ++k)
        state.mass_fractions[k] = states[(2 + k) * points + point];
      const std::vector<s3d::Production> production = s3d::reference_production(mechanism, state);
      for (Index k = 0; k < species; ++k) expected[k * points + point] = production[k];
    }
  });
  return expected;
}

/// At one point, with 20 for an exponential or a logarithm.
double flops_of(const Mechanism& mechanism) {
  double flops = real_product(36, mechanism.species.size());
  for (const s3d::Reaction& reaction : mechanism.reactions) {
    flops += real_product(3, reaction.reactants.size() + reaction.products.size());
    flops += reaction.is_reversible ? 47 : 25;
    if (reaction.kind != s3d::Kind::elementary) {
      flops += 20 + real_product(2, mechanism.species.size());
    }
    if (reaction.kind == s3d::Kind::falloff) flops += 150;
  }
  return flops;
}

template <class T>
void report(Harness& harness, const Mechanism& mechanism, const Data<T>& states,
            const Data<T>& rates, const Trials& trials) {
  const Index points = rates.size() / std::ssize(mechanism.species);
  const Demand demand{.bytes = states.bytes() + rates.bytes(),
                      .operations = real_product(flops_of(mechanism), points),
                      .arithmetic = arithmetic_of<T>};
  harness.report({.name = by_precision<T>("Chemistry-SP", "Chemistry-DP"),
                  .attribute = fmt::format("{}:{}_gridPoints", mechanism.name, points),
                  .unit = "points/s",
                  .amount = static_cast<double>(points),
                  .demand = demand},
                 {trials});
  harness.report({.name = by_precision<T>("S3D-SP", "S3D-DP"),
                  .attribute = fmt::format("{}_gridPoints", points),
                  .unit = "GFLOPS",
                  .amount = real_product(nominal_flops, points) / 1e9,
                  .is_derived = true,
                  .demand = demand,
                  .transfers = Transfers{states.bytes(), rates.bytes()}},
                 {trials});
}

template <class T>
void run_in(Harness& harness, const Mechanism& mechanism) {
  const Index species = std::ssize(mechanism.species);
  const Index points = choose_points<T>(harness);
  const Data<T> states = make_states<T>(harness, species, points);
  const Data<T> rates = harness.output<T>(species * points);
  const std::vector<s3d::Production> expected =
      expected_production<T>(harness, mechanism, states.on_host(), points);
  const auto fits = [](const s3d::Production& each) {
    return each.sensitivity < std::numeric_limits<T>::max();
  };
  if (!std::ranges::all_of(expected, fits)) {
    const std::string cause =
        fmt::format("the rates of {} overflow between 600 and 2800 K", mechanism.name);
    if (std::is_same_v<T, double>) throw InputError(cause + "; check its units");
    return harness.omit("single precision, in which " + cause);
  }

  const Trials trials =
      harness.measure(s3d::production_route(harness, mechanism, states, rates), [&] {
        const double underflow = real_product(s3d::max_reactions, std::numeric_limits<T>::min());
        return compare(harness.fetch(rates), harness.threads(), [&](Index k) {
          return Expected(expected[k].net, 4 * epsilon<T> * expected[k].sensitivity + underflow);
        });
      });
  report(harness, mechanism, states, rates, trials);
}

void run(Harness& harness) {
  const Mechanism mechanism = mechanism_of(harness.settings());
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness, mechanism); });
}

}  // namespace

void add_s3d(Catalog& catalog) {
  catalog.push_back({.name = "S3D",
                     .level = 2,
                     .summary = "the rates of a combustion mechanism's reactions",
                     .run = run,
                     .check_inputs = [](const Settings& settings) { mechanism_of(settings); }});
}

}  // namespace yoke::suite
