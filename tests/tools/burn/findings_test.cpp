#include "burn/findings.hpp"

#include <gmock/gmock.h>

#include <functional>

namespace yoke::burn {
namespace {

using telemetry::Sample;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

using Curve = std::function<double(double seconds)>;

/// A minute of dgemm and memory in turn, 10 s each, with `speed` times their usual rates.
History card(const Curve& speed = [](double) { return 1; }, int index = 0) {
  History history{.device = {.backend = "cuda", .index = index, .name = "H100", .units = 132},
                  .nameplate = {.power_limit_watts = 700, .default_power_limit_watts = 700},
                  .ending = History::Ending::finished};
  history.add(Ready{.loads = {{"dgemm", "FLOP/s"}, {"memory", "B/s"}}});
  for (int half = 0; half < 120; ++half) {
    const double now = half / 2.0;
    const bool is_dgemm = half / 20 % 2 == 0;
    const char* const load = is_dgemm ? "dgemm" : "memory";
    if (half % 20 == 0) history.add(PhaseStart{load, now});
    history.add(Window{load, now + 0.5, 0.5, speed(now) * (is_dgemm ? 25e12 : 1.5e12), 10});
    history.add(Sample{.seconds = now + 0.25,
                       .celsius = 40 + now / 2,
                       .watts = half % 20 < 3 ? 100
                                : is_dgemm    ? 690
                                              : 450,
                       .throttles = telemetry::Throttles{.power_cap = is_dgemm},
                       .corrected_errors = 7,
                       .uncorrected_errors = 1});
  }
  return history;
}

Findings alone(const History& history) {
  return judge(history, {&history, 1});
}

TEST(BurnFindings, WarmingUpAHiccupOldErrorsAndThePowerCapAreHealthy) {
  const Findings found = alone(card([](double t) { return t == 44 ? 0.2 : 1 - t / 600; }));
  EXPECT_EQ(found.verdict, Verdict::pass);
  EXPECT_THAT(found.notes, testing::IsEmpty());
}

TEST(BurnFindings, ADropHasItsTimeAndItsCause) {
  History history = card([](double t) { return t >= 40 && t < 50 ? 0.7 : 1; });
  for (Sample& sample : history.samples) {
    if (sample.seconds >= 40) sample.throttles = {.thermal = true};
  }
  const Findings found = alone(history);
  EXPECT_EQ(found.verdict, Verdict::slow);
  EXPECT_THAT(found.reasons, ElementsAre("from 40 s on, dgemm fell from 50.0 TFLOP/s to as low as "
                                         "35.0 TFLOP/s; likely cause: thermal throttling"));
  EXPECT_THAT(found.notes, ElementsAre("heat held the clocks down in 40 of 120 samples"));

  history.device.backend = "cpu";
  EXPECT_EQ(alone(history).verdict, Verdict::pass);
}

TEST(BurnFindings, AStallShortOfAHangIsADrop) {
  History history = card();
  Window& stalled = history.windows[45];
  stalled.seconds += 20;
  for (Window& later : std::span(history.windows).subspan(45)) later.end += 20;
  const Findings found = alone(history);
  EXPECT_EQ(found.verdict, Verdict::slow);
  ASSERT_EQ(found.drops.size(), 1);
  EXPECT_EQ(found.drops[0].at, 22.5);
  EXPECT_EQ(found.drops[0].lowest_rate, 25e12 / 20.5);
}

TEST(BurnFindings, ACardThatIsAlwaysSlowShowsBesideItsLike) {
  std::vector<History> node{card(), card([](double) { return 0.8; }, 1),
                            card([](double) { return 0.97; }, 2)};
  EXPECT_EQ(judge(node[0], node).verdict, Verdict::pass);
  EXPECT_EQ(judge(node[2], node).verdict, Verdict::pass);
  EXPECT_THAT(judge(node[1], node).slow_loads, ElementsAre("dgemm", "memory"));
  node[1].device.name = "A100";
  EXPECT_EQ(judge(node[1], node).verdict, Verdict::pass);
}

TEST(BurnFindings, CorrectedErrorsAreNotedAndUncorrectedOnesFail) {
  History history = card();
  history.samples.back().corrected_errors = 10;
  EXPECT_EQ(alone(history).verdict, Verdict::pass);
  EXPECT_THAT(alone(history).notes, ElementsAre("corrected ECC errors rose by 3"));
  history.samples.back().uncorrected_errors = 2;
  EXPECT_EQ(alone(history).verdict, Verdict::wrong);
}

TEST(BurnFindings, OnlyABurnThatFinishedCanPass) {
  using enum History::Ending;
  for (const auto& [ending, verdict] : {std::pair(none, Verdict::not_tested),
                                        {refused, Verdict::not_tested},
                                        {hung, Verdict::wrong},
                                        {broke, Verdict::wrong}}) {
    History history = card();
    history.ending = ending;
    EXPECT_EQ(alone(history).verdict, verdict);
    EXPECT_THAT(alone(history).reasons, ElementsAre(HasSubstr("in memory after 60.0 s")));
  }
}

TEST(BurnFindings, AFaultOutweighsAllElseAndTakesItsLoadsRate) {
  History history = card([](double t) { return t >= 50 ? 0.5 : 1; });
  history.ending = History::Ending::none;
  history.add(Fault{"dgemm", 21.5, "row 3, column 4 of product 230"});
  EXPECT_THAT(alone(history).reasons,
              ElementsAre(AllOf(HasSubstr("21.5 s"), HasSubstr("row 3, column 4")),
                          HasSubstr("memory fell"), HasSubstr("cut short")));
  EXPECT_FALSE(summarize(history)[0].rate);
  EXPECT_TRUE(summarize(history)[1].rate);
}

TEST(BurnHistory, APhasesPowerLeavesOutItsFirstReadings) {
  History history = card();
  EXPECT_EQ(summarize(history)[0].median_watts, 690);
  EXPECT_EQ(summarize(history)[1].median_watts, 450);
  history.samples.resize(3);
  EXPECT_FALSE(summarize(history)[0].median_watts);
}

TEST(BurnHistory, ThinningKeepsTheWorst) {
  History history = card();
  history.samples[33].celsius = 95;
  history.samples[33].throttles = {.hardware = true};
  const std::vector<Sample> few = thinned(history.samples, 12);
  ASSERT_EQ(few.size(), 12);
  EXPECT_EQ(few[3].celsius, 95);
  EXPECT_TRUE(few[3].throttles.value_or(telemetry::Throttles{}).hardware);
  EXPECT_EQ(few[4].watts, (3 * 100 + 7 * 690) / 10.0);
}

TEST(BurnHistory, ACpusPowerComesFromItsEnergy) {
  History history;
  history.add(Sample{.seconds = 1, .joules = 1000});
  history.add(Sample{.seconds = 1.5, .joules = 1100});
  EXPECT_FALSE(history.samples[0].watts);
  EXPECT_EQ(history.samples[1].watts, 200);
}

}  // namespace
}  // namespace yoke::burn
