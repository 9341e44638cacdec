#include "bsde/book/pricer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "bsde/book/plan.hpp"
#include "bsde/book/quotes.hpp"
#include "bsde/book/refinement.hpp"
#include "bsde/cpu/sweeps.hpp"
#include "device/task_device.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr Index most_in_a_tile = 16;
constexpr Index most_on_a_gpu = Index{1} << 17;

/// The work in flops of a matrix product that take as long, from the cost of typical contracts.
double equivalent_flops(std::span<const Contract> book, const PricingOptions& options) {
  const auto is_early = [](const Contract& contract) {
    return contract.exercise != Contract::Exercise::european;
  };
  const auto early = static_cast<double>(std::ranges::count_if(book, is_early));
  const double node_steps =
      5e3 * static_cast<double>(book.size()) + early * std::clamp(50 / options.tolerance, 1e4, 1e8);
  return 80 * node_steps;
}

/// Calls `task` for each index below `count` on the host's threads, while this one reports progress
/// from `from` to `to`.
template <class Task>
void run_on_host(ContextState& context, Index count, double from, double to, Task task) {
  std::atomic<Index> finished = 0;
  device::Queue& queue = context.host().queue(device::Priority::high);
  device::launch(queue, count, [&](Index k) {
    task(k);
    ++finished;
  });
  try {
    const device::EventPtr done = queue.record();
    do {
      context.report(
          {"price", std::lerp(from, to, real_product(finished.load()) / real_product(count))});
    } while (!done->wait_for(std::chrono::milliseconds(50)));
  } catch (...) {
    context.host().abandon();
    throw;
  }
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
    nanoseconds += static_cast<Index>(1e9 * clock.seconds());
  }

  void record(ContextState& context, const char* name, double seconds) const {
    context.ledger().add({name, context.host().info().id(), 1, seconds,
                          real_product(flops_per_node_step, node_steps.load())});
  }
};

/// Each thread takes a few contracts from start to finish, so none waits for another.
void price_on_cpu(ContextState& context, device::Device& host, std::span<const Contract> book,
                  const PricingOptions& options, const cpu::VectorUnit& unit,
                  std::span<Quote> quotes) {
  const Index count = std::ssize(book);
  const Index tiles =
      std::max(ceil_div(count, most_in_a_tile), std::min(count, Index{16} * host.info().units));
  Effort sweeps;
  Effort implicit;
  const auto sweep = [&](std::span<const Terms> swept, Goal goal, double /*share*/) {
    std::vector<Estimate> estimates;
    sweeps.measure([&] {
      Index node_steps = 0;
      for (const Terms& terms : swept)
        estimates.push_back(refine_on_cpu(unit, terms, goal, node_steps));
      return node_steps;
    });
    return estimates;
  };
  const auto in_turn = [&](Index tasks, const std::function<Index(Index)>& task) {
    for (Index k = 0; k < tasks; ++k) implicit.measure([&] { return task(k); });
  };
  const Stopwatch clock;
  run_on_host(context, tiles, 0, 1, [&](Index tile) {
    const Range range = even_part(count, tiles, tile);
    std::ranges::copy(
        quotes_for(book.subspan(range.begin, range.size()), options, {sweep, in_turn}, 1),
        &quotes[range.begin]);
  });
  // The threads mix both kinds of work, so the seconds are shared out as the threads' time was.
  const double implicit_share = real_product(implicit.nanoseconds.load()) /
                                real_product(implicit.nanoseconds + sweeps.nanoseconds + 1);
  sweeps.record(context, "sweep", (1 - implicit_share) * clock.seconds());
  if (implicit.node_steps > 0)
    implicit.record(context, "finite differences", implicit_share * clock.seconds());
}

void price_on_gpu(ContextState& context, device::Device& gpu, std::span<const Contract> book,
                  const PricingOptions& options, std::span<Quote> quotes) {
  context.require_memory(gpu, 64 * refinement_bytes(), "pricing");
  const Index count = std::ssize(book);
  const auto room = static_cast<Index>(
      std::min<double>(most_on_a_gpu, context.budget(gpu) / refinement_bytes() - 4));
  const Index slices = ceil_div(count, room);
  double progress = 0;
  const auto advance = [&](double share) {
    return std::exchange(progress, std::min(1.0, progress + share / real_product(slices)));
  };
  const double host_share = options.greeks ? 0.8 : 0;
  const auto sweep = [&](std::span<const Terms> terms, Goal goal, double share) {
    const double from = advance(share * (1 - host_share));
    return refine_in_rounds(context, gpu, terms, goal, from, progress);
  };
  const auto on_host = [&](Index tasks, const std::function<Index(Index)>& task) {
    const double from = advance(host_share);
    Effort implicit;
    const Stopwatch clock;
    run_on_host(context, tasks, from, progress, [&](Index k) { implicit.node_steps += task(k); });
    implicit.record(context, "finite differences", clock.seconds());
  };
  for (Index slice = 0; slice < slices; ++slice) {
    const Range range = even_part(count, slices, slice);
    std::ranges::copy(quotes_for(book.subspan(range.begin, range.size()), options, {sweep, on_host},
                                 context.host().info().units),
                      &quotes[range.begin]);
  }
}

}  // namespace

Estimate refine_on_cpu(const cpu::VectorUnit& unit, const Terms& terms, Goal goal,
                       Index& node_steps) {
  GridRefinement grids(terms, goal, most_nodes);
  while (!grids.is_finished()) {
    const Task task = grids.next_task(0);
    grids.add(cpu::sweep(unit, terms, task));
    node_steps += static_cast<Index>(node_steps_of(task));
  }
  return grids.estimate();
}

std::vector<Quote> price_on(ContextState& context, device::Device& device,
                            std::span<const Contract> book, const PricingOptions& options,
                            const cpu::VectorUnit& unit) {
  if (book.empty()) return {};
  context.require_host_memory(real_product(book.size(), sizeof(Quote)), "the prices");
  std::vector<Quote> quotes(book.size());
  if (device.info().is_host()) {
    price_on_cpu(context, device, book, options, unit, quotes);
  } else {
    price_on_gpu(context, device, book, options, quotes);
  }
  return quotes;
}

device::Workload checked_workload(std::span<const Contract> book, const PricingOptions& options) {
  if (const double tolerance = options.tolerance; !(tolerance > 0) || !std::isfinite(tolerance)) {
    throw InputError(fmt::format("the tolerance is {}; it must be positive", tolerance));
  }
  for (std::size_t k = 0; k < book.size(); ++k) {
    if (const std::string fault = fault_of(book[k]); !fault.empty()) {
      throw InputError(fmt::format("contract {} (counted from 0): {}", k, fault));
    }
  }
  return {.flops = equivalent_flops(book, options),
          .transfer_bytes = real_product(book.size(), refinement_bytes())};
}

std::vector<Quote> price(ContextState& context, std::span<const Contract> book,
                         const PricingOptions& options) {
  std::vector<Quote> quotes =
      price_on(context, context.place(checked_workload(book, options)), book, options);
  const auto has_failed = [](const Quote& quote) { return std::isnan(quote.price); };
  const auto first = std::ranges::find_if(quotes, has_failed);
  if (first == quotes.end()) return quotes;
  const std::string message = fmt::format(
      "contract {} (counted from 0): {} (contracts not priced: {} of {})", first - quotes.begin(),
      failure_of(*first), std::ranges::count_if(quotes, has_failed), quotes.size());
  throw PricingError(message, std::move(quotes));
}

}  // namespace yoke::bsde
