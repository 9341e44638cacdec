#pragma once

#include <any>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "core/ledger.hpp"
#include "core/stopwatch.hpp"
#include "device/backend.hpp"
#include "device/placement.hpp"
#include "yoke/context.hpp"

namespace yoke {

/// The state of a `Context`: it places work on devices, keeps them open, budgets their memory, and
/// carries progress and the ledger to the caller.
class ContextState : public std::enable_shared_from_this<ContextState> {
 public:
  explicit ContextState(ContextOptions options, device::Backend& gpus = device::cuda_backend());

  /// A `Context` that shares this state, which a `shared_ptr` must own.
  Context handle() {
    Context context({.device = "cpu"});
    context.state_ = shared_from_this();
    return context;
  }

  /// The device that was asked for or, under `auto`, the one that suits `work`.
  /// Throws `DeviceError` if a device that was named cannot be used.
  device::Device& place(device::Workload work);

  struct Placed {
    device::Device& device;
    double gpu_share = 0;  ///< of the work
  };

  /// What `auto` takes for a job with these costs. It takes the CPU if the GPU fails to start.
  Placed place_by_costs(device::Costs costs);

  /// The GPU that holds the caller's array, with these of its queues ordered after the caller's
  /// stream. Throws `InputError` if there is none, or if another device was asked for.
  device::Device& place_with(const void* device_array,
                             std::span<const device::Priority> queues = device::priorities);

  /// Throws `InputError` unless that GPU holds a further array of the same call.
  void require_on(const device::Device& gpu, const void* device_array);

  /// A device that the caller has chosen by rules of its own. Throws `DeviceError`.
  device::Device& use(const device::DeviceInfo& device, std::string reason);

  /// If a GPU was asked for by name and is not open, starts it on a thread of its own and has that
  /// call `prepare`. A failure is left for the call that needs the GPU to find again.
  void start_named_gpu(void (*prepare)(device::Device&));

  /// The CPU, for the steps that always run there.
  device::Device& host();

  /// The bytes that a call may allocate on `device`.
  [[nodiscard]] double budget(device::Device& device) const;

  /// Throws `MemoryError`, saying how much `purpose` needs, if `bytes` is over the budget.
  void require_memory(device::Device& device, double bytes, std::string_view purpose) const;

  /// The same for host memory that the memory limit does not cover.
  void require_host_memory(double bytes, std::string_view purpose);

  /// `Device::workspace`, within the budget.
  std::byte* workspace(device::Device& device, Index bytes, std::string_view purpose) const;

  /// `Device::release_kept_memory`, on each device that is open.
  void release_memory();

  /// Where a capability may leave what it needs to repeat its latest calls without placing them.
  /// It is emptied whenever a device is chosen, or memory is released.
  std::any& shortcut() { return shortcut_; }

  void set_stream(void* stream) { options_.stream = stream; }

  /// Tells the caller of `progress`. Throws `Cancelled` if it wants to stop.
  void report(const Progress& progress) const {
    if (options_.progress) ask_to_go_on(progress);
  }

  /// Tells the caller of `progress` until `event` is reached. If the caller wants to stop, drops
  /// the device's work and throws `Cancelled`.
  void await(device::Device& device, const device::Event& event, const Progress& progress) const;

  /// The same, until all that is now on `queue` is done.
  void finish(device::Device& device, device::Queue& queue, const Progress& progress) const {
    await(device, *queue.record(), progress);
  }

  [[nodiscard]] const device::Request& request() const { return request_; }
  [[nodiscard]] const DeviceChoice& last_device() const { return last_device_; }
  [[nodiscard]] std::optional<double> gpu_share() const { return options_.gpu_share; }
  [[nodiscard]] bool has_started_gpu() const { return !gpus_.empty(); }
  [[nodiscard]] double memory_limit() const;
  Ledger& ledger() { return ledger_; }
  const device::Inventory& gpu_inventory();

 private:
  struct Started {
    std::optional<device::Inventory> inventory;
    std::unique_ptr<device::Device> gpu;
  };

  void ask_to_go_on(const Progress& progress) const;
  void adopt_started_gpu();
  device::Device& choose(device::Device& device, std::string reason);
  device::Device& gpu(int index);
  void require_gpu_backend();

  ContextOptions options_;
  device::Request request_;
  device::Backend& gpu_backend_;
  std::optional<device::Inventory> gpu_inventory_;
  std::unique_ptr<device::Device> host_;
  std::map<int, std::unique_ptr<device::Device>> gpus_;
  std::future<Started> starting_;
  double host_bytes_seen_ = 0;  ///< free, when that was last asked
  Stopwatch since_host_seen_;
  Ledger ledger_;
  DeviceChoice last_device_;
  std::any shortcut_;
};

}  // namespace yoke
