// The four-step method for contiguous lines that fit the cache, as one schedule.

#include "fft/cpu/first_half.hpp"

namespace yoke::fft::cpu {
namespace {

/// The first half writes the blocks of the second. An object makes one program.
template <class T>
class ShortLines {
 public:
  ShortLines(const Setting<T>& setting, Index n, Index n1, Dimension lines)
      : setting_(setting),
        width_(setting.width()),
        roots_(n, setting.sign),
        n1_(n1),
        n2_(n / n1),
        lines_(lines) {}

  /// For a length that `Simd::fits_registers`.
  Program<T> in_registers() && {
    std::vector<Site> sites(lines_.length);
    for (Index l = 0; l < lines_.length; ++l) {
      sites[l] = {l * lines_.input_stride, l * lines_.output_stride};
    }
    const Index n = n1_ * n2_;
    schedule_.add(setting_.kernels->in_registers(n), {Place::input, Place::output}, split_pass(),
                  sites, n);
    return std::move(schedule_).program(0);
  }

  Program<T> in_scratch() && {
    const BlockLayout layout{.row = 2 * width_,
                             .pitch = 2 * width_ * (n1_ > 2 * width_ ? n2_ | 1 : n2_),
                             .lanes = std::min(n1_, width_)};
    const Index pitch = ceil_div(n1_, width_) * layout.pitch;
    BlockFft<T> second_half(schedule_, setting_.with_scale(1), column_radices(setting_, n2_, 2),
                            layout);
    Index start = 0;
    if (setting_.kernels->simd.splits(n1_)) {
      split(second_half, layout, Place::scratch, pitch);
    } else {
      start = first_half(layout, pitch);
    }
    const std::vector<LineVector> vectors = blocks(layout, start, pitch);
    const Index count = std::ssize(vectors);
    const Index parts = ceil_div(count, 2 * block_lines(setting_, n2_, 2).length / width_ - 1);
    for (Index p = 0; p < parts; ++p) {
      const Range part = even_part(count, parts, p);
      const auto together = std::span(vectors).subspan(part.begin, part.size());
      second_half.start_in_blocks(together);
      second_half.write(together, {2 * n1_, 2});
    }
    // Columns that do not fill a vector leave some rows beyond the last block.
    return std::move(schedule_).program(start + lines_.length * pitch + width_ * layout.row);
  }

  /// Out of place, with no scratch to compete for the cache. `CostModel::in_output` has the
  /// factors.
  Program<T> in_output(const std::vector<int>& radices) && {
    const BlockLayout layout{
        .row = 2 * n1_, .pitch = 2 * width_, .lanes = width_, .is_output = true};
    BlockFft<T> second_half(schedule_, setting_.with_scale(1), radices, layout);
    split(second_half, layout, Place::output, lines_.output_stride);
    second_half.transform_output(blocks(layout, 0, lines_.output_stride));
    return std::move(schedule_).program(0);
  }

 private:
  /// Those of the second half, with the lines `pitch` apart.
  [[nodiscard]] std::vector<LineVector> blocks(BlockLayout layout, Index start, Index pitch) const {
    std::vector<LineVector> vectors;
    for (Index l = 0; l < lines_.length; ++l) {
      for (const Index k : vector_starts({0, n1_}, width_)) {
        vectors.push_back({.block = start + l * pitch + ceil_div(k, width_) * layout.pitch,
                           .out = l * lines_.output_stride + 2 * k});
      }
    }
    return vectors;
  }

  Pass<T> split_pass() {
    Pass<T> pass = setting_.pass();
    pass.twiddles = schedule_.keep(twiddle_vectors(setting_, roots_, n2_, {1, n1_}, 1));
    return pass;
  }

  /// The first half in one pass.
  void split(const BlockFft<T>& second_half, BlockLayout layout, Place to, Index pitch) {
    std::vector<Site> sites;
    for (Index l = 0; l < lines_.length; ++l) {
      for (const Index j : vector_starts({0, n2_}, width_)) {
        sites.push_back({l * lines_.input_stride + 2 * j, l * pitch + second_half.row_of(j),
                         2 * round_up(j, width_) * (n1_ - 1)});
      }
    }
    Pass<T> pass = split_pass();
    pass.reads = schedule_.multiples(2 * n2_, n1_);
    pass.writes = schedule_.multiples(second_half.row_of(1), width_);
    pass.lanes = static_cast<int>(std::min(n2_, width_));
    pass.offset = layout.pitch;
    schedule_.add(setting_.kernels->of_radix(n1_).split, {Place::input, to}, pass, sites,
                  n1_ * width_);
  }

  /// Returns the size of its own blocks, which those of the second half follow.
  Index first_half(BlockLayout layout, Index pitch) {
    const bool is_far = n1_ * n2_ >= 1 << 15;
    FirstHalf<T> half(schedule_, setting_.with_threads(1), roots_, n1_, n2_, is_far ? 2 * n2_ : 2);
    for (Index l = 0; l < lines_.length; ++l) {
      half.add(l * lines_.input_stride, {2 * n2_, 2},
               {Place::scratch, half.scratch() + l * pitch, layout.row, layout.pitch},
               setting_.kernels->transpose_twiddled);
    }
    return half.scratch();
  }

  Setting<T> setting_;
  Index width_;
  Roots roots_;
  Index n1_;
  Index n2_;
  Dimension lines_;
  Schedule<T> schedule_;
};

}  // namespace

template <class T>
Program<T> plan_short_lines(const Setting<T>& setting, Index n, Index n1, const Dimensions& batch) {
  const Index bytes = n * complex_bytes<T>;
  const Index together = std::max<Index>(1, (4 << 10) / bytes);
  const bool may_use_output = !setting.in_place && bytes >= 16 << 10;
  const CostModel::Split lean =
      may_use_output ? CostModel(setting.kernels->simd, 16).in_output(n, complex_bytes<T>)
                     : CostModel::Split{};
  return in_cached_chunks(setting, batch, {n, 2, 2}, together, [&](Dimension lines, int) {
    if (setting.kernels->simd.fits_registers(n)) {
      return ShortLines<T>(setting, n, n1, lines).in_registers();
    }
    Program<T> general = ShortLines<T>(setting, n, n1, lines).in_scratch();
    if (lean.n1 == 0) return general;
    // Several passes over the output are slow unless its vectors are whole cache lines.
    return by_alignment(ShortLines<T>(setting, n, lean.n1, lines).in_output(lean.radices),
                        std::move(general));
  });
}

template Program<float> plan_short_lines(const Setting<float>&, Index, Index, const Dimensions&);
template Program<double> plan_short_lines(const Setting<double>&, Index, Index, const Dimensions&);

}  // namespace yoke::fft::cpu
