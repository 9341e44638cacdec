#pragma once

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

  /// Notes the call that `context` has just finished, as `step` of its ledger.
  void remember(const ContextState& context, Key key, Executable& executable, Step step);

  /// Runs the call, unless it is unknown or would now be placed anew.
  bool try_to_run(ContextState& context, device::Device& cpu, Key key, Operands operands);

  /// Before an executable is destroyed.
  void clear() { calls_.clear(); }

 private:
  struct Call {
    Key key;
    Executable* executable;
    std::size_t scratch_bytes;
    bool had_started_gpu;
    std::string reason;
    Step step;
    unsigned runs = 0;
  };

  std::vector<Call> calls_;
};

}  // namespace yoke::fft
