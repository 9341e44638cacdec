#pragma once

#include <algorithm>

#include "device/cuda/cublas.hpp"
#include "hpl/cuda/launch.hpp"
#include "hpl/mxp/kernels.hpp"

namespace yoke::hpl::cuda {

/// Products on the FP16 tensor cores, summed in FP32. The entries of HPL-MxP's U are near 1/4 and
/// those of L near 1 / (4 sqrt(N)), so they need no scaling.
class HalfUpdate final : public lu::UpdateMethod<float> {
 public:
  HalfUpdate(device::Device& device, lu::BasicKernels<float>& in_floats, UpdateSize size)
      : UpdateMethod(in_floats),
        device_(device),
        cublas_(yoke::cuda::CublasHandles::for_lu(device)),
        size_(size),
        halves_(device, device::queue_count * size.halves_per_queue()) {}

  void solve_triangular(device::Queue& queue, TriangularPart part, ConstView<float> t,
                        MatrixView<float> b) override {
    if (b.empty() || !b.by_rows() || !part.is_lower) {
      return UpdateMethod::solve_triangular(queue, part, t, b);
    }
    if (t.rows > largest_lower_triangle) {
      return lu::solve_by_halves(*this, queue, part, t, b, largest_lower_triangle);
    }
    const device::Current current(device_);
    launch_solve_lower(yoke::cuda::stream_of(queue), t, part.has_unit_diagonal, b);
  }

  void subtract_product(device::Queue& queue, ConstView<float> a, ConstView<float> b,
                        MatrixView<float> c) override {
    if (c.empty()) return;
    // cuBLAS stores by columns: C' = B' A'.
    if (c.by_rows()) return subtract_product(queue, b.transposed(), a.transposed(), c.transposed());
    const device::Current current(device_);
    __half* const workspace = workspace_of(queue);
    const MatrixView<__half> left = rounded(queue, a, workspace);
    for (Index first = 0; first < c.cols; first += UpdateSize::tile) {
      const Range tile{first, std::min(first + UpdateSize::tile, c.cols)};
      multiply(queue, left, rounded(queue, b.col_block(tile), workspace + size_.whole_operand()),
               c.col_block(tile));
    }
  }

 private:
  __half* workspace_of(const device::Queue& queue) const {
    const auto* const priority = std::ranges::find(
        device::priorities, &queue, [&](device::Priority each) { return &device_.queue(each); });
    return halves_.data() + (priority - device::priorities.begin()) * size_.halves_per_queue();
  }

  static MatrixView<__half> rounded(device::Queue& queue, ConstView<float> from, __half* storage) {
    const MatrixView<__half> to{storage, from.rows, from.cols,
                                UpdateSize::padded(from.line_length()), from.layout};
    launch_round_to_halves(yoke::cuda::stream_of(queue), from, to);
    return to;
  }

  void multiply(device::Queue& queue, MatrixView<__half> a, MatrixView<__half> b,
                MatrixView<float> c) const {
    const float one = 1;
    const float minus_one = -1;
    using yoke::cuda::narrow;
    using yoke::cuda::operation;
    yoke::cuda::check(
        cublasGemmEx(cublas_[queue], operation(a.by_rows()), operation(b.by_rows()), narrow(c.rows),
                     narrow(c.cols), narrow(a.cols), &minus_one, a.data, CUDA_R_16F,
                     narrow(a.stride), b.data, CUDA_R_16F, narrow(b.stride), &one, c.data,
                     CUDA_R_32F, narrow(c.stride), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
        "multiply in FP16");
  }

  device::Device& device_;
  yoke::cuda::CublasHandles& cublas_;
  UpdateSize size_;
  device::Buffer<__half> halves_;
};

}  // namespace yoke::hpl::cuda
