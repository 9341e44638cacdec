#include "check/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "check/expectation.hpp"
#include "check/workloads.hpp"
#include "suite/vendor.hpp"
#include "yoke/error.hpp"

namespace yoke::check {
namespace {

Workload from_suite(std::string name, std::string kind, std::string_view benchmark) {
  return {std::move(name), std::move(kind),
          [benchmark](const CheckContext& check) { return run_benchmark(check, benchmark); }};
}

Measurement copy_to_peer(const CheckContext& check, const device::DeviceInfo& peer) {
  const bool is_direct = suite::Primitives::load().link(check.device, peer.index);
  Measurement measurement = measure_link(check, check.context.use(peer, "the other end of a link"));
  measurement.detail += is_direct ? ", direct" : ", through the host";
  return measurement;
}

}  // namespace

std::vector<Target> targets(ContextState& context, bool with_cpu) {
  const device::Request& request = context.request();
  if (request.backend == "cuda") {
    std::vector<Target> named;
    for (const device::DeviceInfo& gpu : context.gpu_inventory().devices) {
      if (request.index.value_or(gpu.index) == gpu.index)
        named.push_back({gpu, "asked for by name"});
    }
    if (!named.empty()) return named;  // otherwise device selection reports why there is none
  }
  if (request.backend != "auto") {
    const device::DeviceInfo named = context.place({}).info();
    return {{named, context.last_device().reason}};
  }

  const device::Inventory& gpus = context.gpu_inventory();
  if (gpus.unreachable()) {
    throw DeviceError(fmt::format(
        "an NVIDIA GPU is present ({}) but cannot be used: {}. To check only the CPU, pass "
        "--device cpu",
        fmt::join(gpus.hardware, ", "), gpus.problem));
  }
  std::vector<Target> found;
  found.reserve(gpus.devices.size() + 1);
  for (const device::DeviceInfo& gpu : gpus.devices) found.push_back({gpu, "every GPU is checked"});
  if (found.empty() || with_cpu) {
    found.push_back({context.host().info(), found.empty() ? gpus.problem : "asked for by `all`"});
  }
  return found;
}

std::vector<Workload> own_workloads(const device::DeviceInfo& device, const Settings& settings) {
  std::vector<Workload> all{{"dgemm", "ceiling", measure_dgemm},
                            {"copy", "ceiling", measure_copy},
                            {"lu", "workload", run_linpack},
                            {"sparse", "workload", run_sparse},
                            {"transpose", "workload", run_transposition},
                            {"fft", "workload", run_fft},
                            {"price", "workload", run_pricing}};
  if (!is_known(device)) all.insert(all.begin(), {"fma", "ceiling", measure_fma});
  std::ranges::move(suite_core(settings), std::back_inserter(all));
  return all;
}

std::vector<Workload> suite_core(const Settings& settings) {
  std::vector<Workload> core;
  for (const char* const name : {"Reduction", "Scan", "Stencil2D"}) {
    if (core.empty() || !settings.is_quick) core.push_back(from_suite(name, "suite", name));
  }
  return core;
}

std::vector<Workload> link_workloads(const device::DeviceInfo& gpu,
                                     std::span<const device::DeviceInfo> gpus) {
  std::vector<Workload> links{from_suite("download", "link", "BusSpeedDownload"),
                              from_suite("readback", "link", "BusSpeedReadback")};
  for (const device::DeviceInfo& peer : gpus) {
    if (peer.index == gpu.index) continue;
    links.push_back({"peer " + peer.id(), "link",
                     [peer](const CheckContext& check) { return copy_to_peer(check, peer); }});
  }
  return links;
}

}  // namespace yoke::check
