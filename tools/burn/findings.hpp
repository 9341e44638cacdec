#pragma once

#include <span>
#include <string>
#include <vector>

#include "burn/history.hpp"
#include "check/verdict.hpp"

namespace yoke::burn {

using check::Verdict;

/// A load's rate stayed well below what the same device had held before.
struct Drop {
  std::string load;
  double at = 0;  ///< when it first did
  double best_rate = 0;
  double lowest_rate = 0;
  std::string cause;  ///< the likely one, if the telemetry shows any
};

struct Findings {
  Verdict verdict = Verdict::pass;
  std::vector<std::string> reasons;  ///< for any verdict but a pass; the most severe first
  std::vector<std::string> notes;    ///< worth knowing, but no failure
  std::vector<Drop> drops;
  std::vector<std::string> slow_loads;  ///< that dropped, or were slower than on peers
};

/// `all` are the devices that burned at the same time; those of the same model should have similar
/// rates.
Findings judge(const History& history, std::span<const History> all);

}  // namespace yoke::burn
