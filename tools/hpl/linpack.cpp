#include "hpl/linpack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "comm/device_links.hpp"
#include "core/stopwatch.hpp"
#include "core/units.hpp"
#include "dense/balance.hpp"
#include "dense/emulation/update.hpp"
#include "dense/factorization.hpp"
#include "dense/local_matrix.hpp"
#include "device/bit_flip.hpp"
#include "hpl/assemble.hpp"
#include "hpl/energy.hpp"
#include "hpl/generator.hpp"
#include "hpl/mxp/solver.hpp"
#include "hpl/verify.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

using device::Device;

/// No device wants wider panels, so a plan for this NB shows the width that it does want.
constexpr Index widest_block = 8192;

/// Below this order a run is over before a measurement of rates would be.
constexpr Index min_order_to_share = 4096;

double gflops_of(Index n, double seconds) {
  return n == 0 ? 0 : credited_flops(n) / seconds / 1e9;
}

double emulated_flops(const Ledger& ledger) {
  double flops = 0;
  for (const Step& step : ledger.steps()) {
    if (step.name == lu::EmulatedUpdate::step_name) flops += step.flops;
  }
  return flops;
}

}  // namespace

device::Workload workload(Index n) {
  return {.flops = credited_flops(n),
          .serial_steps = static_cast<double>(n),
          .pays_for_start_up = false};
}

comm::GridShape best_grid(const device::DeviceInfo& device, int ranks) {
  if (!device.is_host() && ranks <= 8) return {1, ranks};
  auto p = static_cast<int>(std::sqrt(ranks));
  while (ranks % p != 0) --p;
  return device.is_host() ? comm::GridShape{p, ranks / p} : comm::GridShape{ranks / p, p};
}

Linpack::Linpack(ContextState& context, Device& device, comm::Group ranks, comm::Bindings bindings,
                 Split split)
    : context_(context),
      device_(device),
      ranks_(std::move(ranks)),
      bindings_(std::move(bindings)),
      split_(device.info().is_host() ? Split{} : split) {
  lu::kernels_for(device);  // they take memory, which must not count as free
  ranks_.barrier();
}

RunResult Linpack::run(const Case& problem) {
  if (problem.grid.processes() > ranks_.size()) {
    throw InputError(fmt::format("a {} x {} grid needs {} ranks, but there are {}", problem.grid.p,
                                 problem.grid.q, problem.grid.processes(), ranks_.size()));
  }
  const std::optional<comm::Grid> grid = comm::Grid::of(ranks_, problem.grid, problem.mapping);
  if (grid) comm::open_links(context_, device_, *grid);
  ranks_.barrier();  // so that all have freed the last run's memory
  Memory own = room(problem.grid);
  // All processes follow one plan, which must suit the GPU with the least room.
  const bool on_gpu = grid && !device_.info().is_host();
  const double least = ranks_.min(on_gpu ? own.device : std::numeric_limits<double>::infinity());
  if (on_gpu) own.device = least;
  lu::Tuning tuning = plan(problem.shape(), own);
  require_memory(problem, tuning, own);
  if (!grid) return {};

  try {
    warm_up(problem, own);
    grid->all.barrier();  // so that ranks that share a card or a host measure their own part of it
    add_measured_share(problem.shape(), own, tuning);
    RunResult result = solve(problem, tuning.agreed_by(*grid), *grid);
    if (problem.threshold > 0) {
      result.verification =
          verify(context_, x_, problem.threshold, grid->all, problem.mode.benchmark);
    }
    return result;
  } catch (const MemoryError& error) {
    if (ranks_.size() == 1) throw;
    // The others are still within this run, and would take the next one's messages for its own.
    throw ResourceError(fmt::format("N = {}: {}", problem.n, error.what()));
  }
}

Memory Linpack::room(comm::GridShape grid) const {
  const auto share_of = [&](double bytes, Index sharers) {
    return bytes / real_product(std::clamp<Index>(sharers, 1, grid.processes()));
  };
  const double on_device = share_of(context_.budget(device_), bindings_.sharers);
  if (device_.info().is_host()) return {on_device, 0};
  const Index neighbours =
      std::ranges::count_if(bindings_.ranks, [&](const comm::RankBinding& binding) {
        return binding.host == bindings_.ranks[ranks_.rank()].host;
      });
  // The system cannot take pinned memory back, so it keeps a tenth.
  return {on_device, share_of(0.9 * context_.host().available_bytes(), neighbours)};
}

lu::Tuning Linpack::plan(const Shape& shape, const Memory& room) const {
  lu::Tuning tuning = preferred_tuning(device_.info(), shape);
  if (split_.update && !shape.mode.is_mxp()) tuning.cpu_update_share = 1 - *split_.update;
  return tuning_within(device_.info(), shape, room.device, std::move(tuning));
}

Index Linpack::best_block_size(Index n, comm::GridShape grid, Mode mode) const {
  return plan({n, widest_block, grid, mode}, room(grid)).panel_width(n);
}

Case Linpack::largest_case(Index nb, comm::GridShape grid, Mode mode) const {
  const device::DeviceInfo& info = device_.info();
  if (grid.processes() <= ranks_.size()) {
    if (const auto own = comm::Grid::of(ranks_, grid)) comm::open_links(context_, device_, *own);
    ranks_.barrier();
  }
  // The host's memory is shared with everything else that runs; 80% is HPL's own rule of thumb.
  const double share = info.is_host() ? 0.8 : 0.99;
  const double free = std::min(context_.budget(device_), share * device_.available_bytes());
  const double resident = ranks_.min(free / bindings_.sharers);
  if (nb <= 0) {
    const Index about = largest_at_full_speed(info, widest_block, resident, grid, mode);
    nb = preferred_tuning(info, {about, widest_block, grid, mode}).panel_width(about);
  }
  const Index n = largest_at_full_speed(info, nb, resident, grid, mode);
  return {.n = n >= 8 * nb ? round_down(n, nb) : std::max<Index>(n, 1),
          .nb = nb,
          .grid = grid,
          .mode = mode};
}

void Linpack::require_memory(const Case& problem, const lu::Tuning& tuning,
                             const Memory& room) const {
  const device::DeviceInfo& info = device_.info();
  const Memory needed = memory_needed(info, problem.shape(), tuning);
  std::string refusal;
  if (ranks_.rank() < problem.grid.processes() && !needed.fits_in(room)) {
    const bool lacks_device = needed.device > room.device;
    const bool is_limit = lacks_device && room.device == context_.memory_limit();
    refusal =
        fmt::format("{}N = {} needs {} on {}, but {} {}; the largest N that fits is {}",
                    ranks_.size() > 1 ? fmt::format("rank {}: ", ranks_.rank()) : "", problem.n,
                    format_bytes(lacks_device ? needed.device : needed.host),
                    lacks_device ? info.id() : "the host besides what " + info.id() + " holds",
                    is_limit ? "the limit is" : "it has only",
                    format_bytes(lacks_device ? room.device : room.host),
                    largest_order(info, problem.nb, room, problem.grid, problem.mode));
  }
  refusal = ranks_.first_complaint(refusal);
  if (!refusal.empty()) throw MemoryError(refusal);
}

/// The share shrinks to what the memory allows.
void Linpack::add_measured_share(const Shape& shape, const Memory& room, lu::Tuning& tuning) const {
  // The rates that are measured are those of native FP64.
  if (!split_.is_measured || split_.update || shape.mode != Mode{} || shape.n < min_order_to_share)
    return;
  const double measured = lu::measure_update_rates(context_, device_, room.device).cpu_share();
  constexpr Index steps = 100;
  const auto set_share = [&](Index step) {
    tuning.cpu_update_share = measured * real_product(step) / steps;
  };
  set_share(first_not(steps, [&](Index step) {
    set_share(step + 1);
    return memory_needed(device_.info(), shape, tuning).fits_in(room);
  }));
}

/// An untimed run on this rank alone, of at most a twentieth of a second at peak rate. It loads the
/// GPU's code or starts the CPU's threads, which are no part of a solve, and stays out of the
/// ledger.
void Linpack::warm_up(const Case& problem, const Memory& room) {
  const device::DeviceInfo& info = device_.info();
  const auto affordable = static_cast<Index>(std::cbrt(1.5 * 0.05 * info.peak_flops));
  const Index n =
      std::min({problem.n / std::max(problem.grid.p, problem.grid.q), affordable,
                largest_at_full_speed(info, problem.nb, room.device, {}, problem.mode)});
  if (n <= warm_order_ && problem.mode == warm_mode_) return;
  const Ledger before = context_.ledger();
  const Case alone{.n = n, .nb = problem.nb, .mode = problem.mode};
  solve(alone, preferred_tuning(info, alone.shape()), {});
  context_.ledger() = before;
  warm_order_ = n;
  warm_mode_ = problem.mode;
}

RunResult Linpack::solve(const Case& problem, const lu::Tuning& tuning, const comm::Grid& grid) {
  RunResult result = problem.mode.is_mxp() ? solve_mixed(problem, tuning, grid)
                                           : solve_in_fp64(problem, tuning, grid);
  result.gflops = gflops_of(problem.n, result.seconds);
  result.x_norm = infinity_norm(x_);
  return result;
}

RunResult Linpack::solve_in_fp64(const Case& problem, const lu::Tuning& tuning,
                                 const comm::Grid& grid) {
  const Index n = problem.n;
  const lu::Problem system{.n = n, .block = problem.nb, .carries_rhs = true};
  const comm::BlockCyclic rows{problem.nb, grid.row()};
  const comm::BlockCyclic columns{problem.nb, grid.column()};
  const lu::LocalStorage<double> storage(context_, device_,
                                         {system, tuning, grid.row(), grid.column()});
  lu::Factorization<double> lu(context_, device_, grid, system, tuning);
  const lu::LocalMatrix<double> a = storage.view();

  device::Queue& queue = device_.queue(device::Priority::high);
  device::StepLog steps(device_, context_.ledger());
  steps.run(queue, {.name = "generate", .bytes = a.on_host.bytes() + a.resident.bytes()}, [&] {
    generate(device_, queue, {.n = n}, rows, columns, a.on_host);
    generate(device_, queue, {.n = n, .column = a.on_host.cols}, rows, columns, a.resident);
  });
  context_.finish(device_, queue, {"generate", 0});
  steps.collect();

  std::function<void()> fault;  // in the entry of U that is finished last
  if (problem.inject_fault && n > 0 && rows.owns(n - 1) && columns.owns(n - 1)) {
    fault = [&] {
      const Matrix last_column = a.columns(columns.local(Range{n - 1, n}));
      device::flip_bit(context_, device_, last_column.at(rows.local(n - 1), 0));
    };
  }

  std::vector<double> own_rows;
  const double emulated_before = emulated_flops(context_.ledger());
  RunResult result = timed(tuning, grid, [&] {
    lu.factor(a, fault);
    own_rows = lu.back_substitute(a);
  });
  result.overflow_bytes = a.on_host.bytes();
  if (problem.mode.moduli > 0) {
    const double own = emulated_flops(context_.ledger()) - emulated_before;
    double flops = 0;
    for (const auto& of_rank : grid.all.all_gather(std::vector{own})) flops += of_rank.front();
    result.emulated = {problem.mode.moduli, flops > 0 ? flops / credited_flops(n) : 0};
  }
  x_ = assemble(std::move(own_rows), n, problem.nb, grid);
  return result;
}

RunResult Linpack::solve_mixed(const Case& problem, const lu::Tuning& tuning,
                               const comm::Grid& grid) {
  MxpSolver solver(context_, device_, grid, {.n = problem.n, .block = problem.nb}, tuning);
  Refined refined;
  double lu_seconds = 0;
  RunResult result = timed(tuning, grid, [&] {
    const Stopwatch clock;
    solver.factor();
    lu_seconds = grid.all.max(clock.seconds());
    refined = solver.solve(problem.threshold > 0 ? problem.threshold : official_threshold);
  });
  result.mxp = {solver.precision(), lu_seconds, gflops_of(problem.n, lu_seconds),
                refined.iterations};
  x_ = std::move(refined.x);
  // The refinement would make up for a fault in the factors, so this one is in the answer.
  if (problem.inject_fault && !x_.empty()) device::flip_bit(context_, context_.host(), &x_.back());
  return result;
}

/// The time is the longest of any process, from a barrier.
RunResult Linpack::timed(const lu::Tuning& tuning, const comm::Grid& grid,
                         const std::function<void()>& work) const {
  GridEnergy energy(grid.all, bindings_.ranks);
  energy.add(device_.info(), telemetry::sensors_for(device_.info()));
  if (const device::DeviceInfo& cpu = context_.host().info(); tuning.cpu_update_share > 0) {
    energy.add(cpu, telemetry::sensors_for(cpu));
  }

  grid.all.barrier();
  RunResult result{.cpu_share = tuning.cpu_update_share,
                   .started = std::chrono::system_clock::now()};
  energy.start();
  const Stopwatch clock;
  work();
  result.seconds = grid.all.max(clock.seconds());
  result.joules = energy.joules();
  result.ended = std::chrono::system_clock::now();
  return result;
}

}  // namespace yoke::hpl
