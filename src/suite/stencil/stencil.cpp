// Jacobi sweeps of SHOC's nine-point stencil, inside a border of zeros.

#include <numbers>

#include "suite/harness.hpp"
#include "suite/registration.hpp"
#include "suite/stencil/cpu.hpp"
#include "suite/stencil/kernels.cl.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

using stencil::centre_weight;
using stencil::corner_weight;
using stencil::edge_weight;

/// An interior of n x n, with a row above and below it, and margins that keep each row aligned.
struct Plate {
  static constexpr Index margin = 32;
  Index n;
  Index pitch = margin + round_up(n + 1, margin);

  [[nodiscard]] Index cells() const { return (n + 2) * pitch + margin; }
};

/// sin(p pi i / (n + 1)) sin(q pi j / (n + 1)) is an eigenvector of a sweep. So a sum of these
/// waves is known after any number of sweeps, without a sweep being made.
class Waves {
 public:
  Waves(const Plate& plate, int sweeps) : plate_(plate) {
    const Index n = plate.n;
    const auto angle = [n](Index k) {
      return std::numbers::pi * real_product(k) / real_product(n + 1);
    };
    // One that lasts, one that fades over a thousand sweeps, and one that fades over a few.
    for (const auto& [p, q] :
         {std::pair<Index, Index>{1, 1}, {n / 64 + 2, n / 90 + 3}, {n / 3, n / 7}}) {
      const double down = std::cos(angle(p));
      const double across = std::cos(angle(q));
      const double eigenvalue =
          centre_weight + 2 * edge_weight * (down + across) + 4 * corner_weight * down * across;
      Wave& wave = waves_.emplace_back(Wave{std::vector<double>(n), std::vector<double>(n)});
      for (Index k = 0; k < n; ++k) {
        wave.down[k] = std::sin(angle(p * (k + 1) % (2 * n + 2))) * std::pow(eigenvalue, sweeps);
        wave.across[k] = std::sin(angle(q * (k + 1) % (2 * n + 2)));
      }
    }
  }

  /// Nothing in the border.
  [[nodiscard]] std::optional<double> at(Index cell) const {
    const Index i = cell / plate_.pitch - 1;
    const Index j = cell % plate_.pitch - Plate::margin;
    if (std::min(i, j) < 0 || std::max(i, j) >= plate_.n) return std::nullopt;
    double sum = 0;
    for (const Wave& wave : waves_) sum += wave.down[i] * wave.across[j];
    return sum;
  }

  /// No cell exceeds this.
  [[nodiscard]] double bound(int sweeps) const {
    return real_product(waves_.size(),
                        std::pow(centre_weight + 4 * (edge_weight + corner_weight), sweeps));
  }

 private:
  struct Wave {
    std::vector<double> down;
    std::vector<double> across;
  };

  Plate plate_;
  std::vector<Wave> waves_;
};

template <class T>
std::function<void(const T*, T*)> sweeper(Harness& harness, Plate plate) {
  if (harness.on_cpu()) {
    const bool is_large = harness.exceeds_cache(real_product(2, plate.cells(), sizeof(T)));
    return [=, &harness](const T* from, T* to) {
      for_each_task(harness.threads(), harness.threads(), [&](Index part, int) {
        const Range rows = even_part(plate.n, harness.threads(), part);
        for (Index i = rows.begin; i < rows.end; ++i) {
          const Index first = (i + 1) * plate.pitch + Plate::margin;
          stencil::sweep_row(from + first, to + first, plate.n, plate.pitch, is_large);
        }
      });
      harness.finish();
    };
  }
  constexpr Index rows = 2;
  const device::Source source{
      "stencil", embedded::stencil_kernels, {{"ROWS", rows}, {"MARGIN", Plate::margin}}};
  const auto grid =
      device::Grid::covering(ceil_div(plate.n, 16 / sizeof(T)) * ceil_div(plate.n, rows));
  return
      [=, &harness, &sweep = harness.runtime().program(source.in_precision<T>()).kernel("sweep")](
          const T* from, T* to) {
        sweep(harness.queue(), grid, from, to, static_cast<int>(plate.n),
              static_cast<int>(plate.pitch), static_cast<T>(centre_weight),
              static_cast<T>(edge_weight), static_cast<T>(corner_weight));
      };
}

template <class T>
void run_in(Harness& harness) {
  const auto side = static_cast<Index>(std::sqrt(harness.large_bytes() / Index{sizeof(T)}));
  const Plate plate{harness.settings().choose(
      {.smoke = 37, .shoc = {512, 1024, 2048, 4096}, .own = round_down(side, 128)})};
  const int sweeps = harness.settings().size_class > 0 && !harness.settings().smoke ? 1000 : 4;
  const Data<T> start = harness.input<T>(
      plate.cells(), [waves = Waves(plate, 0)](Index cell) { return waves.at(cell).value_or(0); });
  const std::array turns{harness.scratch<T>(plate.cells()), harness.scratch<T>(plate.cells())};
  for (const Data<T>& cells : turns) harness.fill(cells.storage(), 0);

  const auto run = [&, sweep = sweeper<T>(harness, plate)] {
    for (int k = 0; k < sweeps; ++k) {
      sweep(k == 0 ? start.data() : turns[(k - 1) % 2].data(), turns[k % 2].data());
    }
  };
  const Check check = [&] {
    // A sweep rounds a cell six times, its weights included, and the waves have errors of their
    // own.
    const Waves end(plate, sweeps);
    const double tolerance = (6 * sweeps + 16) * epsilon<T> * end.bound(sweeps);
    return compare(harness.fetch(turns[(sweeps - 1) % 2]), harness.threads(), [&](Index cell) {
      const std::optional<double> value = end.at(cell);
      return value ? Expected(*value, tolerance) : Expected(0);
    });
  };
  const double updates = real_product(plate.n, plate.n, sweeps);
  harness.report({.name = by_precision<T>("SP_Sten2D", "DP_Sten2D"),
                  .attribute = fmt::format("{0}:{1}x{1}", sweeps, plate.n),
                  .unit = "GFLOPS",
                  .amount = 11 * updates / 1e9,
                  .demand = {2 * sizeof(T) * updates, 11 * updates, arithmetic_of<T>},
                  .transfers = Transfers{start.bytes(), start.bytes(), false}},
                 {harness.measure({harness.on_cpu() ? simd_loops : shared_kernel, run}, check)});
}

void run(Harness& harness) {
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness); });
}

}  // namespace

void add_stencil(Catalog& catalog) {
  catalog.push_back({"Stencil2D", 1, "sweeps of a nine-point stencil", run});
}

}  // namespace yoke::suite
