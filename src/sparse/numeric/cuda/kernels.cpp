// The module `cholesky-cuda`: large products through cuBLAS, and the rest through our own kernels.

#include "sparse/numeric/gpu/kernels.hpp"

#include "device/cuda/cublas.hpp"
#include "sparse/numeric/cuda/launch.hpp"

namespace yoke::sparse::cuda {
namespace {

using device::Current;
using device::Device;
using device::Queue;
using yoke::cuda::stream_of;

Indices indices_of(IndexArray array) {
  return {array.data(), array.is_wide()};
}

template <class T>
class CudaKernels final : public gpu::Kernels<T> {
 public:
  explicit CudaKernels(Device& device) : device_(device) {}

  void compare(Queue& queue, IndexArray a, IndexArray b, Index count, unsigned* differs) override {
    const Current current(device_);
    launch_compare(stream_of(queue), indices_of(a), indices_of(b), count, differs);
  }

  void find_complex_diagonal(Queue& queue, const SparseView<Complex>& a, unsigned* first) override {
    const Current current(device_);
    launch_find_complex_diagonal(stream_of(queue), indices_of(a.column_starts),
                                 indices_of(a.row_indices), a.values, a.cols, first);
  }

  void compare_with_mirror(Queue& queue, const Mirroring<T>& task, unsigned* differs) override {
    const Current current(device_);
    launch_compare_with_mirror(stream_of(queue), task, differs);
  }

  void load(Queue& queue, const Arrays<T>& arrays, const T* values, gpu::Entries entries) override {
    const Current current(device_);
    launch_load(stream_of(queue), arrays, values, entries);
  }

  void shift_diagonal(Queue& queue, T* factor, List<Index> offsets, Real<T> shift,
                      Real<T>* diagonal) override {
    const Current current(device_);
    launch_shift_diagonal(stream_of(queue), factor, offsets, shift, diagonal);
  }

  void screen(Queue& queue, const gpu::Screening<Real<T>>& screening) override {
    const Current current(device_);
    launch_screen(stream_of(queue), screening);
  }

  void factor_strips(Queue& queue, const Arrays<T>& arrays, const gpu::Strip* strips,
                     List<Block> blocks) override {
    const Current current(device_);
    const auto launch =
        is_pivoted(arrays.elimination) ? launch_pivoted_strips<T> : launch_strips<T>;
    launch(stream_of(queue), arrays, strips, blocks);
  }

  void multiply(Queue& queue, const Arrays<T>& arrays, const gpu::Product* products,
                List<Block> tiles, gpu::Into into) override {
    const Current current(device_);
    launch_products(stream_of(queue), arrays, products, tiles, into);
  }

  void prepare_large_products() override {
    constexpr Index workspace_bytes = Index{4} << 20;
    if (!cublas_) cublas_ = std::make_unique<yoke::cuda::CublasHandles>(device_, workspace_bytes);
  }

  void multiply_large(Queue& queue, const Arrays<T>& arrays, gpu::Product p, gpu::Into into,
                      T* operand) override {
    const Current current(device_);
    const bool in_place = into == gpu::Into::factor;
    const bool is_signed = has_signs(arrays.elimination);
    const Scalar alpha{Real<T>(in_place ? -1 : 1)};
    const Scalar beta{Real<T>(in_place ? 1 : 0)};
    if (is_signed) launch_apply_signs(stream_of(queue), arrays, p, operand);
    for (int own = 0; own < sides_of(arrays.elimination); ++own) {
      const T* const a = arrays.factor_side(own) + p.a;
      const T* const b = is_signed ? operand : arrays.factor_side(1 - own) + p.a;
      T* const c = (in_place ? arrays.factor_side(own) : arrays.scratch_side(own)) + p.c;
      yoke::cuda::check(
          gemm()((*cublas_)[queue], CUBLAS_OP_N,
                 is_complex_v<T> && conjugates(arrays.elimination) ? CUBLAS_OP_C : CUBLAS_OP_T,
                 p.rows, p.cols, p.depth, &alpha, reinterpret_cast<const Scalar*>(a), p.a_stride,
                 reinterpret_cast<const Scalar*>(b),
                 is_signed ? static_cast<int>(round_up(p.cols, 4)) : p.a_stride, &beta,
                 reinterpret_cast<Scalar*>(c), p.c_stride),
          "multiply");
    }
  }

  void scatter(Queue& queue, const Arrays<T>& arrays, List<gpu::Target> targets,
               const gpu::Term* terms, const int* places, Index typical_length) override {
    const Current current(device_);
    launch_scatter(stream_of(queue), arrays, targets, terms, places, typical_length);
  }

  void move(Queue& queue, const gpu::Move<T>& move) override {
    const Current current(device_);
    launch_move(stream_of(queue), move);
  }

  void scale(Queue& queue, const ScaledValues<T>& task) override {
    const Current current(device_);
    launch_scale(stream_of(queue), task);
  }

  void convert(Queue& queue, const Conversion& task) override {
    const Current current(device_);
    launch_conversion(stream_of(queue), task);
  }

  void residual(Queue& queue, const Residual<T>& task, ResidualNorms* norms) override {
    const Current current(device_);
    launch_residual(stream_of(queue), task, norms);
  }

  void sweep(Queue& queue, const gpu::SweepArrays<T>& arrays, List<gpu::Chunk> chunks,
             bool forward) override {
    const Current current(device_);
    const auto launch = arrays.out.by_rows() ? launch_block_sweep<T> : launch_sweep<T>;
    launch(stream_of(queue), arrays, chunks, forward);
  }

 private:
  using Scalar = std::conditional_t<is_complex_v<T>, cuDoubleComplex, T>;

  static constexpr auto gemm() {
    if constexpr (is_complex_v<T>) {
      return cublasZgemm;
    } else if constexpr (std::is_same_v<T, float>) {
      return cublasSgemm;
    } else {
      return cublasDgemm;
    }
  }

  Device& device_;
  std::unique_ptr<yoke::cuda::CublasHandles> cublas_;
};

class CudaModule final : public gpu::KernelModule {
 public:
  std::unique_ptr<gpu::Kernels<double>> make(Device& device, double /*type*/) override {
    return std::make_unique<CudaKernels<double>>(device);
  }
  std::unique_ptr<gpu::Kernels<float>> make(Device& device, float /*type*/) override {
    return std::make_unique<CudaKernels<float>>(device);
  }
  std::unique_ptr<gpu::Kernels<Complex>> make(Device& device, Complex /*type*/) override {
    return std::make_unique<CudaKernels<Complex>>(device);
  }
};

}  // namespace
}  // namespace yoke::sparse::cuda

extern "C" YOKE_API yoke::sparse::gpu::KernelModule* yoke_cholesky_v6() {
  static yoke::sparse::cuda::CudaModule module;
  return &module;
}
