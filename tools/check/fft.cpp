#include <fmt/format.h>

#include "check/uploaded.hpp"
#include "check/workloads.hpp"
#include "core/random.hpp"
#include "device/bit_flip.hpp"
#include "fft/job.hpp"
#include "fft/layout.hpp"
#include "verify/spectrum.hpp"

namespace yoke::check {

Measurement run_fft(const CheckContext& check) {
  ContextState& context = check.context;
  device::Device& device = check.device;
  constexpr Index n = 4096;
  const double bytes = std::min(256e6 * check.settings.scale, context.budget(device) / 6);
  const Index rows = std::max<Index>(1, static_cast<Index>(bytes) / (16 * n));
  const Index reals = 2 * rows * n;
  context.require_host_memory(real_product(2, reals, sizeof(double)), "the FFT's check");
  io::Signal input{{rows, n}, true, false, std::vector<double>(reals)};
  io::Signal output = input;
  SplitMix random(1);
  for (double& value : input.values) value = static_cast<double>(random()) * 0x1p-64 - 0.5;

  const Uploaded from(check, input.values);
  const device::Buffer<double> to(device, reals);
  const fft::Problem problem{.axes = {{n, 1, 1}}, .batch = fft::merged({{rows, n, n}})};
  const double flops = fft::nominal_flops(problem);
  Measurement measurement{.unit = "FLOP/s",
                          .work = flops,
                          .flops = flops,
                          .bytes = real_product(2, reals, sizeof(double))};
  const auto transform = [&] {
    const Stopwatch clock;
    fft::Job(context, device, nullptr).run_alone(problem, {from.data(), to.data()});
    return clock.seconds();
  };
  transform();  // makes the plan
  check.repeat("fft", measurement, transform);
  if (check.settings.inject_fault) device::flip_bit(context, device, to.data() + reals / 2);
  download(check, to, output.values);

  const verify::BinCheck bins =
      verify::check_bins(context, {.layout = {{rows, n}, {1}}}, input, output);
  const double error = std::max(verify::parseval_error(input, output), bins.error);
  measurement.detail = fmt::format("{} x {}, error {:.2g}", rows, n, error);
  measurement.verified = bins.passed() && error <= bins.limit;
  return measurement;
}

}  // namespace yoke::check
