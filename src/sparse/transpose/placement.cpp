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

/// Scratch brings a job to about this multiple of its input and output.
constexpr double device_bytes_per_byte = 1.7;

/// The faster of the GPU alone and a hybrid run. A job that does not fit is cut into slabs in both.
device::GpuEstimate with_gpu(const Rates& rates, const Load& load, int threads, double capacity) {
  const Load slabs{Route::tensor, load.bytes * (load.route == Route::tensor ? 1 : 4.0 / 3)};
  const double cut = rates.cut_seconds(slabs, threads) * (load.route == Route::tensor ? 1 : 1.5);
  const bool fits = load.bytes * device_bytes_per_byte <= capacity;
  const device::GpuEstimate alone{fits ? rates.gpu_seconds(load, threads)
                                       : cut + rates.gpu_seconds(slabs, threads)};
  if (threads == 1) return alone;

  const double on_gpu = rates.gpu_seconds(slabs, feeding_threads(threads));
  const double on_cpu = rates.cpu_seconds(slabs, threads - feeding_threads(threads));
  const double share = on_cpu / (on_cpu + on_gpu);  // both then finish at the same time
  return std::ranges::min(alone, device::GpuEstimate{cut + share * on_gpu, share}, {},
                          &device::GpuEstimate::seconds);
}

/// Any GPU can take the job in slabs, and the one with the most memory needs the fewest.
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
  if (context.gpu_share()) return as_asked(context, load, *context.gpu_share());
  const ContextState::Placed placed =
      context.request().backend == "auto"
          ? context.place_by_costs(transposition_costs(context, load))
          : ContextState::Placed{context.place({.runs_on_opencl = true}), 1};
  return placed.device.info().is_host() ? Placement{} : Placement{&placed.device, placed.gpu_share};
}

}  // namespace yoke::transpose
