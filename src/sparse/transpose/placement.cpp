#include "sparse/transpose/placement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/units.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose {
namespace {

// The model, from the machine of docs/performance.md.
constexpr std::array sorted_bytes_per_thread_second{2.3e9, 1.05e9, 0.7e9};  // by route
constexpr double cut_bytes_per_thread_second = 1.2e9;
constexpr double copied_bytes_per_thread_second = 6e9;
constexpr double bus_bytes_per_second = 28e9;
constexpr double gpu_call_seconds = 3e-4;

/// Shorter work says more about overheads than about rates.
constexpr double min_timed_bytes = 64 * mebibyte;

/// Scratch brings a job to about this multiple of its input and output.
constexpr double device_bytes_per_byte = 1.7;

/// One way to run a job.
struct Option {
  double gpu_share = 0;
  double seconds = 0;
};

/// The better of the GPU alone and both together. What does not fit the GPU must be cut anyway.
Option with_gpu(const Rates& rates, const Load& load, int threads, double capacity) {
  const Load slabs{Route::tensor, load.bytes * (load.route == Route::tensor ? 1 : 4.0 / 3)};
  const double cut = rates.cut_seconds(slabs, threads) * (load.route == Route::tensor ? 1 : 1.5);
  const bool fits = load.bytes * device_bytes_per_byte <= capacity;
  const Option alone{
      1, fits ? rates.gpu_seconds(load, threads) : cut + rates.gpu_seconds(slabs, threads)};
  if (threads == 1) return alone;

  const double on_gpu = rates.gpu_seconds(slabs, feeding_threads(threads));
  const double on_cpu = rates.cpu_seconds(slabs, threads - feeding_threads(threads));
  const double share = on_cpu / (on_cpu + on_gpu);  // with which both finish together
  return std::ranges::min(alone, Option{share, cut + share * on_gpu}, {}, &Option::seconds);
}

const device::DeviceInfo* largest_usable(const device::Inventory& inventory) {
  const device::DeviceInfo* best = nullptr;
  for (const device::DeviceInfo& gpu : inventory.devices) {
    if (gpu.problem.empty() && (best == nullptr || gpu.memory_bytes > best->memory_bytes))
      best = &gpu;
  }
  return best;
}

std::string why_no_gpu(const device::Inventory& inventory) {
  if (inventory.absent()) return "no NVIDIA GPU was found";
  return inventory.devices.empty() ? inventory.problem : inventory.devices.front().problem;
}

Placement on_cpu(ContextState& context, std::string reason) {
  context.use(context.host().info(), std::move(reason));
  return {};
}

Placement as_asked(ContextState& context, double share) {
  if (share == 0) return on_cpu(context, "the GPU was given no share");
  const std::string reason = fmt::format("it was given {:.0f}% of the entries", 100 * share);
  if (context.request().backend == "opencl" && share < 1)
    throw DeviceError("OpenCL cannot share a transposition with the CPU; give it all, or use cuda");
  if (context.request().backend != "auto")
    return {&context.use(context.place({.runs_on_opencl = true}).info(), reason), share};
  const device::DeviceInfo* gpu = largest_usable(context.gpu_inventory());
  if (gpu == nullptr)
    throw DeviceError("cannot give a GPU a share: " + why_no_gpu(context.gpu_inventory()));
  return {&context.use(*gpu, reason), share};
}

Placement by_rates(ContextState& context, const Load& load) {
  const Rates& rates = Rates::of(context);
  const int threads = context.host().info().units;
  const double cpu_seconds = rates.cpu_seconds(load, threads);
  const double start_up = context.has_started_gpu() ? 0 : device::gpu_start_up_seconds;
  if (cpu_seconds < start_up) {  // Even listing the GPUs starts their driver.
    return on_cpu(context, fmt::format("estimated {} here, less than it takes to start a GPU",
                                       format_seconds(cpu_seconds)));
  }
  const device::DeviceInfo* gpu = largest_usable(context.gpu_inventory());
  if (gpu == nullptr) return on_cpu(context, why_no_gpu(context.gpu_inventory()));

  const double capacity = std::min(gpu->memory_bytes, context.memory_limit());
  const Option best = with_gpu(rates, load, threads, capacity);
  const std::string here = format_seconds(cpu_seconds);
  const std::string there = format_seconds(start_up + best.seconds);
  if (cpu_seconds <= start_up + best.seconds) {
    return on_cpu(context, fmt::format("estimated {} here, against {} with the copies to {}", here,
                                       there, gpu->id()));
  }
  try {
    return {
        &context.use(
            *gpu, fmt::format(
                      "estimated {} with {:.0f}% of the entries here, against {} on the CPU alone",
                      there, 100 * best.gpu_share, here)),
        best.gpu_share};
  } catch (const ResourceError& error) {
    return on_cpu(context, error.what());
  }
}

}  // namespace

void MeasuredRate::observe(double seconds, double bytes) {
  if (bytes >= min_timed_bytes) latest_ = {seconds / bytes, latest_[0]};
}

double MeasuredRate::or_else(double modelled) const {
  return latest_[1] > 0 ? std::min(latest_[0], latest_[1]) : modelled;
}

Rates& Rates::of(ContextState& context) {
  return context.host().kernels<Rates>([] { return std::make_unique<Rates>(); });
}

void Rates::observe_cpu(const Load& load, int threads, double seconds) {
  cpu_.at(static_cast<int>(load.route)).observe(seconds * threads, load.bytes);
}

void Rates::observe_gpu(const Load& load, double seconds) {
  gpu_.observe(seconds, load.bytes);
}

void Rates::observe_cut(const Load& load, int threads, double seconds) {
  cut_.observe(seconds * threads, load.bytes);
}

double Rates::cpu_seconds(const Load& load, int threads) const {
  const auto route = static_cast<int>(load.route);
  return load.bytes * cpu_.at(route).or_else(1 / sorted_bytes_per_thread_second.at(route)) /
         threads;
}

double Rates::gpu_seconds(const Load& load, int threads) const {
  const double by_threads = 1 / (threads * copied_bytes_per_thread_second);
  return gpu_call_seconds +
         load.bytes * std::max(gpu_.or_else(1 / bus_bytes_per_second), by_threads);
}

double Rates::cut_seconds(const Load& load, int threads) const {
  return load.bytes * cut_.or_else(1 / cut_bytes_per_thread_second) / threads;
}

Placement place(ContextState& context, const Load& load) {
  if (context.gpu_share()) return as_asked(context, *context.gpu_share());
  if (context.request().backend == "auto") return by_rates(context, load);
  device::Device& named = context.place({.runs_on_opencl = true});
  return named.info().is_host() ? Placement{} : Placement{&named, 1};
}

}  // namespace yoke::transpose
