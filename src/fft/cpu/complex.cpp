// Complex transforms of smooth lengths. A block always has transforms side by side in its vectors,
// and there are three ways to find them: neighbouring lines, the legs of one line's first pass, or
// the columns of one long line that is seen as a matrix.

#include <bit>

#include "fft/cpu/block_fft.hpp"
#include "fft/cpu/planner.hpp"

namespace yoke::fft::cpu {
namespace {

constexpr Index longest_column = 1 << 15;

/// Beyond this the four-step method fills its vectors better than a padded first pass.
constexpr Index longest_padded = 1 << 13;

/// How many of `lines` neighbours go into one block. Each visit to a distant row should bring
/// several cache lines, but the block must stay in the second-level cache, and each thread needs
/// one.
template <class T>
Index block_lines(const Setting<T>& setting, Index n, Index lines) {
  const Index block_bytes = n > 2048 ? 1 << 20 : 512 << 10;
  constexpr Index complex_bytes = 2 * sizeof(T);
  const Index row_bytes = std::clamp<Index>(
      std::min(block_bytes / n, lines * complex_bytes / setting.threads), 128, n > 256 ? 512 : 256);
  return static_cast<Index>(std::bit_floor<std::size_t>(row_bytes)) / complex_bytes;
}

/// Whether butterflies can work on the caller's rows themselves. Rows that are a multiple of a
/// kilobyte apart share too few cache sets for that, and are copied.
template <class T>
bool is_direct(const Kernels<T>& kernels, Index step, Index pitch, Index lines) {
  return pitch == 2 && lines % kernels.width == 0 && step * sizeof(T) % 1024 != 0;
}

/// The transforms of neighbouring lines, in one block.
template <class T>
class Columns {
 public:
  Columns(const Setting<T>& setting, BlockFft<T> fft, Dimension axis, Dimension lines)
      : kernels_(setting.kernels),
        fft_(std::move(fft)),
        axis_(axis),
        lines_(lines),
        row_(2 * round_up(lines.length, kernels_->width)),
        scale_(static_cast<T>(setting.scale)),
        reads_directly_(is_direct(*kernels_, axis.input_stride, lines.input_stride, lines.length)),
        writes_directly_(
            is_direct(*kernels_, axis.output_stride, lines.output_stride, lines.length)) {}

  [[nodiscard]] Index scratch() const { return fft_.rows() * row_; }
  [[nodiscard]] Index lines() const { return lines_.length; }

  Results<T> transform(const T* in, T* block) const {
    return fft_.transform(input(in, block), block, row_);
  }

  void operator()(const T* in, T* out, Frame<T> frame) const {
    T* const block = frame.scratch;
    if (writes_directly_) {
      fft_.transform(input(in, block), block, row_, out, axis_.output_stride, scale_);
    } else {
      kernels_->scatter(transform(in, block), lines_.length,
                        {out, axis_.output_stride, lines_.output_stride}, scale_);
    }
  }

 private:
  Legs<const T> input(const T* in, T* block) const {
    const Index step = axis_.input_stride;
    if (reads_directly_) return fft_.input_at(in, step);
    const bool is_padded = fft_.rows() > fft_.length();
    const Index count = is_padded ? fft_.segment_length() : fft_.length();
    for (Index run = 0; run * count < fft_.length(); ++run) {
      kernels_->gather({in + run * count * step, step, lines_.input_stride}, count, lines_.length,
                       block + run * fft_.segment_pitch() * row_, row_);
    }
    return fft_.input_in(block, row_);
  }

  const Kernels<T>* kernels_;
  BlockFft<T> fft_;
  Dimension axis_;
  Dimension lines_;
  Index row_;
  T scale_;
  bool reads_directly_;
  bool writes_directly_;
};

template <class T>
Program<T> plan_columns(const Setting<T>& setting, Dimension axis, const Dimensions& batch) {
  const Index n = axis.length;
  const BlockFft<T> fft(*setting.kernels, n, setting.sign);
  // Contiguous lines are read in order, however few are taken.
  const bool is_contiguous = axis.input_stride == 2 && axis.output_stride == 2;
  const Index lines = is_contiguous ? round_up(chunk_for(setting, n), setting.kernels->width)
                                    : block_lines(setting, n, volume(batch));
  return over_batch<T>(batch, n, lines, setting.threads, [&](Dimension chunk, int) {
    const Columns<T> columns(setting, fft, axis, chunk);
    return Program<T>{columns, columns.scratch(), n * chunk.length};
  });
}

/// Transforms contiguous lines one at a time. The first pass runs along the line, and turns it into
/// a block with a column for each leg. Read by rows, that block's transform is the line's.
template <class T>
class SplitLine {
 public:
  SplitLine(const Setting<T>& setting, Index n, int radix)
      : kernels_(setting.kernels),
        fft_(*setting.kernels, n / radix, setting.sign),
        split_(setting.kernels->of_radix(radix).split),
        radix_(radix),
        row_(2 * round_up(radix, setting.kernels->width)),
        run_(fft_.rows() > fft_.length() ? fft_.segment_length() : fft_.length()),
        run_twiddles_(round_up(run_, setting.kernels->width) * (radix - 1) * 4),
        twiddles_(fft_.length() / run_ * run_twiddles_),
        sign_(static_cast<T>(setting.sign)),
        scale_(static_cast<T>(setting.scale)) {
    const Index width = setting.kernels->width;
    const Roots roots(n, setting.sign);
    T* w = twiddles_.data();
    for (Index next = 0; next < fft_.length(); next += width) {
      const Index first = std::min(next, fft_.length() - width);
      for (Index q = 1; q < radix; ++q, w += 2 * width) {
        for (Index j = first; j < first + width; ++j, w += 2) {
          const auto [cosine, sine] = roots.power<T>(j * q);
          w[0] = w[1] = cosine;
          w[2 * width] = -sine;
          w[2 * width + 1] = sine;
        }
      }
    }
  }

  [[nodiscard]] Index scratch() const { return fft_.rows() * row_; }

  /// If there is a `next` input, it prefetches `out` while it reads, and that while it writes.
  void operator()(const T* in, T* out, const T* next, T* block) const {
    for (Index run = 0; run * run_ < fft_.length(); ++run) {
      split_(in + 2 * run * run_, 2 * fft_.length(), block + run * fft_.segment_pitch() * row_,
             run_, twiddles_.data() + run * run_twiddles_, sign_,
             next != nullptr ? out + 2 * run * run_ * radix_ : nullptr);
    }
    const Legs<const T> legs = fft_.input_in(block, row_);
    if (row_ == 2 * radix_) return fft_.transform(legs, block, row_, out, row_, scale_, next);
    kernels_->scatter(fft_.transform(legs, block, row_), radix_, {out, 2 * radix_, 2}, scale_);
  }

 private:
  const Kernels<T>* kernels_;
  BlockFft<T> fft_;
  decltype(Butterflies<T>::split) split_;
  Index radix_;
  Index row_;
  Index run_;  ///< rows of the block that no spare row interrupts
  Index run_twiddles_;
  Table<T> twiddles_;
  T sign_;
  T scale_;
};

template <class T>
Program<T> plan_split(const Setting<T>& setting, Index n, int radix, const Dimensions& batch) {
  const SplitLine<T> line(setting, n, radix);
  const Index chunk = std::max<Index>(1, 4096 / n);
  const bool is_streamed = volume(batch) > 1 && volume(batch) * n >= 1 << 16;
  return over_batch<T>(batch, n, chunk, setting.threads, [&](Dimension lines, int) {
    const auto run = [=](const T* in, T* out, Frame<T> frame) {
      for (Index l = 0; l < lines.length; ++l) {
        const T* const from = in + l * lines.input_stride;
        line(from, out + l * lines.output_stride, is_streamed ? from + lines.input_stride : nullptr,
             frame.scratch);
      }
    };
    return Program<T>{run, line.scratch(), n * lines.length};
  });
}

/// `rows` rows of `pitch` reals, with w^(j unit k) as number k of row j.
template <class T>
Table<T> powers(const Roots& roots, Index rows, Index unit, Index count, Index pitch) {
  Table<T> table(rows * pitch);
  for (Index j = 0; j < rows; ++j) {
    for (Index k = 0; k < count; ++k) roots.write(j * unit * k, &table[j * pitch + 2 * k]);
  }
  return table;
}

/// The first half of the four-step method, on a line that is seen as n1 rows of n2. It transforms
/// each column j, multiplies result k by w^(j k), and writes them as row j of the output.
///
/// A table of all those twiddles would be as large as the data. So each is the product of three:
/// for the column's place in its block, for the block's in its group, and for the group.
template <class T>
Program<T> plan_twiddled_columns(const Setting<T>& setting, Index n1, Index n2, Index step,
                                 Index out_pitch) {
  const Kernels<T>* const kernels = setting.kernels;
  const Index lines = std::min(n2, block_lines(setting, n1, n2));
  const Index blocks = ceil_div(n2, lines);
  const BlockFft<T> fft(*kernels, n1, setting.sign);
  const Columns<T> whole(setting, fft, {n1, n2 * step, 2}, {lines, step, out_pitch});
  const Columns<T> last(setting, fft, {n1, n2 * step, 2},
                        {n2 - (blocks - 1) * lines, step, out_pitch});

  const Roots roots(n1 * n2, setting.sign);
  const Index pitch = whole_lines(2 * n1) + 16;
  const Index group = std::min<Index>(blocks, 16);
  const Table<T> in_block = powers<T>(roots, lines, 1, n1, pitch);
  const Table<T> in_group = powers<T>(roots, group, lines, n1, pitch);
  const Table<T> of_group = powers<T>(roots, ceil_div(blocks, group), group * lines, n1, pitch);

  const auto run = [=](Index b, const T* in, T* out, Frame<T> frame) {
    const T* common = &in_group[b % group * pitch];
    if (b >= group) {
      kernels->multiply(common, &of_group[b / group * pitch], frame.scratch, pitch / 2);
      common = frame.scratch;
    }
    const Columns<T>& columns = b + 1 < blocks ? whole : last;
    kernels->scatter_twiddled(columns.transform(in + b * lines * step, frame.scratch + pitch),
                              columns.lines(), {out + b * lines * out_pitch, 2, out_pitch}, common,
                              {in_block.data(), 2, pitch});
  };
  return tasks<T>(blocks, setting.threads, pitch + whole.scratch(), n1 * lines, run);
}

/// X[k1 + n1 k2] is the transform over j2 of w^(j2 k1) times the transform over j1 of x[j1 n2 +
/// j2]: two passes over memory, each in blocks that fit the cache.
template <class T>
Program<T> plan_four_step(const Setting<T>& setting, Dimension axis) {
  const Index n1 = balanced_factor(axis.length, setting.kernels->width);
  const Index n2 = axis.length / n1;
  const Index step = axis.output_stride;
  const auto halves = [&](Index pitch) {
    return std::pair(plan_twiddled_columns(setting, n1, n2, axis.input_stride, pitch),
                     plan_columns(setting, {n2, pitch, n1 * step}, {{n1, 2, step}}));
  };
  // In the cache, padded rows of the scratch are quicker; beyond it, using the output saves a pass
  // over memory.
  if (step == 2 && !setting.in_place && axis.length >= 1 << 18) {
    const auto [first, second] = halves(2 * n1);
    return then(first, second);
  }
  const Index pitch = whole_lines(2 * n1) + 16;
  const auto [first, second] = halves(pitch);
  return through(n2 * pitch, first, second);
}

template <class T>
Program<T> plan_axis(const Setting<T>& setting, Dimension axis, const Dimensions& batch) {
  const Index n = axis.length;
  const Index width = setting.kernels->width;
  if (!is_smooth(n, largest_prime_radix)) return plan_rough(setting, axis, batch);

  const bool is_contiguous = axis.input_stride == 2 && axis.output_stride == 2;
  const bool fills_vectors = 2 * innermost(batch).length > width;
  const bool has_columns = fills_vectors && n <= (is_contiguous ? 4096 : longest_column);
  if (n <= setting.longest_unblocked && !threads_share_items(volume(batch), n, setting.threads)) {
    const bool may_pad = !has_columns && n <= longest_padded;
    const int radix = is_contiguous ? split_radix(n, width, may_pad) : 0;
    if (radix != 0) return plan_split(setting, n, radix, batch);
  }
  if (n < 256 || has_columns) {
    return plan_columns(setting, axis, batch);
  }
  return over_batch<T>(batch, n, 1, setting.threads, [&](Dimension, int threads) {
    return plan_four_step(setting.with_threads(threads), axis);
  });
}

}  // namespace

template <class T>
Program<T> plan_complex(const Setting<T>& setting, Dimensions axes, const Dimensions& batch) {
  if (axes.size() == 1) return plan_axis(setting, axes.front(), batch);

  sort_by_output_stride(axes);
  const Dimension outer = axes.front();
  const Dimensions inner(axes.begin() + 1, axes.end());
  const auto plan_all = [&](const Dimensions& items, int threads) {
    const Setting<T> own = setting.with_threads(threads);
    return then(
        plan_complex(own.with_scale(1), inner, joined(items, {outer})),
        plan_axis(own.on_one_array(), on_output({outer}).front(), on_output(joined(items, inner))));
  };
  // Items that lie apart are finished one by one, while they are in the cache.
  if (innermost(batch).output_stride < outer.output_stride) return plan_all(batch, setting.threads);
  return over_batch<T>(batch, volume(axes), chunk_for(setting, volume(axes)), setting.threads,
                       [&](Dimension items, int threads) { return plan_all({items}, threads); });
}

template Program<float> plan_complex(const Setting<float>&, Dimensions, const Dimensions&);
template Program<double> plan_complex(const Setting<double>&, Dimensions, const Dimensions&);

}  // namespace yoke::fft::cpu
