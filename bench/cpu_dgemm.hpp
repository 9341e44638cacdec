#pragma once

#include <algorithm>
#include <cmath>

#include "core/stopwatch.hpp"
#include "device/buffer.hpp"
#include "device/context_state.hpp"
#include "hpl/generator.hpp"
#include "peer_blas.hpp"

namespace yoke::bench {

/// The flops a second of the BLAS's own threaded DGEMM: the best of three square products of about
/// two seconds.
inline double cpu_dgemm_rate(ContextState& context, device::Device& cpu) {
  peer_blas::set_thread_count(cpu.info().units);
  const Index n = round_up(static_cast<Index>(std::cbrt(cpu.info().peak_flops)), 768);
  const device::MatrixBuffer storage(cpu, 3 * n, n, Layout::row_major);
  device::Queue& queue = cpu.queue(device::Priority::high);
  hpl::generate(cpu, queue, {.n = 3 * n}, storage.view());
  context.finish(cpu, queue, {});
  const auto part = [&](Index k) { return storage.view().row_block({k * n, (k + 1) * n}); };

  const auto order = static_cast<int>(n);
  const auto stride = static_cast<int>(storage.view().stride);
  const double one = 1;
  double best = 0;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const Stopwatch clock;
    dgemm_("N", "N", &order, &order, &order, &one, part(0).data, &stride, part(1).data, &stride,
           &one, part(2).data, &stride, 1, 1);
    best = std::max(best, real_product(2, n, n, n) / clock.seconds());
  }
  return best;
}

}  // namespace yoke::bench
