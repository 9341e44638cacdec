#include "check/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "check/ceilings.hpp"
#include "check/sparse.hpp"
#include "hpl/linpack.hpp"
#include "yoke/error.hpp"

namespace yoke::check {
namespace {

/// A CPU's peak is only our estimate, so no share of it is given.
Measurement against_peak(std::string name, std::string detail, const Ceiling& measured,
                         std::string unit, double peak) {
  Measurement line{std::move(name), std::move(detail), measured.per_second,
                   std::move(unit), measured.seconds,  measured.verified};
  line.is_ceiling = true;
  if (peak > 0) {
    line.share = measured.per_second / peak;
    line.ceiling = "peak";
  }
  return line;
}

Measurement against_dgemm(Measurement line, const Ceiling& dgemm) {
  if (dgemm.verified) {
    line.share = line.per_second / dgemm.per_second;
    line.ceiling = "dgemm";
  }
  return line;
}

Measurement measure_lu(ContextState& context, device::Device& device, const Settings& settings,
                       const Ceiling& dgemm) {
  hpl::Linpack linpack(context, device);
  const double flops = 3 * settings.effort * dgemm.per_second;
  const Index wanted = round_up(static_cast<Index>(std::cbrt(1.5 * flops)), 256);
  const Index n = std::min(wanted, linpack.largest_case().n);
  // HPL's own threshold of 16 would let a device lose 12 bits and more.
  const hpl::RunResult result = linpack.run({.n = n,
                                             .nb = lu::best_block_size(device.info(), n),
                                             .threshold = n >= 1000 ? 0.05 : 1,
                                             .inject_fault = settings.inject_fault});
  const hpl::Verification found = result.verification.value_or(hpl::Verification{});
  return {.name = "lu",
          .detail = fmt::format("N = {}, residual {:.2g}", n, found.scaled_residual),
          .per_second = result.gflops * 1e9,
          .unit = "FLOP/s",
          .seconds = result.seconds,
          .verified = found.passed};
}

Measurement measure_sparse(ContextState& context, device::Device& device, const Settings& settings,
                           const Ceiling& dgemm) {
  // It is factored three times. For a GPU the limit is the unknowns, which the host must analyze.
  const SparseSize most{.flops = 0.3 * settings.effort * dgemm.per_second,
                        .unknowns = 150'000 * settings.effort};
  const SparseRun run = run_sparse(context, device, most, settings.inject_fault);
  return {.name = "sparse",
          .detail = fmt::format("n = {}, error {:.2g}", run.n, run.backward_error),
          .per_second = run.flops / run.seconds,
          .unit = "FLOP/s",
          .seconds = run.seconds,
          .verified = run.backward_error < 1e-13};
}

}  // namespace

std::vector<Target> targets(ContextState& context, bool with_cpu) {
  if (context.request().backend != "auto") {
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

void run(ContextState& context, device::Device& device, const Settings& settings,
         const std::function<void(const Measurement&)>& report) {
  const device::DeviceInfo& info = device.info();
  const Ceiling dgemm = measure_dgemm(context, device, 1.5 * settings.effort);
  report(against_peak("dgemm", "sustained", dgemm, "FLOP/s", info.is_host() ? 0 : info.peak_flops));
  const Ceiling copy = measure_copy(context, device, 0.4 * settings.effort);
  report(against_peak("copy", "read plus written", copy, "B/s", info.peak_bytes_per_second));
  report(against_dgemm(measure_lu(context, device, settings, dgemm), dgemm));
  report(against_dgemm(measure_sparse(context, device, settings, dgemm), dgemm));
}

}  // namespace yoke::check
