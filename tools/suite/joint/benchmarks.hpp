#pragma once

// The benchmarks whose ranks pass messages: SHOC's "truly parallel" ones, and those of the network.

#include "suite/catalog.hpp"

namespace yoke::suite::joint {

/// Each needs a harness with a team of two or more.
const Catalog& catalog();

[[nodiscard]] bool needs_ranks(const Benchmark& benchmark);

void run_latency(Harness& harness);
void run_bandwidth(Harness& harness);
void run_contention_by_ranks(Harness& harness);
void run_contention_by_threads(Harness& harness);
void run_reduction(Harness& harness);
void run_scan(Harness& harness);
void run_stencil(Harness& harness);
void run_qtc(Harness& harness);

}  // namespace yoke::suite::joint
