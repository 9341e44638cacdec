#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "bsde/book/estimate.hpp"
#include "core/arithmetic.hpp"
#include "yoke/pricing.hpp"

namespace yoke::bsde {

/// The two kinds of work that take time. The caller decides where they run.
struct Solvers {
  /// Refines each contract's grid. That is `share` of all the sweeps that the quotes take.
  std::function<std::vector<Estimate>(std::span<const Terms> book, Goal goal, double share)> sweep;
  /// Calls `task` for each index below `count`. A task returns the node steps that it took.
  std::function<void(Index count, const std::function<Index(Index)>& task)> run_on_host;
};

/// Takes each figure from the cheapest method that finds it accurately enough: a closed form, the
/// sweeps, or finite differences. A quote whose price misses the tolerance has only its error.
std::vector<Quote> quotes_for(std::span<const Contract> book, const PricingOptions& options,
                              const Solvers& solvers, int threads);

/// Why a quote has no price.
std::string failure_of(const Quote& quote);

}  // namespace yoke::bsde
