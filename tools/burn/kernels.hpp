#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "burn/pattern.hpp"
#include "device/context_state.hpp"
#include "device/program.hpp"
#include "fft/problem.hpp"
#include "suite/vendor.hpp"

namespace yoke::burn {

/// What one comparison found. It starts as zeros. kernels.cl has the same layout.
struct Tally {
  std::uint32_t wrong_words = 0;
  std::uint32_t index = 0;  ///< of one of them
  Word found = 0;
  Word expected = 0;
};

/// Entry `index` of an array of tallies, which OpenCL cannot be given as one pointer.
struct TallySlot {
  Tally* tallies = nullptr;
  Index index = 0;
};

/// An array in the device's memory. The count is even, and below 2^32.
struct Words {
  Word* data = nullptr;
  Index count = 0;
};

/// `compare` corrupts one word in this many.
inline constexpr Index spoiling_stride = 1024;

/// Queues a batch of transforms, from one array to another or to itself.
using Transform = std::function<void(const Word* input, Word* output)>;

/// All that a burn asks of a device. Each call puts work on `queue()` and returns.
class Kernels {
 public:
  explicit Kernels(device::Device& device) : device_(device) {}
  virtual ~Kernels() = default;

  [[nodiscard]] device::Device& device() const { return device_; }
  [[nodiscard]] device::Queue& queue() const { return device_.queue(device::Priority::low); }

  /// words[k] = pattern(pass, address + k)
  virtual void write_pattern(Words words, Index address, Index pass) = 0;

  /// Tallies the words that differ from the pattern of `pass`, and writes that of the next pass.
  virtual void advance_pattern(Words words, Index address, Index pass, TallySlot slot) = 0;

  /// Tallies the words that differ from `expected`. It then corrupts some of `found`, so that a
  /// stale result cannot pass if the work did not run.
  virtual void compare(Words found, const Word* expected, TallySlot slot) = 0;

  virtual void flip(Word* words, Index index, Word bits) = 0;

  [[nodiscard]] virtual bool has_doubles() const = 0;
  [[nodiscard]] virtual bool has_tensor_cores() const = 0;
  virtual void multiply(const suite::Product& product) = 0;

  /// `problem` is complex and in double precision, with one axis and one dimension of batch.
  [[nodiscard]] virtual Transform plan(const fft::Problem& problem) = 0;

  /// Pinned host memory, for asynchronous copies.
  [[nodiscard]] virtual std::shared_ptr<std::byte> pinned(std::size_t bytes) = 0;

 private:
  device::Device& device_;
};

/// For the CPU, and the simulated device.
std::unique_ptr<Kernels> make_host_kernels(device::Device& device);

/// What `make_gpu_kernels` compiles.
device::Source gpu_source();

/// For CUDA and OpenCL. Throws `DeviceError`.
std::unique_ptr<Kernels> make_gpu_kernels(ContextState& context, device::Device& device);

}  // namespace yoke::burn
