// Stencil sweeps on one domain, split into square tiles stacked vertically, one per rank.

#include "suite/joint/benchmarks.hpp"
#include "suite/joint/measure.hpp"
#include "suite/stencil/domain.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::joint {
namespace {

using stencil::Domain;
using stencil::Waves;

/// Halo exchange: fills the rows above and below the tile from its neighbours.
template <class T>
void exchange_edges(Harness& harness, const Domain& domain, const Data<T>& cells) {
  const comm::Group& ranks = harness.team().ranks();
  const auto on_host = [&](Range row) { return cells.on_host().subspan(row.begin, row.size()); };
  std::vector<comm::Send> sends;
  std::vector<comm::Receive> receives;
  std::vector<Range> halos;
  const auto face = [&](int neighbour, Range edge, Range halo) {
    download(harness, cells, edge);
    sends.push_back({neighbour, std::as_bytes(on_host(edge))});
    receives.push_back({neighbour, std::as_writable_bytes(on_host(halo))});
    halos.push_back(halo);
  };
  const int rank = ranks.rank();
  if (rank > 0) face(rank - 1, domain.row(0), domain.row(-1));
  if (rank + 1 < ranks.size()) face(rank + 1, domain.row(domain.n - 1), domain.row(domain.n));
  harness.finish();
  ranks.exchange(std::move(sends), std::move(receives));
  for (const Range halo : halos) upload(harness, cells, halo);
}

template <class T>
void run_in(Harness& harness) {
  const comm::Group& ranks = harness.team().ranks();
  const Domain domain{min_of_all(harness, stencil::side_of_domain<T>(harness))};
  const stencil::Tile tile{ranks.rank(), ranks.size()};
  const int sweeps = stencil::sweep_count(harness.settings());
  const Data<T> start = harness.input<T>(
      domain.cells(),
      [waves = Waves(domain, 0, tile)](Index cell) { return waves.at(cell).value_or(0); });
  const std::array turns{harness.scratch<T>(domain.cells()), harness.scratch<T>(domain.cells())};
  for (const Data<T>& cells : turns) harness.fill(cells.storage(), 0);

  const Run run = [&, sweep = stencil::sweeper<T>(harness, domain)] {
    return slowest(harness, {seconds_of(harness, [&] {
                     for (int k = 0; k < sweeps; ++k) {
                       const Data<T>& from = k == 0 ? start : turns[(k - 1) % 2];
                       exchange_edges(harness, domain, from);
                       sweep(from.data(), turns[k % 2].data());
                     }
                   })});
  };
  const Check check = [&] {
    const Waves end(domain, sweeps, tile);
    const double tolerance = end.tolerance(epsilon<T>);
    const std::span<const T> rows_of_tile =
        harness.fetch(turns[(sweeps - 1) % 2]).subspan(domain.pitch, domain.n * domain.pitch);
    return compare(rows_of_tile, harness.threads(), [&](Index cell) {
      const std::optional<double> value = end.at(domain.pitch + cell);
      return value ? Expected(*value, tolerance) : Expected(0);
    });
  };
  harness.report({.name = by_precision<T>("SP_Sten2D", "DP_Sten2D"),
                  .attribute = fmt::format("{}:{}x{}", sweeps, ranks.size() * domain.n, domain.n),
                  .unit = "GFLOPS",
                  .amount = 11 * real_product(ranks.size(), domain.n, domain.n, sweeps) / 1e9,
                  .transfers = Transfers{start.bytes(), start.bytes(), false}},
                 measure(harness, harness.on_cpu() ? simd_loops : shared_kernel, run, check));
}

}  // namespace

void run_stencil(Harness& harness) {
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness); });
}

}  // namespace yoke::suite::joint
