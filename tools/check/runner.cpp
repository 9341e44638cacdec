#include "check/runner.hpp"

#include <algorithm>

#include "telemetry/recorder.hpp"
#include "yoke/error.hpp"

namespace yoke::check {
namespace {

/// After a fault in a kernel, in its memory or on its bus, a GPU refuses all further work. After a
/// missing library or a refused allocation it does not.
bool has_stopped(const CheckContext& check) {
  try {
    check.context.finish(check.device, check.device.queue(device::Priority::high), {"probe", 0});
    return false;
  } catch (const DeviceError&) {
    return true;
  }
}

}  // namespace

Line CheckRunner::examine(const Workload& workload) {
  earlier_.emplace(workload.name, workload);
  Line line = attempt(workload, check_);

  CheckContext brief = check_;
  brief.settings.seconds = std::min(brief.settings.seconds, 1.0);
  brief.settings.sustained_seconds = std::min(brief.settings.sustained_seconds, 2.0);
  for (int retry = 0; retry < 2; ++retry) {
    const Judgement& found = line.judgement;
    if (found.verdict != Verdict::slow || !found.cause.empty()) break;
    if (found.expected->is_measured) {
      Line ceiling = attempt(earlier_.at(found.expected->ceiling), brief);
      if (ceiling.judgement.verdict == Verdict::wrong) return ceiling;
    }
    // What a sustained run has shown, a short one must not hide.
    line = attempt(workload, workload.kind == "ceiling" ? check_ : brief);
  }
  return line;
}

Line CheckRunner::attempt(const Workload& workload, const CheckContext& check) {
  check.context.ledger().clear();
  telemetry::Recorder recorder(*check.sensors, 0.2);
  const telemetry::EnergyMeter meter(*check.sensors);
  const Stopwatch clock;
  Line line;
  std::string failure;
  try {
    line.measured = workload.run(check);
  } catch (const NumericalError& error) {
    line.measured = {.detail = error.what()};
  } catch (const ResourceError& error) {
    failure = error.what();
  }
  line.seconds = clock.seconds();
  line.joules = meter.joules();
  line.steps = check.context.ledger().steps();
  line.conditions = Conditions::of(recorder.take(), hardware_);
  if (!line.measured) {
    // A broken installation of OpenCL is no fault of the card.
    line.judgement =
        judge_unfinished(failure, !hardware_.runs_opencl && has_stopped(check), line.conditions);
    return line;
  }

  line.judgement = judge(workload.name, *line.measured, hardware_, line.conditions, rates_);
  if (line.judgement.verdict != Verdict::wrong) rates_[workload.name] = line.measured->per_second();
  return line;
}

}  // namespace yoke::check
