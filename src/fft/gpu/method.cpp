#include "fft/gpu/method.hpp"

#include <algorithm>

#include "fft/layout.hpp"

namespace yoke::fft::gpu {
namespace {

void consider(Method& best, std::vector<OnChip> passes, double cost) {
  if (cost < best.cost) best = {std::move(passes), cost};
}

/// The cheapest convolution of at least so many points. Larger primes would gain less in length
/// than they cost.
template <class ProblemOf>
Tile padded_tile(const Chip& chip, Index least, ProblemOf problem_of) {
  Tile best;
  for (Index points = least; points <= std::min(least + least / 5 + 4, chip.max_points());
       ++points) {
    if (!is_smooth(points, 7) && (points % 16 != 0 || !is_smooth(points, 13))) continue;
    Tile tile = cheapest_tile(chip, problem_of(points));
    if (tile.cost < best.cost) best = std::move(tile);
  }
  return best;
}

OnChip cheapest_pass(const Chip& chip, const LineProblem& line) {
  const Index n = line.length;
  TileProblem problem{Work::transform, n, line.lines, line.input, line.output, line.has_pairs};
  OnChip best{Algorithm::mixed_radix, n, cheapest_tile(chip, problem)};
  if (!best.tile.radices.empty() || n > chip.max_points()) return best;

  problem.work = Work::convolution;
  const Index least = line.input.points + line.output.points - 1;
  best = {Algorithm::bluestein, n, padded_tile(chip, least, [&](Index points) {
            problem.points = points;
            return problem;
          })};
  if (!line.has_plain_input || !line.has_plain_output || least_factor(static_cast<int>(n)) < n)
    return best;
  problem.points = n - 1;
  problem.input.is_permuted = problem.output.is_permuted = true;
  Tile rader = cheapest_tile(chip, problem);
  return rader.cost < best.tile.cost ? OnChip{Algorithm::rader, n, std::move(rader)} : best;
}

/// Of the columns of a line that is seen as `columns` of `rows`.
Access by_columns(const Access& whole, Index columns) {
  return {whole.side_by_side * columns, ceil_div(whole.points, columns)};
}

/// Sample j n2 + c is point j of column c. Its bin k goes to c n1 + k of the scratch, whose columns
/// are then transformed in turn.
void consider_four_steps(Method& best, const Chip& chip, const LineProblem& line, Index n1) {
  const Index n2 = line.length / n1;
  const Index inners = line.output.side_by_side;
  if (std::max(n1, n2) > chip.max_points()) return;
  const OnChip first = cheapest_pass(
      chip, {n1, line.lines * n2, by_columns(line.input, n2), {inners, n1}, line.has_plain_input});
  const OnChip second = cheapest_pass(chip, {n2,
                                             line.lines * n1,
                                             {inners * n1, n2},
                                             by_columns(line.output, n1),
                                             true,
                                             line.has_plain_output});
  if (second.algorithm != Algorithm::mixed_radix && line.length > max_table_points) return;
  consider(best, {first, second},
           real_product(n2) * first.tile.cost + real_product(n1) * second.tile.cost);
}

TileProblem rows_of(const LineProblem& line, Index rows, Index points) {
  const Access access{line.output.side_by_side, points};
  return {Work::convolution, points, line.lines * rows, access, access};
}

void consider_three_passes(Method& best, const Chip& chip, const LineProblem& line, Index rows,
                           const Tile& row) {
  const Index columns = row.problem.points;
  if (!(real_product(rows) * row.cost < best.cost) || rows * columns > max_table_points) return;
  const Access scratch{line.output.side_by_side * columns, rows};
  const Index lines = line.lines * columns;
  const Tile forward =
      cheapest_tile(chip, {Work::transform, rows, lines, by_columns(line.input, columns), scratch});
  const Tile back = cheapest_tile(
      chip, {Work::transform, rows, lines, scratch, by_columns(line.output, columns)});
  consider(best,
           {{Algorithm::mixed_radix, rows, forward},
            {Algorithm::bluestein, columns, row},
            {Algorithm::mixed_radix, rows, back}},
           real_product(rows) * row.cost + real_product(columns) * (forward.cost + back.cost));
}

}  // namespace

/// A method is tried only if its copies alone would take less than the best so far.
Method cheapest_transform(const Chip& chip, const LineProblem& problem) {
  const Index n = problem.length;
  Method best;
  const OnChip whole = cheapest_pass(chip, problem);
  consider(best, {whole}, whole.tile.cost);
  if (!problem.can_split || n > max_split_points || best.cost < real_product(2, n)) return best;
  for (Index n1 = 2; n1 * n1 <= n; ++n1) {
    if (n % n1 != 0) continue;
    consider_four_steps(best, chip, problem, n1);
    consider_four_steps(best, chip, problem, n / n1);
  }
  const Index least = problem.input.points + problem.output.points - 1;
  if (least > max_table_points || best.cost < real_product(n + 2 * least)) return best;
  for (Index rows = 4; rows * rows <= least; ++rows) {
    if (!is_smooth(rows, 5) || (rows > 32 && rows % 8 != 0)) continue;
    const auto row_of = [&](Index points) { return rows_of(problem, rows, points); };
    consider_three_passes(best, chip, problem, rows,
                          padded_tile(chip, ceil_div(least, rows), row_of));
  }
  return best;
}

Method cheapest_convolution(const Chip& chip, const LineProblem& problem) {
  const Index n = problem.length;
  Method best;
  const Tile whole = cheapest_tile(chip, {Work::convolution, n, problem.lines, problem.input,
                                          problem.output, problem.has_pairs});
  consider(best, {{Algorithm::mixed_radix, n, whole}}, whole.cost);
  if (!problem.can_split || problem.has_pairs || best.cost < real_product(3, n)) return best;
  for (Index rows = 2; rows * rows <= n; ++rows) {
    if (n % rows == 0)
      consider_three_passes(best, chip, problem, rows,
                            cheapest_tile(chip, rows_of(problem, rows, n / rows)));
  }
  return best;
}

}  // namespace yoke::fft::gpu
