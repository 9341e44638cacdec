#pragma once

#include "fixture.hpp"
#include "support/launch.hpp"

namespace yoke::test {

/// A shell whose tests are skipped where there is no mpirun.
class UnderMpirun : public Shell {
 protected:
  void SetUp() override {
    if (!why_no_mpi().empty()) GTEST_SKIP() << why_no_mpi();
  }

  /// The one error that the job printed.
  std::string error_from(const std::string& command, int expected_status) {
    const Finished finished = run(command);
    EXPECT_EQ(finished.status, expected_status) << finished.err;
    EXPECT_EQ(finished.err.find("error:"), finished.err.rfind("error:")) << finished.err;
    return finished.err;
  }
};

}  // namespace yoke::test
