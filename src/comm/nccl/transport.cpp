// The module `nccl`. No call here blocks, so that `World` can watch over every wait.

#include "comm/transport.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <nccl.h>

#include "device/cuda/status.hpp"
#include "yoke/export.hpp"

namespace yoke::comm {
namespace {

/// `action` completes "cannot ...".
void check(ncclResult_t status, const char* action) {
  if (status == ncclSuccess || status == ncclInProgress) return;
  throw DeviceError(fmt::format(
      "NCCL cannot {}: {} ({}). `--transport host`, or YOKE_TRANSPORT=host, does without it",
      action, ncclGetErrorString(status), ncclGetLastError(nullptr)));
}

class NcclTransport final : public DeviceTransport {
 public:
  NcclTransport(const ncclUniqueId& id, int rank, int size, int gpu) {
    cuda::check(cudaSetDevice(gpu), "start the GPU");
    int least = 0;
    int greatest = 0;
    cuda::check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "start the GPU");
    cudaStream_t stream = nullptr;
    cuda::check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest),
                "create a stream");
    stream_.reset(stream);

    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    ncclComm_t communicator = nullptr;
    check(ncclCommInitRankConfig(&communicator, size, id, rank, &config), "start");
    communicator_.reset(communicator);
  }

  RequestPtr exchange(std::span<const Send> sends, std::span<const Receive> receives) override {
    if (!communicator_) throw DeviceError("NCCL was stopped by an earlier failure");
    if (!sends.empty() || !receives.empty()) {
      check(ncclGroupStart(), "pass messages");
      for (const auto& [to, bytes] : sends) {
        check(
            ncclSend(bytes.data(), bytes.size(), ncclChar, to, communicator_.get(), stream_.get()),
            "send");
      }
      for (const auto& [from, bytes] : receives) {
        check(ncclRecv(bytes.data(), bytes.size(), ncclChar, from, communicator_.get(),
                       stream_.get()),
              "receive");
      }
      check(ncclGroupEnd(), "pass messages");
    }
    return std::make_unique<Latest>(*this);
  }

 private:
  class Latest final : public Request {
   public:
    explicit Latest(NcclTransport& transport) : transport_(transport) {}
    bool done() override { return transport_.is_idle(); }
    void withdraw() override { transport_.communicator_.reset(); }

   private:
    NcclTransport& transport_;
  };

  /// NCCL's kernel is on the stream only when the call that asked for it is no longer in progress.
  [[nodiscard]] bool is_idle() const {
    if (!communicator_) return true;
    ncclResult_t state = ncclSuccess;
    check(ncclCommGetAsyncError(communicator_.get(), &state), "report its state");
    check(state, "connect the GPUs");
    if (state == ncclInProgress) return false;
    const cudaError_t status = cudaStreamQuery(stream_.get());
    if (status == cudaErrorNotReady) return false;
    cuda::check(status, "pass messages");
    return true;
  }

  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  /// Unlike ncclCommDestroy, an abort waits for no other rank, and ends kernels that do.
  std::unique_ptr<ncclComm, decltype(&ncclCommAbort)> communicator_{nullptr, ncclCommAbort};
};

class NcclModule final : public DeviceTransportModule {
 public:
  std::string library() override {
    int version = 0;
    check(ncclGetVersion(&version), "tell its version");
    return fmt::format("NCCL {}.{}.{}", version / 10000, version / 100 % 100, version % 100);
  }

  std::string new_meeting_point() override {
    ncclUniqueId id{};
    check(ncclGetUniqueId(&id), "start");
    return {id.internal, sizeof id.internal};
  }

  std::unique_ptr<DeviceTransport> start(const std::string& meeting_point, int rank, int size,
                                         int gpu) override {
    ncclUniqueId id{};
    meeting_point.copy(id.internal, sizeof id.internal);
    return std::make_unique<NcclTransport>(id, rank, size, gpu);
  }
};

}  // namespace
}  // namespace yoke::comm

extern "C" YOKE_API yoke::comm::DeviceTransportModule* yoke_device_transport_v1() {
  static yoke::comm::NcclModule module;
  return &module;
}
