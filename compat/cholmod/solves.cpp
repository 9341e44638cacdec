#include "solves.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "checks.hpp"
#include "conversions.hpp"
#include "factor.hpp"

namespace yoke::cholmod {
namespace {

/// In the order in which their inverses are applied. For LL', D is the identity.
std::vector<CholeskySystem> steps_of(int system) {
  using enum CholeskySystem;
  switch (system) {
    case CHOLMOD_LDLt:
      return {p_transpose, full, p};
    case CHOLMOD_LD:
      return {l, d};
    case CHOLMOD_DLt:
      return {d, l_transpose};
    case CHOLMOD_L:
      return {l};
    case CHOLMOD_Lt:
      return {l_transpose};
    case CHOLMOD_D:
      return {d};
    default:
      return {full};
  }
}

/// P and P' need no factor, so they also work after a failed factorization.
void permute(const std::vector<Index>& order, bool transposed, const cholmod_dense& x) {
  const Values values(x);
  std::vector<Complex> column(x.nrow);
  for (Index r = 0; r < cols_of(x); ++r) {
    for (Index k = 0; k < rows_of(x); ++k) {
      column[transposed ? order[k] : k] = values[place_of(x, transposed ? k : order[k], r)];
    }
    for (Index k = 0; k < rows_of(x); ++k) values.set(place_of(x, k, r), column[k]);
  }
}

template <class T>
void apply(Cholesky<T>& cholesky, CholeskySystem step, const cholmod_dense& x) {
  T* const data = static_cast<T*>(x.x);
  if (is_complex_v<T> || x.xtype == CHOLMOD_REAL) {
    return cholesky.solve({data, rows_of(x), cols_of(x), static_cast<Index>(x.d)}, step);
  }
  // For a real factor, a complex column is treated as a row-major matrix of two real columns.
  for (Index r = 0; r < cols_of(x); ++r) {
    cholesky.solve({data + 2 * place_of(x, 0, r), rows_of(x), 2, 2, Layout::row_major}, step);
  }
}

/// As in CHOLMOD, a failed factor gives NaN and no status.
void solve_in_place(int system, const cholmod_factor& l, const cholmod_dense& x) {
  if (system == CHOLMOD_P || system == CHOLMOD_Pt) {
    permute(state_of(l).order, system == CHOLMOD_Pt, x);
  } else if (is_usable(l)) {
    state_of(l).solver->visit([&](auto& cholesky) {
      for (const CholeskySystem step : steps_of(system)) apply(cholesky, step, x);
    });
  } else {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    for_each_entry(x, [&](Index row, Index col, Complex) {
      Values(x).set(place_of(x, row, col), {nan, nan});
    });
  }
}

/// Also checks that the three are compatible.
template <class Matrix>
int solution_xtype(int system, const cholmod_factor& l, const Matrix& b) {
  require(system >= CHOLMOD_A && system <= CHOLMOD_Pt, "the system is none of the nine");
  require(b.nrow == l.n, "the right-hand side and the factor differ in their number of rows");
  require(b.xtype != CHOLMOD_PATTERN, "the right-hand side has no values");
  return system == CHOLMOD_P || system == CHOLMOD_Pt ? b.xtype : std::max(l.xtype, b.xtype);
}

/// The first column of `b`, with zeros for the rows that `rows` does not list.
Owned<cholmod_dense> masked(const Call& call, const cholmod_dense& b, const cholmod_sparse& rows) {
  require(b.ncol == 1 && rows.ncol == 1 && rows.nrow == b.nrow,
          "with a Bset, it and B must be one column each, of one length");
  auto kept = zeros(call, b.nrow, 1, b.xtype);
  for_each_stored(rows, [&](Index row, Index, Complex) { Values(*kept).set(row, Values(b)[row]); });
  return kept;
}

template <class Object>
void replace(Object*& old, Owned<Object> fresh) {
  const Owned<Object> dropped(std::exchange(old, fresh.release()));
}

}  // namespace

Owned<cholmod_dense> solve(const Call& call, int system, cholmod_factor* factor,
                           const cholmod_dense* right_hand_side) {
  const cholmod_factor& l = numeric(call, factor);
  const cholmod_dense& b = checked(call, right_hand_side);
  auto x = zeros(call, b.nrow, b.ncol, solution_xtype(system, l, b));
  copy_values(b, *x);
  solve_in_place(system, l, *x);
  return x;
}

void solve2(const Call& call, int system, cholmod_factor* factor,
            const cholmod_dense* right_hand_side, const cholmod_sparse* given_rows,
            cholmod_dense** solution, cholmod_sparse** solved_rows) {
  const cholmod_factor& l = numeric(call, factor);
  const cholmod_dense* b = &checked(call, right_hand_side);
  cholmod_dense*& x = required(solution, "the place for X");
  const int xtype = solution_xtype(system, l, *b);
  Owned<cholmod_dense> part;
  if (given_rows != nullptr) {
    part = masked(call, *b, checked(call, given_rows));
    b = part.get();
    replace(required(solved_rows, "the place for Xset"),
            dense_to_sparse(call, ones(call, l.n, 1, CHOLMOD_REAL).get(), 0));
  }

  if (x != nullptr && x->nrow == b->nrow && x->ncol == b->ncol && x->xtype == xtype) {
    copy_values(*b, checked(call, x));
    solve_in_place(system, l, *x);
  } else {
    replace(x, solve(call, system, factor, b));
  }
}

Owned<cholmod_sparse> spsolve(const Call& call, int system, cholmod_factor* factor,
                              const cholmod_sparse* right_hand_side) {
  constexpr Index columns_at_once = 32;
  const cholmod_factor& l = numeric(call, factor);
  const int xtype = solution_xtype(system, l, described(call, right_hand_side));
  const auto b = copy(call, right_hand_side, 0, 1);
  Triplets entries = triplets_like(*b);
  entries.is_complex = xtype == CHOLMOD_COMPLEX;
  for (Index first = 0; first < cols_of(*b); first += columns_at_once) {
    cholmod_sparse block = *b;
    block.ncol = std::min(columns_at_once, cols_of(*b) - first);
    block.p = static_cast<char*>(b->p) + first * index_bytes(b->itype);
    const auto x = solve(call, system, factor, sparse_to_dense(call, &block).get());
    for_each_entry(*x, [&](Index row, Index col, Complex value) {
      if (value != 0.0) entries.add(row, first + col, value);
    });
  }
  return to_sparse(call, std::move(entries), 0, true);
}

}  // namespace yoke::cholmod
