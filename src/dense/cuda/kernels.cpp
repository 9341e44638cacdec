// The module `lu-cuda`: products through cuBLAS, and the rest through our own kernels.

#include "dense/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/blas_calls.hpp"
#include "dense/cuda/launch.hpp"
#include "device/buffer.hpp"
#include "device/cuda/cublas.hpp"
#include "device/cuda/status.hpp"

namespace yoke::lu::cuda {
namespace {

using device::Current;
using device::Device;
using device::Queue;
using yoke::cuda::check;
using yoke::cuda::stream_of;

constexpr double one = 1;
constexpr double minus_one = -1;
constexpr Index workspace_bytes = Index{32} << 20;  // NVIDIA's advice for Hopper

cublasOperation_t operation(bool transpose) {
  return transpose ? CUBLAS_OP_T : CUBLAS_OP_N;
}

int narrow(Index dimension) {
  return static_cast<int>(dimension);
}

/// cuBLAS on matrices in either order.
class Cublas {
 public:
  explicit Cublas(cublasHandle_t handle) : handle_(handle) {}

  void subtract_product(ConstMatrix a, ConstMatrix b, Matrix c) const {
    if (c.cols == 1) {
      const blas::GemvCall call(a, b, c);
      return check(cublasDgemv(handle_, operation(call.transpose), narrow(call.a.rows),
                               narrow(call.a.cols), &minus_one, a.data, narrow(a.stride), b.data,
                               narrow(call.x_step), &one, c.data, narrow(call.y_step)),
                   "multiply");
    }
    const blas::GemmCall call(a, b, c);
    check(cublasDgemm(handle_, operation(call.transpose_a()), operation(call.transpose_b()),
                      narrow(call.c.rows), narrow(call.c.cols), narrow(call.a.cols), &minus_one,
                      call.a.data, narrow(call.a.stride), call.b.data, narrow(call.b.stride), &one,
                      call.c.data, narrow(call.c.stride)),
          "multiply");
  }

  void solve_triangular(Triangle triangle, ConstMatrix t, Matrix b) const {
    const blas::TrsmCall call(triangle, t, b);
    const cublasFillMode_t fill = call.lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasDiagType_t diagonal = call.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    check(b.cols == 1 ? cublasDtrsv(handle_, fill, operation(t.by_rows()), diagonal, narrow(t.rows),
                                    t.data, narrow(t.stride), b.data, narrow(blas::step_down(b)))
                      : cublasDtrsm(handle_, call.from_right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                                    fill, operation(call.transpose), diagonal, narrow(call.b.rows),
                                    narrow(call.b.cols), &one, t.data, narrow(t.stride),
                                    call.b.data, narrow(call.b.stride)),
          "solve with a triangle");
  }

 private:
  cublasHandle_t handle_;
};

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(Device& device)
      : device_(device), messages_(device, message_bytes()), cublas_(device, workspace_bytes) {
    const Current current(device_);
    load_strip_kernels();
  }

  void copy(Queue& queue, ConstMatrix from, Matrix to) override {
    const Current current(device_);
    if (!to.empty()) launch_copy(stream_of(queue), from, to);
  }

  void transpose_in_place(Queue& queue, Matrix square) override {
    const Current current(device_);
    if (!square.empty()) launch_transpose_in_place(stream_of(queue), square);
  }

  void measure(Queue& queue, ConstMatrix a, LineNorms rows, LineNorms cols) override {
    if (!a.by_rows()) return measure(queue, a.transposed(), cols, rows);
    const Current current(device_);
    if (!a.empty()) launch_measure(stream_of(queue), a, rows, cols);
  }

  void number_rows(Queue& queue, double* labels, Index count) override {
    const Current current(device_);
    if (count > 0) launch_number_rows(stream_of(queue), labels, count);
  }

  [[nodiscard]] Index strip_width(Index rows) const override {
    return strip_shapes[shape_for(rows)].width;
  }

  void factor_strip(Queue& queue, const Strip& strip) override {
    const Current current(device_);
    const auto messages = static_cast<std::uint32_t>(strip.columns.size());
    if (next_message_ > std::numeric_limits<std::uint32_t>::max() - messages) {
      check(cudaMemsetAsync(messages_.data(), 0, message_bytes(), stream_of(queue)),
            "clear memory");
      next_message_ = 1;
    }
    launch_factor_strip(stream_of(queue), strip, shape_for(strip.panel.rows),
                        {messages_.data(), next_message_});
    next_message_ += messages;
  }

  void gather_rows(Queue& queue, Matrix a, const double* origins, Matrix top) override {
    const Current current(device_);
    if (!top.empty()) launch_gather_rows(stream_of(queue), a, origins, top);
  }

  void take_rows(Queue& queue, ConstMatrix a, const int* rows, Matrix packed) override {
    const Current current(device_);
    if (!packed.empty()) launch_copy_listed_rows(stream_of(queue), a, rows, packed, nullptr);
  }

  void put_rows(Queue& queue, ConstMatrix packed, const int* rows, Matrix a) override {
    const Current current(device_);
    if (!packed.empty()) launch_copy_listed_rows(stream_of(queue), packed, nullptr, a, rows);
  }

  void solve_triangular(Queue& queue, Triangle triangle, ConstMatrix t, Matrix b) override {
    if (b.empty()) return;
    const bool own_kernel = triangle == Triangle::unit_lower && !t.by_rows() && b.cols > 1;
    const Index leaf = own_kernel ? largest_lower_triangle : 4096;
    if (t.rows > leaf) return solve_by_halves(*this, queue, triangle, t, b, leaf);
    const Current current(device_);
    if (own_kernel) return launch_solve_unit_lower(stream_of(queue), t, b);
    Cublas(cublas_[queue]).solve_triangular(triangle, t, b);
  }

  void subtract_product(Queue& queue, ConstMatrix a, ConstMatrix b, Matrix c) override {
    if (c.empty() || a.cols == 0) return;
    const Current current(device_);
    // One column more than whole tiles, as Linpack's right-hand side is, would cost a whole tile.
    constexpr Index tile = 64;
    const Index cut = c.cols % tile == 1 ? c.cols - 1 : c.cols;
    for (const Range part : {Range{0, cut}, Range{cut, c.cols}}) {
      if (!part.empty())
        Cublas(cublas_[queue]).subtract_product(a, b.col_block(part), c.col_block(part));
    }
  }

 private:
  [[nodiscard]] Index message_bytes() const {
    return device_.info().units * Index{MessageBuffers::bytes_per_block};
  }

  /// The first shape that is tall enough.
  [[nodiscard]] int shape_for(Index rows) const {
    for (int index = 0; index < std::ssize(strip_shapes); ++index) {
      const StripShape& shape = strip_shapes[index];
      if (shape.blocks(rows) * shape.share_divisor <= device_.info().units) return index;
    }
    throw DeviceError(fmt::format("{} has too few multiprocessors for a panel of {} rows",
                                  device_.info().id(), rows));
  }

  Device& device_;
  device::Buffer<std::byte> messages_;
  std::uint32_t next_message_ = std::numeric_limits<std::uint32_t>::max();  // so: clear them first
  yoke::cuda::CublasHandles cublas_;
};

class CudaModule final : public KernelModule {
 public:
  std::unique_ptr<Kernels> make_kernels(Device& device) override {
    return std::make_unique<CudaKernels>(device);
  }
};

}  // namespace
}  // namespace yoke::lu::cuda

extern "C" YOKE_API yoke::lu::KernelModule* yoke_lu_v3() {
  static yoke::lu::cuda::CudaModule module;
  return &module;
}
