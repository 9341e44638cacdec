#pragma once

#include "suite/harness.hpp"
#include "suite/sparse_rows.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::spmv {

/// The user's; or SHOC's, with a hundredth of the places filled at random; or, at our own size, a
/// 27-point stencil on a cube.
SparseRows choose_matrix(const Harness& harness);

template <class T>
struct Csr {
  Data<std::int32_t> starts;
  Data<std::int32_t> columns;
  Data<T> values;

  [[nodiscard]] Index rows() const { return starts.size() - 1; }
  [[nodiscard]] Index entries() const { return columns.size(); }
  [[nodiscard]] double bytes() const { return starts.bytes() + columns.bytes() + values.bytes(); }
};

/// ELLPACK-R: entry k of row i is at k pitch + i.
template <class T>
struct Ellpack {
  Index pitch;
  Data<std::int32_t> lengths;
  Data<std::int32_t> columns;
  Data<T> values;

  [[nodiscard]] double bytes() const { return lengths.bytes() + columns.bytes() + values.bytes(); }
};

/// y = A x on the harness's device, and what y must be.
template <class T>
class Problem {
 public:
  Problem(Harness& harness, const SparseRows& matrix);

  [[nodiscard]] const Csr<T>& csr() const { return csr_; }
  [[nodiscard]] const Data<T>& x() const { return x_; }
  [[nodiscard]] const Data<T>& y() const { return y_; }

  // Each is nothing if its padding would outgrow the matrix many times over.
  [[nodiscard]] std::optional<Csr<T>> padded() const;  ///< each row to a multiple of 16
  [[nodiscard]] std::optional<Ellpack<T>> ellpack() const;

  [[nodiscard]] Trials measure(const Route& route) const;

  /// For a format that counts `work` entries and has `bytes` in all.
  [[nodiscard]] Metric metric(const std::string& name, Index work, double bytes) const;

 private:
  [[nodiscard]] bool has_room_for(Index slots) const;

  Harness& harness_;
  const SparseRows& matrix_;
  Csr<T> csr_;
  Data<T> x_;
  Data<T> y_;
  std::vector<Expected> expected_;
};

}  // namespace yoke::suite::spmv
