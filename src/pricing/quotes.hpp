#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/arithmetic.hpp"
#include "pricing/estimate.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// What to find for each contract of a book, and how.
struct Request {
  Request() = default;
  Request(const PricingOptions& options)  // NOLINT(google-explicit-constructor)
      : goal{options.tolerance, options.greeks ? Wanted::all_greeks : Wanted::delta_and_gamma},
        method(options.method) {}

  /// The same without Greeks.
  [[nodiscard]] Request for_prices(Tolerance tolerance) const {
    Request request = *this;
    request.goal = {tolerance, Wanted::price};
    return request;
  }

  Goal goal;
  PricingOptions::Method method = PricingOptions::Method::theta;
};

/// The methods that run on the host, whatever the device.
enum class HostStep { boundary_iteration, finite_differences };

/// Does about a millisecond of the host's work, and returns whether any is left.
using SpareWork = std::function<bool()>;

/// The kinds of work that take time. The caller decides where they run.
struct Solvers {
  /// Refines each contract's grid, and stores its estimate. While it waits for a GPU, it may call
  /// `meanwhile`.
  std::function<void(std::span<const Terms> book, Goal goal, std::span<Estimate> found,
                     const SpareWork& meanwhile)>
      sweep;
  /// Calls `task` for each index below `count`. A task returns the node steps that it took.
  std::function<void(HostStep step, Index count, const std::function<Index(Index)>& task)>
      run_on_host;
};

/// Takes each figure from the cheapest method that finds it accurately enough: a closed form, the
/// boundary iteration, the sweeps, or finite differences. A quote whose price misses the tolerance
/// has only its error.
void find_quotes(std::span<const Contract> book, const Request& request, const Solvers& solvers,
                 int threads, std::span<Quote> quotes);

/// Why a quote has no price.
std::string failure_of(const Quote& quote);

}  // namespace yoke::pricing
