#include "core/stopwatch.hpp"
#include "suite/qtc/clusterer.hpp"
#include "suite/qtc/kernels.cl.hpp"

namespace yoke::suite::qtc {
namespace {

/// Between two looks at the progress. A round after the last does nothing.
constexpr int rounds_at_once = 16;

/// As in kernels.cl.
struct Progress {
  std::int32_t stale_count, clusters, winner;
};

class DeviceClusterer {
 public:
  DeviceClusterer(Harness& harness, const Problem& problem, Data<std::int32_t> labels)
      : harness_(harness),
        count_(problem.size()),
        team_(harness.on_accelerator() && !harness.settings().smoke ? device::group_items : 16),
        program_(harness.runtime().program({"qtc",
                                            embedded::qtc_kernels,
                                            {{"TEAM", team_},
                                             {"COUNT", count_},
                                             {"LIMIT", problem.limit()},
                                             {"NUMBER_BITS", number_bits}}})),
        points_(harness.input<std::uint32_t>(count_,
                                             [&](Index k) { return problem.points[k].packed(); })),
        labels_(std::move(labels)) {}

  Seconds operator()() const {
    queue().upload(device::Copy::array(points_.on_host().data(), points_.data(), count_), 1);
    harness_.finish();
    const Stopwatch clock;
    program_.kernel("start")(queue(), for_each_point(), labels_.data(), stale_.data(),
                             progress_.data());
    Seconds seconds;
    // Each round takes points, so the bound ends only the rounds of a faulty device.
    for (Index rounds = 0; rounds < count_; rounds += rounds_at_once) {
      seconds.growing += run_rounds();
      if (progress_.on_host()[0].winner == unclustered) break;
    }
    seconds.clustering = clock.seconds();
    bring_back(labels_);
    return seconds;
  }

 private:
  [[nodiscard]] device::Queue& queue() const { return harness_.queue(); }
  [[nodiscard]] device::Grid for_each_point() const { return {ceil_div(count_, team_), team_}; }

  template <class T>
  void bring_back(const Data<T>& array) const {
    queue().download(device::Copy::array(array.data(), array.on_host().data(), array.size()), 1);
    harness_.finish();
  }

  /// Returns the seconds of growing.
  [[nodiscard]] double run_rounds() const {
    std::array<std::pair<device::EventPtr, device::EventPtr>, rounds_at_once> growths;
    for (auto& [start, end] : growths) {
      start = queue().record();
      program_.kernel("grow")(queue(), {harness_.full_grid().groups, team_}, points_.data(),
                              labels_.data(), stale_.data(), progress_.data(), rows_.data(),
                              sizes_.data());
      end = queue().record();
      program_.kernel("take_largest")(queue(), {1, team_}, rows_.data(), sizes_.data(),
                                      labels_.data(), progress_.data());
      program_.kernel("find_stale")(queue(), for_each_point(), points_.data(), rows_.data(),
                                    labels_.data(), stale_.data(), progress_.data());
    }
    bring_back(progress_);
    double seconds = 0;
    for (const auto& [start, end] : growths) seconds += end->seconds_since(*start);
    return seconds;
  }

  Harness& harness_;
  Index count_;
  int team_;
  device::Program& program_;
  Data<std::uint32_t> points_;
  Data<std::int32_t> labels_;
  Data<std::uint32_t> rows_ = harness_.scratch<std::uint32_t>(count_ * ceil_div(count_, 32));
  Data<std::int32_t> sizes_ = harness_.scratch<std::int32_t>(count_);
  Data<std::int32_t> stale_ = harness_.scratch<std::int32_t>(count_);
  Data<Progress> progress_ = harness_.scratch<Progress>(1);
};

}  // namespace

Clusterer by_shared_kernel(Harness& harness, const Problem& problem,
                           const Data<std::int32_t>& labels) {
  return DeviceClusterer(harness, problem, labels);
}

}  // namespace yoke::suite::qtc
