#pragma once

#include "checks.hpp"
#include "conversions.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::cholmod {

/// The columns of A that are used, if its stype is 0: all of them, if `indices` is null.
struct ColumnSet {
  Indices indices;
  size_t size = 0;
};

/// A client's matrix as a `SparseView`. It is used in place, and validated by the library, unless
/// it is unpacked or only some of its columns are used.
class Operand {
 public:
  Operand(const Call& call, const cholmod_sparse* matrix, ColumnSet columns = {})
      : a_(described(call, matrix)) {
    if (a_.stype == 0 && columns.indices) {
      require_countable(call, columns.size);
      adopt(submatrix(call, matrix, {}, -1, columns.indices, static_cast<Index>(columns.size), 1));
    } else if (!a_.packed || Indices(a_.p, a_.itype)[0] != 0) {
      adopt(copy(call, matrix, a_.stype, 1));
    }
  }

  [[nodiscard]] const cholmod_sparse& matrix() const { return a_; }

  [[nodiscard]] MatrixForm form() const {
    if (a_.stype == 0) return MatrixForm::normal;
    return a_.stype > 0 ? MatrixForm::upper : MatrixForm::lower;
  }

  template <class T>
  [[nodiscard]] SparseView<T> view() const {
    return {rows_of(a_), cols_of(a_), Indices(a_.p, a_.itype).view(),
            Indices(a_.i, a_.itype).view(), static_cast<const T*>(a_.x)};
  }

 private:
  void adopt(Owned<cholmod_sparse> packed) {
    a_ = *packed;
    copy_ = std::move(packed);
  }

  cholmod_sparse a_;
  Owned<cholmod_sparse> copy_;
};

}  // namespace yoke::cholmod
