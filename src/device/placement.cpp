#include "device/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/units.hpp"
#include "yoke/error.hpp"

namespace yoke::device {
namespace {

constexpr double gpu_start_up_seconds = 0.3;
constexpr double share_of_peak = 0.7;
constexpr double gpu_seconds_per_serial_step = 2.5e-6;
constexpr double bus_bytes_per_second = 10e9;  // from pageable memory

/// The time of shorter work is mostly overhead.
constexpr double min_timed_bytes = 64 * mebibyte;

/// Why `gpu` cannot take the work; empty if it can.
std::string obstacle(double device_bytes, const DeviceInfo& gpu, double memory_limit) {
  if (!gpu.problem.empty()) return fmt::format("{} is not usable: {}", gpu.id(), gpu.problem);
  const double capacity = std::min(gpu.memory_bytes, memory_limit);
  if (device_bytes <= capacity) return "";
  return fmt::format("the work needs {} on a GPU, and {} offers {}", format_bytes(device_bytes),
                     gpu.id(), format_bytes(capacity));
}

bool takes_fp32(const Workload& work, const DeviceInfo& gpu) {
  return work.fp32_flops > 0 && gpu.is_weak_in_fp64();
}

}  // namespace

Request Request::parse(std::string_view text) {
  const std::size_t colon = text.find(':');
  Request request{.backend = std::string(text.substr(0, colon))};
  for (char& c : request.backend)
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const bool numbered = request.backend == "cuda" || request.backend == "opencl";
  if (colon == std::string_view::npos) {
    if (numbered || request.backend == "auto" || request.backend == "cpu") return request;
  } else if (numbered) {
    int index = -1;
    const char* const last = text.data() + text.size();
    if (std::from_chars(text.data() + colon + 1, last, index).ptr == last && index >= 0) {
      request.index = index;
      return request;
    }
  }
  throw InputError(
      fmt::format("'{}' is not a device; use auto, cpu, cuda[:N] or opencl[:N]", text));
}

void MeasuredRate::observe(double seconds, double bytes) {
  if (bytes >= min_timed_bytes) latest_ = {seconds / bytes, latest_[0]};
}

double MeasuredRate::or_else(double modelled) const {
  return latest_[1] > 0 ? std::min(latest_[0], latest_[1]) : modelled;
}

bool Costs::ends_before_a_gpu_starts() const {
  return pays_for_start_up && cpu_seconds < gpu_start_up_seconds;
}

Costs costs_of(const Workload& work, const DeviceInfo& cpu) {
  const double cpu_seconds = work.flops / (share_of_peak * cpu.peak_flops);
  const auto on_gpu = [work](const DeviceInfo& gpu) {
    const double seconds_at_peak =
        takes_fp32(work, gpu) ? work.fp32_flops / gpu.peak_fp32_flops : work.flops / gpu.peak_flops;
    return GpuEstimate{seconds_at_peak / share_of_peak +
                       work.serial_steps * gpu_seconds_per_serial_step +
                       work.transfer_bytes / bus_bytes_per_second};
  };
  const auto explain = [work, cpu_seconds, cpu_peak = cpu.peak_flops](
                           const DeviceInfo& gpu, const GpuEstimate& estimate, bool is_chosen) {
    const std::string cpu_time = format_seconds(cpu_seconds);
    const std::string gpu_time = format_seconds(estimate.seconds);
    if (is_chosen)
      return fmt::format("estimated {} here, against {} on the CPU", gpu_time, cpu_time);
    const char* cause = gpu.peak_flops < cpu_peak && !takes_fp32(work, gpu)
                            ? "the GPU is weak in FP64"
                            : "the work is too small for a GPU";
    return fmt::format("{}: estimated {} here, against {} on {}", cause, cpu_time, gpu_time,
                       gpu.id());
  };
  return {.cpu_seconds = cpu_seconds,
          .on_gpu = on_gpu,
          .explain = explain,
          .device_bytes = work.device_bytes,
          .pays_for_start_up = work.pays_for_start_up};
}

BestGpu best_gpu(const Costs& costs, const Inventory& gpus, double memory_limit) {
  BestGpu best{.why_none = gpus.absent() ? "no NVIDIA GPU was found" : gpus.problem};
  for (const DeviceInfo& gpu : gpus.devices) {
    if (std::string why = obstacle(costs.device_bytes, gpu, memory_limit); !why.empty()) {
      best.why_none = std::move(why);
    } else if (best.gpu == nullptr || gpu.*costs.ranked_by > best.gpu->*costs.ranked_by) {
      best.gpu = &gpu;
    }
  }
  return best;
}

Decision decide(const Costs& costs, const Inventory& gpus, double memory_limit) {
  const auto [gpu, why_none] = best_gpu(costs, gpus, memory_limit);
  if (gpu == nullptr) return {.reason = why_none};

  GpuEstimate estimate = costs.on_gpu(*gpu);
  if (costs.pays_for_start_up) estimate.seconds += gpu_start_up_seconds;
  const bool is_chosen = estimate.seconds < costs.cpu_seconds;
  return {.gpu = is_chosen ? std::optional(gpu->index) : std::nullopt,
          .reason = costs.explain(*gpu, estimate, is_chosen),
          .on_gpu = estimate};
}

}  // namespace yoke::device
