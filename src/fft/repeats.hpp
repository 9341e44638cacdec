#pragma once

#include <algorithm>
#include <any>
#include <cstdint>
#include <string>
#include <vector>

#include "device/context_state.hpp"
#include "fft/engine.hpp"

namespace yoke::fft {

/// The latest short calls that a context ran on the CPU, ready to be run again. Checking, placing
/// and timing a call take longer than a transform of some hundred points, and their outcome is
/// known.
class Repeats {
 public:
  /// Calls with equal keys differ only in where their arrays are.
  struct Key {
    std::uint64_t plan;  ///< a number that no other plan ever has
    Precision precision;
    bool in_place;

    friend bool operator==(const Key&, const Key&) = default;
  };

  explicit Repeats(device::Device& cpu) : cpu_(cpu) {}

  /// Notes the call that `context` has just finished, as `step` of its ledger.
  void remember(const ContextState& context, Key key, Executable& executable, Step step);

  /// Runs the call, unless it is unknown or would now be placed anew.
  static bool try_to_run(ContextState& context, Key key, const void* input, void* output);

  /// Before an executable is destroyed.
  void clear() { calls_.clear(); }

 private:
  struct Call {
    Key key;
    Executable* executable;
    device::Queue* queue;
    std::size_t scratch_bytes;
    bool had_started_gpu;
    std::string reason;
    Step step;
    unsigned runs = 0;
    Ledger::Line line = {};
    std::uint64_t choice = 0;  ///< `choice_`, when the context last had its reason
  };

  [[gnu::cold]] static Repeats& make_shortcut(ContextState& context);
  [[gnu::cold]] void choose(ContextState& context, Call& call);
  [[gnu::cold]] void run_timed(Call& call, const Operands& operands) const;

  device::Device& cpu_;
  Checkpoint too_short_to_stop_ = [](double) {};
  std::vector<Call> calls_;
  std::uint64_t choice_ = 1;  ///< counts the changes of the context's choice of a device
};

[[gnu::always_inline]] inline bool Repeats::try_to_run(ContextState& context, Key key,
                                                       const void* input, void* output) {
  Repeats* const* const shortcut = std::any_cast<Repeats*>(&context.shortcut());
  Repeats& repeats = shortcut != nullptr ? **shortcut : make_shortcut(context);
  const auto call = std::ranges::find(repeats.calls_, key, &Call::key);
  if (call == repeats.calls_.end() || call->had_started_gpu != context.has_started_gpu() ||
      call->scratch_bytes > repeats.cpu_.workspace_bytes()) {
    return false;
  }
  if (call->choice != repeats.choice_) repeats.choose(context, *call);
  context.report({"fft", 0});

  // Reading the clock takes longer than a short transform, so one run in 64 stands for all.
  const Operands operands{input, output, nullptr, repeats.cpu_.workspace(0)};
  if (call->runs++ % 64 == 0) {
    repeats.run_timed(*call, operands);
  } else {
    call->executable->run(*call->queue, operands, repeats.too_short_to_stop_);
  }
  Ledger& ledger = context.ledger();
  if (!ledger.has(call->line)) call->line = ledger.line_of(call->step);
  ledger.add(call->line, call->step);
  return true;
}

}  // namespace yoke::fft
