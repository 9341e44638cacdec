#include "suite/qtc/reference.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>

#include "core/parallel.hpp"

namespace yoke::suite::qtc {
namespace {

using Members = std::vector<int>;

/// A point that may yet join a candidate.
struct Outsider {
  Point at;
  int number;
  int farthest;  ///< the squared distance to the farthest member
};

/// `free` is in order of number.
Members grow(const Problem& problem, const std::vector<int>& free, int seed, Index& distances) {
  const int limit = problem.limit();
  std::vector<Outsider> free_points;
  for (const int number : free) {
    const Point at = problem.points[number];
    if (distance_squared(at, problem.points[seed]) <= limit) free_points.push_back({at, number, 0});
  }
  Members members;
  for (int next = seed; next >= 0;) {
    const int newest = members.emplace_back(std::exchange(next, -1));
    const Point at = problem.points[newest];
    int least = std::numeric_limits<int>::max();
    auto kept = free_points.begin();
    for (Outsider each : free_points) {
      each.farthest = std::max(each.farthest, distance_squared(each.at, at));
      if (each.farthest > limit || each.number == newest) continue;
      *kept++ = each;
      if (each.farthest >= least) continue;
      least = each.farthest;
      next = each.number;
    }
    distances += std::ssize(free_points);
    free_points.erase(kept, free_points.end());
  }
  return members;
}

}  // namespace

Reference reference_clusters(const Problem& problem, int threads,
                             const std::function<void(int)>& poll) {
  Labels labels(problem.size(), unclustered);
  const auto is_taken = [&](int point) { return labels[point] != unclustered; };
  std::vector<int> free(problem.size());
  std::iota(free.begin(), free.end(), 0);
  std::vector<Members> candidates(problem.size());
  std::atomic<Index> all_distances = 0;

  for (int cluster = 0; !free.empty(); ++cluster) {
    const Index parts = ceil_div(std::ssize(free), 64);
    for_each_task(parts, threads, [&](Index part, int thread) {
      poll(thread);
      Index distances = 0;
      for (Index k = part; k < std::ssize(free); k += parts) {
        // A candidate that has lost no member would make all the same choices again.
        Members& members = candidates[free[k]];
        if (members.empty() || std::ranges::any_of(members, is_taken)) {
          members = grow(problem, free, free[k], distances);
        }
      }
      all_distances += distances;
    });
    const auto size_from = [&](int seed) { return candidates[seed].size(); };
    const Members& largest = candidates[*std::ranges::max_element(free, {}, size_from)];
    if (largest.size() == 1) break;
    for (const int member : largest) labels[member] = cluster;
    std::erase_if(free, is_taken);
  }
  return {labels, all_distances};
}

}  // namespace yoke::suite::qtc
