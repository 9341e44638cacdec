#pragma once

#include "device/context_state.hpp"
#include "pricing/cpu/vector_unit.hpp"
#include "pricing/estimate.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// `yoke::price`.
std::vector<Quote> price(ContextState& context, std::span<const Contract> book,
                         const PricingOptions& options);

/// Validates the input and estimates the work, before `price` chooses a device. Throws
/// `InputError`.
device::Workload checked_workload(std::span<const Contract> book, const PricingOptions& options);

/// `price` on a given device, for contracts and options that are valid. A CPU uses `unit`. A price
/// that misses the tolerance is NaN, and nothing is thrown for it.
std::vector<Quote> price_on(ContextState& context, device::Device& device,
                            std::span<const Contract> book, const PricingOptions& options,
                            const cpu::VectorUnit& unit = cpu::vector_units().front());

/// All the sweeps of one contract, on the calling thread. Adds to `node_steps`.
Estimate refine_on_cpu(const cpu::VectorUnit& unit, const Terms& terms, Goal goal,
                       Index& node_steps);

}  // namespace yoke::pricing
