// A matrix is sorted by its indices from the highest digit down, each pass within the runs of the
// one before. So a band stays a band, an entry drops the digits that it has used, and the last
// pass's runs are the output's lines.

#include <array>

#include "sparse/transpose/gpu/schedules.hpp"

namespace yoke::transpose::gpu {
namespace {

/// The bits of an index that are left before each pass, and after the last.
std::vector<int> bits_left(const MatrixJob& job, Reach reach) {
  const int bits = bits_below(job.pattern.length);
  if (reach == Reach::band) {
    // Where a run of the first pass fits a tile, the second writes each tile in one piece.
    const Index per_line = ceil_div(job.entries, job.pattern.length);
    const Index tile = job.entries < 1 << 23 ? 4096 : 8192;
    constexpr int least = 5;  // or the window would be too narrow for most bands
    return {bits, std::clamp(bits_below(tile / per_line + 1) - 1, least, widest_digit), 0};
  }
  const Index passes = std::max<Index>(ceil_div(bits, widest_digit), 1);
  std::vector<int> left;
  for (Index k = 0; k <= passes; ++k)
    left.push_back(static_cast<int>(ceil_div(bits * (passes - k), passes)));
  return left;
}

class MatrixScheduler {
 public:
  MatrixScheduler(const MatrixJob& job, Reach reach, Arena& arena)
      : job_(job),
        arena_(arena),
        left_(bits_left(job, reach)),
        passes_(std::ssize(left_) - 1),
        line_bits_(std::max(bits_below(job.pattern.lines), 1)),
        values_(job.values, job.entries, passes_, arena),
        spare_lines_(arena.take(passes_ > 1 ? job.entries : 0, 4)) {}

  Schedule schedule() {
    std::vector<Pass> passes(passes_);
    std::vector<Field> from{placed(field_of(job_.pattern.indices), line_bits_)};
    for (Index k = 0; k < passes_; ++k) {
      Pass& pass = passes[k];
      pass.entries = job_.entries;
      pass.prefetches = true;
      pass.sorted = runs_after(k);
      if (k == 0) {
        pass.lines = {field_of(job_.pattern.starts), job_.pattern.lines};
        pass.key_limit = job_.pattern.length;
      } else {
        pass.segments = passes[k - 1].sorted;
      }
      const std::vector<Field> to = pattern_after(k);
      PassBuilder builder(pass);
      builder.move(from, to, to.size() > 1);
      builder.sort_by(line_bits_ + left_[k + 1], std::min(left_[k] - left_[k + 1], widest_digit));
      values_.add_to(builder, k);
      from = to;
    }
    return {.passes = std::move(passes)};
  }

 private:
  Runs runs_after(Index pass) {
    if (pass + 1 == passes_) return {field_of(job_.output.starts), job_.pattern.length};
    const Index count = ceil_div(job_.pattern.length, Index{1} << left_[pass + 1]);
    return {arena_.take(count + 1, sizeof(Index)), count};
  }

  /// An entry's word has its line, and above that what is left of its index. The lowest 32 bits of
  /// that go to one array, and any others to a second.
  std::vector<Field> pattern_after(Index pass) {
    if (pass + 1 == passes_) return {placed(field_of(job_.output.indices), 0, line_bits_)};
    const Field lines =
        writes_callers_side(pass, passes_) ? field_of(job_.output.indices.data(), 4) : spare_lines_;
    const int more = line_bits_ + left_[pass + 1] - 32;
    if (more <= 0) return {placed(lines, 0, 32)};
    return {placed(lines, 0, 32),
            placed(arena_.take(job_.entries, bytes_for_bits(more)), 32, more)};
  }

  const MatrixJob& job_;
  Arena& arena_;
  std::vector<int> left_;
  Index passes_;
  int line_bits_;
  ValueRoute values_;
  Field spare_lines_;
};

}  // namespace

bool gains_as_band(const MatrixJob& job) {
  const int bits = bits_below(job.pattern.length);
  // Up to two digits it only saves the second count, which outweighs a failed attempt only for many
  // entries.
  return bits > (job.entries > 1 << 22 ? widest_digit : 2 * widest_digit) &&
         bits <= 3 * widest_digit;
}

Schedule schedule_matrix(const MatrixJob& job, Reach reach, Arena& arena) {
  return MatrixScheduler(job, reach, arena).schedule();
}

}  // namespace yoke::transpose::gpu
