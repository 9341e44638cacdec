#pragma once

#include <memory>
#include <utility>

#include "core/matrix.hpp"
#include "dense/line_norms.hpp"
#include "dense/strip.hpp"
#include "device/device.hpp"

namespace yoke::lu {

/// All that LU asks of a device. Each call puts work on `queue` and returns. Matrices are in the
/// device's memory, may be empty, and may be stored in either order unless said otherwise.
class Kernels {
 public:
  virtual ~Kernels() = default;

  virtual void copy(device::Queue& queue, ConstMatrix from, Matrix to) = 0;

  virtual void transpose_in_place(device::Queue& queue, Matrix square) = 0;

  /// Raises the maxima to, and adds to the sums, rows.scaling[i] |a(i, j)| cols.scaling[j]. The
  /// order of the additions may vary.
  virtual void measure(device::Queue& queue, ConstMatrix a, LineNorms rows, LineNorms cols) = 0;

  /// labels[i] = i
  virtual void number_rows(device::Queue& queue, double* labels, Index count) = 0;

  /// The most columns that `factor_strip` takes in a panel of so many rows.
  [[nodiscard]] virtual Index strip_width(Index rows) const = 0;

  /// Only ever on one queue at a time.
  virtual void factor_strip(device::Queue& queue, const Strip& strip) = 0;

  /// Applies `top.rows` row interchanges at once. Row i of the permuted `a` is row origins[i] of
  /// the present one. Its leading rows go to `top`, and the rest stay in `a`, whose own leading
  /// rows are left stale. Rows that interchanges push down always come from the leading ones,
  /// which are only read here, so all rows can move in parallel.
  virtual void gather_rows(device::Queue& queue, Matrix a, const double* origins, Matrix top) = 0;

  /// They copy between row i of `packed` and row rows[i] of `a`. Both are stored by rows.
  virtual void take_rows(device::Queue& queue, ConstMatrix a, const int* rows, Matrix packed) = 0;
  virtual void put_rows(device::Queue& queue, ConstMatrix packed, const int* rows, Matrix a) = 0;

  /// B = inverse(T) B, by substitution: an explicit inverse would not be backward stable.
  virtual void solve_triangular(device::Queue& queue, Triangle triangle, ConstMatrix t,
                                Matrix b) = 0;

  /// C -= A B
  virtual void subtract_product(device::Queue& queue, ConstMatrix a, ConstMatrix b, Matrix c) = 0;
};

/// The rows of a triangle in two parts, in the order in which they are solved.
inline std::pair<Range, Range> halves_of(Triangle triangle, Index order, Index leaf) {
  const Range top{0, round_up(order / 2, leaf)};
  const Range bottom{top.end, order};
  return triangle == Triangle::upper ? std::pair(bottom, top) : std::pair(top, bottom);
}

/// One level of a recursive triangular solve, for a back end whose own kernel takes triangles only
/// up to the order `leaf`. Nearly all the flops go into the product.
inline void solve_by_halves(Kernels& kernels, device::Queue& queue, Triangle triangle,
                            ConstMatrix t, Matrix b, Index leaf) {
  const auto [first, second] = halves_of(triangle, t.rows, leaf);
  // X1 = inverse(T11) B1, and X2 = inverse(T22) (B2 - T21 X1)
  kernels.solve_triangular(queue, triangle, t.block(first, first), b.row_block(first));
  kernels.subtract_product(queue, t.block(second, first), b.row_block(first), b.row_block(second));
  kernels.solve_triangular(queue, triangle, t.block(second, second), b.row_block(second));
}

/// What the module `lu-<back end>` provides.
class KernelModule {
 public:
  static constexpr const char* entry = "yoke_lu_v3";

  virtual ~KernelModule() = default;
  [[nodiscard]] virtual std::unique_ptr<Kernels> make_kernels(device::Device& device) = 0;
};

/// The device's LU kernels, which it keeps. Throws `DeviceError` if their module does not
/// load, or was not compiled for this device.
Kernels& kernels_for(device::Device& device);

}  // namespace yoke::lu
