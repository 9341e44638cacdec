#include "suite/joint/benchmarks.hpp"

#include <algorithm>

namespace yoke::suite::joint {

const Catalog& catalog() {
  static const Catalog all{
      {"MPILatency", 0, "short messages between pairs of ranks", run_latency},
      {"MPIBandwidth", 0, "long messages between pairs of ranks", run_bandwidth, Runs::anywhere,
       false},
      {"BusCont", 0, "messages, while other ranks copy to the devices", run_contention_by_ranks,
       Runs::off_the_cpu},
      {"MTBusCont", 0, "messages, while a thread of each rank copies to its device",
       run_contention_by_threads, Runs::off_the_cpu},
      {"ParallelReduction", 1, "the sum of an array that spans the ranks", run_reduction},
      {"ParallelScan", 1, "the running sums of an array that spans the ranks", run_scan},
      {"ParallelStencil2D", 1, "sweeps of a plate with a tile on each rank", run_stencil},
      {"ParallelQTC", 2, "clustering, with the seeds dealt out to the ranks", run_qtc}};
  return all;
}

bool needs_ranks(const Benchmark& benchmark) {
  return std::ranges::count(catalog(), benchmark.name, &Benchmark::name) > 0;
}

}  // namespace yoke::suite::joint
