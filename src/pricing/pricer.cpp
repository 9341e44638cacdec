#include "pricing/pricer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "core/pages.hpp"
#include "pricing/chunks.hpp"
#include "pricing/cpu/sweeps.hpp"
#include "pricing/market.hpp"
#include "pricing/plan.hpp"
#include "pricing/refinement.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

constexpr Index max_in_a_tile = 16;
constexpr Index max_bytes_on_a_gpu = Index{1} << 28;

const char* name_of(HostStep step) {
  return step == HostStep::boundary_iteration ? "boundary iteration" : "finite differences";
}

/// A contract's cost in GEMM-equivalent flops, estimated from typical ones.
double equivalent_flops(const Contract& contract, double tolerance) {
  const bool is_vanilla = is_plain(contract) && contract.payoff <= Contract::Payoff::put &&
                          contract.exercise != Contract::Exercise::bermudan;
  if (is_vanilla) return 0;  // on the host in any case
  const bool is_smooth = contract.exercise == Contract::Exercise::european &&
                         contract.barrier_type == Contract::BarrierType::none;
  return 80 * (is_smooth ? 1e4 : std::clamp(50 / tolerance, 1e4, 1e8));
}

/// A bound on the count of a contract's periods; none if it is plain.
Index max_periods(const Contract& contract) {
  if (is_plain(contract)) return 0;
  const Market* const market = contract.market.get();
  const bool is_bermudan = contract.exercise == Contract::Exercise::bermudan;
  Index count = 1 + std::ssize(contract.exercise_dates);
  if (is_bermudan && contract.exercise_dates.empty()) count += even_dates(contract);
  if (market == nullptr) return count;
  return count + std::ssize(market->rates) + std::ssize(market->borrow_rates) +
         std::ssize(market->yields) + std::ssize(market->volatilities) +
         std::ssize(market->dividends);
}

/// Calls `task` for each index below `count` on the host's threads. Between its own tasks, this one
/// reports progress from `from` to `to`.
template <class Task>
void run_on_host(ContextState& context, Index count, double from, double to, Task task) {
  constexpr double seconds_between_reports = 0.05;
  context.report({"price", from});
  Stopwatch since_report;
  for_each_task(count, context.host().info().units, [&](Index k, int thread) {
    if (thread == 0 && since_report.seconds() > seconds_between_reports) {
      context.report({"price", std::lerp(from, to, real_product(k) / real_product(count))});
      since_report = {};
    }
    task(k);
  });
}

/// Work on the host's threads, for the ledger.
struct Effort {
  std::atomic<Index> node_steps = 0;
  std::atomic<Index> nanoseconds = 0;  ///< summed over the threads

  /// `work` returns its node steps.
  template <class Work>
  void measure(Work work) {
    const Stopwatch clock;
    node_steps += work();
    nanoseconds += 1 + static_cast<Index>(1e9 * clock.seconds());
  }

  void record(ContextState& context, const char* name, double seconds) const {
    context.ledger().add({name, context.host().info().id(), 1, seconds,
                          real_product(flops_per_node_step, node_steps.load())});
  }
};

/// Each thread takes a few contracts from start to finish, so none waits for another.
void price_on_cpu(ContextState& context, device::Device& host, std::span<const Contract> book,
                  const Request& request, const cpu::VectorUnit& unit, std::span<Quote> quotes) {
  const Index count = std::ssize(book);
  const int threads = host.info().units;
  const Index tiles = std::max(ceil_div(count, max_in_a_tile),
                               std::min(count, threads == 1 ? 1 : Index{16} * threads));
  Effort sweeps;
  std::array<Effort, 2> others;
  Solvers solvers;
  solvers.sweep = [&](std::span<const Terms> swept, Goal goal, std::span<Estimate> found,
                      const SpareWork& /*meanwhile*/) {
    sweeps.measure([&] {
      double node_steps = 0;
      for (std::size_t k = 0; k < swept.size(); ++k)
        found[k] = refine_on_cpu(unit, swept[k], goal, node_steps);
      return static_cast<Index>(node_steps);
    });
  };
  solvers.run_on_host = [&](HostStep step, Index tasks, const std::function<Index(Index)>& task) {
    for (Index k = 0; k < tasks; ++k)
      others[static_cast<int>(step)].measure([&] { return task(k); });
  };
  const Stopwatch clock;
  run_on_host(context, tiles, 0, 1, [&](Index tile) {
    const Range range = even_part(count, tiles, tile);
    find_quotes(book.subspan(range.begin, range.size()), request, solvers, 1,
                quotes.subspan(range.begin, range.size()));
  });
  // The threads mix all kinds of work, so the seconds are split in proportion to the threads' time
  // on each.
  const double seconds = clock.seconds();
  const double all =
      real_product(sweeps.nanoseconds + others[0].nanoseconds + others[1].nanoseconds);
  const auto seconds_of = [&](const Effort& effort) {
    return all == 0 ? seconds : seconds * real_product(effort.nanoseconds.load()) / all;
  };
  if (sweeps.nanoseconds > 0 || all == 0) sweeps.record(context, "sweep", seconds_of(sweeps));
  for (const HostStep step : {HostStep::boundary_iteration, HostStep::finite_differences}) {
    const Effort& effort = others[static_cast<int>(step)];
    if (effort.nanoseconds > 0) effort.record(context, name_of(step), seconds_of(effort));
  }
}

/// Cuts the book into slices that fit in the device's memory, with their European counterparts.
std::vector<Range> slices_of(ContextState& context, std::span<const Contract> book) {
  const auto room =
      static_cast<Index>(std::min<double>(max_bytes_on_a_gpu, context.memory_limit()));
  std::vector<int> bytes(book.size());
  for_each_contract(std::ssize(book), context.host().info().units, [&](Index k) {
    bytes[k] = static_cast<int>(2 * refinement_bytes(max_periods(book[k])));
  });
  std::vector<Range> slices{{0, 0}};
  for (Index used = 0; const int needed : bytes) {
    if (used > 0 && used + needed > room) {
      slices.push_back({slices.back().end, slices.back().end});
      used = 0;
    }
    used += needed;
    ++slices.back().end;
  }
  return slices;
}

void price_on_gpu(ContextState& context, device::Device& gpu, std::span<const Contract> book,
                  const Request& request, std::span<Quote> quotes) {
  context.require_memory(gpu, real_product(64, refinement_bytes()), "pricing");
  const std::vector<Range> slices = slices_of(context, book);
  double progress = 0;
  const auto advance = [&](double share) {
    return std::exchange(progress, std::min(1.0, progress + share / real_product(slices.size())));
  };
  const double host_share = request.goal.wanted == Wanted::all_greeks ? 0.8 : 0;
  Solvers solvers;
  solvers.sweep = [&](std::span<const Terms> terms, Goal goal, std::span<Estimate> found,
                      const SpareWork& meanwhile) {
    const double from = advance(1 - host_share);
    refine_in_rounds(
        context, gpu, terms, goal, found,
        {.from = from, .to = progress, .meanwhile = meanwhile, .shares_long_sweeps = true});
  };
  solvers.run_on_host = [&](HostStep step, Index tasks, const std::function<Index(Index)>& task) {
    Effort effort;
    const Stopwatch clock;
    const auto run = [&](Index k) { effort.node_steps += task(k); };
    if (step == HostStep::boundary_iteration) {  // a millisecond, between reports of the sweeps
      for_each_task(tasks, context.host().info().units, [&](Index k, int) { run(k); });
    } else {
      const double from = advance(host_share);
      run_on_host(context, tasks, from, progress, run);
    }
    effort.record(context, name_of(step), clock.seconds());
  };
  for (const Range slice : slices) {
    context.report({"price", progress});
    find_quotes(book.subspan(slice.begin, slice.size()), request, solvers,
                context.host().info().units, quotes.subspan(slice.begin, slice.size()));
  }
}

}  // namespace

Estimate refine_on_cpu(const cpu::VectorUnit& unit, const Terms& terms, Goal goal,
                       double& node_steps) {
  GridRefinement grids(terms, goal, max_workspace_size);
  while (!grids.is_finished()) grids.add(cpu::sweep(unit, terms, grids.next_task(0, node_steps)));
  return grids.estimate();
}

std::vector<Quote> price_on(ContextState& context, device::Device& device,
                            std::span<const Contract> book, const Request& request,
                            const cpu::VectorUnit& unit) {
  if (book.empty()) return {};
  context.require_host_memory(real_product(book.size(), sizeof(Quote)), "the prices");
  std::vector<Quote> quotes = large_vector<Quote>(std::ssize(book), context.host().info().units);
  if (device.info().is_host()) {
    price_on_cpu(context, device, book, request, unit, quotes);
  } else {
    price_on_gpu(context, device, book, request, quotes);
  }
  return quotes;
}

device::Workload checked_workload(std::span<const Contract> book, const PricingOptions& options,
                                  int threads) {
  if (const double tolerance = options.tolerance; !(tolerance > 0) || !std::isfinite(tolerance)) {
    throw InputError(fmt::format("the tolerance is {}; it must be positive", tolerance));
  }
  const Index parts = ceil_div(std::ssize(book), 1024);
  std::vector<double> flops(parts);
  for_each_task(parts, threads, [&](Index part, int) {
    const Range range = even_part(std::ssize(book), parts, part);
    double sum = 0;
    for (Index k = range.begin; k < range.end; ++k) {
      if (const std::string fault = fault_of(book[k]); !fault.empty()) {
        throw InputError(fmt::format("contract {} (counted from 0): {}", k, fault));
      }
      sum += equivalent_flops(book[k], options.tolerance);
    }
    flops[part] = sum;
  });
  return {.flops = std::reduce(flops.begin(), flops.end()),
          .transfer_bytes = real_product(book.size(), refinement_bytes())};
}

Pricer pricer_for(ContextState& context, std::span<const Contract> book,
                  const PricingOptions& options, double times) {
  device::Workload workload = checked_workload(book, options, context.host().info().units);
  workload.flops *= times;
  workload.transfer_bytes *= times;
  return [&context, &device = context.place(workload)](std::span<const Contract> contracts,
                                                       const Request& request) {
    return price_on(context, device, contracts, request);
  };
}

std::vector<Quote> price(ContextState& context, std::span<const Contract> book,
                         const PricingOptions& options) {
  std::vector<Quote> quotes = pricer_for(context, book, options, 1)(book, options);
  const auto has_failed = [](const Quote& quote) { return std::isnan(quote.price); };
  std::atomic<bool> any_failed = false;
  for_each_contract(std::ssize(quotes), context.host().info().units, [&](Index k) {
    if (has_failed(quotes[k])) any_failed = true;
  });
  if (!any_failed) return quotes;
  const auto first = std::ranges::find_if(quotes, has_failed);
  const std::string message = fmt::format(
      "contract {} (counted from 0): {} (contracts not priced: {} of {})", first - quotes.begin(),
      failure_of(*first), std::ranges::count_if(quotes, has_failed), quotes.size());
  throw PricingError(message, std::move(quotes));
}

}  // namespace yoke::pricing
