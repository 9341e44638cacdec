#pragma once

#include "bsde/book/estimate.hpp"
#include "bsde/cpu/vector_unit.hpp"
#include "device/context_state.hpp"
#include "yoke/pricing.hpp"

namespace yoke::bsde {

/// `yoke::price`.
std::vector<Quote> price(ContextState& context, std::span<const Contract> book,
                         const PricingOptions& options);

/// What `price` does before it chooses a device. Throws `InputError`.
device::Workload checked_workload(std::span<const Contract> book, const PricingOptions& options);

/// `price` on a given device, for contracts and options that are valid. A CPU uses `unit`. A price
/// that misses the tolerance is NaN, and nothing is thrown for it.
std::vector<Quote> price_on(ContextState& context, device::Device& device,
                            std::span<const Contract> book, const PricingOptions& options,
                            const cpu::VectorUnit& unit = cpu::vector_units().front());

/// All the sweeps of one contract, on the calling thread. Adds to `node_steps`.
Estimate refine_on_cpu(const cpu::VectorUnit& unit, const Terms& terms, Goal goal,
                       Index& node_steps);

}  // namespace yoke::bsde
