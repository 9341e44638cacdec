#include "telemetry/recorder.hpp"

#include <condition_variable>
#include <utility>

namespace yoke::telemetry {

Ticker::Ticker(double period_seconds, std::function<void()> action)
    : thread_([period = std::chrono::duration<double>(period_seconds),
               action = std::move(action)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any alarm;
        while (!alarm.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) action();
      }) {}

Recorder::Recorder(Sensors& sensors, double period_seconds)
    : sensors_(sensors),
      samples_{sensors.sample()},
      ticker_(period_seconds, [this] { add_sample(); }) {}

std::vector<Sample> Recorder::take() {
  add_sample();
  const std::scoped_lock lock(mutex_);
  return std::exchange(samples_, {});
}

void Recorder::add_sample() {
  const std::scoped_lock lock(mutex_);
  samples_.push_back(sensors_.sample());
  samples_.back().seconds = clock_.seconds();
}

}  // namespace yoke::telemetry
