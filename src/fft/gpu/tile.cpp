// The model's constants are fitted to the times of several hundred passes on an H100, which it
// gives within about 10%. That GPU issues 158 instructions while it copies a complex float. For
// doubles both rates halve.

#include "fft/gpu/tile.hpp"

#include <algorithm>
#include <cmath>

#include "fft/layout.hpp"

namespace yoke::fft::gpu {
namespace {

constexpr double instructions_per_copied_point = 158;
constexpr int max_stages = 5;

/// The arithmetic of `transform`, for each point.
double instructions(int radix) {
  if (radix <= 2) return 2 * (radix - 1);
  if (least_factor(radix) == radix) return (radix - 1.0) * (radix + 3) / radix;
  const int p = first_prime_power(radix);
  if (p < radix) return instructions(p) + instructions(radix / p);
  const int q = least_factor(radix);
  return instructions(q) + instructions(radix / q) + (radix == 4 ? 0 : (q == 2 ? 0.8 : 2));
}

/// Of the runs of neighbouring addresses in a warp's access, for a stage of this radix.
double run_bytes(const Chip& chip, const Tile& tile, const Access& access, int radix) {
  Index run = std::min<Index>(tile.lines, access.side_by_side);
  if (!access.is_permuted && tile.lines >= access.side_by_side) {
    run *= std::min<Index>(tile.problem.points / radix,
                           access.side_by_side == 1 ? 32 : std::max(32 / tile.lines, 1));
  }
  return std::min(real_product(run, 2, chip.real_bytes), 256.0);
}

/// The instructions' slots that the stages take, for each point.
double stage_slots(const Chip& chip, const Tile& tile) {
  const TileProblem& problem = tile.problem;
  const bool is_convolution = problem.work == Work::convolution;
  const bool has_conflicts = tile.lines * tile.radices[0] % chip.banks() != 0;
  double slots = (is_convolution ? 8 : 0) + (problem.has_pairs ? 13 : 0);
  for (std::size_t stage = 0; stage < tile.radices.size(); ++stage) {
    const int radix = tile.radices[stage];
    const Index tasks = tile.lines * problem.points / radix;
    const double exchange = stage == 0 ? 0 : (has_conflicts ? 5.5 : 3.5);
    slots += (is_convolution ? 2 : 1) * (0.43 * instructions(radix) + exchange + 29.0 / radix) *
             real_product(round_up(tasks, 32)) / real_product(tasks);
  }
  return slots;
}

/// The factor by which waiting lengthens them. Blocks hide each other's waits, and so do warps. A
/// stage whose last round is short leaves threads idle.
double waits(const Chip& chip, const Tile& tile) {
  double idle = 0;
  for (const int radix : tile.radices) {
    const Index tasks = tile.lines * tile.problem.points / radix;
    idle += real_product(round_up(tasks, tile.threads) - tasks) /
            real_product(tasks, tile.radices.size());
  }
  const double warps = real_product(tile.resident_blocks, tile.threads / 32, chip.real_bytes / 4);
  return (1 + 0.8 / tile.resident_blocks) * (1 + 1.2 / warps) * (1 + 0.4 * idle);
}

/// Short runs take more requests, and if they share sectors with other blocks, more bandwidth.
double cost_of(const Chip& chip, const Tile& tile) {
  const TileProblem& problem = tile.problem;
  double slots = stage_slots(chip, tile) * real_product(problem.points);
  double memory = 0;
  const auto add = [&](const Access& access, int radix, double misaligned_bytes) {
    const double run = run_bytes(chip, tile, access, radix);
    const Index pitch = access.side_by_side > 1 ? access.side_by_side : problem.points / radix;
    const double wasted = 7 + (pitch * chip.real_bytes % 16 == 0 ? 0 : misaligned_bytes);
    slots += real_product(access.points) * (31 + 580 / run);
    memory += real_product(access.points) / 2 * (1 + wasted / run - wasted / 256);
  };
  add(problem.input, tile.radices[0], problem.input.side_by_side > 1 ? 19 : 4);
  add(problem.output, problem.work == Work::convolution ? tile.radices[0] : tile.radices.back(),
      28);
  const double on_chip = waits(chip, tile) * slots / instructions_per_copied_point;
  return std::sqrt(std::hypot(on_chip * on_chip, memory * memory)) *
         (1 + 0.04 / tile.resident_blocks / tile.resident_blocks);
}

/// Returns false if the tile does not fit.
bool lay_out(const Chip& chip, Tile& tile) {
  const auto points = static_cast<int>(tile.problem.points);
  tile.row_pitch = points / tile.radices[0] | 1;
  tile.line_pitch = tile.radices[0] * tile.row_pitch;
  if (tile.has_lines_side_by_side() && tile.lines > 1) {
    const int apart = std::max(chip.banks() / tile.lines, 1);
    while (tile.line_pitch % (2 * apart) != apart) ++tile.line_pitch;
  }
  const Index room = Index{tile.lines} * tile.line_pitch;
  if (room > std::min<Index>(chip.max_points(), 1 << 15)) return false;
  const bool is_in_registers = tile.radices.size() == 1 && !tile.problem.has_pairs;
  tile.shared_bytes = is_in_registers ? 0 : static_cast<int>(room * 2 * chip.real_bytes);

  const int radix = std::ranges::max(tile.radices);
  const int limit = chip.max_threads(radix);
  const Index tasks = tile.lines * points / radix;
  tile.threads = static_cast<int>(round_up(ceil_div(tasks, ceil_div(tasks, limit)), 32));
  constexpr Index reserved_bytes = 1024;
  tile.resident_blocks = static_cast<int>(std::min<Index>(
      {16, limit / tile.threads,
       (chip.shared_bytes + reserved_bytes) / (tile.shared_bytes + reserved_bytes)}));
  return true;
}

class TileSearch {
 public:
  TileSearch(const Chip& chip, const TileProblem& problem)
      : chip_(chip), problem_(problem), best_{problem} {}

  /// With the fewest stages that have a tile, or one more.
  Tile run() && {
    for (int stages = 1, last = max_stages; stages <= last; ++stages) {
      factor(static_cast<int>(problem_.points), stages, chip_.max_radix());
      if (!best_.radices.empty()) last = std::min(last, stages + 1);
    }
    return std::move(best_);
  }

 private:
  /// Into so many more radices, falling from `limit`.
  void factor(int rest, int stages, int limit) {
    if (stages == 0) return rest == 1 ? try_first_radices() : void();
    for (int radix = std::min(limit, rest); radix > 1 && std::pow(radix, stages) >= rest; --radix) {
      if (rest % radix != 0) continue;
      radices_.push_back(radix);
      factor(rest / radix, stages - 1, radix);
      radices_.pop_back();
    }
  }

  void try_first_radices() {
    for (Index first = 0; first < std::ssize(radices_); ++first) {
      if (first > 0 && radices_[first] == radices_[first - 1]) continue;
      Tile tile{problem_, radices_};
      const auto begin = tile.radices.begin();
      std::rotate(begin, begin + first, begin + first + 1);
      try_lines(tile);
    }
  }

  void try_lines(Tile& tile) {
    for (tile.lines = 1; tile.lines <= 256 && tile.lines < 2 * problem_.lines; tile.lines *= 2) {
      if (!lay_out(chip_, tile)) return;
      tile.cost = cost_of(chip_, tile);
      if (tile.cost < best_.cost) best_ = tile;
    }
  }

  const Chip& chip_;
  const TileProblem& problem_;
  std::vector<int> radices_;
  Tile best_;
};

}  // namespace

Tile cheapest_tile(const Chip& chip, const TileProblem& problem) {
  if (problem.points > chip.max_points() || !is_smooth(problem.points, chip.max_radix()))
    return {problem};
  return TileSearch(chip, problem).run();
}

}  // namespace yoke::fft::gpu
