#include "bsde/book/pricer.hpp"

#include <fmt/format.h>

#include <atomic>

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
  return 80 * node_steps * (options.greeks ? 5 : 1);
}

/// Climbs each ladder to its end, one after another. Adds to `node_steps`.
std::vector<Limit> refine_in_turn(const cpu::VectorUnit& unit, std::span<const Terms> book,
                                  double tolerance, Index& node_steps) {
  std::vector<Limit> limits;
  for (const Terms& terms : book) {
    Ladder ladder(terms, most_nodes);
    while (!ladder.is_finished(tolerance)) {
      const Task task = ladder.climb(0);
      ladder.add(cpu::sweep(unit, terms, task));
      node_steps += Index{task.steps} * task.nodes;
    }
    limits.push_back(ladder.limit());
  }
  return limits;
}

/// Each thread takes a few contracts from start to finish, so none waits for another.
void price_on_cpu(ContextState& context, device::Device& host, std::span<const Contract> book,
                  const PricingOptions& options, const cpu::VectorUnit& unit,
                  std::span<Quote> quotes) {
  const Index count = std::ssize(book);
  const Index tiles =
      std::max(ceil_div(count, most_in_a_tile), std::min(count, Index{16} * host.info().units));
  std::atomic<Index> finished = 0;
  std::atomic<Index> node_steps = 0;
  const Stopwatch clock;
  device::Queue& queue = host.queue(device::Priority::high);
  device::launch(queue, tiles, [&](Index tile) {
    const Range range = even_part(count, tiles, tile);
    Index own_steps = 0;
    const auto refine = [&](std::span<const Terms> terms, double /*share*/) {
      return refine_in_turn(unit, terms, options.tolerance, own_steps);
    };
    std::ranges::copy(quotes_for(book.subspan(range.begin, range.size()), options, refine, 1),
                      &quotes[range.begin]);
    node_steps += own_steps;
    ++finished;
  });
  try {
    const device::EventPtr done = queue.record();
    do {
      context.report({"price", real_product(finished.load()) / real_product(tiles)});
    } while (!done->wait_for(std::chrono::milliseconds(50)));
  } catch (...) {
    host.abandon();
    throw;
  }
  context.ledger().add({"sweep", host.info().id(), 1, clock.seconds(),
                        real_product(flops_per_node_step, node_steps.load())});
}

void price_on_gpu(ContextState& context, device::Device& gpu, std::span<const Contract> book,
                  const PricingOptions& options, std::span<Quote> quotes) {
  const double bytes_each = 2 * refinement_bytes();  // a contract may be solved twice
  context.require_memory(gpu, 64 * bytes_each, "pricing");
  const Index count = std::ssize(book);
  const auto room =
      static_cast<Index>(std::min<double>(most_on_a_gpu, context.budget(gpu) / bytes_each - 2));
  const Index slices = ceil_div(count, room);
  double progress = 0;
  const auto refine = [&](std::span<const Terms> terms, double share) {
    const double from =
        std::exchange(progress, std::min(1.0, progress + share / real_product(slices)));
    return refine_in_rounds(context, gpu, terms, options.tolerance, from, progress);
  };
  for (Index slice = 0; slice < slices; ++slice) {
    const Range range = even_part(count, slices, slice);
    std::ranges::copy(quotes_for(book.subspan(range.begin, range.size()), options, refine,
                                 context.host().info().units),
                      &quotes[range.begin]);
  }
}

}  // namespace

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
  if (!(options.tolerance > 0) || !std::isfinite(options.tolerance)) {
    throw InputError(fmt::format("the tolerance is {}; it must be positive", options.tolerance));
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
  return price_on(context, context.place(checked_workload(book, options)), book, options);
}

}  // namespace yoke::bsde
