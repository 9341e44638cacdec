#include <thread>

#include "fixture.hpp"
#include "suite/gemm/narrow.hpp"
#include "suite/trials.hpp"
#include "suite/verify.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using suite::Expected;
using suite::Harness;
using testing::HasSubstr;

TEST(Statistics, AreThoseOfTheTextbookExample) {
  const auto found = suite::Statistics::of(std::array<double, 8>{5, 2, 4, 9, 4, 7, 4, 5});
  EXPECT_EQ(found.median, 4.5);
  EXPECT_EQ(found.mean, 5);
  EXPECT_EQ(found.deviation, 2);
  EXPECT_EQ(found.min, 2);
  EXPECT_EQ(found.max, 9);
}

TEST(Trials, GoOnUntilTheMeanIsStableOrTheTimeIsUp) {
  std::vector<double> seconds(10, 1e-4);
  EXPECT_TRUE(suite::are_enough(seconds, 1e-3));
  EXPECT_FALSE(suite::are_enough(std::span(seconds).first(9), 1e-3));
  seconds[0] *= 2;
  EXPECT_FALSE(suite::are_enough(seconds, 1e-3));
  EXPECT_TRUE(suite::are_enough(seconds, 0.2));
  EXPECT_FALSE(suite::are_enough({}, 100));
}

TEST(Compare, NamesTheFirstWrongElementAndNeverPassesNaN) {
  std::vector<float> found(1000, 1);
  const auto compare = [&](Expected expected) {
    return suite::compare<float>(found, 3, [=](Index) { return expected; });
  };
  EXPECT_EQ(compare(Expected(1.25, 0.25)), "");
  EXPECT_NE(compare(Expected(std::nan(""), 1)), "");
  found[900] = 2;
  EXPECT_EQ(compare(Expected(1)), "element 900 is 2, not 1");
  found[7] = std::nanf("");
  EXPECT_THAT(compare(Expected(1, HUGE_VAL)), HasSubstr("element 7 is nan"));
}

TEST(NarrowFormats, HaveTheBitsOfTheirStandards) {
  EXPECT_EQ(suite::gemm::as_fp16(0), 0);
  EXPECT_EQ(suite::gemm::as_fp16(1), 0x3c00);
  EXPECT_EQ(suite::gemm::as_fp16(-2), 0xc000);
  EXPECT_EQ(suite::gemm::as_fp16(65'504), 0x7bff);
  EXPECT_EQ(suite::gemm::as_bf16(1), 0x3f80);
  EXPECT_EQ(suite::gemm::as_bf16(-3), 0xc040);
}

/// Each route takes so many milliseconds to write 7, or writes nothing if that is 0.
template <int... milliseconds>
void write_sevens(Harness& harness) {
  const suite::Data<float> answer = harness.output<float>(1);
  const auto measure = [&](int wait) {
    const auto run = [=] {
      std::this_thread::sleep_for(std::chrono::milliseconds(wait));
      if (wait > 0) *answer.data() = 7;
    };
    return harness.measure({std::to_string(wait), run}, [&] {
      return suite::compare(harness.fetch(answer), 1, [](Index) { return 7; });
    });
  };
  harness.report({.name = "Sevens", .unit = "1/s"}, {measure(milliseconds)...});
}

TEST(Harness, TheFastestRouteGivesTheHeadline) {
  const auto report = CheckContext("cpu").run({.run = write_sevens<300, 2>}, {.smoke = true});
  const suite::Trials& headline = result_for(report, "Sevens").headline();
  EXPECT_EQ(headline.route, "2");
  EXPECT_THAT(headline.values, testing::ElementsAre(testing::Le(500)));
}

TEST(Harness, ARouteThatDoesNothingFailsAndIsNotHiddenByOneThatPassed) {
  const auto report = CheckContext("cpu").run({.run = write_sevens<1, 0>}, {.smoke = true});
  const suite::Trials& headline = result_for(report, "Sevens").headline();
  EXPECT_EQ(headline.route, "0");
  EXPECT_THAT(headline.failure, HasSubstr("nan"));
}

TEST(Harness, KeepsToTheMemoryLimit) {
  CheckContext check("cpu", {.memory_limit = 32 << 20});
  EXPECT_THROW(check.run("Reduction", {.size_class = 4}), MemoryError);
  expect_verified(check.run("Reduction", {}));
}

TEST(Harness, AShareIsOfTheCeilingThatBinds) {
  CheckContext check("cpu");
  const suite::Settings settings{.size_class = 1, .flushes = false};
  EXPECT_EQ(result_for(check.run("Reduction", settings), "Reduction").share.value().ceiling,
            "copy");
  EXPECT_EQ(result_for(check.run("GEMM", settings), "DGEMM-N").share.value().ceiling, "FP64");
}

TEST(Harness, TheFormsWithTheBusFollowFromTheParity) {
  if (!why_absent("opencl").empty()) GTEST_SKIP() << why_absent("opencl");
  const suite::Report report = CheckContext("opencl").run("Reduction", {.smoke = true});
  const auto value = [&](const char* name) {
    return result_for(report, name).headline().values[0];
  };
  EXPECT_GT(value("Reduction_Parity"), 0);
  EXPECT_NEAR(value("Reduction") / value("Reduction_PCIe"), 1 + value("Reduction_Parity"), 1e-9);
}

}  // namespace
}  // namespace yoke::test
