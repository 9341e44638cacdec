#pragma once

// What the modules that use OpenCL see of its devices and queues.
//
// OpenCL's arrays are handles, and schedules work with pointers. So each allocation reserves a
// range of the host's addresses, which cannot be read, and its pointers are places in that range.

#include <functional>
#include <optional>

#include "device/device.hpp"
#include "device/opencl/api.hpp"

namespace yoke::opencl {

struct Place {
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
  std::size_t bytes_left = 0;
};

class Queue : public device::Queue {
 public:
  /// `command` enqueues one command, and gives it the event.
  virtual void submit(std::string_view action,
                      const std::function<cl_int(cl_command_queue, cl_event*)>& command) = 0;

  static Queue& of(device::Queue& queue) { return static_cast<Queue&>(queue); }
};

class Device : public device::Device {
 public:
  [[nodiscard]] virtual cl_device_id id() const = 0;
  [[nodiscard]] virtual cl_context context() const = 0;

  /// Nothing for the host's memory.
  [[nodiscard]] virtual std::optional<Place> find(const void* pointer) const = 0;

  /// See `device::Runtime`.
  [[nodiscard]] virtual std::shared_ptr<std::byte> pinned(std::size_t bytes) = 0;

  static Device& of(device::Device& device) { return static_cast<Device&>(device); }
};

/// In the module `opencl` only.
std::unique_ptr<device::Device> open_device(const device::DeviceInfo& info, cl_device_id id);

}  // namespace yoke::opencl
