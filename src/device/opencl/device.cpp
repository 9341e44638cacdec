#include "device/opencl/device.hpp"

#include <algorithm>

#include "core/host_limits.hpp"
#include "device/opencl/memory.hpp"
#include "device/opencl/queue.hpp"

namespace yoke::opencl {
namespace {

class OpenDevice final : public Device {
 public:
  OpenDevice(device::DeviceInfo info, cl_device_id id)
      : info_(std::move(info)),
        id_(id),
        context_(create("start the device", clCreateContext, nullptr, 1, &id_, nullptr, nullptr)) {
    for (auto& queue : queues_) queue = make_queue(*this, pinned_);
  }

  ~OpenDevice() override {
    abandon();
    destroy_kernels();
  }
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;

  [[nodiscard]] const device::DeviceInfo& info() const override { return info_; }
  [[nodiscard]] cl_device_id id() const override { return id_; }
  [[nodiscard]] cl_context context() const override { return context_.get(); }

  /// OpenCL 1.2 has no priorities.
  device::Queue& queue(device::Priority priority) override {
    return *queues_[static_cast<int>(priority)];
  }

  /// OpenCL does not say what other processes hold.
  double available_bytes() override {
    const double left = 0.9 * info_.memory_bytes - static_cast<double>(arrays_.bytes());
    const bool is_hosts = query<cl_bool>(clGetDeviceInfo, id_, CL_DEVICE_HOST_UNIFIED_MEMORY);
    return std::max(0.0, is_hosts ? std::min(left, HostLimits().available_bytes()) : left);
  }

  void* allocate(std::size_t bytes) override {
    Owned<cl_mem> buffer = create("allocate " + format_bytes(static_cast<double>(bytes)),
                                  clCreateBuffer, context(), CL_MEM_READ_WRITE, bytes, nullptr);
    void* const address = reserve_addresses(bytes);
    arrays_.add(address, bytes, std::move(buffer));
    return address;
  }

  void release(void* memory, std::size_t bytes) noexcept override {
    abandon();
    arrays_.remove(memory);
    munmap(memory, bytes);
  }

  void abandon() noexcept override {
    for (const auto& queue : queues_) clFlush(handle(*queue));
    for (const auto& queue : queues_) clFinish(handle(*queue));
  }

  [[nodiscard]] std::optional<Place> find(const void* pointer) const override {
    return arrays_.find(pointer);
  }

  /// Drivers pin the memory of a buffer that they allocate on the host.
  std::shared_ptr<std::byte> pinned(std::size_t bytes) override {
    Owned<cl_mem> buffer = create("pin memory", clCreateBuffer, context(),
                                  CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
    cl_int status = CL_SUCCESS;
    void* const memory =
        clEnqueueMapBuffer(handle(*queues_[0]), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                           0, bytes, 0, nullptr, nullptr, &status);
    check(status, "pin memory");
    pinned_.add(memory, bytes, std::move(buffer));
    return {static_cast<std::byte*>(memory), [this](std::byte* mapped) {
              abandon();
              clEnqueueUnmapMemObject(handle(*queues_[0]), pinned_.find(mapped)->buffer, mapped, 0,
                                      nullptr, nullptr);
              abandon();
              pinned_.remove(mapped);
            }};
  }

 private:
  static cl_command_queue handle(const Queue& queue) {
    return static_cast<cl_command_queue>(queue.native_handle());
  }

  device::DeviceInfo info_;
  cl_device_id id_;
  Owned<cl_context> context_;
  Buffers arrays_;
  Buffers pinned_;
  std::array<std::unique_ptr<Queue>, device::queue_count> queues_;
};

}  // namespace

std::unique_ptr<device::Device> open_device(const device::DeviceInfo& info, cl_device_id id) {
  return std::make_unique<OpenDevice>(info, id);
}

}  // namespace yoke::opencl
