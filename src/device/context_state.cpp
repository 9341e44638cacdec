#include "device/context_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "core/host_limits.hpp"
#include "core/pages.hpp"
#include "core/units.hpp"
#include "device/host_device.hpp"
#include "yoke/error.hpp"

namespace yoke {
namespace {

using device::Device;

/// Asking what is free takes longer than a job of this size does.
constexpr double surely_free_bytes = 8 * mebibyte;

device::Request requested_device(const std::string& option) {
  if (!option.empty()) return device::Request::parse(option);
  const char* variable = std::getenv("YOKE_DEVICE");
  try {
    return device::Request::parse(variable != nullptr && *variable != '\0' ? variable : "auto");
  } catch (const InputError& error) {
    throw InputError(fmt::format("YOKE_DEVICE: {}", error.what()));
  }
}

}  // namespace

ContextState::ContextState(ContextOptions options, device::Backend& gpus)
    : options_(std::move(options)),
      request_(requested_device(options_.device)),
      gpu_backend_(request_.backend == "opencl" ? device::opencl_backend() : gpus) {
  if (options_.threads < 0 || options_.threads > max_threads) {
    throw InputError(fmt::format("the number of threads is {}; it must be from 1 to {}",
                                 options_.threads, max_threads));
  }
  const double share = options_.gpu_share.value_or(0);
  if (!(share >= 0 && share <= 1)) {
    throw InputError(
        fmt::format("the GPU's share of the work is {}; it must be from 0 to 1", share));
  }
  if (share > 0 && request_.backend == "cpu") {
    throw InputError("the GPU is given a share of the work, but the device is the CPU");
  }
}

Device& ContextState::place(device::Workload work) {
  if (request_.backend == "cpu") return choose(host(), "asked for by name");
  if (request_.backend == "opencl" && !work.runs_on_opencl) {
    throw DeviceError(
        "this work has no OpenCL kernels; use cpu or cuda. OpenCL runs the benchmark suite, "
        "transposition, and FFTs whose lengths are powers of two");
  }
  if (request_.backend != "auto")
    return choose(gpu(request_.index.value_or(0)), "asked for by name");

  return place_by_costs(costs_of(work, host().info())).device;
}

ContextState::Placed ContextState::place_by_costs(device::Costs costs) {
  costs.pays_for_start_up = costs.pays_for_start_up && !has_started_gpu();
  if (costs.ends_before_a_gpu_starts()) {
    return {choose(host(), fmt::format("estimated {} here, less than it takes to start a GPU",
                                       format_seconds(costs.cpu_seconds)))};
  }

  // Only a GPU that has started tells its free memory. If that is too little, decide again.
  std::optional<device::Inventory> measured;
  while (true) {
    const device::Decision decision =
        decide(costs, measured ? *measured : gpu_inventory(), memory_limit());
    if (!decision.gpu) return {choose(host(), decision.reason)};
    try {
      Device& chosen = gpu(*decision.gpu);
      const auto kept = static_cast<double>(chosen.workspace_bytes());
      const double free = costs.device_bytes <= kept + surely_free_bytes
                              ? costs.device_bytes
                              : kept + chosen.available_bytes();
      if (costs.device_bytes <= free)
        return {choose(chosen, decision.reason), decision.on_gpu.share};
      if (!measured) measured = gpu_inventory();
      measured->devices[*decision.gpu].memory_bytes = free;
    } catch (const ResourceError& error) {
      return {choose(host(), error.what())};
    }
  }
}

Device& ContextState::place_with(const void* device_array,
                                 std::span<const device::Priority> queues) {
  if (request_.backend == "cpu") {
    throw InputError("an array is in device memory, but the context's device is the CPU");
  }
  if (request_.backend == "opencl") throw InputError("OpenCL takes only arrays on the host");
  require_gpu_backend();

  const std::optional<int> holder = gpu_backend_.device_holding(device_array);
  if (!holder) throw InputError("an array is marked as device memory, but no GPU holds it");
  if (request_.index.value_or(*holder) != *holder) {
    throw InputError(fmt::format("an array is on cuda:{}, but the context's device is cuda:{}",
                                 *holder, request_.index.value_or(0)));
  }
  Device& device = gpu(*holder);
  for (const device::Priority priority : queues) {
    device.queue(priority).follow(options_.stream);
  }
  return choose(device, "the data is in its memory");
}

void ContextState::require_on(const Device& gpu, const void* device_array) {
  if (gpu_backend_.device_holding(device_array) == gpu.info().index) return;
  throw InputError(fmt::format("one array is on {}, but another is not", gpu.info().id()));
}

Device& ContextState::use(const device::DeviceInfo& device, std::string reason) {
  return choose(device.is_host() ? host() : gpu(device.index), std::move(reason));
}

void ContextState::start_named_gpu(void (*prepare)(Device&)) {
  if (request_.backend != "cuda" || !gpus_.empty() || starting_.valid()) return;
  const auto start = [&backend = gpu_backend_, index = request_.index.value_or(0),
                      known = gpu_inventory_, prepare] {
    Started started;
    try {
      started.inventory = known ? *known : backend.inventory();
      const std::vector<device::DeviceInfo>& found = started.inventory->devices;
      if (index >= std::ssize(found) || !found[index].problem.empty()) return started;
      started.gpu = backend.open(index);
      prepare(*started.gpu);
    } catch (const std::exception&) {
      // It happens again on the caller's thread, which reports it.
    }
    return started;
  };
  starting_ = std::async(std::launch::async | std::launch::deferred, start);
}

void ContextState::adopt_started_gpu() {
  if (!starting_.valid()) return;
  Started started = starting_.get();
  if (!gpu_inventory_) gpu_inventory_ = std::move(started.inventory);
  if (started.gpu) gpus_.emplace(request_.index.value_or(0), std::move(started.gpu));
}

Device& ContextState::host() {
  if (!host_) {
    host_ = std::make_unique<device::HostDevice>(options_.threads > 0 ? options_.threads
                                                                      : default_thread_count());
  }
  return *host_;
}

double ContextState::budget(Device& device) const {
  device.drop_workspace();
  return std::min(device.available_bytes(), memory_limit());
}

void ContextState::require_memory(Device& device, double bytes, std::string_view purpose) const {
  if (bytes <= std::min(surely_free_bytes, memory_limit())) return;
  const double allowed = budget(device);
  if (bytes <= allowed) return;
  throw MemoryError(fmt::format(
      "{} needs {} on {}, but {} {}", purpose, format_bytes(bytes), device.info().id(),
      allowed == memory_limit() ? "the limit is" : "there is only", format_bytes(allowed)));
}

std::byte* ContextState::workspace(Device& device, Index bytes, std::string_view purpose) const {
  if (std::cmp_greater(bytes, device.workspace_bytes())) {
    require_memory(device, static_cast<double>(bytes), purpose);
  }
  return device.workspace(bytes);
}

void ContextState::release_memory() {
  shortcut_.reset();
  if (host_) host_->release_kept_memory();
  for (const auto& [index, gpu] : gpus_) gpu->release_kept_memory();
  release_kept_pages();
}

void ContextState::require_host_memory(double bytes, std::string_view purpose) {
  if (bytes <= surely_free_bytes) return;
  // Skip the query for requests under 1/32 of the memory that was free in the last second.
  if (bytes <= host_bytes_seen_ / 32 && since_host_seen_.seconds() < 1) return;
  const double available = host_bytes_seen_ = host().available_bytes();
  since_host_seen_ = {};
  if (bytes <= available) return;
  throw MemoryError(fmt::format("{} needs {} on the host, but there is only {}", purpose,
                                format_bytes(bytes), format_bytes(available)));
}

void ContextState::ask_to_go_on(const Progress& progress) const {
  if (!options_.progress(progress)) throw Cancelled();
}

void ContextState::await(Device& device, const device::Event& event,
                         const Progress& progress) const {
  try {
    for (bool reached = false; !reached;) {
      report(progress);
      reached = event.wait_for(std::chrono::milliseconds(100));
    }
  } catch (...) {
    device.abandon();
    throw;
  }
}

const device::Inventory& ContextState::gpu_inventory() {
  adopt_started_gpu();
  if (!gpu_inventory_) gpu_inventory_ = gpu_backend_.inventory();
  return *gpu_inventory_;
}

Device& ContextState::choose(Device& device, std::string reason) {
  const device::DeviceInfo& info = device.info();
  last_device_ = {info.backend, info.id(), info.name, std::move(reason)};
  shortcut_.reset();
  return device;
}

void ContextState::require_gpu_backend() {
  if (!gpu_inventory().devices.empty()) return;
  throw DeviceError(fmt::format("cannot use {}: {}",
                                request_.backend == "opencl" ? "OpenCL" : "CUDA",
                                gpu_inventory().problem));
}

Device& ContextState::gpu(int index) {
  adopt_started_gpu();
  if (gpus_.contains(index)) return *gpus_.at(index);
  require_gpu_backend();
  const std::vector<device::DeviceInfo>& found = gpu_inventory().devices;
  if (index >= std::ssize(found)) {
    throw DeviceError(fmt::format("there is no {}:{}; the last is {} (see `yoke devices`)",
                                  found.back().backend, index, found.back().id()));
  }
  if (!found[index].problem.empty()) {
    throw DeviceError(fmt::format("cannot use {}: {}", found[index].id(), found[index].problem));
  }
  return *gpus_.emplace(index, gpu_backend_.open(index)).first->second;
}

double ContextState::memory_limit() const {
  return options_.memory_limit > 0 ? static_cast<double>(options_.memory_limit)
                                   : std::numeric_limits<double>::infinity();
}

}  // namespace yoke
