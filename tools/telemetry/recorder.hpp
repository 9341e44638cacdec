#pragma once

#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "telemetry/sensors.hpp"

namespace yoke::telemetry {

/// Calls `action` on a thread of its own after every period, for as long as it exists.
class Ticker {
 public:
  Ticker(double period_seconds, std::function<void()> action);

 private:
  std::jthread thread_;
};

/// Samples the sensors in the background, from its construction on.
class Recorder {
 public:
  Recorder(Sensors& sensors, double period_seconds);

  /// The samples since the last call, in order, and one of this moment.
  [[nodiscard]] std::vector<Sample> take();

 private:
  void add_sample();

  Sensors& sensors_;
  Stopwatch clock_;
  std::mutex mutex_;
  std::vector<Sample> samples_;
  Ticker ticker_;
};

}  // namespace yoke::telemetry
