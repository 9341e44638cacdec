// Differences are in x itself, so they are exact for a forward. A step is twice the result of two
// half steps of linearly implicit Euler, less that of a whole one. That is of second order, and
// damps the kinks that Crank and Nicolson's scheme would keep.

#include "bsde/equation/grid/implicit.hpp"

#include "bsde/cpu/program.hpp"

namespace yoke::bsde {
namespace {

constexpr int max_policy_iterations = 50;

class ImplicitSweep {
 public:
  using Values = std::vector<double>;

  ImplicitSweep(const Equation& equation, std::vector<Mesh::Node> nodes, Formulas& formulas)
      : equation_(equation), formulas_(formulas), nodes_(std::move(nodes)), size_(nodes_.size()) {
    for (std::size_t j = 0; j < size_; ++j) {
      points_[j] = equation.moved(0, nodes_[j].move);
      sides_[j] = equation.moved(0, nodes_[j].below);
      sides_[size_ + j] = equation.moved(0, nodes_[j].above);
    }
    for (std::size_t j = 1; j + 1 < size_; ++j) {
      const double below = points_[j] - points_[j - 1];
      const double above = points_[j + 1] - points_[j];
      share_below_[j] = below / (below + above);
      // A parabola's slope would be unstable where the drift dominates and the spacing jumps.
      slope_[j] = {-1 / (below + above), 1 / (below + above)};
      bend_[j] = {2 / (below * (below + above)), 2 / (above * (below + above))};
    }
    slope_.front().above = 1 / (points_[1] - points_[0]);
    slope_.back().below = 1 / (points_[size_ - 2] - points_[size_ - 1]);
  }

  void run(const ContextState& context, const TimeGrid& times, const Progress& progress) {
    formulas_.evaluate(Function::terminal, equation_.horizon, sides_, on_sides_);
    if (equation_.exercise_dates != 0)
      formulas_.raise_to_obstacle({&equation_.horizon, 1}, sides_, on_sides_);
    average_sides();
    Values whole;
    for (int n = times.size() - 1; n >= 0; --n) {
      if (n % 16 == 0) context.report(progress);
      const TimeStep& step = times[n];
      if (n + 1 < times.size() && !step.exercise_times.empty()) exercise(step.exercise_times);
      const double middle = 0.5 * (step.begin + step.end);
      whole = u_;
      euler(step.begin, step.end, whole);
      euler(middle, step.end, u_);
      euler(step.begin, middle, u_);
      for (std::size_t j = 0; j < size_; ++j) u_[j] = 2 * u_[j] - whole[j];
    }
    find_coefficients(1e-9 * times[0].length);
  }

  [[nodiscard]] std::vector<BsdeSolution::Point> profile() const {
    const auto today = static_cast<std::size_t>(std::ranges::find(nodes_, 0.0, &Mesh::Node::move) -
                                                nodes_.begin());
    std::size_t half = 0;
    while (half + 1 < today && today + half + 2 < size_ && nodes_[today + half].distance < 2)
      ++half;
    std::vector<BsdeSolution::Point> points;
    for (std::size_t j = today - half; j <= today + half; ++j) {
      const double offset = points_[j] - 0.5 * (points_[j - 1] + points_[j + 1]);
      const double slope = difference(slope_[j], u_, j) + offset * difference(bend_[j], u_, j);
      points.push_back({points_[j], u_[j], volatility_[j] * slope});
    }
    return points;
  }

 private:
  /// The weights of the differences from a node to its neighbours.
  struct Stencil {
    double below = 0;
    double above = 0;
  };

  [[nodiscard]] double difference(const Stencil& stencil, const Values& u, std::size_t j) const {
    return stencil.below * (u[j == 0 ? 0 : j - 1] - u[j]) +
           stencil.above * (u[std::min(j + 1, size_ - 1)] - u[j]);
  }

  /// The slope where there is no diffusion, as at the edges. No drift leads off the mesh.
  [[nodiscard]] Stencil upwind(std::size_t j, double speed) const {
    if (speed > 0) return {0, j + 1 < size_ ? 1 / (points_[j + 1] - points_[j]) : 0};
    return {j > 0 ? 1 / (points_[j - 1] - points_[j]) : 0, 0};
  }

  /// At a jump, the mean over the node's cell.
  void average_sides() {
    for (std::size_t j = 0; j < size_; ++j) {
      u_[j] = on_sides_[size_ + j] + share_below_[j] * (on_sides_[j] - on_sides_[size_ + j]);
    }
  }

  void exercise(std::span<const double> times) {
    std::ranges::copy(u_, std::ranges::copy(u_, on_sides_.begin()).out);
    formulas_.raise_to_obstacle(times, sides_, on_sides_);
    average_sides();
  }

  void find_coefficients(double t) {
    for (const auto& [function, values] :
         {std::pair(Function::drift, &drift_), {Function::volatility, &volatility_}}) {
      if (has_coefficients_ && !equation_.uses(function, Formula::Kind::t)) continue;
      cpu::evaluate(equation_, {.count = std::ssize(*values),
                                .sums = values->data(),
                                .function = function,
                                .time = t,
                                .points = points_.data()});
      if (equation_.is_geometric)
        std::ranges::transform(*values, points_, values->begin(), std::multiplies());
    }
    has_coefficients_ = true;
  }

  /// Sets `slopes` to the driver's in the argument that starts at `first` among the points. They
  /// serve only stability, so their accuracy does not matter.
  void find_slopes(double t, std::size_t first, Values& slopes) {
    const auto step = [&](std::size_t j) {
      return 1e-6 * (std::abs(u_[j]) + std::abs(driven_[j]) * equation_.horizon) + 1e-100;
    };
    for (std::size_t j = 0; j < size_; ++j) points_[first + j] += step(j);
    formulas_.evaluate(Function::driver, t, points_, slopes);
    for (std::size_t j = 0; j < size_; ++j) {
      points_[first + j] -= step(j);
      slopes[j] = (slopes[j] - driven_[j]) / step(j);
      if (!std::isfinite(slopes[j])) slopes[j] = 0;
    }
  }

  /// Takes u from `end` back to `begin`: (1 / h - J) change = L u + f, for the Jacobian J of the
  /// right side.
  void euler(double begin, double end, Values& u) {
    const double t = 0.5 * (begin + end);
    find_coefficients(t);
    for (std::size_t j = 0; j < size_; ++j) {
      points_[size_ + j] = u[j];
      points_[2 * size_ + j] = volatility_[j] * difference(slope_[j], u, j);
    }
    formulas_.evaluate(Function::driver, t, points_, driven_);
    if (equation_.uses(Function::driver, Formula::Kind::y)) find_slopes(t, size_, growth_);
    if (equation_.uses_z()) find_slopes(t, 2 * size_, tilt_);
    for (std::size_t j = 0; j < size_; ++j) {
      const double diffusion = 0.5 * volatility_[j] * volatility_[j];
      const double speed = drift_[j] + tilt_[j] * volatility_[j];
      NodeEquation& row = rows_[j];
      const Stencil slope =
          diffusion == 0 || j == 0 || j + 1 == size_ ? upwind(j, speed) : slope_[j];
      row.weights = {diffusion * bend_[j].below + speed * slope.below,
                     diffusion * bend_[j].above + speed * slope.above};
      row.right = difference(row.weights, u, j) + driven_[j] - tilt_[j] * points_[2 * size_ + j];
      row.diagonal = 1 / (end - begin) - growth_[j] + row.weights.below + row.weights.above;
    }
    if (equation_.is_american()) {
      formulas_.evaluate(Function::obstacle, begin, sides_, on_sides_);
      for (std::size_t j = 0; j < size_; ++j)
        least_[j] = operate<Op::max>(on_sides_[j], on_sides_[size_ + j], 0) - u[j];
    }
    for (int k = 0; k < max_policy_iterations; ++k) {
      solve_tridiagonal();
      if (!equation_.is_american() || !improve_policy()) break;
    }
    for (std::size_t j = 0; j < size_; ++j) u[j] += change_[j];
  }

  void solve_tridiagonal() {
    double ratio = 0;
    double change = 0;
    for (std::size_t j = 0; j < size_; ++j) {
      const NodeEquation& row = rows_[j];
      const double scale = 1 / (row.diagonal - row.weights.below * ratio);
      ratios_[j] = ratio = row.is_exercised ? 0 : row.weights.above * scale;
      change_[j] = change =
          row.is_exercised ? least_[j] : (row.right + row.weights.below * change) * scale;
    }
    for (std::size_t j = size_ - 1; j-- > 0;) change_[j] += ratios_[j] * change_[j + 1];
  }

  /// Howard's iteration for the obstacle problem. Returns whether a decision changed.
  bool improve_policy() {
    bool has_changed = false;
    for (std::size_t j = 0; j < size_; ++j) {
      NodeEquation& row = rows_[j];
      const double pull = row.weights.below * change_[j == 0 ? 0 : j - 1] +
                          row.weights.above * change_[std::min(j + 1, size_ - 1)];
      const double gain = least_[j] - (row.right + pull) / row.diagonal;
      if (std::abs(gain) < 1e-14 * std::abs(u_[j]) + 1e-90 || row.is_exercised == (gain > 0))
        continue;
      row.is_exercised = gain > 0;
      has_changed = true;
    }
    return has_changed;
  }

  /// diagonal change[j] - weights.below change[j - 1] - weights.above change[j + 1] = right
  struct NodeEquation {
    Stencil weights;
    double diagonal = 0;
    double right = 0;
    bool is_exercised = false;
  };

  const Equation& equation_;
  Formulas& formulas_;
  std::vector<Mesh::Node> nodes_;
  std::size_t size_;
  std::vector<Stencil> slope_ = std::vector<Stencil>(size_);
  std::vector<Stencil> bend_ = slope_;
  std::vector<NodeEquation> rows_ = std::vector<NodeEquation>(size_);
  Values points_ = Values(3 * size_);  ///< x, y and z
  Values sides_ = Values(2 * size_);   ///< x just below each node, and just above each
  Values on_sides_ = sides_;
  Values u_ = Values(size_);
  Values share_below_ = u_;
  Values drift_ = u_;  ///< of x, as the volatility is
  Values volatility_ = u_;
  Values driven_ = u_;
  Values growth_ = u_;
  Values tilt_ = u_;
  Values least_ = u_;  ///< the change that takes u to the obstacle
  Values ratios_ = u_;
  Values change_ = u_;
  bool has_coefficients_ = false;
};

}  // namespace

std::vector<BsdeSolution::Point> sweep_implicit(const ContextState& context,
                                                const Equation& equation,
                                                std::vector<Mesh::Node> nodes, Formulas& formulas,
                                                const TimeGrid& times, const Progress& progress) {
  ImplicitSweep sweep(equation, std::move(nodes), formulas);
  sweep.run(context, times, progress);
  return sweep.profile();
}

}  // namespace yoke::bsde
