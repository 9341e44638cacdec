// The module `gemm-cuda`.

#include "device/cuda/cublas.hpp"

#include "suite/vendor.hpp"

namespace yoke::suite::cuda {
namespace {

struct Types {
  cudaDataType factors;
  cudaDataType result;
  cublasComputeType_t compute;
};

Types types_for(Factors factors) {
  switch (factors) {
    case Factors::fp64:
      return {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F};
    case Factors::tf32:
      return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32};
    case Factors::fp16:
      return {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
    case Factors::bf16:
      return {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F};
    case Factors::int8:
      return {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I};
    default:
      return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
  }
}

class Cublas final : public Multiplier {
 public:
  explicit Cublas(device::Device& device) : device_(device), handles_(device, 32 << 20) {}

  [[nodiscard]] const char* name() const override { return "cuBLAS"; }

  void multiply(device::Queue& queue, const Product& product) override {
    if (product.factors == Factors::fp64) return multiply_in<double>(queue, product);
    if (product.factors == Factors::int8) return multiply_in<std::int32_t>(queue, product);
    multiply_in<float>(queue, product);
  }

 private:
  template <class Scalar>
  void multiply_in(device::Queue& queue, const Product& product) {
    const device::Current current(device_);
    const Scalar one = 1;
    const Scalar zero = 0;
    const Types types = types_for(product.factors);
    const int n = static_cast<int>(product.n);
    yoke::cuda::check(
        cublasGemmEx(handles_[queue], product.transposes_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                     product.transposes_b ? CUBLAS_OP_T : CUBLAS_OP_N, n, n, n, &one, product.a,
                     types.factors, n, product.b, types.factors, n, &zero, product.c, types.result,
                     n, types.compute, CUBLAS_GEMM_DEFAULT),
        "multiply");
  }

  device::Device& device_;
  yoke::cuda::CublasHandles handles_;
};

class Module final : public MultiplierModule {
 public:
  std::unique_ptr<Multiplier> make(device::Device& device) override {
    return std::make_unique<Cublas>(device);
  }
};

}  // namespace
}  // namespace yoke::suite::cuda

extern "C" YOKE_API yoke::suite::MultiplierModule* yoke_gemm_v1() {
  static yoke::suite::cuda::Module module;
  return &module;
}
