#include "support/simulated_device.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "support/plain_kernels.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

Index page_bytes() {
  return sysconf(_SC_PAGESIZE);
}

}  // namespace

SimulatedDevice::SimulatedDevice(const Simulation& simulation)
    : simulation_(simulation), info_(describe(simulation)), random_(simulation.seed) {
  sparse::gpu::install_plain_kernels(*this);
  transpose::gpu::install_plain_kernels(*this);
}

SimulatedDevice::~SimulatedDevice() {
  destroy_kernels();
}

device::DeviceInfo SimulatedDevice::describe(const Simulation& simulation) {
  return {.backend = "cuda",
          .name = "simulated GPU",
          .units = 4,
          .memory_bytes = simulation.capacity_bytes,
          .peak_flops = simulation.peak_flops,
          .peak_fp32_flops = simulation.peak_fp32_flops};
}

void* SimulatedDevice::allocate(std::size_t bytes) {
  if (allocations_++ == simulation_.failing_allocation ||
      static_cast<double>(bytes) > available_bytes()) {
    throw MemoryError("the simulated device is out of memory");
  }
  used_bytes_ += static_cast<double>(bytes);
  peak_bytes_ = std::max(peak_bytes_, used_bytes_);

  // The array ends as near to a guard page as its alignment allows.
  const auto aligned = static_cast<std::size_t>(round_up(static_cast<Index>(bytes), 256));
  const auto mapped = static_cast<std::size_t>(round_up(static_cast<Index>(aligned), page_bytes()));
  auto* const pages = static_cast<char*>(
      mmap(nullptr, mapped + page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages, mapped, PROT_READ | PROT_WRITE);
  std::memset(pages, 0xff, mapped);
  mprotect(pages, mapped, PROT_NONE);
  char* const memory = pages + mapped - aligned;
  mappings_[memory] = {pages, mapped};
  return memory;
}

void SimulatedDevice::release(void* memory, std::size_t bytes) noexcept {
  wait_until_idle();
  const Mapping mapping = mappings_.extract(memory).mapped();
  munmap(mapping.pages, mapping.bytes + page_bytes());
  used_bytes_ -= static_cast<double>(bytes);
}

bool SimulatedDevice::holds(const void* pointer) const {
  const auto after = mappings_.upper_bound(pointer);
  if (after == mappings_.begin()) return false;
  const Mapping& mapping = std::prev(after)->second;
  return pointer < mapping.pages + mapping.bytes;
}

bool SimulatedDevice::advance_until(Lock& held, const Condition& done,
                                    std::chrono::milliseconds timeout) {
  if (timeout.count() == 0 || done()) return done();
  protect(PROT_READ | PROT_WRITE);
  // With equal chances the queues would keep pace with each other, and hide most races. So for a
  // while some race ahead and others starve.
  std::vector<double> eagerness(device::queue_count);
  for (Index tiles = 0; !done(); ++tiles) {
    if (tiles % 256 == 0) {
      for (double& weight : eagerness) weight = std::pow(1000.0, random_() % 3);
    }
    std::vector<double> chances = eagerness;
    for (int queue = 0; queue < device::queue_count; ++queue) {
      if (ready_tiles(queue) == 0) chances[queue] = 0;
    }
    run_tile(std::discrete_distribution<int>(chances.begin(), chances.end())(random_), held);
  }
  protect(PROT_NONE);
  return true;
}

void SimulatedDevice::protect(int access) const {
  for (const auto& [memory, mapping] : mappings_) mprotect(mapping.pages, mapping.bytes, access);
}

std::unique_ptr<device::Device> SimulatedBackend::open(int /*index*/) {
  auto device = std::make_unique<SimulatedDevice>(simulation_);
  device_ = device.get();
  return device;
}

std::optional<int> SimulatedBackend::device_holding(const void* pointer) {
  return device_ != nullptr && device_->holds(pointer) ? std::optional(0) : std::nullopt;
}

}  // namespace yoke::test
