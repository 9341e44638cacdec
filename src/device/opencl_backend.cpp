// The part of the OpenCL back end that must work where there is no OpenCL: finding the module.

#include "device/backend.hpp"
#include "device/module.hpp"
#include "yoke/error.hpp"

namespace yoke::device {
namespace {

Backend& opencl_module() {
  if (std::error_code ignored; !std::filesystem::exists(module_folder() / "opencl.so", ignored)) {
    throw DeviceError(
        "this yoke was built without OpenCL. Install its headers and loader (Debian's "
        "ocl-icd-opencl-dev), and build again");
  }
  return load_module<Backend>("opencl");
}

class OpenclBackend final : public Backend {
 public:
  Inventory inventory() override {
    try {
      return opencl_module().inventory();
    } catch (const DeviceError& error) {
      return {.problem = error.what()};
    }
  }

  std::unique_ptr<Device> open(int index) override { return opencl_module().open(index); }

  std::optional<int> device_holding(const void* pointer) override {
    return opencl_module().device_holding(pointer);
  }
};

}  // namespace

Backend& opencl_backend() {
  static OpenclBackend backend;
  return backend;
}

}  // namespace yoke::device
