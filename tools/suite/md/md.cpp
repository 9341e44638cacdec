#include "suite/harness.hpp"
#include "suite/md/cpu.hpp"
#include "suite/md/kernels.cl.hpp"
#include "suite/md/reference.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

using md::listed;

/// SHOC's cube has an edge of 20. Ours grows, to keep the density of SHOC's largest case.
md::Atoms make_atoms(const Harness& harness) {
  const Settings& settings = harness.settings();
  const Index list_bytes = std::clamp<Index>(harness.large_bytes() / 2, 1 << 20, 256 << 20);
  const Index count = settings.choose({.smoke = 208,
                                       .shoc = {12'288, 24'576, 36'864, 73'728},
                                       .own = list_bytes / (listed * Index{sizeof(std::int32_t)})});
  if (settings.smoke) return {count, 8};
  return {count, 20 * std::cbrt(std::max(1.0, static_cast<double>(count) / 73'728))};
}

template <class T>
Route on_cpu(const Harness& harness, const md::Arrays<T>& arrays) {
  return {simd_loops, [=, threads = harness.threads()] {
            const Index parts = parts_for(threads);
            for_each_task(parts, threads, [&](Index part, int) {
              md::compute_forces(arrays, even_part(arrays.count, parts, part, 16));
            });
          }};
}

template <class T>
Route by_shared_kernel(Harness& harness, const md::Arrays<T>& arrays) {
  constexpr int team = 128;  // small groups spread SHOC's few atoms evenly over a large GPU
  const device::Source source{
      "md",
      embedded::md_kernels,
      {{"TEAM", team}, {"LISTED", listed}, {"CUTOFF_SQUARED", md::cutoff_squared}}};
  device::Program& program = harness.runtime().program(source.in_precision<T>());
  return {shared_kernel, [=, &kernel = program.kernel("lennard_jones"), &queue = harness.queue()] {
            kernel(queue, {ceil_div(arrays.count, team), team}, arrays.positions, arrays.lists,
                   arrays.forces, static_cast<int>(arrays.count));
          }};
}

template <class T>
void run_in(Harness& harness, const md::Atoms& atoms, const Data<std::int32_t>& lists,
            const md::Reference& reference) {
  const Index n = atoms.size();
  const Data<T> positions =
      harness.input<T>(4 * n, [&](Index k) { return k % 4 < 3 ? atoms[k / 4][k % 4] : 0; });
  const Data<T> forces = harness.output<T>(3 * n);
  const md::Arrays<T> arrays{n, positions.data(), lists.data(), forces.data()};
  const Trials trials = harness.measure(
      harness.on_cpu() ? on_cpu(harness, arrays) : by_shared_kernel(harness, arrays), [&] {
        // A term has the error of a division to the seventh power, and each addition rounds.
        constexpr double roundings = 32 + listed;
        return compare(harness.fetch(forces), harness.threads(), [&](Index k) {
          const md::Component& force = reference.forces[k];
          return Expected(force.value, roundings * epsilon<T> * force.magnitude);
        });
      });

  const double flops = real_product(8, lists.size()) + real_product(13, reference.pairs_inside);
  Metric metric{.name = by_precision<T>("MD-LJ", "MD-LJ-DP"),
                .attribute = fmt::format("{}_atoms", n),
                .unit = "GFLOPS",
                .amount = flops / 1e9,
                .demand = {.bytes = lists.bytes() + positions.bytes() + forces.bytes(),
                           .operations = flops,
                           .arithmetic = arithmetic_of<T>},
                .transfers = Transfers{lists.bytes() + positions.bytes(), forces.bytes()}};
  harness.report(metric, {trials});

  // SHOC counts every gather as traffic, though the cache serves nearly all.
  metric.name += "-Bandwidth";
  metric.unit = "GB/s";
  metric.amount = (real_product(3, sizeof(T), 1 + lists.size() + n) + lists.bytes()) / 1e9;
  metric.is_derived = true;
  metric.transfers->has_parity = false;
  harness.report(metric, {trials});
}

void run(Harness& harness) {
  const md::Atoms atoms = make_atoms(harness);
  const Data<std::int32_t> lists = harness.scratch<std::int32_t>(listed * atoms.size());
  atoms.list_neighbours(lists.on_host(), harness.threads());
  if (!harness.on_cpu()) {
    harness.queue().upload(device::Copy::array(lists.on_host().data(), lists.data(), lists.size()),
                           harness.threads());
  }
  harness.finish();
  const md::Reference reference = md::reference_forces(atoms, lists.on_host(), harness.threads());
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness, atoms, lists, reference); });
}

}  // namespace

void add_md(Catalog& catalog) {
  catalog.push_back({"MD", 1, "Lennard-Jones forces from neighbour lists", run});
}

}  // namespace yoke::suite
