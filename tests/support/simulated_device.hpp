#pragma once

#include <map>
#include <random>

#include "device/backend.hpp"
#include "device/task_device.hpp"

namespace yoke::test {

struct Simulation {
  unsigned seed = 1;
  double capacity_bytes = 4e9;
  double peak_flops = 1e13;
  double peak_fp32_flops = 0;
  Index dropped_wait = -1;        ///< the `wait` to ignore, counted from 0
  Index failing_allocation = -1;  ///< the allocation to refuse, counted from 0
};

/// A GPU as its schedules may assume it, and no kinder.
///
/// Its memory starts as NaN, has a capacity, and faults if the host touches it. Nothing runs until
/// the host waits, and then only as far as it must, in a seeded random order that queues and events
/// allow. It runs the CPU's kernels, so a GPU schedule with a missing wait fails on any machine.
class SimulatedDevice final : public device::TaskDevice {
 public:
  explicit SimulatedDevice(const Simulation& simulation);
  ~SimulatedDevice() override;
  SimulatedDevice(const SimulatedDevice&) = delete;
  SimulatedDevice& operator=(const SimulatedDevice&) = delete;

  static device::DeviceInfo describe(const Simulation& simulation);

  [[nodiscard]] const device::DeviceInfo& info() const override { return info_; }
  [[nodiscard]] double available_bytes() override { return info_.memory_bytes - used_bytes_; }
  [[nodiscard]] void* allocate(std::size_t bytes) override;
  void release(void* memory, std::size_t bytes) noexcept override;

  [[nodiscard]] bool holds(const void* pointer) const;
  [[nodiscard]] double used_bytes() const { return used_bytes_; }
  [[nodiscard]] double peak_bytes() const { return peak_bytes_; }
  [[nodiscard]] Index allocations() const { return allocations_; }
  [[nodiscard]] Index waits() const { return waits_; }

 private:
  struct Mapping {
    char* pages;
    std::size_t bytes;  ///< without the guard page that follows
  };

  void on_change() override {}
  bool advance_until(Lock& held, const Condition& done, std::chrono::milliseconds timeout) override;
  bool honour_wait() override { return waits_++ != simulation_.dropped_wait; }

  void protect(int access) const;

  Simulation simulation_;
  device::DeviceInfo info_;
  std::mt19937 random_;
  std::map<const void*, Mapping> mappings_;
  double used_bytes_ = 0;
  double peak_bytes_ = 0;
  Index allocations_ = 0;
  Index waits_ = 0;
};

/// Offers one simulated device as "cuda:0".
class SimulatedBackend final : public device::Backend {
 public:
  explicit SimulatedBackend(const Simulation& simulation = {})
      : simulation_(simulation), inventory_{.devices = {SimulatedDevice::describe(simulation)}} {}

  /// For a machine whose GPUs are missing or broken.
  explicit SimulatedBackend(device::Inventory inventory) : inventory_(std::move(inventory)) {}

  device::Inventory inventory() override {
    ++inventories_;
    return inventory_;
  }
  std::unique_ptr<device::Device> open(int index) override;
  std::optional<int> device_holding(const void* pointer) override;

  /// The device that was opened last.
  [[nodiscard]] SimulatedDevice& device() const { return *device_; }
  [[nodiscard]] int inventories() const { return inventories_; }

 private:
  Simulation simulation_;
  device::Inventory inventory_;
  SimulatedDevice* device_ = nullptr;
  int inventories_ = 0;
};

}  // namespace yoke::test
