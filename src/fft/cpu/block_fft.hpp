#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "fft/cpu/stages.hpp"

namespace yoke::fft::cpu {

/// A vector's worth of lines: where they start in the input and in the output, and their block.
struct LineVector {
  Index in = 0;
  Index block = 0;
  Index out = 0;
};

/// Element j of line l is at `j * step + l * pitch`.
struct Lines {
  Index step = 2;
  Index pitch = 2;
};

struct BlockLayout {
  Index row = 0;             ///< from one row of a block to the next
  Index pitch = 0;           ///< from one block to the next
  Index lanes = 0;           ///< the lines in a vector; its other places repeat the last of them
  bool looks_ahead = false;  ///< as in `Pass`, where the arrays are read and written
  /// The blocks are columns of the output. They take their input in digit-reversed order, so that
  /// the last pass too works in place.
  bool is_output = false;

  /// The reals of the blocks of `lines` of length n.
  [[nodiscard]] Index size(Index n, Index lines) const {
    return (ceil_div(lines, lanes) - 1) * pitch + n * row;
  }
};

/// The first lines of the vectors that cover `lines`. The last steps back, so as to be full.
inline std::vector<Index> vector_starts(Range lines, Index width) {
  std::vector<Index> starts;
  for (Index l = lines.begin; l < lines.end; l += width) {
    starts.push_back(std::max(lines.begin, std::min(l, lines.end - width)));
  }
  return starts;
}

/// Schedules transforms in blocks. The passes work in place, so a block needs no more cache than
/// its own size, and whatever reads the results sorts them.
///
/// Lines that are scheduled together are all read before any is written, so their vectors may
/// overlap in an array that is transformed in place.
template <class T>
class BlockFft {
 public:
  using Vectors = std::span<const LineVector>;

  BlockFft(Schedule<T>& schedule, const Setting<T>& setting, std::vector<int> radices,
           BlockLayout layout)
      : schedule_(schedule),
        kernels_(*setting.kernels),
        width_(setting.width()),
        layout_(layout),
        home_(layout.is_output ? Place::output : Place::scratch),
        stages_(make_stages(schedule, setting, with_two_passes(std::move(radices)))),
        results_(digit_reversal(stages_)),
        elements_(results_),
        n_(std::ssize(results_)),
        rows_(n_) {
    if (!layout.is_output) std::iota(elements_.begin(), elements_.end(), 0);
    for (Index r = 0; r < n_; ++r) rows_[elements_[r]] = r * layout.row;
  }

  /// Where in a block that element of the input belongs.
  [[nodiscard]] Index row_of(Index element) const { return rows_[element]; }

  /// Makes the first pass, from the program's input.
  void read(Vectors vectors, Lines in) {
    if (in.pitch == 2 && layout_.lanes == width_) return first_pass(vectors, in.step);
    Pass<T> pass{.reads = schedule_.lines(in.pitch, layout_.lanes, width_),
                 .writes = schedule_.keep(rows_)};
    std::vector<Site> sites;
    if (in.step == 2 && n_ >= width_) {
      for (const LineVector& vector : vectors) {
        for (const Index j : vector_starts({0, n_}, width_)) {
          sites.push_back({vector.in + 2 * j, vector.block + row_of(j)});
        }
      }
      schedule_.add(kernels_.transpose, {Place::input, home_}, pass, sites, width_ * width_);
    } else {
      for (const LineVector& vector : vectors) sites.push_back({vector.in, vector.block});
      pass.radix = static_cast<int>(n_);
      pass.offset = in.step;
      schedule_.add(kernels_.gather, {Place::input, home_}, pass, sites, n_ * width_);
    }
    start_in_blocks(vectors);
  }

  /// Makes the first pass on blocks of the scratch that hold the input.
  void start_in_blocks(Vectors vectors) { pass_in_place(0, vectors, {0, n_}); }

  /// Makes the other passes, and writes the program's output.
  void write(Vectors vectors, Lines out) {
    if (out.pitch == 2 && (layout_.lanes == width_ || kernels_.simd.is_wide)) {
      return for_each_part(vectors, stages_.front(), [&](Range rows) {
        for (std::size_t s = 1; s + 1 < stages_.size(); ++s) pass_in_place(s, vectors, rows);
        last_pass(vectors, rows, out.step);
      });
    }
    if (out.step == 2 && n_ >= width_) {
      return write_transposed(vectors, kernels_.transpose, {}, Place::output, out.pitch,
                              [](Index k) { return 2 * k; });
    }
    Pass<T> pass = finish_in_blocks(vectors, {}, out.pitch);
    pass.radix = static_cast<int>(n_);
    pass.offset = out.step;
    std::vector<Site> sites;
    for (const LineVector& vector : vectors) sites.push_back({vector.block, vector.out});
    schedule_.add(kernels_.scatter, {home_, Place::output}, pass, sites, n_ * width_);
  }

  /// Makes the other passes, and then one of the transposing kernels writes a vector of line l's
  /// results from k on at `l * pitch + offset_of(k)`.
  template <class Offset>
  void write_transposed(Vectors vectors, Kernel<T> kernel, Pass<T> pass, Place to, Index pitch,
                        Offset offset_of) {
    pass = finish_in_blocks(vectors, pass, pitch);
    std::vector<Site> sites;
    for (const LineVector& vector : vectors) {
      for (const Index k : vector_starts({0, n_}, width_)) {
        sites.push_back({vector.block, vector.out + offset_of(k), k});
      }
    }
    schedule_.add(kernel, {home_, to}, pass, sites, width_ * width_);
  }

  /// Makes all the passes, on blocks that are the output.
  void transform_output(Vectors vectors) {
    const std::size_t last = stages_.size() - 1;
    for_each_part(vectors, stages_[last], [&](Range rows) {
      for (std::size_t s = 0; s < last; ++s) pass_in_place(s, vectors, rows);
    });
    pass_in_place(last, vectors, {0, n_});
  }

 private:
  /// One pass must read and scale the input, and another write the output.
  static std::vector<int> with_two_passes(std::vector<int> radices) {
    radices.insert(radices.begin(), 2 - std::min<std::size_t>(radices.size(), 2), 1);
    return radices;
  }

  /// The legs of the `outer` stage are independent in all the others. A few at a time stay in the
  /// first-level cache through those.
  template <class Body>
  void for_each_part(Vectors vectors, const Stage<T>& outer, Body body) const {
    const Index bytes = std::ssize(vectors) * width_ * n_ * complex_bytes<T>;
    const bool is_cut = stages_.size() > 2 && bytes > 32 << 10;
    const Index parts = is_cut ? std::min(outer.radix, ceil_div(bytes, 16 << 10)) : 1;
    for (Index part = 0; part < parts; ++part) body(even_part(n_, parts, part, n_ / outer.radix));
  }

  /// Of that stage, between rows of a block.
  Pass<T> pass_on_rows(const Stage<T>& stage) {
    Pass<T> pass = stage.pass;
    pass.reads = pass.writes = schedule_.multiples(row_of(stage.span % n_), stage.radix);
    return pass;
  }

  void first_pass(Vectors vectors, Index step) {
    const Stage<T>& stage = stages_.front();
    std::vector<Site> sites;
    for (Index j = 0; j < stage.span; ++j) {
      for (const LineVector& vector : vectors) {
        sites.push_back({vector.in + j * step, vector.block + row_of(j), stage.entry(j)});
      }
    }
    Pass<T> pass = pass_on_rows(stage);
    pass.reads = schedule_.multiples(stage.span * step, stage.radix);
    pass.looks_ahead = layout_.looks_ahead;
    schedule_.add(kernels_.of_radix(stage.radix).twiddled, {Place::input, home_}, pass, sites,
                  stage.radix * width_);
  }

  void pass_in_place(std::size_t s, Vectors vectors, Range rows) {
    const Stage<T>& stage = stages_[s];
    if (stage.radix == 1 && stage.pass.scale == 1) return;
    std::vector<Site> sites;
    for (Index r = rows.begin; r < rows.end; ++r) {
      if (!stage.starts_at(elements_[r])) continue;
      for (const LineVector& vector : vectors) {
        const Index at = vector.block + r * layout_.row;
        sites.push_back({at, at, stage.entry(elements_[r])});
      }
    }
    const Butterflies<T>& loops = kernels_.of_radix(stage.radix);
    schedule_.add(s + 1 < stages_.size() ? loops.twiddled : loops.last, {home_, home_},
                  pass_on_rows(stage), sites, stage.radix * width_);
  }

  /// From those `rows` of the blocks to sorted rows of the output.
  void last_pass(Vectors vectors, Range rows, Index step) {
    const Stage<T>& stage = stages_.back();
    const Index count = n_ / stage.radix;
    std::vector<Site> sites;
    for (Index k = 0; k < count; ++k) {
      if (results_[k] < rows.begin || results_[k] >= rows.end) continue;
      for (const LineVector& vector : vectors) {
        sites.push_back({vector.block + row_of(results_[k]), vector.out + k * step});
      }
    }
    Pass<T> pass = pass_on_rows(stage);
    pass.writes = schedule_.multiples(count * step, stage.radix);
    pass.lanes = static_cast<int>(layout_.lanes);
    pass.looks_ahead = layout_.looks_ahead;
    schedule_.add(kernels_.of_radix(stage.radix).last, {home_, Place::output}, pass, sites,
                  stage.radix * width_);
  }

  /// Makes the other passes in place, and sets up the one that `moves` the results to lines.
  Pass<T> finish_in_blocks(Vectors vectors, Pass<T> moves, Index pitch) {
    for_each_part(vectors, stages_.front(), [&](Range rows) {
      for (std::size_t s = 1; s < stages_.size(); ++s) pass_in_place(s, vectors, rows);
    });
    if (sorted_rows_ == nullptr) {
      std::vector<Index> rows(n_);
      for (Index k = 0; k < n_; ++k) rows[k] = row_of(results_[k]);
      sorted_rows_ = schedule_.keep(rows);
    }
    moves.reads = sorted_rows_;
    moves.writes = schedule_.lines(pitch, layout_.lanes, width_);
    moves.lanes = static_cast<int>(layout_.lanes);
    moves.looks_ahead = layout_.looks_ahead;
    return moves;
  }

  Schedule<T>& schedule_;
  const Kernels<T>& kernels_;
  Index width_;
  BlockLayout layout_;
  Place home_;
  std::vector<Stage<T>> stages_;
  std::vector<Index> results_;   ///< the element that each becomes
  std::vector<Index> elements_;  ///< the one in each row of a block
  Index n_;
  std::vector<Index> rows_;             ///< the offset of each element
  const Index* sorted_rows_ = nullptr;  ///< and of each result
};

}  // namespace yoke::fft::cpu
