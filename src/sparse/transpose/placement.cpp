#include "sparse/transpose/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/units.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose {
namespace {

// The model, from the machine of docs/performance.md.
constexpr std::array sorted_bytes_per_thread_second{2.3e9, 1.05e9, 0.7e9};  // by route
constexpr double copied_bytes_per_thread_second = 5e9;
constexpr double picked_bytes_per_thread_second = 1.6e9;  // of the input
constexpr double bus_bytes_per_second = 42e9;
/// Of what an upload of all the entries takes.
constexpr double scan_share = 0.6;
constexpr double gpu_call_seconds = 3e-4;

/// Scratch brings a job to about this multiple of its input and output.
constexpr double device_bytes_per_byte = 1.7;

/// The faster of the GPU alone and a hybrid run. For each further part of a job that does not fit,
/// the input is read again.
device::GpuEstimate with_gpu(const Rates& rates, const Load& load, int threads, double capacity) {
  const double whole =
      std::min(rates.gpu_seconds(load, threads), rates.packed_seconds(load, threads));
  const double parts = std::ceil(load.bytes * device_bytes_per_byte / capacity);
  const device::GpuEstimate alone{whole * (1 + (parts - 1) * scan_share / 2)};
  if (threads == 1 || parts > 1) return alone;

  const SharedSeconds shared = rates.shared_seconds(load, threads);
  const double share = shared.cpu / (shared.cpu + shared.gpu);  // both then finish at the same time
  return std::ranges::min(alone, device::GpuEstimate{shared.upload + share * shared.gpu, share}, {},
                          &device::GpuEstimate::seconds);
}

/// Any GPU can take the job in parts, and the one with the most memory needs the fewest.
device::Costs transposition_costs(ContextState& context, const Load& load) {
  const Rates& rates = Rates::of(context);
  const int threads = context.host().info().units;
  const double cpu_seconds = rates.cpu_seconds(load, threads);
  const auto on_gpu = [&rates, load, threads,
                       limit = context.memory_limit()](const device::DeviceInfo& gpu) {
    return with_gpu(rates, load, threads, std::min(gpu.memory_bytes, limit));
  };
  const auto explain = [cpu_seconds](const device::DeviceInfo& gpu,
                                     const device::GpuEstimate& estimate, bool is_chosen) {
    const std::string cpu_time = format_seconds(cpu_seconds);
    const std::string gpu_time = format_seconds(estimate.seconds);
    if (is_chosen) {
      return fmt::format(
          "estimated {} with {:.0f}% of the entries here, against {} on the CPU alone", gpu_time,
          100 * estimate.share, cpu_time);
    }
    return fmt::format("estimated {} here, against {} with the copies to {}", cpu_time, gpu_time,
                       gpu.id());
  };
  return {.cpu_seconds = cpu_seconds,
          .on_gpu = on_gpu,
          .explain = explain,
          .ranked_by = &device::DeviceInfo::memory_bytes};
}

Placement as_asked(ContextState& context, const Load& load, double share) {
  if (share == 0) {
    context.use(context.host().info(), "the GPU was given no share");
    return {};
  }
  const std::string reason = fmt::format("it was given {:.0f}% of the entries", 100 * share);
  if (context.request().backend == "opencl" && share < 1)
    throw DeviceError("OpenCL cannot share a transposition with the CPU; give it all, or use cuda");
  if (context.request().backend != "auto")
    return {&context.use(context.place({.runs_on_opencl = true}).info(), reason), share};
  const auto [gpu, why_none] =
      best_gpu(transposition_costs(context, load), context.gpu_inventory(), context.memory_limit());
  if (gpu == nullptr) throw DeviceError("cannot give a GPU a share: " + why_none);
  return {&context.use(*gpu, reason), share};
}

}  // namespace

Rates& Rates::of(ContextState& context) {
  return context.host().kernels<Rates>([] { return std::make_unique<Rates>(); });
}

void Rates::observe_cpu(const Load& load, int threads, double seconds) {
  cpu_.at(static_cast<int>(load.route)).observe(seconds * threads, load.bytes);
}

void Rates::observe_gpu(const Load& load, double seconds) {
  gpu_.observe(seconds, load.bytes);
}

void Rates::observe_packed(const Load& load, double seconds) {
  packed_.observe(seconds, std::midpoint(load.bytes, load.packed_bytes));
}

void Rates::observe_shared(const Load& load, double gpu_share, const SharedSeconds& seconds) {
  auto& [upload, gpu, cpu] = shared_.at(static_cast<int>(load.route));
  upload.observe(seconds.upload, load.bytes);
  gpu.observe(seconds.gpu, gpu_share * load.bytes);
  cpu.observe(seconds.cpu, (1 - gpu_share) * load.bytes);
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

/// The threads still read and write the user's arrays whole, so only half of the time shrinks.
double Rates::packed_seconds(const Load& load, int threads) const {
  if (load.packed_bytes >= load.bytes) return std::numeric_limits<double>::infinity();
  constexpr double for_packing = 1.05;
  return std::midpoint(load.bytes, load.packed_bytes) *
         packed_.or_else(for_packing * gpu_seconds(load, threads) / load.bytes);
}

SharedSeconds Rates::shared_seconds(const Load& load, int threads) const {
  const auto& [upload, gpu, cpu] = shared_.at(static_cast<int>(load.route));
  const auto seconds = [&](const device::MeasuredRate& rate, double modelled) {
    return rate.or_else(modelled / load.bytes) * load.bytes;
  };
  const int feeders = feeding_threads(threads);
  return {seconds(upload, std::max(0.43 * gpu_seconds(load, threads),
                                   load.bytes / 2 / (threads * picked_bytes_per_thread_second))),
          seconds(gpu, 0.53 * gpu_seconds(load, feeders)),
          seconds(cpu, cpu_seconds(load, threads - feeders))};
}

Placement place(ContextState& context, const Load& load) {
  if (context.gpu_share()) return as_asked(context, load, *context.gpu_share());
  if (context.request().backend != "auto") {
    device::Device& named = context.place({.runs_on_opencl = true});
    return named.info().is_host() ? Placement{} : Placement{&named, 1};
  }
  const ContextState::Placed placed = context.place_by_costs(transposition_costs(context, load));
  if (placed.device.info().is_host()) return {};
  const Rates& rates = Rates::of(context);
  const int threads = context.host().info().units;
  return {&placed.device, placed.gpu_share,
          rates.packed_seconds(load, threads) < rates.gpu_seconds(load, threads)};
}

}  // namespace yoke::transpose
