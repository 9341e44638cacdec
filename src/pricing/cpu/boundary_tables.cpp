#include "pricing/cpu/boundary_tables.hpp"

#include <cmath>
#include <numbers>

#include "pricing/cpu/exercise_boundary.hpp"

namespace yoke::pricing::cpu {
namespace {

using std::numbers::pi;

struct QuadraturePoint {
  double x;
  double weight;
};

/// Gauss and Legendre's rule from 0 to 1, by Newton's method on the three-term recurrence.
std::vector<QuadraturePoint> gauss_legendre(int count) {
  std::vector<QuadraturePoint> rule;
  for (int k = 0; k < count; ++k) {
    double x = -std::cos(pi * (k + 0.75) / (count + 0.5));
    double slope = 0;
    for (int iteration = 0; iteration < 6; ++iteration) {
      double value = 1;
      double before = 0;
      for (int n = 1; n <= count; ++n) {
        const double next = ((2 * n - 1) * x * value - (n - 1) * before) / n;
        before = value;
        value = next;
      }
      slope = count * (before - x * value) / (1 - x * x);
      x -= value / slope;
    }
    rule.push_back({0.5 * (1 + x), 1 / ((1 - x * x) * slope * slope)});
  }
  return rule;
}

/// Chebyshev's extremum k of `nodes`, from 0 to 1.
double extremum(int k, int nodes) {
  return 0.5 - 0.5 * std::cos(pi * k / nodes);
}

/// Lagrange's basis, at the square roots of some times left.
Interpolation interpolation(int nodes, const std::vector<double>& roots) {
  std::vector<double> extrema;
  for (int k = 0; k <= nodes; ++k) extrema.push_back(extremum(k, nodes));
  Interpolation table{nodes, static_cast<int>(roots.size())};
  for (int node = 1; node <= nodes; ++node) {
    double scale = 1;
    for (int k = 0; k <= nodes; ++k) scale /= k == node ? 1 : extrema[node] - extrema[k];
    for (const double root : roots) {
      double weight = scale;
      for (int k = 0; k <= nodes; ++k) weight *= k == node ? 1 : root - extrema[k];
      table.weights.push_back(weight);
    }
  }
  return table;
}

/// The substitution s = t sin^2(angle) removes the square roots at both ends of an integral.
BoundaryLevel make_level(int nodes, int points, int premium_points) {
  BoundaryLevel level{nodes, points};
  std::vector<double> own_roots;
  for (int k = 1; k <= nodes; ++k) own_roots.push_back(extremum(k, nodes));
  std::vector<double> roots_left;
  for (const auto& [x, weight] : gauss_legendre(points)) {
    for (const double root : own_roots) {
      level.root_times.push_back(root * std::sin(0.5 * pi * x));
      level.widths.push_back(root * root * std::sin(pi * x) * 0.5 * pi * weight);
      roots_left.push_back(root * std::cos(0.5 * pi * x));
    }
  }
  level.root_times.insert(level.root_times.end(), own_roots.begin(), own_roots.end());
  for (const double root : level.root_times) level.per_root_times.push_back(1 / root);
  roots_left.resize(level.root_times.size());  // the further row is at maturity
  level.at_points = interpolation(nodes, roots_left);
  level.from_coarser = interpolation(nodes / 2, own_roots);

  // Gamma's integrand peaks ever nearer to today as the spot nears the boundary, so the angle
  // grows as the square of x.
  roots_left.clear();
  for (const auto& [x, weight] : gauss_legendre(premium_points)) {
    const double angle = 0.5 * pi * x * x;
    level.premium_root_times.push_back(std::sin(angle));
    level.premium_widths.push_back(std::sin(2 * angle) * pi * x * weight);
    roots_left.push_back(std::cos(angle));
  }
  level.for_premium = interpolation(nodes, roots_left);
  return level;
}

/// Interpolates at Chebyshev's roots, and sums his polynomials by their recurrence.
NormalTail make_normal_tail() {
  constexpr int terms = NormalTail::terms;
  using Polynomial = std::array<double, terms>;
  NormalTail tail;
  Polynomial polynomial{1};
  Polynomial before{0, 1};  // T(-1) = T(1)
  for (int n = 0; n < terms; ++n) {
    double coefficient = 0;
    for (int k = 0; k < terms; ++k) {
      const double angle = pi * (k + 0.5) / terms;
      const double z = 0.5 * NormalTail::limit * (1 + std::cos(angle));
      const double root = std::pow(0.5 * std::erfc(z / std::numbers::sqrt2), 1.0 / 16);
      coefficient += (n == 0 ? 1 : 2) * root * std::cos(n * angle) / terms;
    }
    for (int k = 0; k < terms; ++k) {
      tail.coefficients[k] += coefficient * polynomial[k];
      before[k] = (k == 0 ? 0 : 2 * polynomial[k - 1]) - before[k];
    }
    polynomial.swap(before);
  }
  return tail;
}

template <int nodes, int points, int premium_points>
const BoundaryLevel& kept_level() {
  static_assert(nodes <= ExerciseBoundary::max_nodes && points <= BoundaryLevel::max_points);
  static_assert((points + 1) % BoundaryLevel::points_at_once == 0);
  static const BoundaryLevel level = make_level(nodes, points, premium_points);
  return level;
}

}  // namespace

const BoundaryLevel& boundary_level(int level) {
  if (level == 0) return kept_level<8, 7, 32>();
  return level == 1 ? kept_level<16, 11, 56>() : kept_level<32, 23, 128>();
}

const NormalTail& normal_tail_table() {
  static const NormalTail table = make_normal_tail();
  return table;
}

}  // namespace yoke::pricing::cpu
