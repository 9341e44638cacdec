#include "checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "storage.hpp"
#include "threads.hpp"

namespace yoke::cholmod {
namespace {

void check_itype(const Call& call, int itype) {
  require(itype == call.itype(),
          "the itype does not match the call: cholmod_ takes CHOLMOD_INT, and cholmod_l_ takes "
          "CHOLMOD_LONG");
}

template <class Matrix>
void check_indexed(const Call& call, const Matrix& a) {
  check_itype(call, a.itype);
  check_types(a.xtype, a.dtype);
  require_countable(call, std::max(a.nrow, a.ncol));
  require(a.stype == 0 || a.nrow == a.ncol, "a matrix whose stype is not 0 must be square");
}

[[noreturn, gnu::cold]] void reject_position(Index row, Index col, Index rows, Index cols) {
  reject(fmt::format("entry ({}, {}), counted from 0, is outside the {} x {} matrix", row, col,
                     rows, cols));
}

template <class Matrix>
void check_position(const Matrix& a, Index row, Index col) {
  if (row < 0 || row >= rows_of(a) || col < 0 || col >= cols_of(a)) {
    reject_position(row, col, rows_of(a), cols_of(a));
  }
}

Range checked_column(const cholmod_sparse& a, Index col) {
  const Range column = column_of(a, col);
  if (column.begin < 0 || column.end < column.begin) {
    reject(fmt::format("column {} runs from entry {} to {}", col, column.begin, column.end));
  }
  require(column.empty() || (a.i != nullptr && (a.x != nullptr || a.xtype == CHOLMOD_PATTERN)),
          "the matrix has entries, but its i or x is NULL");
  return column;
}

void check_columns(const cholmod_sparse& a, Range columns) {
  const Indices rows(a.i, a.itype);
  std::vector<Index> last_column_with(a.sorted ? 0 : a.nrow, -1);
  for (Index col = columns.begin; col < columns.end; ++col) {
    const Range column = checked_column(a, col);
    require(std::cmp_less_equal(column.end, a.nzmax), "a column ends past nzmax");
    for (Index k = column.begin, previous = -1; k < column.end; previous = rows[k++]) {
      const Index row = rows[k];
      check_position(a, row, col);
      if (a.sorted ? row <= previous : std::exchange(last_column_with[row], col) == col) {
        reject(fmt::format("column {} has row {} twice{}", col, row,
                           a.sorted ? ", or out of order" : ""));
      }
    }
  }
}

}  // namespace

void check_types(int xtype, int dtype) {
  require(xtype >= CHOLMOD_PATTERN && xtype <= CHOLMOD_COMPLEX && dtype == CHOLMOD_DOUBLE,
          "the xtype must be CHOLMOD_PATTERN, CHOLMOD_REAL or CHOLMOD_COMPLEX, and the dtype "
          "CHOLMOD_DOUBLE");
}

const cholmod_sparse& described(const Call& call, const cholmod_sparse* matrix) {
  const cholmod_sparse& a = required(matrix, "the sparse matrix");
  check_indexed(call, a);
  require(a.p != nullptr && (a.packed || a.nz != nullptr), "the matrix's p or nz is NULL");
  return a;
}

const cholmod_sparse& checked(const Call& call, const cholmod_sparse* matrix) {
  const cholmod_sparse& a = described(call, matrix);
  const Indices rows(a.i, a.itype);
  for (Index col = 0; col < cols_of(a); ++col) {
    const Range column = checked_column(a, col);
    for (Index k = column.begin; k < column.end; ++k) check_position(a, rows[k], col);
  }
  return a;
}

const cholmod_dense& checked(const Call& call, const cholmod_dense* matrix) {
  const cholmod_dense& x = required(matrix, "the dense matrix");
  check_types(x.xtype, x.dtype);
  require_countable(call, std::max(x.nrow, x.ncol));
  require(x.xtype != CHOLMOD_PATTERN, "a dense matrix cannot be a pattern");
  require(x.d >= x.nrow, "the leading dimension is less than the number of rows");
  require(x.x != nullptr || x.nrow == 0 || x.ncol == 0, "the dense matrix's x is NULL");
  return x;
}

const cholmod_triplet& checked(const Call& call, const cholmod_triplet* matrix) {
  const cholmod_triplet& t = required(matrix, "the triplet matrix");
  check_indexed(call, t);
  require(t.nnz <= t.nzmax, "nnz is more than nzmax");
  require(t.nnz == 0 || (t.i && t.j && (t.x || t.xtype == CHOLMOD_PATTERN)),
          "the matrix has entries, but its i, j or x is NULL");
  for_each_entry(t, [&](Index row, Index col, Complex) { check_position(t, row, col); });
  return t;
}

cholmod_factor& checked(const Call& call, cholmod_factor* factor) {
  cholmod_factor& l = required(factor, "the factor");
  check_itype(call, l.itype);
  require(l.yoke_state != nullptr, "the factor was not made by this library");
  return l;
}

void check_common(const Call& call, int status) {
  require(status >= CHOLMOD_GPU_PROBLEM && status <= CHOLMOD_DSMALL, "the status is unknown");
  for (int k = 0; k < std::min(call.common.nmethods, CHOLMOD_MAXMETHODS); ++k) {
    const int ordering = call.common.method[k].ordering;
    require(ordering >= CHOLMOD_NATURAL && ordering <= CHOLMOD_COLAMD,
            "a method's ordering is unknown");
  }
}

void check_sparse(const Call& call, const cholmod_sparse* matrix) {
  const cholmod_sparse& a = described(call, matrix);
  require(!a.packed || Indices(a.p, a.itype)[0] == 0, "a packed matrix must start at entry 0");
  const int threads = a.sorted ? threads_for(static_cast<Index>(a.nzmax)) : 1;
  const Index parts = parts_for(threads);
  for_each_task(parts, threads,
                [&](Index part, int) { check_columns(a, even_part(cols_of(a), parts, part)); });
}

void check_dense(const Call& call, const cholmod_dense* matrix) {
  const cholmod_dense& x = checked(call, matrix);
  require(real_product(x.d, x.ncol) <= static_cast<double>(x.nzmax), "nzmax is less than d * ncol");
}

void check_triplet(const Call& call, const cholmod_triplet* matrix) {
  checked(call, matrix);
}

void check_factor(const Call& call, cholmod_factor* factor) {
  const cholmod_factor& l = checked(call, factor);
  check_types(l.xtype, l.dtype);
  require(l.minor <= l.n && l.Perm != nullptr && (l.x != nullptr || l.xtype == CHOLMOD_PATTERN),
          "the factor's minor, Perm or x has been changed");
  check_perm(call, Indices(l.Perm, l.itype), l.n, l.n);
}

void check_perm(const Call& call, Indices permutation, size_t length, size_t n) {
  if (!permutation || n == 0) return;
  require_countable(call, std::max(length, n));
  std::vector<char> seen(n);
  for (Index k = 0; std::cmp_less(k, length); ++k) {
    const Index unknown = permutation[k];
    if (unknown < 0 || unknown >= std::ssize(seen) || std::exchange(seen[unknown], 1) != 0) {
      reject(fmt::format("Perm is not a permutation: Perm[{}] is {}", k, unknown));
    }
  }
}

}  // namespace yoke::cholmod
