#include "hpl/linpack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "check/workloads.hpp"

namespace yoke::check {

Measurement run_linpack(const CheckContext& check) {
  const device::DeviceInfo& info = check.device.info();
  hpl::Linpack linpack(check.context, check.device);
  // About a second of work. The size does not depend on any timing, so that runs can be compared.
  const double wanted_flops = 0.75 * check.settings.scale * info.peak_flops;
  const Index wanted = round_up(static_cast<Index>(std::cbrt(1.5 * wanted_flops)), 256);
  const Index nb = lu::best_block_size(info, std::min(wanted, linpack.largest_case().n));
  const Index n = std::min(wanted, linpack.largest_case(nb).n);
  // HPL's own threshold of 16 would let a device lose 12 bits and more.
  const hpl::Case problem{.n = n,
                          .nb = nb,
                          .threshold = n >= 1000 ? 0.05 : 1,
                          .inject_fault = check.settings.inject_fault};
  Measurement measurement{.verified = true,
                          .unit = "FLOP/s",
                          .work = hpl::credited_flops(n),
                          .flops = hpl::credited_flops(n),
                          .bytes = real_product(2, n, n, sizeof(double))};
  check.repeat("lu", measurement, [&] {
    const hpl::RunResult result = linpack.run(problem);
    if (measurement.verified) {
      const hpl::Verification found = result.verification.value_or(hpl::Verification{});
      measurement.detail = fmt::format("N = {}, residual {:.2g}", n, found.scaled_residual);
      measurement.verified = found.passed;
    }
    return result.seconds;
  });
  return measurement;
}

}  // namespace yoke::check
