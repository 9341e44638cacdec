#include "conversions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "checks.hpp"
#include "threads.hpp"

namespace yoke::cholmod {
namespace {

/// The positions of each index in a list that may repeat it.
class Occurrences {
 public:
  Occurrences(const std::vector<Index>& list, Index limit) : first_(limit, -1), next_(list.size()) {
    for (Index k = std::ssize(list) - 1; k >= 0; --k) next_[k] = std::exchange(first_[list[k]], k);
  }

  [[nodiscard]] Index size() const { return std::ssize(next_); }

  template <class Visit>
  void for_each(Index index, Visit visit) const {
    for (Index k = first_[index]; k >= 0; k = next_[k]) visit(k);
  }

 private:
  std::vector<Index> first_;
  std::vector<Index> next_;
};

bool keeps_values(const auto& matrix, int mode) {
  return mode > 0 && matrix.xtype != CHOLMOD_PATTERN;
}

}  // namespace

Owned<cholmod_sparse> to_sparse(const Call& call, const SparseMatrix& matrix, int stype,
                                bool has_values, size_t nzmax) {
  const int xtype = !has_values         ? CHOLMOD_PATTERN
                    : matrix.is_complex ? CHOLMOD_COMPLEX
                                        : CHOLMOD_REAL;
  const Index entries = matrix.entries();
  auto a = allocate_sparse(call, matrix.rows, matrix.cols, std::max<size_t>(nzmax, entries), true,
                           true, stype, xtype);
  const Indices starts(a->p, a->itype);
  const Indices rows(a->i, a->itype);
  const Values values(*a);
  for (Index col = 0; col <= matrix.cols; ++col) starts.set(col, matrix.starts[col]);
  for_each_index(entries, threads_for(entries), [&](Index k) {
    rows.set(k, matrix.indices[k]);
    values.set(k, matrix.value(k));
  });
  return a;
}

Owned<cholmod_sparse> to_sparse(const Call& call, Triplets entries, int stype, bool has_values,
                                size_t nzmax) {
  const int threads = threads_for(entries.entries());
  return to_sparse(call, compress(std::move(entries), threads), stype, has_values, nzmax);
}

Owned<cholmod_sparse> copy(const Call& call, const cholmod_sparse* matrix, int stype, int mode) {
  const cholmod_sparse& a = checked(call, matrix);
  Triplets entries = triplets_like(a);
  for_each_entry(a, [&](Index row, Index col, Complex value) {
    if (counts(stype, row, col) && (mode >= 0 || row != col)) entries.add(row, col, value);
  });
  return to_sparse(call, std::move(entries), std::clamp(stype, -1, 1), keeps_values(a, mode));
}

Owned<cholmod_sparse> transposed(const Call& call, const cholmod_sparse* matrix, int mode) {
  const cholmod_sparse& a = checked(call, matrix);
  Triplets entries = triplets_like(a);
  std::swap(entries.rows, entries.cols);
  for_each_stored(a, [&](Index i, Index j, Complex value) {
    entries.add(j, i, mode >= 2 ? std::conj(value) : value);
  });
  return to_sparse(call, std::move(entries), -std::clamp(a.stype, -1, 1), keeps_values(a, mode));
}

Owned<cholmod_sparse> submatrix(const Call& call, const cholmod_sparse* matrix, Indices rset,
                                Index rsize, Indices cset, Index csize, int mode) {
  const cholmod_sparse& a = checked(call, matrix);
  const Occurrences rows(chosen_indices(rset, rsize, rows_of(a)), rows_of(a));
  const Occurrences cols(chosen_indices(cset, csize, cols_of(a)), cols_of(a));
  Triplets entries{
      .rows = rows.size(), .cols = cols.size(), .is_complex = a.xtype == CHOLMOD_COMPLEX};
  for_each_entry(a, [&](Index row, Index col, Complex value) {
    cols.for_each(col,
                  [&](Index j) { rows.for_each(row, [&](Index i) { entries.add(i, j, value); }); });
  });
  return to_sparse(call, std::move(entries), 0, keeps_values(a, mode));
}

Owned<cholmod_sparse> triplet_to_sparse(const Call& call, const cholmod_triplet* matrix,
                                        size_t nzmax) {
  const cholmod_triplet& t = checked(call, matrix);
  Triplets entries = triplets_like(t);
  for_each_entry(t, [&](Index i, Index j, Complex value) {
    if (counts(t.stype, i, j)) {
      entries.add(i, j, value);
    } else {
      entries.add(j, i, std::conj(value));
    }
  });
  return to_sparse(call, std::move(entries), std::clamp(t.stype, -1, 1), keeps_values(t, 1), nzmax);
}

Owned<cholmod_triplet> sparse_to_triplet(const Call& call, const cholmod_sparse* matrix) {
  const cholmod_sparse& a = checked(call, matrix);
  size_t count = 0;
  for_each_stored(a, [&](Index, Index, Complex) { ++count; });
  auto t = allocate_triplet(call, a.nrow, a.ncol, count, a.stype, a.xtype);
  for_each_stored(a, [&](Index row, Index col, Complex value) {
    const auto k = static_cast<Index>(t->nnz++);
    Indices(t->i, t->itype).set(k, row);
    Indices(t->j, t->itype).set(k, col);
    Values(*t).set(k, value);
  });
  return t;
}

Owned<cholmod_dense> sparse_to_dense(const Call& call, const cholmod_sparse* matrix) {
  const cholmod_sparse& a = checked(call, matrix);
  auto x = zeros(call, a.nrow, a.ncol, std::max(a.xtype, CHOLMOD_REAL));
  for_each_entry(a, [&](Index row, Index col, Complex value) {
    Values(*x).set(place_of(*x, row, col), value);
  });
  return x;
}

Owned<cholmod_sparse> dense_to_sparse(const Call& call, const cholmod_dense* matrix, int mode) {
  const cholmod_dense& x = checked(call, matrix);
  Triplets entries = triplets_like(x);
  for_each_entry(x, [&](Index row, Index col, Complex value) {
    if (value != 0.0) entries.add(row, col, value);
  });
  return to_sparse(call, std::move(entries), 0, keeps_values(x, mode));
}

std::vector<Index> chosen_indices(Indices set, Index size, Index limit) {
  std::vector<Index> chosen(size < 0 ? limit : size);
  std::iota(chosen.begin(), chosen.end(), 0);
  require(set || size <= 0, "a list of indices is NULL");
  for (Index k = 0; k < size; ++k) {
    chosen[k] = set[k];
    if (set[k] < 0 || set[k] >= limit) {
      reject(fmt::format("a list has the index {}; they are from 0 to {}", set[k], limit - 1));
    }
  }
  return chosen;
}

}  // namespace yoke::cholmod
