#include "suite/stencil/domain.hpp"

#include <numbers>

#include "suite/stencil/cpu.hpp"

namespace yoke::suite::stencil {
namespace {

/// k pi / (length + 1), reduced modulo 2 pi.
double angle(Index k, Index length) {
  return std::numbers::pi * real_product(k % (2 * length + 2)) / real_product(length + 1);
}

}  // namespace

Waves::Waves(const Domain& domain, int sweeps, Tile tile) : domain_(domain), sweeps_(sweeps) {
  const Index n = domain.n;
  const Index m = tile.count * n;
  // One mode that persists, one that decays over a thousand sweeps, and one that decays over a few.
  for (const auto& [p, q] :
       {std::pair<Index, Index>{1, 1}, {m / 64 + 2, n / 90 + 3}, {m / 3, n / 7}}) {
    const double down = std::cos(angle(p, m));
    const double across = std::cos(angle(q, n));
    const double eigenvalue =
        centre_weight + 2 * edge_weight * (down + across) + 4 * corner_weight * down * across;
    Wave& wave = waves_.emplace_back(Wave{std::vector<double>(n), std::vector<double>(n)});
    for (Index k = 0; k < n; ++k) {
      wave.down[k] =
          std::sin(angle(p * (tile.index * n + k + 1), m)) * std::pow(eigenvalue, sweeps);
      wave.across[k] = std::sin(angle(q * (k + 1), n));
    }
  }
}

/// A sweep rounds a cell six times, its weights included, and the waves have errors of their own.
double Waves::tolerance(double epsilon) const {
  const double largest_cell = real_product(
      waves_.size(), std::pow(centre_weight + 4 * (edge_weight + corner_weight), sweeps_));
  return (6 * sweeps_ + 16) * epsilon * largest_cell;
}

}  // namespace yoke::suite::stencil
