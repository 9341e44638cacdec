#include "bsde/equation/linear_driver.hpp"

#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

LinearDriver coefficients_today(const Equation& equation, cpu::Worker& worker) {
  const double* const x = equation.x0.data();
  std::vector<double> z(equation.dimension);
  LinearDriver f{worker.driver(0, x, 0, z.data())};
  f.growth = worker.driver(0, x, 1, z.data()) - f.income;
  for (double& component : z) {
    component = 1;
    f.tilt.push_back(worker.driver(0, x, 0, z.data()) - f.income);
    component = 0;
  }
  return f;
}

/// Tries a random point, whose arguments may be of any size.
bool holds_at(const LinearDriver& f, const Equation& equation, cpu::Worker& worker, double t,
              Stream stream) {
  const auto any = [&](int k) { return std::sinh(24 * stream.child(k).uniform() - 12); };
  std::vector<double> x(equation.dimension);
  std::vector<double> z(equation.dimension);
  const double y = any(0);
  double expected = f.income + f.growth * y;
  double size = 1 + std::abs(y);
  for (int i = 0; i < equation.dimension; ++i) {
    x[i] = equation.is_geometric ? equation.x0[i] * std::sqrt(std::abs(any(2 * i + 1)))
                                 : any(2 * i + 1);
    z[i] = any(2 * i + 2);
    expected += f.tilt[i] * z[i];
    size += std::abs(z[i]);
  }
  const double found = worker.driver(t, x.data(), y, z.data());
  return std::abs(found - expected) <= 1e-10 * (size + std::abs(expected));
}

/// Random points miss a narrow feature, but its formula has a switch or a peak somewhere.
bool is_smooth_everywhere(const Equation& equation) {
  const Interval any{-1e30, 1e30};
  const Interval any_x{equation.is_geometric ? 0 : any.low, any.high};
  const Box box{{0, equation.horizon},
                std::vector(equation.dimension, any_x),
                any,
                std::vector(equation.dimension, any)};
  return IntervalInterpreter(equation.driver, equation.dimension)(box).is_smooth;
}

}  // namespace

LinearDriver linear_driver(const Equation& equation, const Events& events) {
  cpu::Worker worker(equation);
  LinearDriver f = coefficients_today(equation, worker);
  bool is_linear = is_smooth_everywhere(equation);
  const std::size_t trials = 256 + 4 * events.pieces.size();
  for (std::size_t trial = 0; is_linear && trial < trials; ++trial) {
    const Stream stream = Stream{}.child(trial);
    const Piece& piece = events.pieces[trial % events.pieces.size()];
    is_linear =
        holds_at(f, equation, worker, piece.begin + piece.width() * stream.uniform(), stream);
  }
  if (is_linear) return f;
  throw InputError(
      "with early exercise in several dimensions the driver must be linear in y and z, with "
      "constant coefficients, such as -0.05*y");
}

}  // namespace yoke::bsde
