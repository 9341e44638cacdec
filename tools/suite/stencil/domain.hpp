#pragma once

// The stencil's problem, and the sweep that solves it.

#include "suite/harness.hpp"

namespace yoke::suite::stencil {

/// An interior of n x n, with a row above and below it, and margins that keep each row aligned.
struct Domain {
  static constexpr Index margin = 32;
  Index n;
  Index pitch = margin + round_up(n + 1, margin);

  [[nodiscard]] Index cells() const { return (n + 2) * pitch; }

  /// For i from -1 to n.
  [[nodiscard]] Range row(Index i) const {
    return {(i + 1) * pitch + margin, (i + 1) * pitch + margin + n};
  }
};

/// A domain's place in a column of `count` such domains, which are swept as one.
struct Tile {
  Index index = 0;
  Index count = 1;
};

/// On m rows and n columns, sin(p pi i / (m + 1)) sin(q pi j / (n + 1)) is an eigenvector of a
/// sweep. So a sum of these waves is known after any number of sweeps, without a sweep being made.
class Waves {
 public:
  Waves(const Domain& domain, int sweeps, Tile tile = {});

  /// Nothing in the border.
  [[nodiscard]] std::optional<double> at(Index cell) const {
    const Index i = cell / domain_.pitch - 1;
    const Index j = cell % domain_.pitch - Domain::margin;
    if (std::min(i, j) < 0 || std::max(i, j) >= domain_.n) return std::nullopt;
    double sum = 0;
    for (const Wave& wave : waves_) sum += wave.down[i] * wave.across[j];
    return sum;
  }

  /// The error bound for sweeps with rounding unit `epsilon`.
  [[nodiscard]] double tolerance(double epsilon) const;

 private:
  struct Wave {
    std::vector<double> down;
    std::vector<double> across;
  };

  Domain domain_;
  int sweeps_;
  std::vector<Wave> waves_;
};

template <class T>
Index side_of_domain(const Harness& harness) {
  const auto side = static_cast<Index>(std::sqrt(harness.large_bytes() / Index{sizeof(T)}));
  return harness.settings().choose(
      {.smoke = 37, .shoc = {512, 1024, 2048, 4096}, .own = round_down(side, 128)});
}

inline int sweep_count(const Settings& settings) {
  return settings.size_class > 0 && !settings.smoke ? 1000 : 4;
}

/// A function that queues one sweep, from one array of cells to another.
template <class T>
std::function<void(const T*, T*)> sweeper(Harness& harness, Domain domain);

}  // namespace yoke::suite::stencil
