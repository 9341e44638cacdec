#pragma once

#include <vector>

#include "suite/ranks/team.hpp"
#include "suite/runner.hpp"

namespace yoke::suite {

/// Runs a benchmark on every rank at once. Rank 0 gets each rank's report, and the others nothing.
/// An error on one rank is in its report, unless it occurred while others were waiting for its
/// messages: that one is thrown, as are `Cancelled` and `RankError`.
std::vector<Report> run_on_ranks(Team& team, Runner& runner, const Benchmark& benchmark,
                                 const Settings& settings);

}  // namespace yoke::suite
