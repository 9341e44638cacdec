#include "suite/runner.hpp"

#include "core/stopwatch.hpp"

namespace yoke::suite {

Report Runner::run(const Benchmark& benchmark, const Settings& settings) {
  Report report;
  if (!benchmark.runs_on(device())) {
    report.omissions.emplace_back(benchmark.runs == Runs::on_cuda ? "it needs CUDA"
                                                                  : "it needs CUDA or OpenCL");
    return report;
  }
  const Stopwatch clock;
  try {
    harness_.run(benchmark.name, settings, benchmark.run, report);
    for (Result& result : report.results) {
      if (!settings.smoke) result.share = ceilings_.share_of(result);
    }
  } catch (const std::exception&) {
    report.error = std::current_exception();
  }
  report.seconds = clock.seconds();
  return report;
}

}  // namespace yoke::suite
