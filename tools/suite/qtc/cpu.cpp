// The rounds of kernels.cl, with a thread for each stale seed.

#include <numeric>

#include "core/stopwatch.hpp"
#include "suite/qtc/clusterer.hpp"
#include "suite/qtc/growth.hpp"

namespace yoke::suite::qtc {
namespace {

Seconds cluster(Harness& harness, const Problem& problem, std::span<std::int32_t> labels) {
  const Stopwatch clock;
  std::ranges::fill(labels, unclustered);
  const auto is_taken = [&](int point) { return labels[point] != unclustered; };
  FreePoints free(problem.size());
  std::vector<FreePoints> scratch(harness.threads(), free);
  std::iota(free.keys.begin(), free.keys.begin() + problem.size(), 0);
  std::ranges::transform(problem.points, free.packed_points.begin(), &Point::packed);
  std::vector<int> seeds(free.keys.begin(), free.keys.begin() + problem.size());
  std::vector<int> stale = seeds;
  std::vector<std::vector<std::uint16_t>> candidates(problem.size());

  double growing = 0;
  for (int cluster = 0; !seeds.empty(); ++cluster) {
    const Stopwatch growth;
    for_each_task(std::ssize(stale), harness.threads(), [&](Index k, int thread) {
      grow(problem, free, stale[k], scratch[thread], candidates[stale[k]]);
    });
    growing += growth.seconds();
    harness.finish();

    const int winner =
        *std::ranges::max_element(seeds, {}, [&](int seed) { return candidates[seed].size(); });
    if (candidates[winner].size() == 1) break;
    for (const int member : candidates[winner]) {
      labels[member] = cluster;
      free.keys[member] = FreePoints::no_key;
    }
    std::erase_if(seeds, is_taken);
    stale.clear();
    std::ranges::copy_if(seeds, std::back_inserter(stale), [&](int seed) {
      return problem.can_meet(seed, winner) && std::ranges::any_of(candidates[seed], is_taken);
    });
  }
  return {growing, clock.seconds()};
}

}  // namespace

Clusterer on_cpu(Harness& harness, const Problem& problem, const Data<std::int32_t>& labels) {
  return [&harness, &problem, labels] { return cluster(harness, problem, labels.on_host()); };
}

}  // namespace yoke::suite::qtc
