#pragma once

// The vendors' libraries, as routes to measure beside the shared kernels. Each is in a module of
// its own, and only queues its work.

#include <cstdint>
#include <memory>

#include "device/device.hpp"
#include "device/module.hpp"

namespace yoke::suite {

/// CUB, and the little else that only CUDA has. Scratch comes from the device's workspace.
class Primitives {
 public:
  static constexpr const char* entry = "yoke_primitives_v1";
  static Primitives& load() { return device::load_module<Primitives>("cub"); }

  struct Place {
    device::Device& device;
    device::Queue& queue;
  };

  virtual ~Primitives() = default;

  virtual void sum(Place at, const float* values, float* total, Index count) = 0;
  virtual void sum(Place at, const double* values, double* total, Index count) = 0;
  virtual void scan(Place at, const float* values, float* sums, Index count) = 0;
  virtual void scan(Place at, const double* values, double* sums, Index count) = 0;
  virtual void sort(Place at, const std::uint32_t* keys, const std::uint32_t* values,
                    std::uint32_t* sorted_keys, std::uint32_t* sorted_values, Index count) = 0;

  /// Lets copies from `device` go straight to that GPU, for this process. False if they cannot.
  virtual bool link(device::Device& device, int peer) = 0;
};

/// The type of a product's factors. The result is double for fp64, a 32-bit integer for int8, and
/// otherwise float.
enum class Factors : std::uint8_t { fp64, fp32, tf32, fp16, bf16, int8 };

/// C = A B, with either factor transposed, for matrices of order n that are stored by columns.
struct Product {
  Factors factors = Factors::fp32;
  Index n = 0;
  bool transposes_a = false;
  bool transposes_b = false;
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
};

class Multiplier {
 public:
  virtual ~Multiplier() = default;
  [[nodiscard]] virtual const char* name() const = 0;
  virtual void multiply(device::Queue& queue, const Product& product) = 0;
};

/// What the module `gemm-<back end>` provides.
class MultiplierModule {
 public:
  static constexpr const char* entry = "yoke_gemm_v1";

  virtual ~MultiplierModule() = default;
  [[nodiscard]] virtual std::unique_ptr<Multiplier> make(device::Device& device) = 0;
};

}  // namespace yoke::suite
