// Jacobi sweeps of SHOC's nine-point stencil, inside a border of zeros.

#include "suite/registration.hpp"
#include "suite/stencil/cpu.hpp"
#include "suite/stencil/domain.hpp"
#include "suite/stencil/kernels.cl.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace stencil {

template <class T>
std::function<void(const T*, T*)> sweeper(Harness& harness, Domain domain) {
  if (harness.on_cpu()) {
    const bool is_large = harness.exceeds_cache(real_product(2, domain.cells(), sizeof(T)));
    return [=, &harness](const T* from, T* to) {
      for_each_task(harness.threads(), harness.threads(), [&](Index part, int) {
        const Range rows = even_part(domain.n, harness.threads(), part);
        for (Index i = rows.begin; i < rows.end; ++i) {
          const Index first = (i + 1) * domain.pitch + Domain::margin;
          sweep_row(from + first, to + first, domain.n, domain.pitch, is_large);
        }
      });
      harness.finish();
    };
  }
  constexpr Index rows = 2;
  const device::Source source{
      "stencil", embedded::stencil_kernels, {{"ROWS", rows}, {"MARGIN", Domain::margin}}};
  const auto grid =
      device::Grid::covering(ceil_div(domain.n, 16 / sizeof(T)) * ceil_div(domain.n, rows));
  return
      [=, &harness, &sweep = harness.runtime().program(source.in_precision<T>()).kernel("sweep")](
          const T* from, T* to) {
        sweep(harness.queue(), grid, from, to, static_cast<int>(domain.n),
              static_cast<int>(domain.pitch), static_cast<T>(centre_weight),
              static_cast<T>(edge_weight), static_cast<T>(corner_weight));
      };
}

template std::function<void(const float*, float*)> sweeper(Harness&, Domain);
template std::function<void(const double*, double*)> sweeper(Harness&, Domain);

}  // namespace stencil

namespace {

using stencil::Domain;
using stencil::Waves;

template <class T>
void run_in(Harness& harness) {
  const Domain domain{stencil::side_of_domain<T>(harness)};
  const int sweeps = stencil::sweep_count(harness.settings());
  const Data<T> start = harness.input<T>(domain.cells(), [waves = Waves(domain, 0)](Index cell) {
    return waves.at(cell).value_or(0);
  });
  const std::array turns{harness.scratch<T>(domain.cells()), harness.scratch<T>(domain.cells())};
  for (const Data<T>& cells : turns) harness.fill(cells.storage(), 0);

  const auto run = [&, sweep = stencil::sweeper<T>(harness, domain)] {
    for (int k = 0; k < sweeps; ++k) {
      sweep(k == 0 ? start.data() : turns[(k - 1) % 2].data(), turns[k % 2].data());
    }
  };
  const Check check = [&] {
    const Waves end(domain, sweeps);
    const double tolerance = end.tolerance(epsilon<T>);
    return compare(harness.fetch(turns[(sweeps - 1) % 2]), harness.threads(), [&](Index cell) {
      const std::optional<double> value = end.at(cell);
      return value ? Expected(*value, tolerance) : Expected(0);
    });
  };
  const double updates = real_product(domain.n, domain.n, sweeps);
  harness.report({.name = by_precision<T>("SP_Sten2D", "DP_Sten2D"),
                  .attribute = fmt::format("{0}:{1}x{1}", sweeps, domain.n),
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
