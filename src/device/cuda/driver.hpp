#pragma once

// CUDA's driver, found at run time, so that a module loads and can explain itself without one.

#include <cuda.h>
#include <dlfcn.h>

#include <string>

#include "yoke/error.hpp"

namespace yoke::cuda {

template <class Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver == nullptr ? nullptr : dlsym(driver, name);
  if (function == nullptr) throw DeviceError(std::string("the NVIDIA driver has no ") + name);
  return reinterpret_cast<Function*>(function);
}

inline std::string driver_error(CUresult status) {
  const char* cause = nullptr;
  driver_function<decltype(cuGetErrorString)>("cuGetErrorString")(status, &cause);
  return cause != nullptr ? cause : "unknown error";
}

/// `action` completes "cannot ...".
inline void check(CUresult status, const char* action) {
  if (status == CUDA_SUCCESS) return;
  throw DeviceError(std::string("CUDA cannot ") + action + ": " + driver_error(status));
}

}  // namespace yoke::cuda
