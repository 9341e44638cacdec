// The module `lu-cuda`: products through cuBLAS, and the rest through our own kernels.

#include "dense/kernels.hpp"

#include <algorithm>
#include <tuple>

#include "dense/cuda/blas_calls.hpp"
#include "dense/cuda/emulation.hpp"
#include "dense/cuda/launch.hpp"
#include "dense/cuda/strips.hpp"
#include "device/cuda/cublas.hpp"
#include "device/cuda/status.hpp"

namespace yoke::lu::cuda {
namespace {

using device::Current;
using device::Device;
using device::Queue;
using yoke::cuda::check;
using yoke::cuda::narrow;
using yoke::cuda::operation;
using yoke::cuda::stream_of;

template <class T>
constexpr auto cublas_routines() {
  if constexpr (std::is_same_v<T, float>) {
    return std::make_tuple(cublasSgemv, cublasSgemm, cublasStrsv, cublasStrsm, float{});
  } else if constexpr (std::is_same_v<T, double>) {
    return std::make_tuple(cublasDgemv, cublasDgemm, cublasDtrsv, cublasDtrsm, double{});
  } else if constexpr (std::is_same_v<T, ComplexFloat>) {
    return std::make_tuple(cublasCgemv, cublasCgemm, cublasCtrsv, cublasCtrsm, cuComplex{});
  } else {
    return std::make_tuple(cublasZgemv, cublasZgemm, cublasZtrsv, cublasZtrsm, cuDoubleComplex{});
  }
}

/// cuBLAS on matrices in either order.
template <class T>
class Cublas {
 public:
  explicit Cublas(cublasHandle_t handle) : handle_(handle) {}

  void subtract_product(ConstView<T> a, ConstView<T> b, MatrixView<T> c) const {
    if (c.cols == 1) {
      const blas::GemvCall<T> call(a, b, c);
      return check(
          gemv(handle_, operation(call.transpose), narrow(call.a.rows), narrow(call.a.cols),
               native(&minus_one), native(a.data), narrow(a.stride), native(b.data),
               narrow(call.x_step), native(&one), native(c.data), narrow(call.y_step)),
          "multiply");
    }
    const blas::GemmCall<T> call(a, b, c);
    check(gemm(handle_, operation(call.transpose_a()), operation(call.transpose_b()),
               narrow(call.c.rows), narrow(call.c.cols), narrow(call.a.cols), native(&minus_one),
               native(call.a.data), narrow(call.a.stride), native(call.b.data),
               narrow(call.b.stride), native(&one), native(call.c.data), narrow(call.c.stride)),
          "multiply");
  }

  void solve_triangular(TriangularPart part, ConstView<T> t, MatrixView<T> b) const {
    const blas::TrsmCall<T> call(part, t, b);
    const cublasFillMode_t fill = call.lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasDiagType_t diagonal = call.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    check(b.cols == 1
              ? trsv(handle_, fill, operation(t.by_rows()), diagonal, narrow(t.rows),
                     native(t.data), narrow(t.stride), native(b.data), narrow(blas::step_down(b)))
              : trsm(handle_, call.from_right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT, fill,
                     operation(call.transpose), diagonal, narrow(call.b.rows), narrow(call.b.cols),
                     native(&one), native(t.data), narrow(t.stride), native(call.b.data),
                     narrow(call.b.stride)),
          "solve with a triangle");
  }

 private:
  using Native = std::tuple_element_t<4, decltype(cublas_routines<T>())>;

  static constexpr auto gemv = std::get<0>(cublas_routines<T>());
  static constexpr auto gemm = std::get<1>(cublas_routines<T>());
  static constexpr auto trsv = std::get<2>(cublas_routines<T>());
  static constexpr auto trsm = std::get<3>(cublas_routines<T>());
  alignas(Native) static constexpr T one = 1;
  alignas(Native) static constexpr T minus_one = -1;

  static Native* native(T* entries) { return reinterpret_cast<Native*>(entries); }
  static const Native* native(const T* entries) { return reinterpret_cast<const Native*>(entries); }

  cublasHandle_t handle_;
};

/// The strips of scalars other than double.
template <class T>
struct PlainStrips {
  explicit PlainStrips(Device& /*device*/) {}

  static Index width(Index /*rows*/) { return plain_strip_width; }
  static void factor(Queue& queue, const BasicStrip<T>& strip) {
    launch_factor_plain_strip(stream_of(queue), strip);
  }
};

template <class T>
class CudaKernels final : public BasicKernels<T> {
 public:
  explicit CudaKernels(Device& device)
      : device_(device), strips_(device), cublas_(yoke::cuda::CublasHandles::for_lu(device)) {}

  void copy(Queue& queue, ConstView<T> from, MatrixView<T> to) override {
    const Current current(device_);
    if (!to.empty()) launch_copy(stream_of(queue), from, to);
  }

  void transpose_in_place(Queue& queue, MatrixView<T> square) override {
    const Current current(device_);
    if (!square.empty()) launch_transpose_in_place(stream_of(queue), square);
  }

  void measure(Queue& queue, ConstView<T> a, LineNorms rows, LineNorms cols) override {
    if (!a.by_rows()) return measure(queue, a.transposed(), cols, rows);
    const Current current(device_);
    if (!a.empty()) launch_measure<T>(stream_of(queue), a, rows, cols);
  }

  void add(Queue& queue, ConstView<T> from, MatrixView<T> to) override {
    const Current current(device_);
    if (!to.empty()) launch_add(stream_of(queue), from, to);
  }

  void scale_rows(Queue& queue, MatrixView<T> a, const double* weights, bool conjugates) override {
    const Current current(device_);
    if (!a.empty()) launch_scale_rows(stream_of(queue), a, weights, conjugates);
  }

  void interchange_rows(Queue& queue, MatrixView<T> a, const int* pivots, Range steps) override {
    const Current current(device_);
    if (!a.empty()) launch_interchange_rows(stream_of(queue), a, pivots, steps);
  }

  void number_rows(Queue& queue, double* labels, Index count) override {
    const Current current(device_);
    if (count > 0) launch_number_rows(stream_of(queue), labels, count);
  }

  [[nodiscard]] Index strip_width(Index rows) const override { return strips_.width(rows); }

  void factor_strip(Queue& queue, const BasicStrip<T>& strip) override {
    const Current current(device_);
    strips_.factor(queue, strip);
  }

  void gather_rows(Queue& queue, MatrixView<T> a, const double* origins,
                   MatrixView<T> top) override {
    const Current current(device_);
    if (!top.empty()) launch_gather_rows(stream_of(queue), a, origins, top);
  }

  void take_rows(Queue& queue, ConstView<T> a, const int* rows, MatrixView<T> packed) override {
    const Current current(device_);
    if (!packed.empty()) launch_copy_listed_rows(stream_of(queue), a, rows, packed, nullptr);
  }

  void put_rows(Queue& queue, ConstView<T> packed, const int* rows, MatrixView<T> a) override {
    const Current current(device_);
    if (!packed.empty()) launch_copy_listed_rows(stream_of(queue), packed, nullptr, a, rows);
  }

  void solve_triangular(Queue& queue, TriangularPart part, ConstView<T> t,
                        MatrixView<T> b) override {
    if (b.empty()) return;
    const bool own_kernel =
        std::is_same_v<T, double> && part.is_unit_lower() && !t.by_rows() && b.cols > 1;
    const Index leaf = own_kernel ? largest_lower_triangle : 4096;
    if (t.rows > leaf) return solve_by_halves(*this, queue, part, t, b, leaf);
    const Current current(device_);
    if constexpr (std::is_same_v<T, double>) {
      if (own_kernel) return launch_solve_unit_lower(stream_of(queue), t, b);
    }
    Cublas<T>(cublas_[queue]).solve_triangular(part, t, b);
  }

  void subtract_product(Queue& queue, ConstView<T> a, ConstView<T> b, MatrixView<T> c) override {
    if (c.empty() || a.cols == 0) return;
    const Current current(device_);
    // One column more than whole tiles, as Linpack's right-hand side is, would cost a whole tile.
    constexpr Index tile = 64;
    const Index cut = c.cols % tile == 1 ? c.cols - 1 : c.cols;
    for (const Range part : {Range{0, cut}, Range{cut, c.cols}}) {
      if (!part.empty())
        Cublas<T>(cublas_[queue]).subtract_product(a, b.col_block(part), c.col_block(part));
    }
  }

 private:
  Device& device_;
  std::conditional_t<std::is_same_v<T, double>, CooperativeStrips, PlainStrips<T>> strips_;
  yoke::cuda::CublasHandles& cublas_;  ///< shared by all scalars
};

class CudaModule final : public KernelModule {
  std::unique_ptr<SharedStripKernels> make_shared_strip_kernels(Device& device) override {
    return make_shared_strips(device);
  }
  std::unique_ptr<EmulationKernels> make_emulation_kernels(Device& device) override {
    return make_emulation(device, yoke::cuda::CublasHandles::for_lu(device));
  }
  std::unique_ptr<BasicKernels<float>> make(Device& device, float /*tag*/) override {
    return std::make_unique<CudaKernels<float>>(device);
  }
  std::unique_ptr<BasicKernels<double>> make(Device& device, double /*tag*/) override {
    return std::make_unique<CudaKernels<double>>(device);
  }
  std::unique_ptr<BasicKernels<ComplexFloat>> make(Device& device, ComplexFloat /*tag*/) override {
    return std::make_unique<CudaKernels<ComplexFloat>>(device);
  }
  std::unique_ptr<BasicKernels<Complex>> make(Device& device, Complex /*tag*/) override {
    return std::make_unique<CudaKernels<Complex>>(device);
  }
};

}  // namespace
}  // namespace yoke::lu::cuda

extern "C" YOKE_API yoke::lu::KernelModule* yoke_lu_v5() {
  static yoke::lu::cuda::CudaModule module;
  return &module;
}
