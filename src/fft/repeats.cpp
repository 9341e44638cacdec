#include "fft/repeats.hpp"

#include <algorithm>
#include <utility>

#include "fft/plan_cache.hpp"

namespace yoke::fft {

void Repeats::remember(const ContextState& context, Key key, Executable& executable, Step step) {
  constexpr std::size_t most = 16;
  std::erase_if(calls_, [&](const Call& call) { return call.key == key; });
  if (calls_.size() == most) calls_.erase(calls_.begin());
  calls_.push_back({key, &executable, &cpu_.queue(device::Priority::high),
                    executable.scratch_bytes(), context.has_started_gpu(),
                    context.last_device().reason, std::move(step)});
}

Repeats& Repeats::make_shortcut(ContextState& context) {
  Repeats& repeats = PlanCache::of(context.host()).repeats();
  ++repeats.choice_;
  context.shortcut() = &repeats;
  return repeats;
}

void Repeats::choose(ContextState& context, Call& call) {
  const DeviceChoice& latest = context.last_device();
  if (latest.id != call.step.device || latest.reason != call.reason) {
    context.use(cpu_.info(), call.reason);
    context.shortcut() = this;
    ++choice_;
  }
  call.choice = choice_;
}

void Repeats::run_timed(Call& call, const Operands& operands) const {
  const Stopwatch clock;
  call.executable->run(*call.queue, operands, too_short_to_stop_);
  call.step.seconds = clock.seconds();
}

}  // namespace yoke::fft
