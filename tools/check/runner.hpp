#pragma once

#include <vector>

#include "check/check.hpp"
#include "check/verdict.hpp"

namespace yoke::check {

/// One test of the check, with all its evidence.
struct TestResult {
  std::optional<Measurement> measured;  ///< absent if the work could not run
  Conditions conditions;
  Judgement judgement;
  double seconds = 0;  ///< with the preparation and the check
  std::optional<double> joules;
  std::vector<Step> steps;
};

/// Runs one device's workloads while sampling its sensors, and judges them.
class CheckRunner {
 public:
  CheckRunner(CheckContext check, Hardware hardware)
      : check_(std::move(check)), hardware_(std::move(hardware)) {}

  /// A test that is slow for no visible cause is retried twice, each after a fresh measurement of
  /// the ceiling that it is judged by. A wrong answer is not retried. Throws `Cancelled`.
  [[nodiscard]] TestResult run(const Workload& workload);

  [[nodiscard]] const Rates& rates() const { return rates_; }

 private:
  TestResult attempt(const Workload& workload, const CheckContext& check);

  CheckContext check_;
  Hardware hardware_;
  Rates rates_;
  std::map<std::string, Workload> earlier_;
};

}  // namespace yoke::check
