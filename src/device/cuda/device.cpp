#include "device/cuda/device.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <thread>
#include <vector>

#include "core/units.hpp"
#include "device/cuda/driver.hpp"
#include "device/cuda/status.hpp"
#include "device/staging.hpp"

namespace yoke::cuda {
namespace {

using device::Current;
using device::Device;

/// A GPU's primary context: the one that the CUDA runtime, and so the caller, uses too.
///
/// Pushing and popping it through the driver restores the caller's state exactly. Going back with
/// cudaSetDevice would instead start device 0 in a thread that had never used it.
/// The context is never released, as the runtime never releases it.
class PrimaryContext {
 public:
  explicit PrimaryContext(int index) {
    CUdevice device = 0;
    CUresult status = driver_function<decltype(cuDeviceGet)>("cuDeviceGet")(&device, index);
    if (status == CUDA_SUCCESS) {
      status = driver_function<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain")(
          &context_, device);
    }
    if (status == CUDA_SUCCESS) return;
    throw DeviceError(fmt::format(
        "cuda:{} does not start: {}. See with nvidia-smi whether another process holds it", index,
        driver_error(status)));
  }

  // A failure here shows in the call that follows, or else the process is exiting.
  void push() const { push_(context_); }
  void pop() const { pop_(nullptr); }

 private:
  CUcontext context_ = nullptr;
  decltype(cuCtxPushCurrent)* push_ =
      driver_function<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(cuCtxPopCurrent)* pop_ =
      driver_function<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
};

// Destructors ignore CUDA's status: after CUDA's own shutdown there is nothing left to free.

using EventHandle = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

EventHandle make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "create an event");
  return {event, cudaEventDestroy};
}

/// Events for reuse. To make and destroy one takes longer than to record it.
using SpareEvents = std::vector<EventHandle>;

class CudaEvent final : public device::Event {
 public:
  CudaEvent(Device& device, cudaStream_t stream, std::shared_ptr<SpareEvents> spares)
      : device_(device), spares_(std::move(spares)) {
    const Current current(device_);
    if (spares_->empty()) {
      event_ = make_event(cudaEventDefault);
    } else {
      event_ = std::move(spares_->back());
      spares_->pop_back();
    }
    check(cudaEventRecord(handle(), stream), "record an event");
  }

  ~CudaEvent() override {
    if (spares_->size() < spares_->capacity()) spares_->push_back(std::move(event_));
  }
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;

  [[nodiscard]] cudaEvent_t handle() const { return event_.get(); }

  [[nodiscard]] bool wait_for(std::chrono::milliseconds timeout) const override {
    const Current current(device_);
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    cudaError_t status = cudaSuccess;
    while ((status = cudaEventQuery(handle())) == cudaErrorNotReady) {
      if (std::chrono::steady_clock::now() >= deadline) return false;
      std::this_thread::yield();
    }
    check(status, "finish its work");
    return true;
  }

  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    const Current current(device_);
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, dynamic_cast<const CudaEvent&>(earlier).handle(),
                               handle()),
          "time an event");
    return milliseconds * 1e-3;
  }

 private:
  Device& device_;
  std::shared_ptr<SpareEvents> spares_;
  EventHandle event_{nullptr, cudaEventDestroy};
};

class CudaQueue final : public device::Queue {
 public:
  CudaQueue(Device& device, int priority) : device_(device) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority),
          "create a stream");
    stream_.reset(stream);
    spare_events_->reserve(16);
  }

  device::EventPtr record() override {
    return std::make_shared<CudaEvent>(device_, stream(), spare_events_);
  }

  void wait(const device::Event& event) override {
    const Current current(device_);
    check(cudaStreamWaitEvent(stream(), dynamic_cast<const CudaEvent&>(event).handle()),
          "order two streams");
  }

  void follow(void* callers_stream) override {
    const Current current(device_);
    check(cudaEventRecord(followed_.get(), static_cast<cudaStream_t>(callers_stream)),
          "record an event");
    check(cudaStreamWaitEvent(stream(), followed_.get()), "follow the caller's stream");
  }

  void copy(const device::Copy& copy) override {
    if (copy.lines == 0 || copy.line_bytes == 0) return;
    const Current current(device_);
    const bool contiguous =
        copy.lines == 1 || (copy.from_pitch == copy.line_bytes && copy.to_pitch == copy.line_bytes);
    check(contiguous ? cudaMemcpyAsync(copy.to, copy.from, copy.lines * copy.line_bytes,
                                       cudaMemcpyDefault, stream())
                     : cudaMemcpy2DAsync(copy.to, copy.to_pitch, copy.from, copy.from_pitch,
                                         copy.line_bytes, copy.lines, cudaMemcpyDefault, stream()),
          "copy");
  }

  void upload(const device::Copy& from_host, int threads) override {
    if (!is_worth_staging(from_host, threads)) return copy(from_host);
    const Current current(device_);
    staging(static_cast<Index>(from_host.line_bytes)).upload(from_host, threads);
  }

  void download(const device::Copy& to_host, int threads) override {
    if (!is_worth_staging(to_host, threads)) return copy(to_host);
    const Current current(device_);
    staging(static_cast<Index>(to_host.line_bytes)).download(to_host, threads);
  }

  void fill(void* memory, unsigned char byte, std::size_t bytes) override {
    const Current current(device_);
    check(cudaMemsetAsync(memory, byte, bytes, stream()), "fill memory");
  }

  std::function<void()> record_sequence(std::function<void()> enqueue) override {
    const Current current(device_);
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed), "record a graph");
    try {
      enqueue();
    } catch (...) {
      if (cudaStreamEndCapture(stream(), &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    check(cudaStreamEndCapture(stream(), &graph), "record a graph");
    const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(graph, cudaGraphDestroy);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph), "prepare a graph");
    return [this, kept = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy)] {
      const Current launching(device_);
      check(cudaGraphLaunch(kept.get(), stream()), "launch a graph");
    };
  }

  [[nodiscard]] void* native_handle() const override { return stream(); }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

 private:
  static bool is_worth_staging(const device::Copy& copy, int threads) {
    return threads > 1 && copy.lines == 1 && copy.line_bytes >= std::size_t{1} << 19;
  }

  std::shared_ptr<std::byte> pinned(Index bytes) override {
    const Current current(device_);
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin memory for copies");
    return {static_cast<std::byte*>(memory), cudaFreeHost};
  }

  Device& device_;
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  EventHandle followed_ = make_event(cudaEventDisableTiming);
  std::shared_ptr<SpareEvents> spare_events_ = std::make_shared<SpareEvents>();
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(const device::DeviceInfo& info) : info_(info), context_(info.index) {
    const Current current(*this);
    int least = 0;
    int greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "start the GPU");
    queues_.reserve(device::priorities.size());
    for (const int priority : {greatest, (greatest + least) / 2, least}) {
      queues_.emplace_back(*this, priority);
    }
  }

  ~CudaDevice() override { destroy_kernels(); }
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;

  [[nodiscard]] const device::DeviceInfo& info() const override { return info_; }

  device::Queue& queue(device::Priority priority) override {
    return queues_[static_cast<int>(priority)];
  }

  double available_bytes() override {
    // Kernels are loaded into device memory as they are first launched.
    constexpr double kept_for_code = 256 * mebibyte;
    const Current current(*this);
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure free memory");
    return std::max(0.0, static_cast<double>(free) - kept_for_code);
  }

  void* allocate(std::size_t bytes) override {
    const Current current(*this);
    void* memory = nullptr;
    if (const cudaError_t status = cudaMalloc(&memory, bytes); status != cudaSuccess) {
      check(status, ("allocate " + format_bytes(static_cast<double>(bytes))).c_str());
    }
    return memory;
  }

  void release(void* memory, std::size_t /*bytes*/) noexcept override {
    const Current current(*this);
    abandon();
    cudaFree(memory);
  }

  void abandon() noexcept override {
    const Current current(*this);
    for (const CudaQueue& queue : queues_) cudaStreamSynchronize(queue.stream());
  }

  void enter() override {
    context_.push();
    cudaGetLastError();  // an error that the caller has handled must not be taken for a launch's
  }
  void leave() noexcept override { context_.pop(); }
  void begin_range(const char* name) override { nvtxRangePushA(name); }
  void end_range() override { nvtxRangePop(); }

 private:
  device::DeviceInfo info_;
  PrimaryContext context_;
  std::vector<CudaQueue> queues_;
};

}  // namespace

std::unique_ptr<Device> open_device(const device::DeviceInfo& info) {
  return std::make_unique<CudaDevice>(info);
}

}  // namespace yoke::cuda
