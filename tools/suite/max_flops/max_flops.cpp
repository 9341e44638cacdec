// Recurrences that stay in registers. Unlike SHOC's they neither cycle nor converge, so the answer
// shows how many steps were taken.

#include <bit>

#include "suite/ceilings.hpp"
#include "suite/max_flops/cpu.hpp"
#include "suite/max_flops/kernels.cl.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

using max_flops::Step;
using max_flops::Variant;
using Word = std::uint32_t;

template <class T>
constexpr T a = std::is_integral_v<T> ? static_cast<T>(0x9e37'79b9) : static_cast<T>(1 + 0x1p-15);
template <class T>
constexpr T b = 1;

Word advance(Step /*step*/, Word s) {
  return std::rotl(s, 7) + (s ^ a<Word>);
}

long double advance(Step step, long double s) {
  if (step == Step::add) return s + b<double>;
  if (step == Step::multiply) return s * a<double> * a<double>;
  const long double sum = s * a<double> + b<double>;
  return step == Step::both ? sum * a<double> : sum;
}

/// For each distinct work-item. All terms are positive, so each rounding adds at most half an
/// epsilon to the relative error.
template <class T>
std::vector<Expected> expected_sums(const Variant& variant, int rounds) {
  using Exact = std::conditional_t<std::is_integral_v<T>, Word, long double>;
  const int steps = rounds * max_flops::steps_per_round / variant.chains;
  std::array<Exact, max_flops::distinct_starts> ends{};
  for (int k = 0; k < max_flops::distinct_starts; ++k) {
    ends[k] = max_flops::start_of(k);
    for (int step = 0; step < steps; ++step) ends[k] = advance(variant.step, ends[k]);
  }
  const double error = (steps * operations_in(variant.step) + variant.chains) * epsilon<T> / 2;
  std::vector<Expected> sums;
  for (std::size_t item = 0; item < ends.size(); ++item) {
    Exact sum = 0;
    for (int chain = 0; chain < variant.chains; ++chain) sum += ends[(item + chain) % ends.size()];
    sums.emplace_back(sum, error * static_cast<double>(sum));
  }
  return sums;
}

template <class T>
device::Source source_for(std::span<const Variant> wanted) {
  device::Source source{"max-flops",
                        embedded::max_flops_kernels,
                        {{"DISTINCT_STARTS", max_flops::distinct_starts},
                         {"STEPS_PER_ROUND", max_flops::steps_per_round}}};
  for (const Variant& variant : wanted) {
    source.text += fmt::format("ITERATE({}, {}, STEP_{}, {})\n", variant.name,
                               std::is_integral_v<T> ? "uint" : "real",
                               static_cast<int>(variant.step), variant.chains);
  }
  return source.in_precision<T>();
}

template <class T>
Route on_cpu(const Harness& harness, const Variant& variant, const Data<T>& sums, int rounds) {
  const std::size_t index = std::is_integral_v<T> ? 0 : &variant - max_flops::variants.data();
  const auto run = [=, threads = harness.threads(), iterate = max_flops::loop_for<T>(index)] {
    for_each_task(sums.size() / 16, threads, [&](Index part, int) {
      iterate(sums.data(), {16 * part, 16 * part + 16}, a<T>, b<T>, rounds);
    });
  };
  return {.name = simd_loops, .run = run, .keeps_cache = true};
}

template <class T>
void run_in(Harness& harness, std::span<const Variant> wanted) {
  const bool is_full = harness.on_accelerator() && !harness.settings().smoke;
  const device::Grid grid{harness.full_grid().groups * (is_full ? 8 : 1)};
  const int rounds = harness.settings().smoke ? 1 : is_full || harness.on_cpu() ? 128 : 8;
  const Data<T> sums = harness.output<T>(grid.groups * grid.items);
  device::Program* const program =
      harness.on_cpu() ? nullptr : &harness.runtime().program(source_for<T>(wanted));

  for (const Variant& variant : wanted) {
    const auto launch = [&] {
      program->kernel(variant.name)(harness.queue(), grid, sums.data(), a<T>, b<T>, rounds);
    };
    const Route route = harness.on_cpu()
                            ? on_cpu(harness, variant, sums, rounds)
                            : Route{.name = shared_kernel, .run = launch, .keeps_cache = true};
    const Trials trials = harness.measure(route, [&] {
      const std::vector<Expected> expected = expected_sums<T>(variant, rounds);
      return compare(harness.fetch(sums), harness.threads(),
                     [&](Index item) { return expected[item % max_flops::distinct_starts]; });
    });
    const double operations =
        real_product(sums.size(), rounds, max_flops::steps_per_round, operations_in(variant.step));
    harness.report({.name = variant.name + std::string(by_precision<T>("-SP", "-DP")),
                    .attribute = fmt::format("Size:{}", sums.size()),
                    .unit = "GFLOPS",
                    .amount = operations / 1e9,
                    .demand = {.operations = operations, .arithmetic = arithmetic_of<T>}},
                   {trials});
  }
}

void run(Harness& harness) {
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness, max_flops::variants); });
}

}  // namespace

void probe_arithmetic(Harness& harness, Arithmetic arithmetic) {
  const auto fastest = std::span(max_flops::variants).last(1);
  if (arithmetic == Arithmetic::int32) return run_in<Word>(harness, {&max_flops::mixing, 1});
  if (arithmetic == Arithmetic::fp64) return run_in<double>(harness, fastest);
  run_in<float>(harness, fastest);
}

void add_max_flops(Catalog& catalog) {
  catalog.push_back({"MaxFlops", 0, "additions and multiplications in registers", run});
}

}  // namespace yoke::suite
