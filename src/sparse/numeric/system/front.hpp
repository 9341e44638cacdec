#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/parallel.hpp"
#include "sparse/matrix/pattern.hpp"
#include "sparse/numeric/cpu/dense.hpp"
#include "sparse/numeric/square.hpp"

namespace yoke::sparse {

/// A pivot's place in the matrix. `is_second` marks the second half of a 2 x 2 pivot.
struct ChosenPivot {
  Vertex row;
  Vertex col;
  bool is_second = false;
};

/// A dense frontal matrix. Its first rows and columns are fully summed, and so
/// candidates for pivots. Threshold pivoting eliminates those that it can, and leaves the Schur
/// complement. A symmetric one is given and left as its lower triangle.
///
/// The updates of the latest pivots are held back as a product L U', and are applied to a row or a
/// column when that is examined. So most flops are in large products. Rows that move are held back
/// likewise, since moving one at once would miss the cache in every column.
template <class T>
class Front {
 public:
  Front(std::vector<Vertex> rows, std::vector<Vertex> cols, Index others, Elimination elimination,
        int threads)
      : rows_(std::move(rows)),
        cols_(std::move(cols)),
        candidates_(std::ssize(rows_)),
        size_(candidates_ + others),
        elimination_(elimination),
        threads_(threads_for(size_ * size_, threads)),
        entries_(size_ * size_) {
    for_each_band({0, size_}, [&](Range band) {
      for (Index j = band.begin; j < band.end; ++j)
        std::fill(matrix().at(top_of(band), j), matrix().at(size_, j), T{});
    });
  }

  [[nodiscard]] MatrixView<T> matrix() { return {entries_.data(), size_, size_, size_}; }

  /// Appends the pivots to `chosen`.
  void eliminate(double threshold, std::vector<ChosenPivot>& chosen) {
    if (!is_lu()) mirror_candidates();
    threshold_ = threshold;
    chosen_ = &chosen;
    const Index block = std::min(candidates_, max_pending) + 2;
    Array<T> factors(2 * size_ * block);
    l_ = {factors.data(), size_, block, size_};
    u_ = {factors.data() + size_ * block, size_, block, size_};
    for (Index j = 0, failures = 0; failures < candidates_ - done_;) {
      if (j < done_ || j >= candidates_) j = done_;
      const bool is_taken = is_lu() ? try_unsymmetric(j) : try_symmetric(j);
      failures = is_taken ? 0 : failures + 1;
      ++j;  // past the column that failed, or the earlier failure that has taken the pivot's place
      if (pending_ >= max_pending) apply_pending();
    }
    apply_pending();
  }

  // What is left: the candidates that failed, and then the others.
  [[nodiscard]] std::span<const Vertex> delayed_rows() const {
    return std::span(rows_).subspan(done_);
  }
  [[nodiscard]] std::span<const Vertex> delayed_cols() const {
    return std::span(cols_).subspan(done_);
  }
  [[nodiscard]] MatrixView<T> schur_complement() { return matrix().block(rest(), rest()); }

 private:
  using Wide = scalar::Wide<T>;

  static constexpr Index max_pending = 48;
  static constexpr Real<T> noise = pivot_floor<Real<T>>;

  struct Greatest {
    double size = 0;
    Index at = -1;
  };

  /// A row's entries are still in another, until the pending updates are applied.
  struct MovedRow {
    Index to;
    Index from;
  };

  [[nodiscard]] bool is_lu() const { return elimination_ == Elimination::lu; }

  /// The first row that is stored. The candidates' columns are whole, since any may be the next
  /// pivot.
  [[nodiscard]] Index top_of(Range band) const {
    return is_lu() || band.begin < candidates_ ? done_ : band.begin;
  }

  /// No band has both candidates and other columns.
  template <class Visit>
  void for_each_band(Range cols, Visit visit) const {
    constexpr Index width = 64;
    const Index middle = std::clamp(candidates_, cols.begin, cols.end);
    const Index leading = ceil_div(middle - cols.begin, width);
    for_each_task(leading + ceil_div(cols.end - middle, width), threads_, [&](Index k, int) {
      const Index begin = k < leading ? cols.begin + k * width : middle + (k - leading) * width;
      visit(Range{begin, std::min(begin + width, k < leading ? middle : cols.end)});
    });
  }

  void mirror_candidates() {
    const MatrixView<T> a = matrix();
    for_each_band({0, candidates_}, [&](Range band) {
      for (Index i = 0; i < band.end; ++i) {
        for (Index j = std::max(band.begin, i + 1); j < band.end; ++j) a(i, j) = mirrored(a(j, i));
      }
    });
  }

  [[nodiscard]] Index stored_row(Index i) const {
    const auto latest = std::ranges::find(moved_.rbegin(), moved_.rend(), i, &MovedRow::to);
    return latest != moved_.rend() ? latest->from : i;
  }

  void move_rows(const T* stored, T* column) const {
    for (const auto [to, from] : moved_) {
      if (to >= done_) column[to] = stored[from];
    }
  }

  [[nodiscard]] Range rest() const { return {done_, size_}; }
  [[nodiscard]] T mirrored(T a) const { return scalar::conj_if(conjugates(elimination_), a); }

  /// Of a line's entries from `done_` to `end`, apart from two.
  [[nodiscard]] Greatest greatest(const T* line, Index end, Index skipped = -1,
                                  Index also = -1) const {
    Greatest found;
    for (Index i = done_; i < end; ++i) {
      const double size = scalar::abs(line[i]);
      if (size > found.size && i != skipped && i != also) found = {size, i};
    }
    return found;
  }

  /// Subtracts column j of by other' from a line that is in a free column of `by`.
  T* update_line(Index j, MatrixView<T> by, MatrixView<T> other, Index slot) {
    T* const line = by.at(0, pending_ + slot);
    if (pending_ == 0) return line;
    weights_.resize(pending_);
    for (Index k = 0; k < pending_; ++k) weights_[k] = other(j, k);
    dense::apply<T>(-1, by.block(rest(), {0, pending_}), false,
                    {weights_.data(), pending_, 1, pending_}, 1,
                    by.block(rest(), {pending_ + slot, pending_ + slot + 1}), 1);
    return line;
  }

  T* column(Index j, Index slot = 0) {
    std::copy(matrix().at(done_, j), matrix().at(size_, j), l_.at(done_, pending_ + slot));
    move_rows(matrix().at(0, j), l_.at(0, pending_ + slot));
    return update_line(j, l_, u_, slot);
  }

  T* row(Index i) {
    const Index stored = stored_row(i);
    for (Index j = done_; j < size_; ++j) u_(j, pending_) = matrix()(stored, j);
    return update_line(i, u_, l_, 0);
  }

  /// A pivot that is rounding error beside its row would make multipliers that differ from one
  /// factorization to the next, so it must wait for a row as small as its column.
  bool try_unsymmetric(Index j) {
    T* const below = column(j);
    const double largest = greatest(below, size_).size;
    const bool keeps_diagonal = scalar::abs(below[j]) >= std::max(threshold_, 0.1) * largest;
    const Index i = keeps_diagonal ? j : greatest(below, candidates_).at;
    if (i < 0 || largest <= noise || scalar::abs(below[i]) < threshold_ * largest) return false;
    if (scalar::abs(below[i]) < std::sqrt(noise) * greatest(row(i), size_).size) return false;

    const T inverse = T{1} / below[i];
    for (Index k = done_; k < size_; ++k) below[k] *= inverse;
    ++pending_;
    take(i, j, false);
    return true;
  }

  /// Duff and Reid's tests: column j alone, or with the candidate that it is most coupled to, or
  /// that one alone.
  bool try_symmetric(Index j) {
    T* const first = column(j);
    const double largest = greatest(first, size_, j).size;
    if (largest <= noise || scalar::abs(first[j]) >= threshold_ * largest)
      return take_single(j, first);
    const Index r = greatest(first, candidates_, j).at;
    if (r < 0) return false;

    T* const second = column(r, 1);
    const Wide a = first[j];
    const Wide b = first[r];
    const Wide c = second[r];
    const double in_first = greatest(first, size_, j, r).size;
    const double in_second = greatest(second, size_, j, r).size;
    const double determinant = scalar::abs(a * c - b * Wide{mirrored(first[r])});
    const double multiplier = std::max(scalar::abs(c) * in_first + scalar::abs(b) * in_second,
                                       scalar::abs(b) * in_first + scalar::abs(a) * in_second);
    const bool cancels = 2 * determinant < std::max(scalar::abs(a * c), scalar::abs(b * b));
    if (!cancels && determinant >= threshold_ * multiplier) return take_pair(j, r, first, second);
    if (scalar::abs(c) < threshold_ * std::max(in_second, scalar::abs(b))) return false;
    std::copy(second + done_, second + size_, first + done_);
    return take_single(r, first);
  }

  bool take_single(Index j, T* line) {
    const T inverse = T{1} / (scalar::abs(line[j]) < noise ? T{noise} : line[j]);
    for (Index i = done_; i < size_; ++i) {
      u_(i, pending_) = mirrored(line[i]);
      line[i] *= inverse;
    }
    ++pending_;
    take(j, j, false);
    return true;
  }

  /// L = [first second] inverse([a b'; b c])
  bool take_pair(Index j, Index r, T* first, T* second) {
    const T a = first[j];
    const T b = first[r];
    const T c = second[r];
    const T inverse = T{1} / (a * c - b * mirrored(b));
    for (Index i = done_; i < size_; ++i) {
      const T x = first[i];
      const T y = second[i];
      u_(i, pending_) = mirrored(x);
      u_(i, pending_ + 1) = mirrored(y);
      first[i] = (x * c - y * b) * inverse;
      second[i] = (y * a - x * mirrored(b)) * inverse;
    }
    pending_ += 2;
    if (r == done_) r = j;  // where the first interchange moves it
    take(j, j, false);
    take(r, r, true);
    return true;
  }

  /// Moves a pivot to the top of what is left, and drops it from there.
  void take(Index i, Index j, bool is_second) {
    const auto drop_top_row = [&](MatrixView<T> a, Range cols, Index other) {
      for (Index k = cols.begin; k < cols.end && other != done_; ++k) a(other, k) = a(done_, k);
    };
    chosen_->push_back({rows_[i], cols_[j], is_second});
    rows_[i] = rows_[done_];
    cols_[j] = cols_[done_];
    if (i != done_) moved_.push_back({i, stored_row(done_)});
    drop_top_row(matrix().transposed(), {applied_, size_}, j);
    drop_top_row(l_, {0, pending_}, i);
    drop_top_row(u_, {0, pending_}, j);
    ++done_;
  }

  void apply_pending() {
    const Range depth{0, std::exchange(pending_, 0)};
    if (depth.empty()) return;
    for_each_band(rest(), [&](Range band) {
      const Range rows{top_of(band), size_};
      for (Index j = band.begin; j < band.end && rows.begin == done_; ++j)
        move_rows(matrix().at(0, j), matrix().at(0, j));
      dense::multiply<T>(-1, l_.block(rows, depth), u_.block(band, depth), {.conjugates = false}, 1,
                         matrix().block(rows, band));
    });
    moved_.clear();
    applied_ = done_;
  }

  std::vector<Vertex> rows_;  ///< of the matrix, for the candidates
  std::vector<Vertex> cols_;
  Index candidates_;
  Index size_;
  Elimination elimination_;
  int threads_;
  Array<T> entries_;
  Index done_ = 0;

  // During `eliminate`.
  double threshold_ = 0;
  std::vector<ChosenPivot>* chosen_ = nullptr;
  MatrixView<T> l_;
  MatrixView<T> u_;
  Index pending_ = 0;  ///< the columns of L and U that have not been applied
  Index applied_ = 0;  ///< the pivots that have
  std::vector<MovedRow> moved_;
  std::vector<T> weights_;
};

}  // namespace yoke::sparse
