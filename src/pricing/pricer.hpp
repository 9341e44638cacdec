#pragma once

#include "device/context_state.hpp"
#include "pricing/cpu/vector_unit.hpp"
#include "pricing/quotes.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// `yoke::price`.
std::vector<Quote> price(ContextState& context, std::span<const Contract> book,
                         const PricingOptions& options);

/// Validates the input and estimates the work, before `price` chooses a device. Throws
/// `InputError`.
device::Workload checked_workload(std::span<const Contract> book, const PricingOptions& options,
                                  int threads = 1);

/// `price` on a given device, for contracts and options that are valid. A CPU uses `unit`. A price
/// that misses the tolerance is NaN, and nothing is thrown for it.
std::vector<Quote> price_on(ContextState& context, device::Device& device,
                            std::span<const Contract> book, const Request& request,
                            const cpu::VectorUnit& unit = cpu::vector_units().front());

/// Prices valid contracts as `price_on` does, wherever its maker chose.
using Pricer = std::function<std::vector<Quote>(std::span<const Contract>, const Request&)>;

/// On the device that suits pricing the book `times` over. Throws `InputError` as `price` does.
Pricer pricer_for(ContextState& context, std::span<const Contract> book,
                  const PricingOptions& options, double times);

/// All the sweeps of one contract, on the calling thread. Adds to `node_steps`.
Estimate refine_on_cpu(const cpu::VectorUnit& unit, const Terms& terms, Goal goal,
                       double& node_steps);

}  // namespace yoke::pricing
