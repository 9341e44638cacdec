#include "hpl/energy.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "support/thread_ranks.hpp"

namespace yoke::hpl {
namespace {

/// Each reading is so many joules after the last.
class Steady final : public telemetry::Sensors {
 public:
  explicit Steady(double step) : step_(step) {}
  std::optional<double> joules() override { return total_ += step_; }

 private:
  double step_;
  double total_ = 0;
};

TEST(GridEnergy, CountsASharedCardOrHostOnceAndIsAbsentIfOneCounterIs) {
  const std::vector<comm::RankBinding> bindings{{.host = "a", .uuid = "GPU-1"},
                                                {.host = "a", .uuid = "GPU-1"},
                                                {.host = "b", .uuid = "GPU-2"},
                                                {.host = "b", .uuid = "GPU-2"}};  // it sits out
  test::on_ranks(3, [&](const comm::Group& ranks) {
    GridEnergy whole(ranks, bindings);
    whole.add({.backend = "cuda", .uuid = bindings[ranks.rank()].uuid},
              std::make_unique<Steady>(700));
    whole.add({.backend = "cpu"}, std::make_unique<Steady>(200));
    GridEnergy blind(ranks, bindings);
    blind.add({.backend = "cpu"}, ranks.rank() == 2 ? std::make_unique<telemetry::Sensors>()
                                                    : std::make_unique<Steady>(200));
    whole.start();
    blind.start();
    std::this_thread::sleep_for(
        std::chrono::duration<double>(1.1 * telemetry::EnergyMeter::min_seconds));
    EXPECT_EQ(whole.joules(), 2 * 700 + 2 * 200);
    EXPECT_EQ(blind.joules(), std::nullopt);
  });
}

}  // namespace
}  // namespace yoke::hpl
