#include "suite/s3d/route.hpp"

#include "suite/s3d/cpu.hpp"
#include "suite/s3d/kernels.cl.hpp"

namespace yoke::suite::s3d {

template <class T>
Route production_route(Harness& harness, const Mechanism& mechanism, const Data<T>& states,
                       const Data<T>& rates) {
  const Tables<T> tables(mechanism);
  const Index points = rates.size() / std::ssize(tables.species);
  if (harness.on_cpu()) {
    return {simd_loops, [=, threads = harness.threads()] {
              const Index parts = parts_for(threads);
              for_each_task(parts, threads, [&](Index part, int) {
                production_rates(tables, states.data(), rates.data(), points,
                                 even_part(points, parts, part, 16));
              });
            }};
  }
  constexpr int team = 128;
  const device::Source source{"s3d",
                              embedded::s3d_kernels,
                              {{"TEAM", team},
                               {"SPECIES", std::ssize(tables.species)},
                               {"REACTIONS", std::ssize(tables.reactions)}}};
  device::Kernel& kernel =
      harness.runtime().program(source.in_precision<T>()).kernel("production_rates");
  const auto species = harness.input<SpeciesRow<T>>(tables.species);
  const auto reactions = harness.input<ReactionRow<T>>(tables.reactions);
  const auto falloffs = harness.input<FalloffRow<T>>(tables.falloffs);
  const auto molecules = harness.input<std::int32_t>(tables.molecules);
  const auto efficiencies = harness.input<T>(tables.efficiencies);
  return {shared_kernel, [=, &kernel, &queue = harness.queue()] {
            kernel(queue, {ceil_div(points, team), team}, species.data(), reactions.data(),
                   falloffs.data(), molecules.data(), efficiencies.data(), states.data(),
                   rates.data(), points);
          }};
}

template Route production_route(Harness&, const Mechanism&, const Data<float>&, const Data<float>&);
template Route production_route(Harness&, const Mechanism&, const Data<double>&,
                                const Data<double>&);

}  // namespace yoke::suite::s3d
