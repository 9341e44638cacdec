#pragma once

// CHOLMOD's arrays are untyped, and a field says what they hold. These classes read that field at
// run time, so one body of code serves both cholmod_ and cholmod_l_ functions, and all xtypes.

#include <cholmod.h>

#include <cstdint>

#include "core/arithmetic.hpp"
#include "core/scalar.hpp"
#include "yoke/sparse_view.hpp"

namespace yoke::cholmod {

class Indices {
 public:
  Indices() = default;
  Indices(void* data, int itype) : data_(data), is_wide_(itype == CHOLMOD_LONG) {}
  Indices(std::int32_t* data) : data_(data) {}
  Indices(std::int64_t* data) : data_(data), is_wide_(true) {}

  explicit operator bool() const { return data_ != nullptr; }
  Index operator[](Index k) const { return is_wide_ ? wide()[k] : narrow()[k]; }

  void set(Index k, Index value) const {
    if (is_wide_) {
      wide()[k] = value;
    } else {
      narrow()[k] = static_cast<std::int32_t>(value);
    }
  }

  [[nodiscard]] IndexArray view() const {
    return is_wide_ ? IndexArray(wide()) : IndexArray(narrow());
  }

 private:
  [[nodiscard]] std::int64_t* wide() const { return static_cast<std::int64_t*>(data_); }
  [[nodiscard]] std::int32_t* narrow() const { return static_cast<std::int32_t*>(data_); }

  void* data_ = nullptr;
  bool is_wide_ = false;
};

/// A pattern's values read as 1, and a real array takes the real part.
class Values {
 public:
  template <class Object>
  explicit Values(const Object& object)
      : data_(static_cast<double*>(object.x)), xtype_(object.xtype) {}

  Complex operator[](Index k) const {
    if (xtype_ == CHOLMOD_COMPLEX) return {data_[2 * k], data_[2 * k + 1]};
    return xtype_ == CHOLMOD_REAL ? data_[k] : 1;
  }

  void set(Index k, Complex value) const {
    if (xtype_ == CHOLMOD_REAL) data_[k] = value.real();
    if (xtype_ == CHOLMOD_COMPLEX) {
      data_[2 * k] = value.real();
      data_[2 * k + 1] = value.imag();
    }
  }

 private:
  double* data_;
  int xtype_;
};

constexpr std::size_t index_bytes(int itype) {
  return itype == CHOLMOD_LONG ? sizeof(std::int64_t) : sizeof(std::int32_t);
}

constexpr std::size_t value_bytes(int xtype) {
  return xtype == CHOLMOD_COMPLEX ? sizeof(Complex) : xtype == CHOLMOD_REAL ? sizeof(double) : 0;
}

// The structures' sizes are unsigned, and all the arithmetic here is signed.
inline Index rows_of(const auto& matrix) {
  return static_cast<Index>(matrix.nrow);
}
inline Index cols_of(const auto& matrix) {
  return static_cast<Index>(matrix.ncol);
}

/// The index of an entry in a dense matrix's values.
inline Index place_of(const cholmod_dense& x, Index row, Index col) {
  return col * static_cast<Index>(x.d) + row;
}

inline Range column_of(const cholmod_sparse& a, Index col) {
  const Indices starts(a.p, a.itype);
  return {starts[col], a.packed ? starts[col + 1] : starts[col] + Indices(a.nz, a.itype)[col]};
}

/// Whether a matrix of this stype uses an entry at this position, or ignores it.
constexpr bool counts(int stype, Index row, Index col) {
  return stype == 0 || (stype > 0 ? row <= col : row >= col);
}

/// Calls visit(row, col, value) for each entry that is stored and not ignored by the stype.
template <class Visit>
void for_each_stored(const cholmod_sparse& a, Visit visit) {
  const Indices rows(a.i, a.itype);
  const Values values(a);
  for (Index col = 0; col < cols_of(a); ++col) {
    const Range column = column_of(a, col);
    for (Index k = column.begin; k < column.end; ++k) {
      if (counts(a.stype, rows[k], col)) visit(rows[k], col, values[k]);
    }
  }
}

/// Likewise for the whole matrix, with the triangle that a Hermitian one leaves out.
template <class Visit>
void for_each_entry(const cholmod_sparse& a, Visit visit) {
  for_each_stored(a, [&](Index row, Index col, Complex value) {
    visit(row, col, value);
    if (a.stype != 0 && row != col) visit(col, row, std::conj(value));
  });
}

template <class Visit>
void for_each_entry(const cholmod_dense& x, Visit visit) {
  const Values values(x);
  for (Index col = 0; col < cols_of(x); ++col) {
    for (Index row = 0; row < rows_of(x); ++row) visit(row, col, values[place_of(x, row, col)]);
  }
}

template <class Visit>
void for_each_entry(const cholmod_triplet& t, Visit visit) {
  const Indices rows(t.i, t.itype);
  const Indices cols(t.j, t.itype);
  const Values values(t);
  for (Index k = 0; k < static_cast<Index>(t.nnz); ++k) visit(rows[k], cols[k], values[k]);
}

}  // namespace yoke::cholmod
