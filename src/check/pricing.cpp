#include <fmt/format.h>

#include <algorithm>

#include "bsde/book/cross_check.hpp"
#include "bsde/book/pricer.hpp"
#include "bsde/book/sample_book.hpp"
#include "check/check.hpp"

namespace yoke::check {

Measurement run_pricing(ContextState& context, device::Device& device, const Settings& settings) {
  const double wanted = device.info().is_host() ? 3000.0 * device.info().units : 100'000;
  const auto count = static_cast<Index>(std::max(wanted * settings.effort, 16.0));
  const std::vector<Contract> book = bsde::sample_book(count, 1);
  const PricingOptions options{.tolerance = 1e-3};

  const Stopwatch clock;
  std::vector<Quote> quotes = bsde::price_on(context, device, book, options);
  const double seconds = clock.seconds();
  if (settings.inject_fault) quotes.front().price += 1;
  return {.name = "price",
          .detail = fmt::format("{} options, two rates", count),
          .per_second = static_cast<double>(count) / seconds,
          .unit = "option/s",
          .seconds = seconds,
          .verified = !bsde::cross_check(context, book, quotes, options.method, 200)};
}

}  // namespace yoke::check
