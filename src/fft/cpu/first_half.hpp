#pragma once

// The four-step method sees a line as n1 rows of n2. X[k1 + n1 k2] is the transform over j2 of
// w^(j2 k1) times the transform over j1 of x[j1 n2 + j2]. So both halves transform columns, and the
// first ends by twiddling and transposing its results.

#include <algorithm>
#include <vector>

#include "fft/cpu/blocking.hpp"

namespace yoke::fft::cpu {

/// For each vector of the columns j, and each k: the vector of w^(j k), scaled. The k are those of
/// `bins`, as groups of `group` cover them.
template <class T>
Table<T> twiddle_vectors(const Setting<T>& setting, const Roots& roots, Index columns, Range bins,
                         Index group) {
  const Index width = setting.width();
  const Table<T> table(2 * round_up(columns, width) * round_up(bins.size(), group));
  const std::vector<Index> groups = vector_starts(bins, group);
  T* w = table.data();
  for (const Index column : vector_starts({0, columns}, width)) {
    for (const Index bin : groups) {
      for (Index k = bin; k < bin + group; ++k) {
        for (Index j = column; j < column + width; ++j, w += 2) {
          roots.write(std::min(j, columns - 1) * k, w, setting.scale);
        }
      }
    }
  }
  return table;
}

/// Where the first half puts its results: a vector of column j's from k on is at
/// `start + j * pitch + ceil(k / width) * block`, or for a `block` of 0 at `... + 2 * k`.
struct Transposed {
  Place place;
  Index start;
  Index pitch;
  Index block = 0;
};

/// Schedules the first half for some columns, with their blocks at the start of the scratch. There
/// is at least a vector's worth of rows, and of columns.
template <class T>
class FirstHalf {
 public:
  /// `step` is the distance between rows, or 2 if they are near enough to count as contiguous.
  FirstHalf(Schedule<T>& schedule, const Setting<T>& setting, const Roots& roots, Index n1,
            Index columns, Index step)
      : width_(setting.width()),
        n1_(n1),
        columns_(columns),
        chunking_(block_lines(setting, n1, step)),
        layout_(block_layout(setting, n1, step, chunking_.longest(columns))),
        fft_(schedule, setting.with_scale(1), column_radices(setting, n1, step), layout_),
        twiddles_(schedule.keep(twiddle_vectors(setting, roots, columns, {0, n1}, width_))) {}

  [[nodiscard]] Index scratch() const { return layout_.size(n1_, chunking_.longest(columns_)); }

  /// `kernel` is one of the two that twiddle. A second factor lies right after the blocks.
  void add(Index start, Lines in, Transposed out, Kernel<T> kernel) {
    for (Index c = 0; c < chunking_.count(columns_); ++c) {
      const Range columns = chunking_.chunk(columns_, c);
      std::vector<LineVector> vectors;
      for (const Index j : vector_starts(columns, width_)) {
        vectors.push_back(
            {start + j * in.pitch, std::ssize(vectors) * layout_.pitch, out.start + j * out.pitch});
      }
      fft_.read(vectors, in);
      write(vectors, columns.begin, out, kernel);
    }
  }

 private:
  /// Only the reading needs wide rows. The rest takes as few blocks as the first-level cache holds.
  void write(std::span<const LineVector> vectors, Index column, Transposed out, Kernel<T> kernel) {
    const auto offset_of = [&](Index k) {
      return out.block == 0 ? 2 * k : ceil_div(k, width_) * out.block;
    };
    const Chunking parts{std::max<Index>(1, (16 << 10) / (n1_ * width_ * complex_bytes<T>))};
    for (Index p = 0; p < parts.count(std::ssize(vectors)); ++p) {
      const Range part = parts.chunk(std::ssize(vectors), p);
      const Index skipped = 2 * (column + part.begin * width_) * round_up(n1_, width_);
      fft_.write_transposed(vectors.subspan(part.begin, part.size()), kernel,
                            {.twiddles = twiddles_ + skipped, .offset = scratch()}, out.place,
                            out.pitch, offset_of);
    }
  }

  Index width_;
  Index n1_;
  Index columns_;
  Chunking chunking_;
  BlockLayout layout_;
  BlockFft<T> fft_;
  const T* twiddles_;
};

}  // namespace yoke::fft::cpu
