#include "check/expectation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace yoke::check {
namespace {

/// The fraction of each of two peak rates that a workload reaches when limited by it; 0 if it never
/// is.
struct Shares {
  double of_dgemm = 0;
  double of_copy = 0;
};

struct Typical {
  std::string_view test;
  Shares on_gpu;
  Shares on_cpu;
};

constexpr std::array<Typical, 8> typical{{{"lu", {0.85, 0}, {0.8, 0}},
                                          {"sparse", {0.3, 0}, {0.4, 0}},
                                          {"transpose", {0, 0.16}, {0, 0.1}},
                                          {"fft", {0.3, 0.85}, {0.2, 0.5}},
                                          {"price", {0.03, 0}, {0.3, 0}},
                                          {"Reduction", {0, 0.95}, {0, 0.85}},
                                          {"Scan", {0, 0.85}, {0, 0.85}},
                                          {"Stencil2D", {0, 0.9}, {0, 0.85}}}};

/// OpenCL runs only the multi-pass scan, which reads its input twice.
constexpr Typical scan_in_opencl{"Scan", {0, 0.5}, {}};

// The fractions of the expected rate below which a test is slow.
constexpr double min_of_a_ceiling = 0.8;
constexpr double min_on_a_gpu = 0.5;
constexpr double min_on_a_cpu = 0.35;

/// Power scales roughly as the square of the clock, and at the full clock DGEMM would take 16 pJ a
/// flop. The limit is the default one, so that a lowered limit shows as slowness.
double expected_dgemm(const Hardware& hardware) {
  const double peak = hardware.info.peak_flops;
  const std::optional<double> watts = hardware.plate.default_power_limit_watts;
  if (!watts || hardware.plate.is_slice) return 0.75 * peak;
  return peak * std::min(0.9, std::sqrt(*watts / (16e-12 * peak)));
}

std::optional<Expectation> from_properties(std::string_view test, const Hardware& hardware) {
  if (!is_known(hardware.info)) return std::nullopt;
  // A MIG slice's share of the memory bandwidth is not among its properties.
  const double copy = hardware.plate.is_slice ? 0 : 0.88 * hardware.info.peak_bytes_per_second;
  const double rate = test == "dgemm" ? expected_dgemm(hardware) : test == "copy" ? copy : 0;
  if (rate == 0) return std::nullopt;
  return Expectation{rate, min_of_a_ceiling * rate};
}

/// For a test that reaches `share` of a ceiling, in the ceiling's unit.
std::optional<Expectation> share_of(const std::string& ceiling, double share, double least,
                                    const Hardware& hardware, const Rates& rates) {
  const std::optional<Expectation> known = from_properties(ceiling, hardware);
  if (share == 0 || (!known && !rates.contains(ceiling))) return std::nullopt;
  const double rate = share * (known ? known->rate : rates.at(ceiling));
  return Expectation{rate, least * rate, ceiling, !known};
}

/// The roofline model: the rate is limited by flops or bytes, whichever takes longer.
std::optional<Expectation> of_workload(const Typical& workload, const Measurement& measured,
                                       const Hardware& hardware, const Rates& rates) {
  const bool on_cpu = hardware.info.is_host();
  const Shares& shares = on_cpu ? workload.on_cpu : workload.on_gpu;
  std::optional<Expectation> binding;
  const auto consider = [&](const char* ceiling, double share, double demand) {
    auto limit = share_of(ceiling, share, on_cpu ? min_on_a_cpu : min_on_a_gpu, hardware, rates);
    if (!limit || demand == 0) return;
    limit->rate *= measured.work / demand;
    limit->least *= measured.work / demand;
    if (!binding || limit->rate < binding->rate) binding = limit;
  };
  consider("dgemm", shares.of_dgemm, measured.flops);
  consider("copy", shares.of_copy, measured.bytes);
  return binding;
}

/// Hosts vary widely in how well they saturate a healthy link, so the threshold is low. If the link
/// trained below its capability, the threshold is a rate that half of the lanes cannot reach.
std::optional<Expectation> of_bus(const Hardware& hardware, const Conditions& conditions) {
  if (!hardware.plate.best_link || hardware.plate.is_slice) return std::nullopt;
  const double raw = hardware.plate.best_link->bytes_per_second();
  const bool is_degraded = conditions.link && conditions.link->bytes_per_second() < raw;
  return Expectation{0.8 * raw, (is_degraded ? 0.5 : 0.3) * raw};
}

/// Without a switch the route to a peer is unknown, but it is no worse than through the host.
std::optional<Expectation> of_peer(const Hardware& hardware, const Rates& rates) {
  constexpr double nvlink_bytes_per_second = 25e9;
  const double rate = 0.8 * nvlink_bytes_per_second * hardware.plate.switched_nvlinks;
  if (rate > 0) return Expectation{rate, 0.7 * rate};
  return share_of("readback", 0.5, min_on_a_gpu, hardware, rates);
}

}  // namespace

bool is_known(const device::DeviceInfo& device) {
  constexpr std::array architectures{"sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90"};
  // These have a lower FP64 rate than is usual for their architecture.
  const bool is_cut_down = device.name.find("H800") != std::string::npos ||
                           device.name.ends_with("H20") ||
                           device.name.find("H20-") != std::string::npos;
  return std::ranges::count(architectures, device.architecture) > 0 && !is_cut_down;
}

std::optional<Expectation> expect(std::string_view test, const Measurement& measured,
                                  const Hardware& hardware, const Conditions& conditions,
                                  const Rates& rates) {
  if (auto known = from_properties(test, hardware)) return known;
  if (test == "dgemm") return share_of("fma", 0.8, 0.5, hardware, rates);
  if (test == "download" || test == "readback") return of_bus(hardware, conditions);
  if (test.starts_with("peer")) return of_peer(hardware, rates);
  if (hardware.runs_opencl && test == scan_in_opencl.test) {
    return of_workload(scan_in_opencl, measured, hardware, rates);
  }
  const auto workload = std::ranges::find(typical, test, &Typical::test);
  if (workload == typical.end()) return std::nullopt;
  return of_workload(*workload, measured, hardware, rates);
}

}  // namespace yoke::check
