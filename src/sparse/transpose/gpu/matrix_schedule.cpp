// A matrix that is too scattered for `Buckets` is sorted by its indices from the highest digit
// down, each pass within the runs of the one before. So an entry drops the digits that it has used,
// and the last pass's runs are the output's lines.

#include <array>

#include "sparse/transpose/gpu/schedules.hpp"

namespace yoke::transpose::gpu {
namespace {

/// The most bits, up to `limit`, for which 2^bits lines of the output have on average no more than
/// so many entries.
int bits_that_fit(const MatrixJob& job, Index entries, int limit) {
  return std::clamp(bits_below(entries * job.pattern.length / job.entries + 1) - 1, 0, limit);
}

/// The bits of an index that are left before each pass, and after the last.
std::vector<int> bits_left(const MatrixJob& job, int tile_size) {
  const int bits = bits_below(job.pattern.length);
  // The runs of the widest digit are so short that the memory takes longer than for another pass,
  // unless that pass's launches count.
  const int widest = job.entries < 1 << 24 ? widest_digit : widest_digit - 1;
  if (bits <= widest) return {bits, 0};
  // Where a segment of the last pass fits a tile, it needs no counting and is written in one piece.
  // That is not worth unusually wide digits before it.
  const int fitting = bits_that_fit(job, tile_size * 19 / 20, std::min(bits - 1, widest_digit));
  const auto earlier =
      static_cast<int>(std::max<Index>(ceil_div(bits - std::max(fitting, widest), widest), 1));
  const int even = (bits + earlier) / (earlier + 1);
  const int last = bits - fitting <= earlier * usual_digit ? fitting : std::max(fitting, even);
  std::vector<int> left;
  for (int k = earlier; k >= 0; --k) left.push_back(last + (bits - last) * k / earlier);
  left.push_back(0);
  return left;
}

class MatrixScheduler {
 public:
  MatrixScheduler(const MatrixJob& job, int tile_size, Arena& arena)
      : job_(job),
        arena_(arena),
        left_(bits_left(job, tile_size)),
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
      WordBuilder builder(pass);
      builder.move(from, to, to.size() > 1);
      sort_by(pass, line_bits_ + left_[k + 1], left_[k] - left_[k + 1]);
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

  /// An entry's word has its line, and above that what is left of its index. If that is more than
  /// 32 bits, the highest go to a second array: the whole next digit if there is room, so that its
  /// count reads only that array.
  std::vector<Field> pattern_after(Index pass) {
    if (pass + 1 == passes_) return {placed(field_of(job_.output.indices), 0, line_bits_)};
    const Field lines =
        writes_callers_side(pass, passes_) ? field_of(job_.output.indices.data(), 4) : spare_lines_;
    const int bits = line_bits_ + left_[pass + 1];
    if (bits <= 32) return {placed(lines, 0, 32)};
    const int bytes = bytes_for_bits(bits - 32);
    const int low = std::max(std::min(line_bits_ + left_[pass + 2], 32), bits - 8 * bytes);
    return {placed(lines, 0, low), placed(arena_.take(job_.entries, bytes), low, bits - low)};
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

std::optional<Buckets> schedule_buckets(const MatrixJob& job, int tile_size, Arena& arena) {
  const Index entries = job.entries;
  const Index length = job.pattern.length;
  // The usual bucket fits a tile, with room for the lines' lengths to vary.
  const int bits = bits_that_fit(job, tile_size * 7 / 10, Buckets::max_bits);
  const Index count = ceil_div(length, Index{1} << bits);
  // One pass sorts a single digit, and buckets of a few entries would leave blocks idle.
  if (length <= 1 << widest_digit || count > entries / 32 || entries > Buckets::max_entries ||
      length > Buckets::max_length)
    return std::nullopt;

  const auto value_bytes = static_cast<Index>(job.values.bytes);
  Buckets buckets{.lines = {field_of(job.pattern.starts), job.pattern.lines},
                  .indices = field_of(job.pattern.indices),
                  .values = field_of(job.values.from, value_bytes),
                  .new_lines = {field_of(job.output.starts), length},
                  .new_indices = field_of(job.output.indices),
                  .new_values = field_of(job.values.to, value_bytes),
                  .entries = entries,
                  .bits = bits,
                  .count = count,
                  .tile_bits = 13,
                  .longest_short = std::clamp<Index>(2 * entries / count, tile_size / 2, tile_size),
                  .max_pieces = entries / 8 + 512};
  // Larger tiles make fewer pieces, but a record must have room for twice a tile's usual lines.
  if (2 * (job.pattern.lines << buckets.tile_bits) / entries > buckets.far_line())
    buckets.tile_bits = 12;
  arena.take(buckets.first_lines, buckets.tiles() + 1);
  arena.take(buckets.records, entries);
  arena.take(buckets.counts, 1);
  arena.take(buckets.sizes, count);
  arena.take(buckets.starts, count + 1);
  arena.take(buckets.first_pieces, count + 1);
  arena.take(buckets.crowded, count);
  arena.take(buckets.found, buckets.max_pieces);
  arena.take(buckets.grouped, buckets.max_pieces);
  arena.take(buckets.piece_starts, buckets.max_pieces + 1);
  arena.take(buckets.piece_sources, buckets.max_pieces);
  return buckets;
}

Schedule schedule_matrix(const MatrixJob& job, int tile_size, Arena& arena) {
  return MatrixScheduler(job, tile_size, arena).schedule();
}

}  // namespace yoke::transpose::gpu
