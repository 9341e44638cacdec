#include "suite/qtc/clusterer.hpp"
#include "suite/qtc/reference.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

/// Two differences, two products, a maximum and a minimum.
constexpr double operations_per_distance = 6;

/// The trials, with a part of each of the last runs in place of the whole.
Trials part_of(Trials trials, std::span<const qtc::Seconds> runs, double qtc::Seconds::* part) {
  std::ranges::transform(runs.last(trials.values.size()), trials.values.begin(), part);
  return trials;
}

void run(Harness& harness) {
  const qtc::Problem problem = qtc::make_problem(harness.settings(), harness.on_accelerator());
  const qtc::Reference reference =
      qtc::reference_clusters(problem, harness.threads(), [&](int thread) {
        if (thread == 0) harness.context().report({"QTC", 0});
      });
  const Data<std::int32_t> labels = harness.output<std::int32_t>(problem.size());
  const qtc::Clusterer cluster =
      (harness.on_cpu() ? qtc::on_cpu : qtc::by_shared_kernel)(harness, problem, labels);

  std::vector<qtc::Seconds> runs;
  const Route route{.name = harness.on_cpu() ? simd_loops : shared_kernel,
                    .run = [&] { runs.push_back(cluster()); },
                    .by_wall_clock = true};
  const Trials whole = harness.measure(route, [&] {
    return compare(harness.fetch(labels), 1, [&](Index k) { return reference.labels[k]; });
  });

  const auto report = [&](const char* name, bool is_derived, const Trials& trials) {
    harness.report(
        {.name = name,
         .attribute = fmt::format("PointCount={}", problem.size()),
         .unit = "s",
         .is_time = true,
         .is_derived = is_derived,
         .demand = {.operations = real_product(operations_per_distance, reference.distances),
                    .arithmetic = Arithmetic::int32}},
        {trials});
  };
  report("QTC_Algorithm", false, part_of(whole, runs, &qtc::Seconds::clustering));
  report("QTC_Kernel", true, part_of(whole, runs, &qtc::Seconds::growing));
  report("QTC+PCI_Trans.", true, whole);
}

}  // namespace

void add_qtc(Catalog& catalog) {
  catalog.push_back({"QTC", 2, "quality-threshold clustering of points in a plane", run});
}

}  // namespace yoke::suite
