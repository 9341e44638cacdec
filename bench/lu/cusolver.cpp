// The GPU's peer: cusolverDnXgetrf and cusolverDnXgetrs.

#include <cusolverDn.h>
#include <fmt/format.h>

#include <vector>

#include "check/workloads.hpp"
#include "core/stopwatch.hpp"
#include "device/buffer.hpp"
#include "device/cuda/status.hpp"
#include "peer.hpp"

namespace yoke::bench {
namespace {

void require(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw DeviceError(fmt::format("cuSOLVER failed with status {}", static_cast<int>(status)));
}

template <class Call>
double seconds_of(Call call) {
  cuda::check(cudaDeviceSynchronize(), "finish");
  const Stopwatch clock;
  require(call());
  cuda::check(cudaDeviceSynchronize(), "finish");
  return clock.seconds();
}

class CusolverPeer final : public LuPeer {
 public:
  CusolverPeer(ContextState& context, device::Device& gpu)
      : context_(context), gpu_(gpu), current_(gpu) {
    require(cusolverDnCreate(&handle_));
    require(cusolverDnCreateParams(&parameters_));
    // Its newer algorithm, with look-ahead.
    require(cusolverDnSetAdvOptions(parameters_, CUSOLVERDN_GETRF, CUSOLVER_ALG_0));
  }

  ~CusolverPeer() override {
    cusolverDnDestroyParams(parameters_);
    cusolverDnDestroy(handle_);
  }
  CusolverPeer(const CusolverPeer&) = delete;
  CusolverPeer& operator=(const CusolverPeer&) = delete;

  [[nodiscard]] std::string name() const override {
    return fmt::format("cuSOLVER {}.{} Xgetrf", CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR);
  }

  /// On a GPU, yoke's ceiling is one call of cublasDgemm after another.
  double dgemm_rate() override {
    return check::measure_dgemm({context_, gpu_, {.sustained_seconds = 10}}).per_second();
  }

  PeerTimes solve(Matrix a, double* b) override {
    const Index n = a.rows;
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    require(cusolverDnXgetrf_bufferSize(handle_, parameters_, n, n, CUDA_R_64F, a.data, a.stride,
                                        CUDA_R_64F, &device_bytes, &host_bytes));
    const device::Buffer<std::byte> workspace(gpu_, static_cast<Index>(device_bytes));
    std::vector<std::byte> host_workspace(host_bytes);
    const device::Buffer<std::int64_t> pivots(gpu_, n);
    const device::Buffer<int> info(gpu_, 1);

    const double factor_seconds = seconds_of([&] {
      return cusolverDnXgetrf(handle_, parameters_, n, n, CUDA_R_64F, a.data, a.stride,
                              pivots.data(), CUDA_R_64F, workspace.data(), device_bytes,
                              host_workspace.data(), host_bytes, info.data());
    });
    const double solve_seconds = seconds_of([&] {
      return cusolverDnXgetrs(handle_, parameters_, CUBLAS_OP_N, n, 1, CUDA_R_64F, a.data, a.stride,
                              pivots.data(), CUDA_R_64F, b, n, info.data());
    });
    return {factor_seconds, solve_seconds};
  }

 private:
  ContextState& context_;
  device::Device& gpu_;
  device::Current current_;
  cusolverDnHandle_t handle_ = nullptr;
  cusolverDnParams_t parameters_ = nullptr;
};

}  // namespace

std::unique_ptr<LuPeer> make_cusolver_peer(ContextState& context, device::Device& gpu) {
  return std::make_unique<CusolverPeer>(context, gpu);
}

}  // namespace yoke::bench
