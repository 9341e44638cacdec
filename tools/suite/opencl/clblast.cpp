// The module `gemm-opencl`.

#include "device/opencl/device.hpp"
// after the version of OpenCL is set
#include <clblast.h>

#include "device/buffer.hpp"
#include "suite/vendor.hpp"

namespace yoke::suite::opencl {
namespace {

class Clblast final : public Multiplier {
 public:
  explicit Clblast(device::Device& device)
      : device_(yoke::opencl::Device::of(device)), mark_(device, 1) {}

  /// Its programs would keep the device's context alive.
  ~Clblast() override { clblast::ClearCache(); }
  Clblast(const Clblast&) = delete;
  Clblast& operator=(const Clblast&) = delete;

  [[nodiscard]] const char* name() const override { return "CLBlast"; }

  void multiply(device::Queue& queue, const Product& product) override {
    // A queue times only its own commands, so two marker commands enclose CLBlast's.
    queue.fill(mark_.data(), 0, sizeof(int));
    auto* const handle = static_cast<cl_command_queue>(queue.native_handle());
    if (product.factors == Factors::fp64) {
      multiply_in<double>(handle, product);
    } else {
      multiply_in<float>(handle, product);
    }
    queue.fill(mark_.data(), 0, sizeof(int));
  }

 private:
  template <class T>
  void multiply_in(cl_command_queue queue, const Product& product) {
    const auto form = [](bool transposes) {
      return transposes ? clblast::Transpose::kYes : clblast::Transpose::kNo;
    };
    const auto buffer = [&](const void* array) { return device_.find(array).value().buffer; };
    const auto n = static_cast<std::size_t>(product.n);
    const auto [a, b] = std::pair(form(product.transposes_a), form(product.transposes_b));
    std::size_t bytes = 0;
    check(clblast::GemmTempBufferSize<T>(clblast::Layout::kColMajor, a, b, n, n, n, 0, n, 0, n, 0,
                                         n, &queue, bytes));
    check(clblast::Gemm<T>(clblast::Layout::kColMajor, a, b, n, n, n, 1, buffer(product.a), 0, n,
                           buffer(product.b), 0, n, 0, buffer(product.c), 0, n, &queue, nullptr,
                           bytes > 0 ? buffer(device_.workspace(bytes)) : nullptr));
  }

  static void check(clblast::StatusCode status) {
    yoke::opencl::check(static_cast<cl_int>(status), "multiply with CLBlast");
  }

  yoke::opencl::Device& device_;
  device::Buffer<int> mark_;
};

class Module final : public MultiplierModule {
 public:
  std::unique_ptr<Multiplier> make(device::Device& device) override {
    return std::make_unique<Clblast>(device);
  }
};

}  // namespace
}  // namespace yoke::suite::opencl

extern "C" YOKE_API yoke::suite::MultiplierModule* yoke_gemm_v1() {
  static yoke::suite::opencl::Module module;
  return &module;
}
