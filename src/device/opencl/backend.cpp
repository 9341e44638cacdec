// The module `opencl`: which devices its platforms have, or why there are none.

#include "device/backend.hpp"

#include <algorithm>
#include <vector>

#include "device/opencl/device.hpp"
#include "device/program.hpp"
#include "yoke/export.hpp"

namespace yoke::opencl {
namespace {

struct Found {
  device::DeviceInfo info;
  cl_device_id id;
};

/// Calls clGetPlatformIDs or clGetDeviceIDs. Having none is an error to both.
template <class Id, class Get, class... Arguments>
std::vector<Id> list(Get get, Arguments... arguments) {
  cl_uint count = 0;
  if (get(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  check(get(arguments..., count, ids.data(), nullptr), "list its devices");
  return ids;
}

template <class T>
T property(cl_device_id id, cl_device_info which) {
  return query<T>(clGetDeviceInfo, id, which);
}

std::string why_unusable(cl_device_id id) {
  if (property<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_FALSE) return "its driver says it is busy";
  if (property<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE) < device::group_items) {
    return "its work-groups are smaller than the " + std::to_string(device::group_items) +
           " items that yoke's kernels need";
  }
  return "";
}

device::DeviceInfo describe(cl_platform_id platform, int platform_index, cl_device_id id) {
  const auto type = property<cl_device_type>(id, CL_DEVICE_TYPE);
  return {
      .backend = "opencl",
      .name = property<std::string>(id, CL_DEVICE_NAME),
      .architecture = (type & CL_DEVICE_TYPE_CPU) != 0   ? "CPU"
                      : (type & CL_DEVICE_TYPE_GPU) != 0 ? "GPU"
                                                         : "accelerator",
      .platform = query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .platform_index = platform_index,
      .units = static_cast<int>(property<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .memory_bytes = static_cast<double>(property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE)),
      .cache_bytes = static_cast<double>(property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)),
      .problem = why_unusable(id)};
}

std::vector<Found> find_devices() {
  std::vector<Found> found;
  int platform_index = 0;
  for (cl_platform_id platform : list<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id : list<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      found.push_back({describe(platform, platform_index, id), id});
    }
    ++platform_index;
  }
  std::ranges::stable_partition(found, [](const Found& f) { return f.info.architecture != "CPU"; });
  for (int index = 0; Found& each : found) each.info.index = index++;
  return found;
}

class Platforms final : public device::Backend {
 public:
  device::Inventory inventory() override {
    device::Inventory inventory;
    for (Found& found : find_devices()) inventory.devices.push_back(std::move(found.info));
    if (inventory.devices.empty()) {
      inventory.problem =
          "no platform has a device. Install the vendor's OpenCL driver, or PoCL for the CPU";
    }
    return inventory;
  }

  std::unique_ptr<device::Device> open(int index) override {
    const Found found = find_devices().at(index);
    return open_device(found.info, found.id);
  }

  /// Callers have no pointers to an OpenCL device's memory.
  std::optional<int> device_holding(const void* /*pointer*/) override { return std::nullopt; }
};

}  // namespace
}  // namespace yoke::opencl

extern "C" YOKE_API yoke::device::Backend* yoke_backend_v5() {
  static yoke::opencl::Platforms platforms;
  return &platforms;
}
