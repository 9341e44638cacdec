#include "core/stopwatch.hpp"
#include "suite/qtc/clusterer.hpp"
#include "suite/qtc/kernels.hpp"

namespace yoke::suite::qtc {
namespace {

/// The rounds between progress checks. A round after the last does nothing.
constexpr int rounds_at_once = 16;

class DeviceClusterer {
 public:
  DeviceClusterer(Harness& harness, const Problem& problem, Data<std::int32_t> labels)
      : harness_(harness), kernels_(harness, problem, std::move(labels)) {}

  Seconds operator()() const {
    const Data<std::uint32_t>& points = kernels_.points;
    queue().upload(device::Copy::array(points.on_host().data(), points.data(), points.size()), 1);
    harness_.finish();
    const Stopwatch clock;
    kernels_.start();
    Seconds seconds;
    // Each round removes points, so only a faulty device reaches this bound.
    for (Index rounds = 0; rounds < kernels_.count; rounds += rounds_at_once) {
      seconds.growing += run_rounds();
      if (kernels_.progress.on_host()[0].winner == unclustered) break;
    }
    seconds.clustering = clock.seconds();
    bring_back(kernels_.labels);
    return seconds;
  }

 private:
  [[nodiscard]] device::Queue& queue() const { return harness_.queue(); }

  template <class T>
  void bring_back(const Data<T>& array) const {
    queue().download(device::Copy::array(array.data(), array.on_host().data(), array.size()), 1);
    harness_.finish();
  }

  /// Returns the seconds spent growing candidates.
  [[nodiscard]] double run_rounds() const {
    std::array<std::pair<device::EventPtr, device::EventPtr>, rounds_at_once> growths;
    for (auto& [start, end] : growths) {
      start = queue().record();
      kernels_.grow();
      end = queue().record();
      kernels_.take_largest();
    }
    bring_back(kernels_.progress);
    double seconds = 0;
    for (const auto& [start, end] : growths) seconds += end->seconds_since(*start);
    return seconds;
  }

  Harness& harness_;
  Kernels kernels_;
};

}  // namespace

Clusterer by_shared_kernel(Harness& harness, const Problem& problem,
                           const Data<std::int32_t>& labels) {
  return DeviceClusterer(harness, problem, labels);
}

}  // namespace yoke::suite::qtc
