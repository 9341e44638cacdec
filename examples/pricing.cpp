#include <algorithm>
#include <iostream>
#include <yoke/yoke.hpp>

int main() {
  yoke::Context context;
  const yoke::Contract straddle{.payoff = yoke::Contract::Payoff::straddle,
                                .spot = 100,
                                .strike = 100,
                                .maturity = 1,
                                .volatility = 0.3,
                                .rate = 0.03,
                                .borrow_rate = 0.05};
  std::cout << yoke::price(context, {&straddle, 1}).front().price << '\n';  // 24.0704

  // The same, with Bergman's driver written out
  yoke::Bsde equation{.model = yoke::Bsde::Model::gbm,
                      .x0 = {100},
                      .drift = {0.03},
                      .volatility = {0.3},
                      .terminal = "abs(x - 100)"};
  equation.driver = [](double /*t*/, auto /*x*/, double y, auto z) {
    return -0.03 * y + 0.02 * std::max(z[0] / 0.3 - y, 0.0);
  };
  std::cout << yoke::solve_bsde(context, equation, {.tolerance = 1e-5}).y0 << '\n';  // 24.0704
}
