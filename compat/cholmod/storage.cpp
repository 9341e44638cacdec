#include "storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "checks.hpp"
#include "core/host_limits.hpp"
#include "core/pages.hpp"
#include "core/units.hpp"
#include "yoke/error.hpp"

namespace yoke::cholmod {
namespace {

void require_addressable(double bytes) {
  if (bytes >= 0x1p62) throw Failure(CHOLMOD_TOO_LARGE, "the problem is too large");
}

/// All of its fields are zero.
template <class Object>
Owned<Object> blank() {
  return Owned<Object>(static_cast<Object*>(allocate_array(1, sizeof(Object))));
}

void require_shape(const Call& call, size_t nrow, size_t ncol, size_t nzmax, int stype, int xtype) {
  check_types(xtype, CHOLMOD_DOUBLE);
  require(stype == 0 || nrow == ncol, "a matrix whose stype is not 0 must be square");
  require_countable(call, std::max({nrow, ncol, nzmax}));
}

void copy_items(const void* from, void* to, std::size_t count, std::size_t item_bytes) {
  if (count > 0 && item_bytes > 0) memcpy(to, from, count * item_bytes);
}

/// Where the last of the columns ends.
std::size_t extent_of(const cholmod_sparse& a) {
  Index extent = 0;
  for (Index col = 0; col < cols_of(a); ++col) extent = std::max(extent, column_of(a, col).end);
  return extent;
}

Owned<cholmod_sparse> copy_with_room(const Call& call, const cholmod_sparse& a, size_t nzmax) {
  const std::size_t extent = extent_of(a);
  const std::size_t index = index_bytes(a.itype);
  auto copy = allocate_sparse(call, a.nrow, a.ncol, std::max(nzmax, extent), a.sorted, a.packed,
                              a.stype, a.xtype);
  copy_items(a.p, copy->p, a.ncol + 1, index);
  copy_items(a.nz, copy->nz, a.packed ? 0 : a.ncol, index);
  copy_items(a.i, copy->i, extent, index);
  copy_items(a.x, copy->x, extent, value_bytes(a.xtype));
  return copy;
}

Owned<cholmod_triplet> copy_with_room(const Call& call, const cholmod_triplet& t, size_t nzmax) {
  auto copy = allocate_triplet(call, t.nrow, t.ncol, std::max(nzmax, t.nnz), t.stype, t.xtype);
  copy->nnz = t.nnz;
  // The client may be filling it and keeping its own count, so copy everything that fits.
  const bool has_arrays = t.i && t.j && (t.x || t.xtype == CHOLMOD_PATTERN);
  const std::size_t kept = has_arrays ? std::min(t.nzmax, copy->nzmax) : 0;
  copy_items(t.i, copy->i, kept, index_bytes(t.itype));
  copy_items(t.j, copy->j, kept, index_bytes(t.itype));
  copy_items(t.x, copy->x, kept, value_bytes(t.xtype));
  return copy;
}

}  // namespace

void Free::operator()(cholmod_sparse* a) const {
  for (void* array : {a->p, a->i, a->nz, a->x, a->z}) free(array);
  free(a);
}

void Free::operator()(cholmod_dense* x) const {
  for (void* array : {x->x, x->z}) free(array);
  free(x);
}

void Free::operator()(cholmod_triplet* t) const {
  for (void* array : {t->i, t->j, t->x, t->z}) free(array);
  free(t);
}

void* allocate_array(std::size_t count, std::size_t item_bytes) {
  if (item_bytes == 0) return nullptr;
  const double bytes = real_product(count, item_bytes);
  require_addressable(bytes);
  // Skip the free-memory query for small arrays: it takes longer than filling them.
  if (bytes > 64 * mebibyte && bytes > HostLimits().available_bytes()) {
    throw MemoryError(fmt::format("an array needs {}, but there is only {}", format_bytes(bytes),
                                  format_bytes(HostLimits().available_bytes())));
  }
  void* const array = calloc(std::max<std::size_t>(count, 1), item_bytes);
  if (array == nullptr) throw std::bad_alloc();
  advise_huge_pages(array, static_cast<Index>(bytes));
  return array;
}

void require_countable(const Call& call, std::size_t count) {
  require_addressable(static_cast<double>(count));
  if (call.itype() == CHOLMOD_INT && count >= std::numeric_limits<std::int32_t>::max()) {
    throw Failure(CHOLMOD_TOO_LARGE,
                  fmt::format("32-bit indices cannot count to {}; use cholmod_l_", count));
  }
}

Owned<cholmod_sparse> allocate_sparse(const Call& call, size_t nrow, size_t ncol, size_t nzmax,
                                      bool sorted, bool packed, int stype, int xtype) {
  require_shape(call, nrow, ncol, nzmax, stype, xtype);
  auto a = blank<cholmod_sparse>();
  *a = {.nrow = nrow,
        .ncol = ncol,
        .nzmax = std::max<size_t>(nzmax, 1),
        .stype = stype,
        .itype = call.itype(),
        .xtype = xtype,
        .sorted = sorted,
        .packed = packed};
  a->p = allocate_array(ncol + 1, index_bytes(a->itype));
  a->i = allocate_array(a->nzmax, index_bytes(a->itype));
  a->nz = allocate_array(ncol, packed ? 0 : index_bytes(a->itype));
  a->x = allocate_array(a->nzmax, value_bytes(xtype));
  return a;
}

Owned<cholmod_dense> allocate_dense(const Call& call, size_t nrow, size_t ncol, size_t d,
                                    int xtype) {
  require(xtype != CHOLMOD_PATTERN, "a dense matrix cannot be a pattern");
  d = std::max(d, nrow);  // as in CHOLMOD 5
  require_shape(call, d, ncol, 0, 0, xtype);
  require_addressable(real_product(d, ncol));
  auto x = blank<cholmod_dense>();
  *x = {.nrow = nrow, .ncol = ncol, .nzmax = std::max<size_t>(d * ncol, 1), .d = d, .xtype = xtype};
  x->x = allocate_array(x->nzmax, value_bytes(xtype));
  return x;
}

Owned<cholmod_triplet> allocate_triplet(const Call& call, size_t nrow, size_t ncol, size_t nzmax,
                                        int stype, int xtype) {
  require_shape(call, nrow, ncol, nzmax, stype, xtype);
  auto t = blank<cholmod_triplet>();
  *t = {.nrow = nrow,
        .ncol = ncol,
        .nzmax = std::max<size_t>(nzmax, 1),
        .stype = stype,
        .itype = call.itype(),
        .xtype = xtype};
  t->i = allocate_array(t->nzmax, index_bytes(t->itype));
  t->j = allocate_array(t->nzmax, index_bytes(t->itype));
  t->x = allocate_array(t->nzmax, value_bytes(xtype));
  return t;
}

void reallocate_sparse(const Call& call, size_t nzmax, cholmod_sparse* matrix) {
  // The client may be filling it, with entries not yet in any column, so copy all of them.
  const cholmod_sparse& a = described(call, matrix);
  const auto fresh = allocate_sparse(call, 0, 0, nzmax, true, true, 0, a.xtype);
  const std::size_t kept = std::min(a.nzmax, fresh->nzmax);
  copy_items(a.i, fresh->i, kept, index_bytes(a.itype));
  copy_items(a.x, fresh->x, kept, value_bytes(a.xtype));
  std::swap(matrix->i, fresh->i);
  std::swap(matrix->x, fresh->x);
  matrix->nzmax = fresh->nzmax;
}

void reallocate_triplet(const Call& call, size_t nzmax, cholmod_triplet* matrix) {
  const auto fresh = copy_with_room(call, checked(call, matrix), nzmax);
  std::swap(*matrix, *fresh);
}

Owned<cholmod_sparse> spzeros(const Call& call, size_t nrow, size_t ncol, size_t nzmax, int xtype) {
  return allocate_sparse(call, nrow, ncol, nzmax, true, true, 0, xtype);
}

Owned<cholmod_sparse> speye(const Call& call, size_t nrow, size_t ncol, int xtype) {
  const auto diagonal = static_cast<Index>(std::min(nrow, ncol));
  auto a = spzeros(call, nrow, ncol, diagonal, xtype);
  for (Index col = 0; col <= cols_of(*a); ++col) {
    Indices(a->p, a->itype).set(col, std::min(col, diagonal));
  }
  for (Index k = 0; k < diagonal; ++k) {
    Indices(a->i, a->itype).set(k, k);
    Values(*a).set(k, 1);
  }
  return a;
}

Owned<cholmod_dense> zeros(const Call& call, size_t nrow, size_t ncol, int xtype) {
  return allocate_dense(call, nrow, ncol, nrow, xtype);
}

Owned<cholmod_dense> ones(const Call& call, size_t nrow, size_t ncol, int xtype) {
  auto x = zeros(call, nrow, ncol, xtype);
  for (Index k = 0; k < rows_of(*x) * cols_of(*x); ++k) Values(*x).set(k, 1);
  return x;
}

Owned<cholmod_dense> eye(const Call& call, size_t nrow, size_t ncol, int xtype) {
  auto x = zeros(call, nrow, ncol, xtype);
  for (Index k = 0; k < std::min(rows_of(*x), cols_of(*x)); ++k) {
    Values(*x).set(place_of(*x, k, k), 1);
  }
  return x;
}

Owned<cholmod_sparse> copy_sparse(const Call& call, const cholmod_sparse* matrix) {
  const cholmod_sparse& a = checked(call, matrix);
  return copy_with_room(call, a, a.nzmax);
}

Owned<cholmod_dense> copy_dense(const Call& call, const cholmod_dense* matrix) {
  const cholmod_dense& x = checked(call, matrix);
  auto copy = allocate_dense(call, x.nrow, x.ncol, x.d, x.xtype);
  copy_values(x, *copy);
  return copy;
}

void copy_dense2(const Call& call, const cholmod_dense* source, cholmod_dense* target) {
  const cholmod_dense& from = checked(call, source);
  const cholmod_dense& to = checked(call, target);
  require(from.nrow == to.nrow && from.ncol == to.ncol && from.xtype == to.xtype,
          "the two matrices differ in shape or in xtype");
  copy_values(from, to);
}

Owned<cholmod_triplet> copy_triplet(const Call& call, const cholmod_triplet* matrix) {
  const cholmod_triplet& t = checked(call, matrix);
  return copy_with_room(call, t, t.nzmax);
}

void copy_values(const cholmod_dense& from, const cholmod_dense& to) {
  const Values values(to);
  for_each_entry(from, [&](Index row, Index col, Complex value) {
    values.set(place_of(to, row, col), value);
  });
}

}  // namespace yoke::cholmod
