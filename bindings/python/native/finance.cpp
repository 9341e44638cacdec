#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "arrays.hpp"
#include "io/formats/book_terms.hpp"
#include "io/formats/bsde_members.hpp"
#include "module.hpp"
#include "shared_context.hpp"
#include "yoke/bsde.hpp"
#include "yoke/pricing.hpp"

namespace yoke::python {
namespace {

/// A row for each contract. Its columns are in the order of `_TERMS` in _pricing.py.
using Terms = nb::ndarray<const double, nb::shape<-1, 13>, nb::device::cpu>;

/// Likewise, in the order of `Quote`'s members.
using Quotes = nb::ndarray<double, nb::shape<-1, 8>, nb::device::cpu>;

std::vector<Contract> contracts_of(const Terms& terms) {
  std::vector<Contract> book(terms.shape(0));
  for (std::size_t k = 0; k < book.size(); ++k) {
    const auto term = [&](int column) { return terms(k, column); };
    book[k] = {.payoff = static_cast<Contract::Payoff>(static_cast<int>(term(0))),
               .exercise = static_cast<Contract::Exercise>(static_cast<int>(term(1))),
               .spot = term(2),
               .strike = term(3),
               .maturity = term(4),
               .volatility = term(5),
               .rate = term(6),
               .borrow_rate = std::isnan(term(7)) ? std::nullopt : std::optional(term(7)),
               .dividend = term(8),
               .dates_per_year = term(9),
               .strike2 = term(10),
               .weight2 = term(11),
               .is_short = term(12) < 0};
  }
  return book;
}

void store(std::span<const Quote> quotes, const Quotes& table) {
  for (std::size_t k = 0; k < quotes.size(); ++k) {
    const Quote& quote = quotes[k];
    const auto method = static_cast<double>(static_cast<int>(quote.method));
    for (int column = 0; const double value : {quote.price, quote.delta, quote.gamma, quote.error,
                                               quote.vega, quote.theta, quote.rho, method}) {
      table(k, column++) = value;
    }
  }
}

/// Returns why some prices are missing, if any are.
std::optional<std::string> price_terms(SharedContext& shared, const Terms& terms,
                                       const Quotes& quotes, std::optional<double> tolerance,
                                       bool is_binomial, bool greeks) {
  const PricingOptions options{
      .tolerance = tolerance ? Tolerance(*tolerance) : Tolerance(),
      .method = is_binomial ? PricingOptions::Method::binomial : PricingOptions::Method::theta,
      .greeks = greeks};
  return shared.call(0, [&](Context& context) -> std::optional<std::string> {
    try {
      store(price(context, contracts_of(terms), options), quotes);
      return std::nullopt;
    } catch (const PricingError& error) {
      store(error.quotes(), quotes);
      return error.what();
    }
  });
}

bool suggests_a_term(const std::string& name, const std::vector<std::string>& terms) {
  return pricing::suggests_a_term(
      name, [&](std::string_view term) { return std::ranges::count(terms, term) > 0; });
}

nb::dict solve_problem(SharedContext& shared, const std::string& json, double tolerance,
                       std::uint64_t seed, int steps) {
  const BsdeSolution solution = shared.call(0, [&](Context& context) {
    return solve_bsde(context, io::problem_of(nlohmann::json::parse(json)),
                      {tolerance, seed, steps});
  });
  nb::list profile;
  for (const auto& [x, y, z] : solution.profile) profile.append(nb::make_tuple(x, y, z));
  nb::dict members;
  members["y0"] = solution.y0;
  members["error"] = solution.error;
  members["z0"] = solution.z0;
  members["z0_error"] = solution.z0_error;
  members["tolerance"] = solution.tolerance;
  members["method"] = solution.method;
  members["lower_bound"] = solution.is_lower_bound;
  members["confirmed"] = solution.is_confirmed;
  members["profile"] = profile;
  return members;
}

}  // namespace

void bind_finance(nb::module_& module) {
  module.def("price", price_terms);
  module.def("suggests_a_term", suggests_a_term);
  module.def("solve_bsde", solve_problem);
}

}  // namespace yoke::python
