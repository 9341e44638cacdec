#pragma once

#include "dense/kernels.hpp"

namespace yoke::lu {

/// The arithmetic of the trailing update: here the device's own, in the precision of T. A derived
/// class replaces it, and the schedule, the messages and the row interchanges stay as they are.
template <class T>
class UpdateMethod {
 public:
  explicit UpdateMethod(BasicKernels<T>& kernels) : kernels_(kernels) {}
  virtual ~UpdateMethod() = default;

  /// Queues B = inverse(T) B.
  virtual void solve_triangular(device::Queue& queue, TriangularPart part, ConstView<T> t,
                                MatrixView<T> b) {
    kernels_.solve_triangular(queue, part, t, b);
  }

  /// Chooses how the next update is multiplied, and returns its name for the ledger. It may wait
  /// until `queue` has the operands.
  virtual const char* choose_product(device::Queue& /*queue*/, ConstView<T> /*l*/,
                                     ConstView<T> /*u*/) {
    return "update";
  }

  /// Queues A22 -= L21 U12.
  virtual void subtract_product(device::Queue& queue, ConstView<T> l, ConstView<T> u,
                                MatrixView<T> trailing) {
    kernels_.subtract_product(queue, l, u, trailing);
  }

 private:
  BasicKernels<T>& kernels_;
};

}  // namespace yoke::lu
