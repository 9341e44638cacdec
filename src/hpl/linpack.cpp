#include "hpl/linpack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/stopwatch.hpp"
#include "core/units.hpp"
#include "hpl/generator.hpp"
#include "hpl/verify.hpp"
#include "lu/factorization.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

using device::Copy;
using device::Device;

lu::Problem lu_problem(Index n, Index nb) {
  return {.n = n, .block = nb, .carries_rhs = true};
}

/// Adds 1, about the size of an entry, to the entry of U that is finished last.
void corrupt_last_pivot(ContextState& context, Device& device, double* entry) {
  device::Queue& queue = device.queue(device::Priority::high);
  double value = 0;
  queue.copy(Copy::array(entry, &value, 1));
  context.finish(device, queue, {"factor", 0.875});
  value += 1;
  queue.copy(Copy::array(&value, entry, 1));
  context.finish(device, queue, {"factor", 0.875});
}

/// All of x, from each process row's part.
std::vector<double> assemble(std::vector<double> own_rows, const Case& problem,
                             const comm::Grid& grid) {
  std::vector<double> x(problem.n);
  for (int row = 0; const auto& part : grid.own_column.all_gather(std::move(own_rows))) {
    const comm::BlockCyclic rows{problem.nb, {row++, grid.row().size}};
    for (Index i = 0; i < std::ssize(part); ++i) x[rows.global(i)] = part[i];
  }
  return x;
}

}  // namespace

device::Workload workload(Index n) {
  return {.flops = credited_flops(n),
          .serial_steps = static_cast<double>(n),
          .pays_for_start_up = false};
}

double bytes_needed(const device::DeviceInfo& device, Index n, Index nb, comm::GridShape grid) {
  const Index rows = comm::BlockCyclic{nb, {0, grid.p}}.local(n);
  const Index columns = comm::BlockCyclic{nb, {0, grid.q}}.local(n + 1);
  return device::MatrixBuffer::bytes(rows, columns, Order::by_rows) +
         lu::Factorization::workspace_bytes(lu_problem(n, nb), lu::Tuning::for_device(device, n),
                                            grid);
}

Index largest_order(const device::DeviceInfo& device, Index nb, double bytes,
                    comm::GridShape grid) {
  return first_not(std::numeric_limits<int>::max() - 1,
                   [&](Index n) { return bytes_needed(device, n + 1, nb, grid) <= bytes; });
}

comm::GridShape best_grid(const device::DeviceInfo& device, int ranks) {
  int p = !device.is_host() && ranks <= 8 ? 1 : static_cast<int>(std::sqrt(ranks));
  while (ranks % p != 0) --p;
  return {p, ranks / p};
}

Linpack::Linpack(ContextState& context, Device& device, comm::Group ranks, int sharers)
    : context_(context), device_(device), ranks_(std::move(ranks)), sharers_(sharers) {
  lu::kernels_for(device);  // they take memory, which must not count as free
  ranks_.barrier();
}

RunResult Linpack::run(const Case& problem, const lu::Tuning& tuning) {
  if (problem.grid.processes() > ranks_.size()) {
    throw InputError(fmt::format("a {} x {} grid needs {} ranks, but there are {}", problem.grid.p,
                                 problem.grid.q, problem.grid.processes(), ranks_.size()));
  }
  const std::optional<comm::Grid> grid = comm::Grid::of(ranks_, problem.grid, problem.mapping);
  require_memory(problem, grid.has_value());
  if (!grid) return {};
  warm_up(problem);
  RunResult result = solve(problem, tuning.agreed_by(*grid), *grid);
  if (problem.threshold > 0) {
    result.verification = verify(context_, x_, problem.threshold, grid->all);
  }
  return result;
}

double Linpack::budget() const {
  return context_.budget(device_) / sharers_;
}

Case Linpack::largest_case(Index nb, comm::GridShape grid) const {
  const device::DeviceInfo& info = device_.info();
  // The host's memory is shared with everything else that runs; 80% is HPL's own rule of thumb.
  const double share = info.is_host() ? 0.8 : 0.99;
  const double bytes = ranks_.min(std::min(budget(), share * device_.available_bytes() / sharers_));
  if (nb <= 0) {
    const Index wide = grid.processes() == 1 ? std::numeric_limits<int>::max() : 2048;
    nb = lu::best_block_size(info, largest_order(info, wide, bytes, grid));
  }
  const Index n = largest_order(info, nb, bytes, grid);
  return {.n = n >= 8 * nb ? round_down(n, nb) : std::max<Index>(n, 1), .nb = nb, .grid = grid};
}

void Linpack::require_memory(const Case& problem, bool takes_part) const {
  ranks_.barrier();  // so that all have freed the last run's
  const device::DeviceInfo& info = device_.info();
  const double bytes = bytes_needed(info, problem.n, problem.nb, problem.grid);
  const Index sharers = std::min<Index>(sharers_, problem.grid.processes());
  std::string refusal;
  try {
    const std::string purpose = fmt::format("N = {}", problem.n);
    if (takes_part) context_.require_memory(device_, real_product(bytes, sharers), purpose);
  } catch (const MemoryError& error) {
    const double each = context_.budget(device_) / real_product(sharers);
    refusal = fmt::format("{}{}; the largest N that fits is {}",
                          ranks_.size() > 1 ? fmt::format("rank {}: ", ranks_.rank()) : "",
                          error.what(), largest_order(info, problem.nb, each, problem.grid));
  }
  const double first = ranks_.min(refusal.empty() ? ranks_.size() : ranks_.rank());
  if (first < ranks_.size()) throw MemoryError(ranks_.share(refusal, static_cast<int>(first)));
}

/// An untimed run on this rank alone, of at most a twentieth of a second at peak rate. It loads the
/// GPU's code or starts the CPU's threads, which are no part of a solve, and stays out of the
/// ledger.
void Linpack::warm_up(const Case& problem) {
  const auto affordable = static_cast<Index>(std::cbrt(1.5 * 0.05 * device_.info().peak_flops));
  const Index n = std::min(problem.n / std::max(problem.grid.p, problem.grid.q), affordable);
  if (n <= warm_order_) return;
  const Ledger before = context_.ledger();
  solve({.n = n, .nb = problem.nb}, lu::Tuning::for_device(device_.info(), n), {});
  context_.ledger() = before;
  warm_order_ = n;
}

RunResult Linpack::solve(const Case& problem, const lu::Tuning& tuning, const comm::Grid& grid) {
  const Index n = problem.n;
  const comm::BlockCyclic rows{problem.nb, grid.row()};
  const comm::BlockCyclic columns{problem.nb, grid.column()};
  const device::MatrixBuffer system(device_, rows.local(n), columns.local(n + 1), Order::by_rows);
  lu::Factorization lu(context_, device_, grid, lu_problem(n, problem.nb), tuning);
  const Matrix a = system.view();

  device::Queue& queue = device_.queue(device::Priority::high);
  device::StepLog steps(device_, context_.ledger());
  steps.run(queue, {.name = "generate", .bytes = a.bytes()},
            [&] { generate(device_, queue, n, rows, columns, a); });
  context_.finish(device_, queue, {"generate", 0});
  steps.collect();

  std::function<void()> fault;
  if (problem.inject_fault && n > 0 && rows.owns(n - 1) && columns.owns(n - 1)) {
    fault = [&] {
      corrupt_last_pivot(context_, device_, a.at(rows.local(n - 1), columns.local(n - 1)));
    };
  }

  grid.all.barrier();
  RunResult result{.started = std::chrono::system_clock::now()};
  const Stopwatch clock;
  lu.factor(a, fault);
  std::vector<double> own_rows = lu.back_substitute(a);
  result.seconds = grid.all.max(clock.seconds());
  result.ended = std::chrono::system_clock::now();

  x_ = assemble(std::move(own_rows), problem, grid);
  result.gflops = n == 0 ? 0 : credited_flops(n) / result.seconds / 1e9;
  result.x_norm = infinity_norm(x_);
  return result;
}

}  // namespace yoke::hpl
