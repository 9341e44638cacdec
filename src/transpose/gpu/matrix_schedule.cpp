// A matrix is sorted by its indices from the highest digit down, each pass within the runs of the
// one before. So a band stays a band, an entry drops the digits that it has used, and the last
// pass's runs are the output's lines.

#include <array>
#include <cstdlib>

#include "transpose/gpu/schedules.hpp"

namespace yoke::transpose::gpu {
namespace {

/// The pattern between two passes: each entry's line, and the digits of its index that are left.
/// Where 32 bits hold both, `indices` is `lines` and the digits are above the line.
struct Stage {
  Field lines;
  Field indices;
};

class MatrixScheduler {
 public:
  MatrixScheduler(const MatrixJob& job, Arena& arena)
      : job_(job),
        arena_(arena),
        index_bits_(bits_below(job.pattern.length)),
        line_bits_(std::max(bits_below(job.pattern.lines), 1)),
        passes_(std::max<Index>(ceil_div(index_bits_, knob("WIDEST", widest_digit)), 1)),
        is_packed_(passes_ > 1 && bits_left(1) + line_bits_ <= 32),
        values_(job.values, job.entries, passes_, arena),
        spare_lines_(arena.take(passes_ > 1 ? job.entries : 0, 4)) {}

  Schedule schedule() {
    std::vector<Pass> passes(passes_);
    Stage from{{}, field_of(job_.pattern.indices)};
    for (Index k = 0; k < passes_; ++k) {
      Pass& pass = passes[k];
      pass.entries = job_.entries;
      pass.sorted = runs_after(k);
      if (k == 0) {
        pass.lines = {field_of(job_.pattern.starts), job_.pattern.lines};
        pass.key_limit = job_.pattern.length;
      } else {
        pass.segments = passes[k - 1].sorted;
      }
      PassBuilder builder(pass);
      const int low = bits_left(k + 1);
      builder.sort_by({&from.indices, 1}, low + (is_packed_ && k > 0 ? line_bits_ : 0),
                      bits_left(k) - low);
      from = move_pattern(builder, k, from);
      values_.add_to(builder, k);
    }
    return {.passes = std::move(passes)};
  }

 private:
  /// Before a pass. Later digits are the wider: their runs are near each other, and so cheaper.
  [[nodiscard]] int bits_left(Index pass) const {
    const int even = static_cast<int>(ceil_div(index_bits_ * (passes_ - pass), passes_));
    if (pass == 1 && passes_ == 2) return std::clamp(even + knob("BIAS", 0), index_bits_ - 11, 11);
    return even;
  }

  Runs runs_after(Index pass) {
    if (pass + 1 == passes_) return {field_of(job_.output.starts), job_.pattern.length};
    const Index count = ceil_div(job_.pattern.length, Index{1} << bits_left(pass + 1));
    return {arena_.take(count + 1, sizeof(Index)), count};
  }

  Stage move_pattern(PassBuilder& builder, Index pass, const Stage& from) {
    const bool is_last = pass + 1 == passes_;
    Stage to{writes_callers_side(pass, passes_) ? field_of(job_.output.indices.data(), 4)
                                                : spare_lines_};
    if (is_last) to.lines = placed(field_of(job_.output.indices), 0, line_bits_);
    if (pass > 0) {
      builder.move(from.lines, to.lines, false);
    } else {
      const Field above = placed(from.indices, line_bits_);
      builder.move(std::span(&above, is_packed_ ? 1 : 0), std::span(&to.lines, 1), false)
          .has_lines = true;
    }
    if (is_packed_ || is_last) return {to.lines, to.lines};
    to.indices = arena_.take(job_.entries, bytes_for_bits(bits_left(pass + 1)));
    builder.move(from.indices, to.indices, false);
    return to;
  }

  const MatrixJob& job_;
  Arena& arena_;
  int index_bits_;
  int line_bits_;
  Index passes_;
  bool is_packed_;
  ValueRoute values_;
  Field spare_lines_;
};

}  // namespace

Schedule schedule_matrix(const MatrixJob& job, Arena& arena) {
  return MatrixScheduler(job, arena).schedule();
}

}  // namespace yoke::transpose::gpu
