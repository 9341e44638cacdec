// NVIDIA's management library, which comes with the driver. Its few getters are declared here, so
// that a build needs neither its header nor CUDA.

#include <dlfcn.h>

#include <array>

#include "telemetry/sensors.hpp"

namespace yoke::telemetry {
namespace {

using Handle = void*;
using Counter = unsigned long long;

// From nvml.h.
constexpr int success = 0;
constexpr int insufficient_size = 7;
constexpr int function_not_found = 13;
constexpr int gpu_temperature = 0;
constexpr int slowdown_threshold = 1;
constexpr int multiprocessor_clock = 1;
constexpr int memory_clock = 2;
constexpr int corrected = 0;
constexpr int uncorrected = 1;
constexpr int since_driver_load = 0;
constexpr unsigned max_nvlinks = 36;
constexpr unsigned nvlink_switch = 2;

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

/// The second version, in which `used` leaves out what the driver reserves.
struct Memory {
  unsigned version = sizeof(Memory) | 2U << 24;
  Counter total;
  Counter reserved;
  Counter free;
  Counter used;
};

Throttles throttles_of(Counter reasons) {
  const auto any_of = [&](Counter bits) { return (reasons & bits) != 0; };
  const bool thermal = any_of(0x20 | 0x40);
  // 0x08 is any slowdown by the hardware, for heat too.
  return {.power_cap = any_of(0x04),
          .thermal = thermal,
          .hardware = any_of(0x80) || (any_of(0x08) && !thermal),
          .clock_setting = any_of(0x02)};
}

class Library {
 public:
  /// It is never shut down or unloaded, like CUDA itself.
  explicit Library(const std::string& file) : library_(dlopen(file.c_str(), RTLD_NOW)) {
    if (call("nvmlInit_v2") != success) library_ = nullptr;
  }

  /// The arguments must have exactly the types of the function's parameters.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* const function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (function == nullptr) return function_not_found;
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

  /// For a getter whose last parameter receives a `T`.
  template <class T = unsigned, class... Arguments>
  std::optional<T> get(const char* name, Arguments... arguments) const {
    T value{};
    return call(name, arguments..., &value) == success ? std::optional(value) : std::nullopt;
  }

  template <class... Arguments>
  std::string text(const char* name, Arguments... arguments) const {
    std::array<char, 128> buffer{};
    const unsigned length = buffer.size() - 1;
    return call(name, arguments..., buffer.data(), length) == success ? buffer.data() : "";
  }

 private:
  void* library_;
};

template <class T>
std::optional<double> scaled(std::optional<T> value, double factor = 1) {
  return value ? std::optional(static_cast<double>(*value) * factor) : std::nullopt;
}

class NvmlSensors final : public Sensors {
 public:
  /// `part` is the card itself, or our slice of it.
  NvmlSensors(Library nvml, Handle card, Handle part) : nvml_(nvml), card_(card), part_(part) {}

  Nameplate nameplate() override {
    return {
        .firmware = nvml_.text("nvmlDeviceGetVbiosVersion", card_),
        .serial = nvml_.text("nvmlDeviceGetSerial", card_),
        .driver = nvml_.text("nvmlSystemGetDriverVersion"),
        .is_slice = is_slice(),
        .power_limit_watts = watts("nvmlDeviceGetEnforcedPowerLimit"),
        .default_power_limit_watts = watts("nvmlDeviceGetPowerManagementDefaultLimit"),
        .max_clock_mhz = number("nvmlDeviceGetMaxClockInfo", multiprocessor_clock),
        .slowdown_celsius = number("nvmlDeviceGetTemperatureThreshold", slowdown_threshold),
        .best_link = link("nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth"),
        .switched_nvlinks = switched_nvlinks()};
  }

  Sample sample() override {
    Sample now{
        .celsius = number("nvmlDeviceGetTemperature", gpu_temperature),
        .watts = watts("nvmlDeviceGetPowerUsage"),
        .joules = joules(),
        .clock_mhz = number("nvmlDeviceGetClockInfo", multiprocessor_clock),
        .memory_clock_mhz = number("nvmlDeviceGetClockInfo", memory_clock),
        .throttles = throttles(),
        .corrected_errors = errors(corrected),
        .uncorrected_errors = errors(uncorrected),
        .link = link("nvmlDeviceGetCurrPcieLinkGeneration", "nvmlDeviceGetCurrPcieLinkWidth"),
        .processes = processes()};
    if (const auto busy = nvml_.get<Utilization>("nvmlDeviceGetUtilizationRates", part_)) {
      now.utilization = busy->gpu / 100.0;
    }
    if (const auto memory = nvml_.get<Memory>("nvmlDeviceGetMemoryInfo_v2", part_)) {
      now.used_bytes = static_cast<double>(memory->used);
    }
    return now;
  }

  std::optional<double> joules() override {
    if (is_slice()) return std::nullopt;  // the counter includes the other slices
    return scaled(nvml_.get<Counter>("nvmlDeviceGetTotalEnergyConsumption", card_), 1e-3);
  }

 private:
  [[nodiscard]] bool is_slice() const { return part_ != card_; }

  [[nodiscard]] std::optional<double> number(const char* getter, int which) const {
    return scaled(nvml_.get(getter, card_, which));
  }

  [[nodiscard]] std::optional<double> watts(const char* getter) const {
    return scaled(nvml_.get(getter, card_), 1e-3);
  }

  [[nodiscard]] std::optional<std::int64_t> errors(int kind) const {
    return nvml_.get<Counter>("nvmlDeviceGetTotalEccErrors", card_, kind, since_driver_load);
  }

  [[nodiscard]] std::optional<PcieLink> link(const char* generation, const char* width) const {
    const PcieLink found{static_cast<int>(nvml_.get(generation, card_).value_or(0)),
                         static_cast<int>(nvml_.get(width, card_).value_or(0))};
    return found.generation > 0 && found.lanes > 0 ? std::optional(found) : std::nullopt;
  }

  [[nodiscard]] std::optional<Throttles> throttles() const {
    auto reasons = nvml_.get<Counter>("nvmlDeviceGetCurrentClocksEventReasons", card_);
    if (!reasons) reasons = nvml_.get<Counter>("nvmlDeviceGetCurrentClocksThrottleReasons", card_);
    return reasons ? std::optional(throttles_of(*reasons)) : std::nullopt;
  }

  /// Called with an empty buffer, NVML returns the list's length.
  [[nodiscard]] std::optional<int> processes() const {
    unsigned count = 0;
    const int status =
        nvml_.call("nvmlDeviceGetComputeRunningProcesses_v3", part_, &count, Handle{});
    if (status != success && status != insufficient_size) return std::nullopt;
    return static_cast<int>(count);
  }

  [[nodiscard]] int switched_nvlinks() const {
    int count = 0;
    for (unsigned k = 0; k < max_nvlinks; ++k) {
      if (nvml_.get("nvmlDeviceGetNvLinkState", card_, k) != 1U) continue;
      if (nvml_.get("nvmlDeviceGetNvLinkRemoteDeviceType", card_, k) == nvlink_switch) ++count;
    }
    return count;
  }

  Library nvml_;
  Handle card_;
  Handle part_;
};

}  // namespace

std::unique_ptr<Sensors> nvml_sensors(const std::string& uuid, const std::string& library) {
  const Library nvml(library);
  // CUDA gives only the UUID's digits; NVML prefixes them with the kind of device.
  const std::string digits = uuid.substr(uuid.find('-') + 1);
  const auto find = [&](const std::string& kind) {
    return nvml.get<Handle>("nvmlDeviceGetHandleByUUID", (kind + digits).c_str());
  };
  if (const auto card = find("GPU-")) return std::make_unique<NvmlSensors>(nvml, *card, *card);
  if (const auto slice = find("MIG-")) {
    const auto card = nvml.get<Handle>("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", *slice);
    if (card) return std::make_unique<NvmlSensors>(nvml, *card, *slice);
  }
  return std::make_unique<Sensors>();
}

}  // namespace yoke::telemetry
