#pragma once

// OpenCL's C interface: its statuses as exceptions, its handles with owners, its queries as values.

#define CL_TARGET_OPENCL_VERSION 120  // all that FPGAs and simulators have
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#include "yoke/error.hpp"

namespace yoke::opencl {

inline std::string status_name(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the device has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case CL_INVALID_BUFFER_SIZE:
      return "the device allows no array so large";
    case CL_INVALID_BINARY:
      return "the binary is not one for this device";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "the device allows no group so large";
    default:
      return "error " + std::to_string(status);
  }
}

/// `action` completes "cannot ...".
inline void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const std::string message = "OpenCL cannot " + std::string(action) + ": " + status_name(status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
      status == CL_INVALID_BUFFER_SIZE) {
    throw MemoryError(message);
  }
  throw DeviceError(message);
}

struct Release {
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_mem memory) const { clReleaseMemObject(memory); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls one of the functions whose last parameter takes the status.
template <class Create, class... Arguments>
auto create(std::string_view action, Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto handle = function(arguments..., &status);
  Owned<decltype(handle)> owner(handle);
  check(status, action);
  return owner;
}

/// Calls one of the clGet...Info functions.
template <class T, class Get, class... Arguments>
T query(Get get, Arguments... arguments) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t bytes = 0;
    check(get(arguments..., 0, nullptr, &bytes), "read a property");
    value.resize(bytes);
    check(get(arguments..., bytes, value.data(), nullptr), "read a property");
    value.erase(value.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  } else {
    check(get(arguments..., sizeof(T), &value, nullptr), "read a property");
  }
  return value;
}

}  // namespace yoke::opencl
