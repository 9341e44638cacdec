#include "fft/plan_cache.hpp"

#include <algorithm>

#include "device/module.hpp"
#include "device/task_device.hpp"
#include "fft/cpu/engine.hpp"
#include "fft/opencl/engine.hpp"

namespace yoke::fft {
namespace {

std::unique_ptr<Engine> engine_for(device::Device& device) {
  if (device::runs_host_kernels(device)) return cpu::make_engine(device.info());
  if (device.info().backend == "opencl") return opencl::make_engine(device);
  return device::load_module<EngineModule>("fft-" + device.info().backend).make_engine(device);
}

}  // namespace

PlanCache& PlanCache::of(device::Device& device) {
  return device.cache<PlanCache>([&] {
    const device::Current current(device);
    return std::make_unique<PlanCache>(device, engine_for(device));
  });
}

Executable& PlanCache::executable(ContextState& context, const Problem& problem,
                                  const std::shared_ptr<const void>& plan) {
  if (const auto found = std::ranges::find(known_, problem, &Known::problem);
      found != known_.end()) {
    if (found->plan.expired()) found->plan = plan;
    known_.splice(known_.begin(), known_, found);
    return *found->executable;
  }

  const device::Current current(device_);
  // Keep three executables of destroyed plans, for callers that make the same plans again for each
  // use.
  int orphans = 0;
  repeats_.clear();
  std::erase_if(known_, [&](const Known& known) { return known.plan.expired() && ++orphans > 3; });
  context.require_memory(device_, engine_->table_bytes(problem), "planning the FFT");
  const Stopwatch planning;
  known_.push_front({problem, plan, engine_->prepare(problem)});
  context.ledger().add(
      {.name = "plan", .device = device_.info().id(), .calls = 1, .seconds = planning.seconds()});
  return *known_.front().executable;
}

}  // namespace yoke::fft
