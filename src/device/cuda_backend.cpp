// The part of the CUDA back end that must work where there is no CUDA: finding the module, and
// telling a machine with no GPU from one whose GPU cannot be reached.

#include <algorithm>
#include <fstream>

#include "device/backend.hpp"
#include "device/module.hpp"
#include "yoke/error.hpp"

namespace yoke::device {
namespace {

namespace fs = std::filesystem;

std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

Backend& cuda_module() {
  if (std::error_code ignored; !fs::exists(module_folder() / "cuda.so", ignored)) {
    throw DeviceError(
        "this yoke was built without CUDA. Install the CUDA toolkit (12.2 or later), put nvcc on "
        "the PATH, and build again");
  }
  return load_module<Backend>("cuda");
}

class CudaBackend final : public Backend {
 public:
  Inventory inventory() override {
    Inventory found;
    try {
      found = cuda_module().inventory();
    } catch (const DeviceError& error) {
      found.problem = error.what();
    }
    found.hardware = nvidia_hardware();
    if (found.absent()) {
      found.problem = "no NVIDIA GPU was found; " + found.problem;
    }
    return found;
  }

  std::unique_ptr<Device> open(int index) override { return cuda_module().open(index); }

  std::optional<int> device_holding(const void* pointer) override {
    // Each array of each call comes here, and finding the module takes several microseconds.
    static Backend& module = cuda_module();
    return module.device_holding(pointer);
  }
};

}  // namespace

Backend& cuda_backend() {
  static CudaBackend backend;
  return backend;
}

std::vector<std::string> nvidia_hardware(const fs::path& root) {
  std::vector<std::string> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(root / "sys/bus/pci/devices", ignored)) {
    // Vendor 10de is NVIDIA. Class 03 is a display controller, not a card's audio or an NVSwitch.
    if (first_word(entry.path() / "vendor") == "0x10de" &&
        first_word(entry.path() / "class").starts_with("0x03")) {
      found.push_back("PCI " + entry.path().filename().string());
    }
  }
  if (found.empty()) {
    for (const auto& entry : fs::directory_iterator(root / "dev", ignored)) {
      const std::string name = entry.path().filename().string();
      const std::size_t digits = name.find_first_of("0123456789");
      if (digits != std::string::npos && name.substr(0, digits) == "nvidia") {
        found.push_back("/dev/" + name);
      }
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace yoke::device
