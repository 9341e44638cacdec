#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <thread>

#include "support/devices.hpp"
#include "support/matrices.hpp"
#include "yoke/yoke.hpp"

namespace yoke {
namespace {

using test::HostMatrix;

TEST(CudaClient, WorkOnItsArraysWaitsForItsStream) {
  if (!test::why_no_gpu().empty()) GTEST_SKIP() << test::why_no_gpu();
  constexpr Index n = 300;
  HostMatrix expected = HostMatrix::random(n, n, Layout::column_major, 1);
  const std::size_t bytes = n * expected.ref().stride * sizeof(double);
  void* late = nullptr;
  void* a = nullptr;
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaMalloc(&late, bytes), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&a, bytes), cudaSuccess);
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  const MatrixView<double> view{
      static_cast<double*>(a), n, n, expected.ref().stride, Layout::column_major, Memory::device};
  Context context({.device = "auto", .stream = stream});
  cudaMemcpy(late, &expected(0, 0), bytes, cudaMemcpyHostToDevice);
  cudaMemset(a, 0, bytes);
  cudaDeviceSynchronize();
  EXPECT_THROW(static_cast<void>(lu_factor(context, view)), SingularMatrixError);  // now it is warm

  cudaLaunchHostFunc(
      stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(300)); }, nullptr);
  cudaMemcpyAsync(a, late, bytes, cudaMemcpyDeviceToDevice, stream);
  EXPECT_EQ(lu_factor(context, view), reference_lu(expected));
  EXPECT_EQ(context.last_device().backend, "cuda");
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  cudaStreamDestroy(stream);
  cudaFree(a);
  cudaFree(late);
}

TEST(CudaClientDeathTest, TheEnvironmentCannotLowerThePrecision) {
  if (!test::why_no_gpu().empty()) GTEST_SKIP() << test::why_no_gpu();
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // cuBLAS reads them once in a process
  const auto factor_and_exit = [] {
    setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "1", 1);
    setenv("CUBLAS_EMULATION_STRATEGY", "eager", 1);
    setenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", "20", 1);
    HostMatrix found = HostMatrix::random(1200, 1200, Layout::row_major, 2);
    HostMatrix expected = found;
    Context context({.device = "cuda"});
    static_cast<void>(lu_factor(context, found.view()));
    reference_lu(expected);
    std::_Exit(distance(found, expected) < 1e-9 ? 0 : 1);
  };
  EXPECT_EXIT(factor_and_exit(), testing::ExitedWithCode(0), "");
}

TEST(CudaClientDeathTest, AContextMayOutliveTheRuntime) {
  if (!test::why_no_gpu().empty()) GTEST_SKIP() << test::why_no_gpu();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto use_and_exit = [] {
    static Context context({.device = "cuda"});  // made before the runtime, so destroyed after it
    double a = 2;
    std::exit(static_cast<int>(lu_factor(context, {&a, 1, 1}).front()));
  };
  EXPECT_EXIT(use_and_exit(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace yoke
