#pragma once

// From source text to a launch: NVRTC compiles, and the driver loads and runs.

#include <nvrtc.h>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/cuda/architectures.hpp"
#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace yoke::cuda {

/// A file that the source may include.
struct Header {
  const char* name;
  const char* text;
};

/// NVRTC has no standard library.
inline constexpr Header cstdint_header{
    "cstdint", "namespace std { using int64_t = long long; using uint64_t = unsigned long long; }"};

class NvrtcProgram {
 public:
  /// `name` completes "cannot compile ...".
  NvrtcProgram(std::string name, const std::string& source, std::span<const Header> headers = {})
      : name_(std::move(name)) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const Header& header : headers) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    check(nvrtcCreateProgram(&program_, source.c_str(), "kernels.cu",
                             static_cast<int>(headers.size()), texts.data(), names.data()));
  }

  ~NvrtcProgram() { nvrtcDestroyProgram(&program_); }
  NvrtcProgram(const NvrtcProgram&) = delete;
  NvrtcProgram& operator=(const NvrtcProgram&) = delete;

  /// The machine code for an architecture such as "sm_90", or PTX for one that NVRTC does not know.
  [[nodiscard]] std::string compile(const std::string& architecture) {
    const std::string chosen = nvrtc_target(architecture, supported_capabilities());
    const std::string target = "--gpu-architecture=" + chosen;
    const std::array options{target.c_str(), "--std=c++17", "--device-as-default-execution-space"};
    std::size_t size = 0;
    if (nvrtcCompileProgram(program_, options.size(), options.data()) != NVRTC_SUCCESS) {
      check(nvrtcGetProgramLogSize(program_, &size));
      std::vector<char> log(size + 1);
      check(nvrtcGetProgramLog(program_, log.data()));
      throw DeviceError("NVRTC cannot compile " + name_ + " for " + architecture + ": " +
                        log.data());
    }
    const bool is_ptx = chosen != architecture;
    check((is_ptx ? nvrtcGetPTXSize : nvrtcGetCUBINSize)(program_, &size));
    std::string code(size, '\0');
    check((is_ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program_, code.data()));
    return code;
  }

 private:
  static std::vector<int> supported_capabilities() {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count));
    std::vector<int> capabilities(count);
    check(nvrtcGetSupportedArchs(capabilities.data()));
    return capabilities;
  }

  static void check(nvrtcResult status) {
    if (status == NVRTC_SUCCESS) return;
    throw DeviceError(std::string("NVRTC failed: ") + nvrtcGetErrorString(status));
  }

  std::string name_;
  nvrtcProgram program_ = nullptr;
};

/// Machine code on a GPU.
class LoadedCode {
 public:
  LoadedCode(device::Device& device, const std::string& code) : device_(device) {
    const device::Current current(device_);
    check(driver_function<decltype(cuModuleLoadData)>("cuModuleLoadData")(&module_, code.data()),
          "load compiled kernels");
  }

  ~LoadedCode() {
    const device::Current current(device_);
    device_.abandon();
    unload_(module_);
  }
  LoadedCode(const LoadedCode&) = delete;
  LoadedCode& operator=(const LoadedCode&) = delete;

  /// It may then be launched with so much dynamic shared memory.
  [[nodiscard]] CUfunction kernel(const std::string& name, int shared_bytes = 0) const {
    const device::Current current(device_);
    CUfunction found = nullptr;
    check(driver_function<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(&found, module_,
                                                                                name.c_str()),
          ("find the kernel " + name).c_str());
    check(driver_function<decltype(cuFuncSetAttribute)>("cuFuncSetAttribute")(
              found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
          "reserve shared memory for a kernel");
    return found;
  }

  /// `arguments` has the address of each.
  void launch(CUfunction kernel, const device::Queue& queue, Index blocks, int threads,
              void** arguments, int shared_bytes = 0) const {
    const device::Current current(device_);
    check(launch_(kernel, static_cast<unsigned>(blocks), 1, 1, threads, 1, 1, shared_bytes,
                  static_cast<CUstream>(queue.native_handle()), arguments, nullptr),
          "launch a kernel");
  }

 private:
  device::Device& device_;
  decltype(&cuLaunchKernel) launch_ = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  decltype(&cuModuleUnload) unload_ = driver_function<decltype(cuModuleUnload)>("cuModuleUnload");
  CUmodule module_ = nullptr;
};

}  // namespace yoke::cuda
