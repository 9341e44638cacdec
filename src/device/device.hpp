#pragma once

// What a schedule knows of a device: memory, queues that run in order, and events between them.
// The CPU, each GPU and the tests' simulated device all stand behind these classes.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <utility>

#include "core/matrix.hpp"

namespace yoke::device {

struct DeviceInfo {
  std::string backend;  ///< "cpu", "cuda" or "opencl"
  int index = 0;        ///< among the back end's devices
  std::string name;
  std::string architecture;  ///< "AVX2", "sm_90"; in OpenCL "GPU", "CPU" or "accelerator"
  std::string platform;      ///< OpenCL's
  int platform_index = 0;
  int units = 0;  ///< threads, or multiprocessors
  double memory_bytes = 0;
  double cache_bytes = 0;            ///< of the last level; 0 if unknown
  double peak_flops = 0;             ///< in FP64, from the device's properties
  double peak_fp32_flops = 0;        ///< likewise, of a CUDA device
  double peak_bytes_per_second = 0;  ///< of its memory; 0 if unknown
  std::string problem;               ///< why it cannot be used, and what to do; empty if it can
  std::string uuid;                  ///< of a CUDA device
  std::string pci_address;           ///< of the same, such as "0000:3b:00.0"

  [[nodiscard]] bool is_host() const { return backend == "cpu"; }

  /// Cards that are built for FP64 run it at half the rate of FP32 or more, and others at 1/32 or
  /// less.
  [[nodiscard]] bool is_weak_in_fp64() const { return peak_fp32_flops > 8 * peak_flops; }

  [[nodiscard]] std::string id() const {
    return is_host() ? backend : backend + ':' + std::to_string(index);
  }
};

/// A point in a queue. It is reached when all that was queued before it has finished.
class Event {
 public:
  virtual ~Event() = default;

  /// Blocks until the event is reached or the time is up, and says whether it was reached.
  [[nodiscard]] virtual bool wait_for(std::chrono::milliseconds timeout) const = 0;

  /// The device's time between two events that have both been reached.
  [[nodiscard]] virtual double seconds_since(const Event& earlier) const = 0;
};

using EventPtr = std::shared_ptr<const Event>;

/// A copy of `lines` runs of `line_bytes`, between any two of host and device memory.
struct Copy {
  const void* from = nullptr;
  void* to = nullptr;
  std::size_t line_bytes = 0;
  std::size_t lines = 1;
  std::size_t from_pitch = 0;
  std::size_t to_pitch = 0;

  template <class T>
  static Copy array(const T* from, T* to, Index count) {
    return {from, to, count * sizeof(T)};
  }

  /// Both matrices have the same shape and order.
  template <class From, class T>
  static Copy matrix(MatrixView<From> from, MatrixView<T> to) {
    return {from.data,
            to.data,
            from.line_length() * sizeof(T),
            static_cast<std::size_t>(from.lines()),
            from.stride * sizeof(T),
            to.stride * sizeof(T)};
  }
};

class Staging;

/// Work on one queue runs in order. Queues run side by side, unless events order them.
/// Nothing here waits for the device, except that a copy to or from the host may.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual EventPtr record() = 0;

  /// Holds back the work that is queued next until `event`, of the same device, is reached.
  virtual void wait(const Event& event) = 0;

  /// Holds it back until the caller's own stream has finished what it holds now.
  virtual void follow(void* callers_stream) = 0;

  virtual void copy(const Copy& copy) = 0;
  virtual void fill(void* memory, unsigned char byte, std::size_t bytes) = 0;

  /// A function that queues the same work as `enqueue`, and on a GPU costs the host one call.
  /// `enqueue` may branch out to the device's other queues if it waits for them again, and may not
  /// allocate or wait for the device.
  virtual std::function<void()> record_sequence(std::function<void()> enqueue) { return enqueue; }

  /// The `cudaStream_t` or `cl_command_queue`, or null.
  [[nodiscard]] virtual void* native_handle() const { return nullptr; }

  /// A copy from the host's memory to the device's, with which the host's `threads` may help. No
  /// work that is queued may write its source.
  virtual void upload(const Copy& from_host, int /*threads*/) { copy(from_host); }

  /// The same in the other direction. It may wait for the device, but need not.
  virtual void download(const Copy& to_host, int /*threads*/) { copy(to_host); }

  /// This queue's ring for a transfer of so many bytes. It lasts until the next call.
  [[nodiscard]] Staging& staging(Index bytes);

 private:
  [[nodiscard]] virtual std::shared_ptr<std::byte> pinned(Index bytes);

  std::shared_ptr<Staging> staging_;
};

/// When units come free, they go to the most urgent queue that has work ready.
enum class Priority : std::uint8_t { high, medium, low };
inline constexpr std::array priorities{Priority::high, Priority::medium, Priority::low};
inline constexpr int queue_count = priorities.size();

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  virtual Queue& queue(Priority priority) = 0;

  [[nodiscard]] virtual double available_bytes() = 0;

  /// Uninitialized memory, aligned to 256 bytes. Throws `MemoryError`. `Buffer` is the owner.
  [[nodiscard]] virtual void* allocate(std::size_t bytes) = 0;

  /// Waits for all queues first, so that no work outlives its memory, even on an exception.
  virtual void release(void* memory, std::size_t bytes) noexcept = 0;

  /// Drops what queued work it can, and waits for the rest.
  virtual void abandon() noexcept = 0;

  /// Makes the device current on this thread for a vendor's calls, and undoes that. See `Current`.
  virtual void enter() {}
  virtual void leave() noexcept {}

  /// Marks a span of the host's time for a profiler.
  virtual void begin_range(const char* /*name*/) {}
  virtual void end_range() {}

  /// A capability's kernels for this device, made by `make` on first use and then kept.
  template <class Kernels, class Make>
  Kernels& kernels(Make make) {
    return find_or_make<Kernels>(kernels_, make);
  }

  /// The same for what only saves time. Nothing may refer to it between calls.
  template <class Cache, class Make>
  Cache& cache(Make make) {
    return find_or_make<Cache>(caches_, make);
  }

  /// Scratch that is kept from call to call, for work that takes less time than an allocation. It
  /// lasts until more is asked for, or until anyone budgets the device's memory.
  [[nodiscard]] std::byte* workspace(std::size_t bytes) {
    if (bytes > workspace_bytes_) {
      drop_workspace();
      workspace_ = static_cast<std::byte*>(allocate(bytes));
      workspace_bytes_ = bytes;
    }
    return workspace_;
  }
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }
  void drop_workspace() noexcept {
    if (workspace_ == nullptr) return;
    release(std::exchange(workspace_, nullptr), std::exchange(workspace_bytes_, 0));
  }

  void release_kept_memory() noexcept {
    caches_.clear();
    drop_workspace();
  }

 protected:
  /// Kernels hold memory of the device, so a derived destructor calls this before all else.
  void destroy_kernels() noexcept {
    release_kept_memory();
    kernels_.clear();
  }

 private:
  using ByType = std::map<std::type_index, std::shared_ptr<void>>;

  template <class T, class Make>
  static T& find_or_make(ByType& kept, Make make) {
    std::shared_ptr<void>& slot = kept[typeid(T)];
    if (!slot) slot = std::shared_ptr<T>(make());
    return *static_cast<T*>(slot.get());
  }

  std::byte* workspace_ = nullptr;
  std::size_t workspace_bytes_ = 0;
  ByType kernels_;
  ByType caches_;
};

/// Makes a device current for a scope, and then leaves the caller's own as it was.
class Current {
 public:
  explicit Current(Device& device) : device_(device) { device_.enter(); }
  ~Current() { device_.leave(); }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;

 private:
  Device& device_;
};

}  // namespace yoke::device
