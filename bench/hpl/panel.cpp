// time-hpl-panel [NB [ROWS...]]: a panel's time for each column on the GPU, as a Markdown table.
//
// Processes that share a card take turns on it, so here the ranks of a process column are threads
// of one process, whose kernels run side by side. ROWS is their total. Every grid must find the
// pivots that one rank does.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "dense/panel_factorizer.hpp"
#include "hpl/generator.hpp"
#include "support/thread_ranks.hpp"
#include "yoke/error.hpp"

namespace yoke::bench {
namespace {

using device::Priority;

/// Products like those of a trailing update, which keep the whole card busy.
class RunningUpdate {
 public:
  RunningUpdate(device::Device& gpu, Index depth)
      : gpu_(gpu),
        operands_(gpu, 2 * depth, side, Layout::row_major),
        c_(gpu, side, side, Layout::row_major) {
    for (const Matrix matrix : {operands_.view(), c_.view()}) {
      hpl::generate(gpu, gpu.queue(Priority::low), {.n = side}, matrix);
    }
  }

  /// Queues about 100 us of them for each column of the panel, and returns their end.
  device::EventPtr start() {
    const Index depth = operands_.view().rows / 2;
    device::Queue& queue = gpu_.queue(Priority::low);
    for (int k = 0; k < 3; ++k) {
      lu::kernels_for(gpu_).subtract_product(
          queue, operands_.view().row_block({0, depth}).transposed(),
          operands_.view().row_block({depth, 2 * depth}), c_.view());
    }
    return queue.record();
  }

 private:
  static constexpr Index side = 32'768;

  device::Device& gpu_;
  device::MatrixBuffer operands_;
  device::MatrixBuffer c_;
};

struct Timing {
  double alone = 0;  ///< seconds for each column
  double beside = 0;
  std::vector<int> pivots;
};

/// The first panel of Linpack's matrix of that order, with the median of several times.
Timing time_on_rank(const comm::Group& ranks, Index rows, Index width) {
  ContextState context({.device = "cuda", .threads = 1});
  device::Device& gpu = context.place({});
  device::Queue& queue = gpu.queue(Priority::high);
  const comm::Grid grid = comm::Grid::of(ranks, {ranks.size(), 1}).value_or(comm::Grid());
  const lu::Job job(context, grid, {.n = rows, .block = width}, {.widest_panel = width});
  device::StepLog steps(gpu, context.ledger());
  lu::PanelFactorizer<double> panels(job, gpu, steps, {});
  const device::MatrixBuffer a(gpu, job.extent.rows, width, Layout::row_major);
  hpl::generate(gpu, queue, {.n = rows}, job.rows, job.columns, a.view());
  std::optional<RunningUpdate> update;
  if (ranks.rank() == 0) update.emplace(gpu, width);

  Timing timing;
  for (const bool is_beside : {false, true}) {
    std::vector<double> seconds;
    while (seconds.size() < 5) {
      for (const Priority priority : device::priorities) job.finish(gpu, gpu.queue(priority));
      ranks.barrier();
      const device::EventPtr updated = update && is_beside ? update->start() : nullptr;
      ranks.barrier();
      const Stopwatch clock;
      timing.pivots = panels.factor({a.view()}, {0, width}, 0).pivots;
      job.finish(gpu, queue);
      seconds.push_back(ranks.max(clock.seconds()) / static_cast<double>(width));
      if (updated && updated->wait_for({}) && seconds.size() > 1) {
        throw NumericalError("the update ended before the panel did");
      }
    }
    std::ranges::sort(seconds);
    (is_beside ? timing.beside : timing.alone) = seconds[seconds.size() / 2];
  }
  if (ranks.size() == 1) {
    timing.pivots.resize(width);
    queue.copy(device::Copy::array(panels.pivots(), timing.pivots.data(), width));
    job.finish(gpu, queue);
  }
  return timing;
}

Timing time_panel(int processes, Index rows, Index width) {
  Timing timing;
  const auto body = [&](comm::World& world) {
    Timing own = time_on_rank(comm::Group(world), rows, width);
    if (world.rank() == 0) timing = std::move(own);
  };
  for (const test::Ending& ending : test::run_ranks(processes, body, 120, SIZE_MAX / 2)) {
    if (!ending.message.empty()) throw DeviceError(ending.message);
  }
  return timing;
}

void print_table(Index width, const std::vector<Index>& heights) {
  constexpr std::array columns{1, 2, 4, 8};
  constexpr Index tallest_for_many = 49'152;  // at which their blocks fit on an H100 together
  fmt::print("NB = {}. Microseconds for each column, beside a running update and (alone).\n\n",
             width);
  fmt::print("| rows | P = 1 | P = 2 | P = 4 | P = 8 |\n|--:|--:|--:|--:|--:|\n");
  for (const Index rows : heights) {
    fmt::print("| {} |", rows);
    std::vector<int> pivots;
    for (const int processes : columns) {
      if (processes > 2 && rows > tallest_for_many) {
        fmt::print(" |");
        continue;
      }
      const Timing timing = time_panel(processes, rows, width);
      if (processes == 1) pivots = timing.pivots;
      if (timing.pivots != pivots) throw NumericalError("the grids found different pivots");
      fmt::print(" {:.1f} ({:.1f}) |", 1e6 * timing.beside, 1e6 * timing.alone);
      static_cast<void>(std::fflush(stdout));
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  // Streams that share one of the card's work queues may wait for each other, and a rank has three.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  try {
    std::vector<yoke::Index> heights;
    for (int i = 2; i < argc; ++i) heights.push_back(std::stoll(argv[i]));
    if (heights.empty()) heights = {16'384, 32'768, 49'152, 65'536, 131'072};
    yoke::bench::print_table(argc > 1 ? std::stoll(argv[1]) : 1024, heights);
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "time-hpl-panel: %s\n", error.what()));
    return 1;
  }
}
