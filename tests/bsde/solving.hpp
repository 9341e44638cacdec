#pragma once

#include <gmock/gmock.h>

#include "bsde/equation/methods.hpp"
#include "known_equations.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::test {

class Solving : public OnDevice {
 protected:
  BsdeSolution solve(const Bsde& equation, const BsdeOptions& options = {}) {
    return bsde::solve(context(), equation, options);
  }

  BsdeSolution expect_right(const KnownEquation& known, double tolerance) {
    BsdeSolution solution = solve(known.equation, {.tolerance = tolerance});
    EXPECT_NEAR(solution.y0, known.y0, solution.error + known.doubt) << known.name;
    if (!std::isnan(known.z0)) {
      EXPECT_NEAR(solution.z0[0], known.z0, solution.z0_error[0]) << known.name;
    }
    return solution;
  }

  BsdeSolution expect_right(const Bsde& equation, double y0, double tolerance) {
    return expect_right({equation.terminal.c_str(), equation, y0}, tolerance);
  }

  void expect_refused(const Bsde& equation, const char* cause, double tolerance = 0) {
    EXPECT_THAT([&] { solve(equation, {.tolerance = tolerance}); },
                testing::ThrowsMessage<NumericalError>(testing::HasSubstr(cause)))
        << equation.terminal;
  }
};

}  // namespace yoke::test
