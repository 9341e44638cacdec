#include "fft/repeats.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace yoke::fft {

void Repeats::remember(const ContextState& context, Key key, Executable& executable, Step step) {
  constexpr std::size_t most = 16;
  std::erase_if(calls_, [&](const Call& call) { return call.key == key; });
  if (calls_.size() == most) calls_.erase(calls_.begin());
  calls_.push_back({key, &executable, executable.scratch_bytes(), context.has_started_gpu(),
                    context.last_device().reason, std::move(step)});
}

bool Repeats::try_to_run(ContextState& context, device::Device& cpu, Key key, Operands operands) {
  const auto call = std::ranges::find(calls_, key, &Call::key);
  if (call == calls_.end() || call->had_started_gpu != context.has_started_gpu() ||
      call->scratch_bytes > cpu.workspace_bytes()) {
    return false;
  }
  const DeviceChoice& latest = context.last_device();
  if (latest.id != call->step.device || latest.reason != call->reason) {
    context.use(cpu.info(), call->reason);
  }
  context.report({"fft", 0});

  // Reading the clock twice would double the overhead, so one run in 16 stands for all.
  std::optional<Stopwatch> clock;
  if (call->runs++ % 16 == 0) clock.emplace();
  operands.scratch = cpu.workspace(call->scratch_bytes);
  static const Checkpoint too_short_to_stop = [](double) {};
  call->executable->run(cpu.queue(device::Priority::high), operands, too_short_to_stop);
  if (clock) call->step.seconds = clock->seconds();
  context.ledger().add(call->step);
  return true;
}

}  // namespace yoke::fft
