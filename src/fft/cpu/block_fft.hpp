#pragma once

#include <cstdint>
#include <vector>

#include "fft/cpu/kernels.hpp"
#include "fft/cpu/lengths.hpp"
#include "fft/cpu/table.hpp"

namespace yoke::fft::cpu {

/// Transforms the columns of a block, by decimation in frequency. The passes work in place, so a
/// block needs no more cache than its own size, and whatever reads the results sorts them.
///
/// The first pass leaves one independent segment for each of its legs. Segments whose size is a
/// large power of two would fall on the same cache sets, so a spare row follows each.
template <class T>
class BlockFft {
 public:
  /// `n` has no prime factor above `largest_prime_radix`.
  BlockFft(const Kernels<T>& kernels, Index n, int sign) : kernels_(&kernels), n_(n) {
    const Roots roots(n, sign);
    Index span = n;
    for (const int radix : radices_of(n, kernels.width)) {
      span /= radix;
      add_pass({.radix = radix, .span = span, .sign = static_cast<T>(sign)}, roots);
    }
    pitch_ = segment_length() + (segment_length() % 16 == 0 ? 1 : 0);
    find_positions();
  }

  [[nodiscard]] Index length() const { return n_; }
  [[nodiscard]] Index rows() const { return segments() * pitch_; }

  /// Element j of the input belongs in row j % segment_length of segment j / segment_length.
  [[nodiscard]] Index segments() const { return passes_.front().radix; }
  [[nodiscard]] Index segment_length() const { return passes_.front().span; }
  [[nodiscard]] Index segment_pitch() const { return pitch_; }

  /// A block with rows of `row` reals, as the input of the transform.
  [[nodiscard]] Legs<const T> input_in(const T* block, Index row) const {
    return {block, row, pitch_ * row};
  }

  /// Rows of the caller's, `step` apart, as the input.
  [[nodiscard]] Legs<const T> input_at(const T* rows, Index step) const {
    return {rows, step, segment_length() * step};
  }

  /// Leaves the results in `block`, which may be the input.
  Results<T> transform(Legs<const T> in, T* block, Index row) const {
    run_passes(std::ssize(passes_), in, block, row);
    return {block, row, positions_.data(), n_};
  }

  /// Writes them in order to rows that are `step` apart. `ahead` is as for `last_pass`.
  void transform(Legs<const T> in, T* block, Index row, T* out, Index step, T scale,
                 const T* ahead = nullptr) const {
    const Pass<T>& last = passes_.back();
    Results<T> rest{in.data, in.leg, positions_.data(), n_ / last.radix};
    if (passes_.size() > 1) {
      run_passes(std::ssize(passes_) - 1, in, block, row);
      rest.data = block;
      rest.row = row;
    }
    kernels_->of_radix(last.radix)
        .last_pass(last, rest, {out, step, rest.count * step}, vectors_in(row), scale, ahead);
  }

 private:
  [[nodiscard]] Index vectors_in(Index row) const { return row / (2 * kernels_->width); }

  void run_passes(Index count, Legs<const T> in, T* block, Index row) const {
    const Index vectors = vectors_in(row);
    const Pass<T>& first = passes_.front();
    kernels_->of_radix(first.radix).pass(first, in, {block, row, pitch_ * row}, 1, vectors);
    // A segment stays in the cache through all its passes.
    for (Index segment = 0; count > 1 && segment < segments(); ++segment) {
      T* const rows = block + segment * pitch_ * row;
      Index groups = 1;
      for (Index p = 1; p < count; groups *= passes_[p++].radix) {
        const Pass<T>& pass = passes_[p];
        const Index leg = pass.span * row;
        kernels_->of_radix(pass.radix)
            .pass(pass, {rows, row, leg}, {rows, row, leg}, groups, vectors);
      }
    }
  }

  void add_pass(Pass<T> pass, const Roots& roots) {
    T* w = twiddles_.emplace_back(4 * pass.span * (pass.radix - 1)).data();
    pass.twiddles = w;
    const Index unit = n_ / (pass.span * pass.radix);
    for (Index j = 0; j < pass.span; ++j) {
      for (Index q = 1; q < pass.radix; ++q) {
        const auto [cosine, sine] = roots.power<T>(j * q * unit);
        w = std::ranges::copy(std::array{cosine, cosine, -sine, sine}, w).out;
      }
    }
    if (pass.radix > largest_unrolled_radix) {
      const Table<Root<T>>& own = prime_roots_.emplace_back(pass.radix);
      const Roots of_prime(pass.radix, 1);
      for (Index k = 0; k < pass.radix; ++k) own[k] = of_prime.power<T>(k);
      pass.roots = own.data();
    }
    passes_.push_back(pass);
  }

  /// Result k = q0 + r0 (q1 + r1 (...)) is on leg q0 of the first pass, q1 of the second, and so
  /// on.
  void find_positions() {
    positions_ = Table<std::int32_t>(n_);
    Index known = 1;
    for (const Pass<T>& pass : passes_) {
      const Index leg = known == 1 ? pitch_ : pass.span;
      for (Index k = known; k < known * pass.radix; ++k) {
        positions_[k] = static_cast<std::int32_t>(positions_[k - known] + leg);
      }
      known *= pass.radix;
    }
  }

  const Kernels<T>* kernels_;
  Index n_;
  Index pitch_ = 0;
  std::vector<Pass<T>> passes_;
  std::vector<Table<T>> twiddles_;
  std::vector<Table<Root<T>>> prime_roots_;
  Table<std::int32_t> positions_;
};

}  // namespace yoke::fft::cpu
