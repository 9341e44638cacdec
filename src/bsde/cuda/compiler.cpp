// The module `bsde-cuda`: NVRTC compiles an equation's kernel, and the driver runs it.

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <array>
#include <vector>

#include "bsde/equation/program.hpp"
#include "device/cuda/status.hpp"
#include "yoke/export.hpp"

namespace yoke::bsde::cuda {
namespace {

struct Header {
  const char* name;
  const char* text;
};

/// The samplers, and the little that they need of a standard library, which NVRTC lacks.
const std::vector<Header> headers = {
    {"cstdint",
     "namespace std { using int64_t = long long; using uint64_t = unsigned long long; }"},
    {"cmath",
     "namespace std { using ::atan, ::cos, ::cosh, ::erf, ::exp, ::fabs, ::floor, ::isnan, ::log, "
     "::pow, ::sin, ::sinh, ::sqrt, ::tan, ::tanh; }"},
#include "kernel_headers.inc"
};

void check(nvrtcResult status) {
  if (status == NVRTC_SUCCESS) return;
  throw DeviceError(std::string("NVRTC failed: ") + nvrtcGetErrorString(status));
}

/// The driver is found at run time, so that this module loads where there is none.
template <class Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver == nullptr ? nullptr : dlsym(driver, name);
  if (function == nullptr) throw DeviceError(std::string("the CUDA driver has no ") + name);
  return reinterpret_cast<Function*>(function);
}

void check(CUresult status, const char* action) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driver_function<decltype(cuGetErrorString)>("cuGetErrorString")(status, &cause);
  throw DeviceError(std::string("CUDA cannot ") + action + ": " +
                    (cause != nullptr ? cause : "unknown error"));
}

class CudaProgram final : public Program {
 public:
  CudaProgram(device::Device& device, const std::string& code, int lanes)
      : device_(device), lanes_(lanes) {
    const device::Current current(device_);
    bind_context();
    CUmodule module = nullptr;
    check(driver_function<decltype(cuModuleLoadData)>("cuModuleLoadData")(&module, code.data()),
          "load the equation's kernel");
    module_.reset(module);
    check(driver_function<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(&kernel_, module,
                                                                                "run"),
          "find the equation's kernel");
  }

  void launch(device::Queue& queue, const Job& job) override {
    const device::Current current(device_);
    bind_context();
    Job argument = job;
    std::array<void*, 1> arguments{&argument};
    const auto blocks = static_cast<unsigned>(ceil_div(Index{job.chunks} * lanes_, block_threads));
    check(launch_(kernel_, blocks, 1, 1, block_threads, 1, 1, 0,
                  static_cast<CUstream>(queue.native_handle()), arguments.data(), nullptr),
          "launch the equation's kernel");
  }

 private:
  /// The runtime makes its context current on a thread only when it needs to itself.
  void bind_context() {
    yoke::cuda::check(cudaSetDevice(device_.info().index), "select the device");
  }

  device::Device& device_;
  int lanes_;
  decltype(&cuLaunchKernel) launch_ = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  std::unique_ptr<CUmod_st, decltype(&cuModuleUnload)> module_{
      nullptr, driver_function<decltype(cuModuleUnload)>("cuModuleUnload")};
  CUfunction kernel_ = nullptr;
};

class Nvrtc final : public CompilerModule {
 public:
  std::string compile(const std::string& source, const std::string& architecture) override {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const Header& header : headers) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    nvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, source.c_str(), "equation.cu",
                             static_cast<int>(headers.size()), texts.data(), names.data()));
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                              nvrtcDestroyProgram);

    const std::string target = "--gpu-architecture=" + architecture;
    const std::array options{target.c_str(), "--std=c++17", "--device-as-default-execution-space"};
    std::size_t size = 0;
    if (nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
      check(nvrtcGetProgramLogSize(program, &size));
      std::vector<char> log(size + 1);
      check(nvrtcGetProgramLog(program, log.data()));
      throw DeviceError("NVRTC cannot compile the equation for " + architecture + ": " +
                        log.data());
    }
    check(nvrtcGetCUBINSize(program, &size));
    std::string code(size, '\0');
    check(nvrtcGetCUBIN(program, code.data()));
    return code;
  }

  std::shared_ptr<Program> load(device::Device& device, const std::string& code,
                                int lanes) override {
    return std::make_shared<CudaProgram>(device, code, lanes);
  }
};

}  // namespace
}  // namespace yoke::bsde::cuda

extern "C" YOKE_API yoke::bsde::CompilerModule* yoke_bsde_v1() {
  static yoke::bsde::cuda::Nvrtc module;
  return &module;
}
