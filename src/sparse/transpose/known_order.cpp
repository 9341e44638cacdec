#include "sparse/transpose/known_order.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/array.hpp"
#include "core/parallel.hpp"

namespace yoke::transpose {
namespace {

/// Which entries agree with the next one in all the modes taken so far.
class Ties {
 public:
  Ties(Index entries, int threads) : tied_(entries - 1), threads_(threads) {
    for_each_range(std::ssize(tied_), threads,
                   [&](Range pairs) { std::fill_n(tied_.data() + pairs.begin, pairs.size(), 1); });
  }

  /// Whether a mode falls within any tie. One that does is nearly always found out at once.
  [[nodiscard]] bool falls(IndexArray mode) const {
    constexpr Index batch = 4096;
    std::atomic<bool> found = false;
    for_each_range(std::ssize(tied_), threads_, [&](Range pairs) {
      with_indices(mode, [&, tied = tied_.data()](const auto* at) {
        for (Index first = pairs.begin; first < pairs.end && !found; first += batch) {
          const Index end = std::min(first + batch, pairs.end);
          int fell = 0;
          for (Index k = first; k < end; ++k) fell |= tied[k] & int{at[k + 1] < at[k]};
          if (fell != 0) found = true;
        }
      });
    });
    return found;
  }

  void take(IndexArray mode) {
    for_each_range(std::ssize(tied_), threads_, [&](Range pairs) {
      with_indices(mode, [pairs, tied = tied_.data()](const auto* at) {
        for (Index k = pairs.begin; k < pairs.end; ++k) tied[k] &= int{at[k + 1] == at[k]};
      });
    });
  }

 private:
  Array<std::uint8_t> tied_;
  int threads_;
};

/// As many modes as the input is sorted by, major first. Taking a mode only breaks ties, so it
/// never rules out another: the greedy choice finds them all, and can follow `preferred`.
std::vector<int> input_order(const CoordinatePattern& pattern, std::span<const int> preferred,
                             int threads) {
  Ties ties(pattern.entries, threads);
  std::vector<int> order;
  std::vector<int> left(preferred.begin(), preferred.end());
  while (true) {
    const auto next = std::ranges::find_if(
        left, [&](int mode) { return !ties.falls(pattern.coordinates[mode]); });
    if (next == left.end()) return order;
    order.push_back(*next);
    left.erase(next);
    if (!left.empty()) ties.take(pattern.coordinates[order.back()]);
  }
}

}  // namespace

std::vector<Range> runs_to_sort(std::vector<int> order, std::span<const int> modes) {
  std::vector<Range> runs;
  // Entries that agree in the modes before k keep the input's order, less those modes.
  for (Index k = 0; k < std::ssize(modes); ++k) {
    if (order.empty() || order.front() != modes[k]) {
      if (runs.empty() || runs.back().end < k) runs.push_back({k, k});
      ++runs.back().end;
    }
    std::erase(order, modes[k]);
  }
  return runs;
}

std::vector<Range> runs_to_sort(const CoordinatePattern& pattern, std::span<const int> modes,
                                int threads) {
  if (pattern.entries < 2) return {};
  return runs_to_sort(input_order(pattern, modes, threads), modes);
}

}  // namespace yoke::transpose
