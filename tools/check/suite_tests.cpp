// Tests of the check that the benchmark suite measures.

#include <fmt/format.h>

#include <algorithm>

#include "check/workloads.hpp"
#include "core/units.hpp"
#include "suite/catalog.hpp"
#include "suite/ceilings.hpp"
#include "yoke/error.hpp"

namespace yoke::check {
namespace {

using suite::Result;

/// Without the results that only restate another.
std::vector<Result> results_of(const CheckContext& check, std::string_view name, bool is_metered,
                               const std::function<void(suite::Harness&)>& benchmark) {
  const suite::Settings settings{
      .smoke = check.settings.scale < 1,
      .fault = check.settings.inject_fault ? suite::Fault::bit : suite::Fault::none,
      .metered_seconds = is_metered && !check.settings.is_quick ? 0.6 : 0};
  suite::Findings findings;
  suite::Harness(check.context, check.device).run(name, settings, benchmark, findings);
  std::erase_if(findings.results, [](const Result& result) { return result.is_derived; });
  if (findings.results.empty()) throw DeviceError(fmt::format("{} measured nothing", name));
  return std::move(findings.results);
}

Measurement measurement_of(const Result& result, std::string unit, double work) {
  const suite::Trials& trials = result.headline();
  Measurement measurement{.detail = fmt::format("{}, {}", result.metric,
                                                result.verified() ? trials.route : trials.failure),
                          .verified = result.verified(),
                          .unit = std::move(unit),
                          .work = work,
                          .flops = result.demand.operations,
                          .bytes = result.demand.bytes,
                          .joules = trials.joules};
  if (!measurement.verified) return measurement;
  const double median_rate = suite::Statistics::of(trials.values).median;
  for (const double rate : trials.values)
    measurement.seconds.push_back(result.seconds * median_rate / rate);
  return measurement;
}

}  // namespace

Measurement measure_fma(const CheckContext& check) {
  const auto probe = [](suite::Harness& harness) {
    suite::probe_arithmetic(harness, suite::Arithmetic::fp64);
  };
  // The probe is so short that one time slice of another process spoils it, so take the best run.
  Measurement best;
  for (const Stopwatch clock; !best.verified || clock.seconds() < check.settings.seconds;) {
    const Result result = results_of(check, "fma", true, probe).front();
    Measurement measurement = measurement_of(result, "FLOP/s", result.demand.operations);
    if (!measurement.verified) return measurement;
    if (measurement.per_second() >= best.per_second()) best = std::move(measurement);
  }
  return best;
}

Measurement run_benchmark(const CheckContext& check, std::string_view name) {
  const bool is_bus = name.starts_with("BusSpeed");
  Measurement best;
  std::vector<SweepPoint> sweep;
  for (const Result& result : results_of(check, name, !is_bus, suite::find_benchmark(name).run)) {
    Measurement measurement =
        measurement_of(result, "B/s", is_bus ? result.demand.bus_bytes : result.demand.bytes);
    if (!measurement.verified) return measurement;
    if (is_bus) {
      measurement.detail = format_bytes(measurement.work) + ", pinned";
      sweep.push_back({measurement.work, measurement.per_second()});
    }
    if (measurement.per_second() > best.per_second()) best = std::move(measurement);
  }
  best.sweep = std::move(sweep);
  return best;
}

}  // namespace yoke::check
