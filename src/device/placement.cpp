#include "device/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/units.hpp"
#include "yoke/error.hpp"

namespace yoke::device {
namespace {

constexpr double share_of_peak = 0.7;
constexpr double gpu_seconds_per_serial_step = 2.5e-6;
constexpr double bus_bytes_per_second = 10e9;  // from pageable memory

/// Why `gpu` cannot take the work; empty if it can.
std::string obstacle(const Workload& work, const DeviceInfo& gpu, double memory_limit) {
  if (!gpu.problem.empty()) return fmt::format("{} is not usable: {}", gpu.id(), gpu.problem);
  const double capacity = std::min(gpu.memory_bytes, memory_limit);
  if (work.device_bytes <= capacity) return "";
  return fmt::format("the work needs {} on a GPU, and {} offers {}",
                     format_bytes(work.device_bytes), gpu.id(), format_bytes(capacity));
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

double estimate_cpu_seconds(const Workload& work, const DeviceInfo& cpu) {
  return work.flops / (share_of_peak * cpu.peak_flops);
}

double estimate_gpu_seconds(const Workload& work, const DeviceInfo& gpu) {
  return (work.pays_for_start_up ? gpu_start_up_seconds : 0) +
         work.flops / (share_of_peak * gpu.peak_flops) +
         work.serial_steps * gpu_seconds_per_serial_step +
         work.transfer_bytes / bus_bytes_per_second;
}

Decision decide(const Workload& work, const DeviceInfo& cpu, const Inventory& gpus,
                double memory_limit) {
  const DeviceInfo* best = nullptr;
  std::string why_none = gpus.absent() ? "no NVIDIA GPU was found" : gpus.problem;
  for (const DeviceInfo& gpu : gpus.devices) {
    if (std::string why = obstacle(work, gpu, memory_limit); !why.empty()) {
      why_none = std::move(why);
    } else if (best == nullptr || gpu.peak_flops > best->peak_flops) {
      best = &gpu;
    }
  }
  if (best == nullptr) return {.reason = why_none};

  const double on_cpu = estimate_cpu_seconds(work, cpu);
  const double on_gpu = estimate_gpu_seconds(work, *best);
  if (on_gpu < on_cpu) {
    return {best->index, fmt::format("estimated {} here, against {} on the CPU",
                                     format_seconds(on_gpu), format_seconds(on_cpu))};
  }
  const char* cause = best->peak_flops < cpu.peak_flops ? "the GPU is weak in FP64"
                                                        : "the work is too small for a GPU";
  return {.reason = fmt::format("{}: estimated {} here, against {} on {}", cause,
                                format_seconds(on_cpu), format_seconds(on_gpu), best->id())};
}

}  // namespace yoke::device
