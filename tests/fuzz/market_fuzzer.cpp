// Any bytes are refused, or are a market whose contracts either have a fault or can be planned.

#include <cstdint>
#include <cstdlib>

#include "io/formats/book.hpp"
#include "pricing/plan.hpp"
#include "yoke/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  namespace pricing = yoke::pricing;
  pricing::BookOptions options{.valuation_date = std::chrono::sys_days()};
  pricing::add_market(options, {reinterpret_cast<const char*>(data), size}, false);
  const yoke::Contract contract{
      .spot = 100, .strike = 100, .maturity = 1, .market = options.markets->find("a").market};
  if (!pricing::fault_of(contract).empty()) return 0;
  pricing::Schedule schedule;
  const pricing::Terms terms = pricing::terms_of(contract, {}, schedule);
  if (!std::isfinite(terms.volatility + terms.rate + terms.half_spread + terms.dividend))
    std::abort();
  return 0;
} catch (const yoke::InputError&) {
  return 0;
}
