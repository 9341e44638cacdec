#pragma once

// The events that a burn reports for one device. Times are seconds since the load began.

#include <string>
#include <variant>
#include <vector>

#include "core/arithmetic.hpp"
#include "telemetry/sensors.hpp"

namespace yoke::burn {

struct LoadInfo {
  std::string name;  ///< "dgemm", "tensor", "sgemm", "fft" or "memory"
  std::string unit;  ///< "FLOP/s" or "B/s"
  std::string detail;
  double bytes = 0;  ///< of the device's memory, all of which its steps check
};

/// The loads are prepared, and the clock starts.
struct Ready {
  double free_bytes = 0;  ///< before the loads were prepared
  std::vector<LoadInfo> loads;
};

struct PhaseStart {
  std::string load;
  double at = 0;
};

/// A stretch of a phase, all of whose steps have been checked.
struct Window {
  std::string load;
  double end = 0;
  double seconds = 0;  ///< by the device's clock
  double work = 0;     ///< flops or bytes
  Index steps = 0;
  Index wrong_steps = 0;

  [[nodiscard]] double rate() const { return work / seconds; }
};

struct Fault {
  std::string load;
  double at = 0;
  std::string place;
  Index wrong_words = 0;  ///< 0 for a first answer that the host rejected
  std::string found;      ///< the bits of one of them, in hexadecimal
  std::string expected;
};

using Note = std::variant<Ready, PhaseStart, Window, Fault, telemetry::Sample>;

}  // namespace yoke::burn
