#pragma once

#include <memory>
#include <utility>

#include "core/blas_operands.hpp"
#include "dense/line_norms.hpp"
#include "dense/strip.hpp"
#include "device/device.hpp"

namespace yoke::lu {

/// All that LU asks of a device. Each call puts work on `queue` and returns. Matrices are in the
/// device's memory, may be empty, and may be stored in either order unless said otherwise.
template <class T>
class BasicKernels {
 public:
  virtual ~BasicKernels() = default;

  virtual void copy(device::Queue& queue, ConstView<T> from, MatrixView<T> to) = 0;

  /// to += from. Both are stored by columns.
  virtual void add(device::Queue& queue, ConstView<T> from, MatrixView<T> to) = 0;

  virtual void transpose_in_place(device::Queue& queue, MatrixView<T> square) = 0;

  /// Raises the maxima to, and adds to the sums, rows.scaling[i] |a(i, j)| cols.scaling[j]. The
  /// order of the additions may vary.
  virtual void measure(device::Queue& queue, ConstView<T> a, LineNorms rows, LineNorms cols) = 0;

  /// a(i, j) *= weights[i], after it is conjugated if that is asked. Null stands for weights of 1.
  virtual void scale_rows(device::Queue& queue, MatrixView<T> a, const double* weights,
                          bool conjugates) = 0;

  /// labels[i] = i
  virtual void number_rows(device::Queue& queue, double* labels, Index count) = 0;

  /// The most columns that `factor_strip` takes in a panel of so many rows.
  [[nodiscard]] virtual Index strip_width(Index rows) const = 0;

  /// Only ever on one queue at a time.
  virtual void factor_strip(device::Queue& queue, const BasicStrip<T>& strip) = 0;

  /// Applies `top.rows` row interchanges at once. Row i of the permuted `a` is row origins[i] of
  /// the present one. Its leading rows go to `top`, and the rest stay in `a`, whose own leading
  /// rows are left stale. Rows that interchanges push down always come from the leading ones,
  /// which are only read here, so all rows can move in parallel.
  virtual void gather_rows(device::Queue& queue, MatrixView<T> a, const double* origins,
                           MatrixView<T> top) = 0;

  /// Interchanges rows k and pivots[k], for each k of `steps` in turn. `a` is stored by columns.
  virtual void interchange_rows(device::Queue& queue, MatrixView<T> a, const int* pivots,
                                Range steps) = 0;

  /// They copy between row i of `packed` and row rows[i] of `a`. Both are stored by rows.
  virtual void take_rows(device::Queue& queue, ConstView<T> a, const int* rows,
                         MatrixView<T> packed) = 0;
  virtual void put_rows(device::Queue& queue, ConstView<T> packed, const int* rows,
                        MatrixView<T> a) = 0;

  /// B = inverse(T) B, by substitution: an explicit inverse would not be backward stable.
  virtual void solve_triangular(device::Queue& queue, TriangularPart part, ConstView<T> t,
                                MatrixView<T> b) = 0;

  /// C -= A B
  virtual void subtract_product(device::Queue& queue, ConstView<T> a, ConstView<T> b,
                                MatrixView<T> c) = 0;
};

using Kernels = BasicKernels<double>;

/// The rows of a triangle in two parts, in the order in which they are solved.
inline std::pair<Range, Range> halves_of(TriangularPart part, Index order, Index leaf) {
  const Range top{0, round_up(order / 2, leaf)};
  const Range bottom{top.end, order};
  return part.is_lower ? std::pair(top, bottom) : std::pair(bottom, top);
}

/// One level of a recursive triangular solve, for a back end whose own kernel takes triangles only
/// up to the order `leaf`. Nearly all the flops go into the product.
template <class T, class Arithmetic>
void solve_by_halves(Arithmetic& kernels, device::Queue& queue, TriangularPart part, ConstView<T> t,
                     MatrixView<T> b, Index leaf) {
  const auto [first, second] = halves_of(part, t.rows, leaf);
  // X1 = inverse(T11) B1, and X2 = inverse(T22) (B2 - T21 X1)
  kernels.solve_triangular(queue, part, t.block(first, first), b.row_block(first));
  kernels.subtract_product(queue, t.block(second, first), b.row_block(first), b.row_block(second));
  kernels.solve_triangular(queue, part, t.block(second, second), b.row_block(second));
}

class EmulationKernels;
class SharedStripKernels;

/// What the module `lu-<back end>` provides.
class KernelModule {
 public:
  static constexpr const char* entry = "yoke_lu_v5";

  virtual ~KernelModule() = default;

  template <class T = double>
  [[nodiscard]] std::unique_ptr<BasicKernels<T>> make_kernels(device::Device& device) {
    return make(device, T{});
  }

  virtual std::unique_ptr<SharedStripKernels> make_shared_strip_kernels(device::Device& device) = 0;
  virtual std::unique_ptr<EmulationKernels> make_emulation_kernels(device::Device& device) = 0;

 private:
  virtual std::unique_ptr<BasicKernels<float>> make(device::Device& device, float tag) = 0;
  virtual std::unique_ptr<BasicKernels<double>> make(device::Device& device, double tag) = 0;
  virtual std::unique_ptr<BasicKernels<ComplexFloat>> make(device::Device& device,
                                                           ComplexFloat tag) = 0;
  virtual std::unique_ptr<BasicKernels<Complex>> make(device::Device& device, Complex tag) = 0;
};

/// The device's LU kernels, which it keeps. Throws `DeviceError` if their module does not
/// load, or was not compiled for this device.
template <class T = double>
BasicKernels<T>& kernels_for(device::Device& device);

}  // namespace yoke::lu
