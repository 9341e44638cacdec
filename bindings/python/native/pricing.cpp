#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <list>
#include <nlohmann/json.hpp>

#include "arrays.hpp"
#include "core/text.hpp"
#include "io/formats/book_row.hpp"
#include "io/formats/book_terms.hpp"
#include "io/records.hpp"
#include "module.hpp"
#include "plot/ladder.hpp"
#include "shared_context.hpp"

namespace yoke::python {
namespace {

using pricing::Cell;
using pricing::Term;

/// A list, an array of doubles, or one value that all rows share.
class Column {
 public:
  explicit Column(nb::handle values) {
    if (nb::isinstance<nb::list>(values)) {
      list_ = nb::borrow<nb::list>(values);
      size_ = nb::len(values);
    } else if (nb::isinstance<nb::str>(values) || PyFloat_Check(values.ptr()) ||
               PyLong_Check(values.ptr()) || !nb::try_cast(values, numbers_, false)) {
      shared_ = cell_of(values);
    } else {
      size_ = numbers_.shape(0);
    }
  }

  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }

  /// Its text lasts as long as the column.
  Cell at(std::size_t row) {
    if (!size_) return shared_;
    return list_ ? cell_of((*list_)[row]) : Cell{{}, numbers_(row)};
  }

 private:
  Cell cell_of(nb::handle value) {
    if (value.is_none()) return {};
    if (PyFloat_Check(value.ptr()) || (PyLong_Check(value.ptr()) && !PyBool_Check(value.ptr())))
      return {{}, static_cast<double>(nb::float_(value))};
    if (nb::isinstance<nb::str>(value)) return {io::trimmed(nb::cast<std::string_view>(value))};
    // A date, or a list of them.
    std::string& text = texts_.emplace_back();
    if (!nb::hasattr(value, "__len__")) return {text = nb::str(value).c_str()};
    for (const nb::handle item : value) (text += nb::str(item).c_str()) += ';';
    return {text};
  }

  std::optional<std::size_t> size_;
  std::optional<nb::list> list_;
  nb::ndarray<const double, nb::ndim<1>, nb::device::cpu> numbers_;
  Cell shared_;
  std::list<std::string> texts_;
};

/// A row for each result, and a column for each contract.
nb::object array_of(std::vector<double>& values, std::size_t rows) {
  return nb::ndarray<nb::numpy, double>(values.data(), {rows, values.size() / rows})
      .cast(nb::rv_policy::copy);
}

/// A table's contracts, which are priced by the options that it is made with.
class Book {
 public:
  Book(const nb::dict& table, const std::vector<std::string>& ignored,
       const std::optional<std::string>& market, const std::optional<std::string>& today,
       std::optional<double> tolerance, bool is_binomial, bool greeks, bool needs_positions)
      : options_{tolerance ? Tolerance(*tolerance) : Tolerance(),
                 is_binomial ? PricingOptions::Method::binomial : PricingOptions::Method::theta,
                 greeks} {
    pricing::Conventions conventions{.decimal_mark = '.', .has_percent_flag = false};
    conventions.calendar.how_to_set_today = "valuation_date=";
    std::optional<pricing::Markets> markets;
    const char* subject = "valuation_date ";
    try {
      if (today) conventions.calendar.today = pricing::parse_date(*today);
      subject = "the market: ";
      if (market)
        conventions.markets =
            &markets.emplace(nlohmann::json::parse(*market), conventions.calendar);
    } catch (const InputError& error) {
      throw InputError(subject + std::string(error.what()));
    }
    Columns columns = find_columns(table, ignored, conventions, needs_positions);
    for (std::size_t term = 0; term < columns.size(); ++term)
      conventions.has_column[term] = columns[term].has_value();
    read_rows(columns, conventions, needs_positions);
  }

  /// The results in the order of `_RESULTS` in _pricing.py, whether the rows have market prices and
  /// are positions, and why some prices are missing, if any are.
  nb::tuple price(SharedContext& shared) {
    const std::vector<Quote> quotes =
        shared.call(0, [&](Context& context) { return value(context); });
    constexpr std::size_t results = 11;
    std::vector<double> values(results * quotes.size());
    for (std::size_t k = 0; k < quotes.size(); ++k) {
      const Quote& q = quotes[k];
      const double units = contracts_[k].is_short ? -details_[k].size : details_[k].size;
      const bool is_implied = !implied_.empty() && !std::isnan(q.price);
      const std::array<double, results> row{q.price,
                                            q.delta,
                                            q.gamma,
                                            q.error,
                                            q.vega,
                                            q.theta,
                                            q.rho,
                                            is_implied ? implied_[k].volatility : NAN,
                                            is_implied ? implied_[k].error : NAN,
                                            units * q.price,
                                            static_cast<double>(static_cast<int>(q.method))};
      for (std::size_t r = 0; r < results; ++r) values[r * quotes.size() + k] = row[r];
    }
    return nb::make_tuple(array_of(values, results), has_market_prices_, has_positions_, failure_);
  }

  /// The underlyings, their totals in the order of `_TOTALS`, and the failure.
  nb::tuple totals(SharedContext& shared) {
    std::vector<std::string> names;
    std::vector<double> values;
    for (const Total& t : shared.call(0, [&](Context& context) {
           return yoke::totals(contracts_, positions_, value(context));
         })) {
      names.push_back(t.underlying);
      values.insert(values.end(), {static_cast<double>(t.positions), t.value, t.delta, t.gamma,
                                   t.error, t.vega, t.theta, t.rho});
    }
    return nb::make_tuple(names, array_of(values, 1), failure_);
  }

  /// The same in the order of `_LADDER`, and the picture.
  nb::tuple ladder(SharedContext& shared, const std::optional<std::vector<double>>& spot,
                   const std::optional<std::vector<double>>& volatility) {
    const Shocks shocks{spot.value_or(Shocks().spot), volatility.value_or(Shocks().volatility)};
    const std::vector<Scenario> scenarios = shared.call(0, [&](Context& context) {
      imply(context);
      if (failure_) throw NumericalError(*failure_);
      return yoke::ladder(context, contracts_, positions_, shocks, options_);
    });
    std::vector<std::string> names;
    std::vector<double> values;
    for (const Scenario& s : scenarios) {
      names.push_back(s.underlying);
      values.insert(values.end(), {s.spot_shock, s.volatility_shock, s.value, s.profit, s.error});
      if (std::isnan(s.profit) && !failure_)
        failure_ =
            fmt::format("a position in {} misses the tolerance under a shock", quote(s.underlying));
    }
    return nb::make_tuple(names, array_of(values, 1), failure_, plot::ladder_svg(scenarios));
  }

 private:
  using Columns = std::array<std::optional<Column>, pricing::term_names.size()>;

  Columns find_columns(const nb::dict& table, std::vector<std::string> ignored,
                       const pricing::Conventions& conventions, bool needs_positions) {
    for (std::string& name : ignored) name = pricing::canonical_name(name);
    Columns columns;
    std::vector<std::string> unread;
    for (const auto [key, values] : table) {
      const nb::str spelled(key);
      const std::string name = pricing::canonical_name(spelled.c_str());
      if (std::ranges::count(ignored, name) > 0) continue;
      const std::optional<Term> term = pricing::term_of(name);
      if (!term) unread.emplace_back(spelled.c_str());
      if (!term || term == Term::id) continue;
      if (columns[static_cast<int>(*term)]) throw InputError("two columns give the " + name);
      columns[static_cast<int>(*term)].emplace(values);
    }
    const auto has = [&](Term term) { return columns[static_cast<int>(term)].has_value(); };
    const pricing::Markets* const markets = conventions.markets;
    if (const auto missing = pricing::missing_terms(has, markets != nullptr); !missing.empty())
      throw InputError(fmt::format("no column gives the {}", fmt::join(missing, ", ")));

    const auto has_column = [&](std::string_view name) {
      return has(pricing::term_of(name).value_or(Term::id)) ||
             (name == "borrow_rate" && markets != nullptr && markets->has_borrow_rates());
    };
    has_market_prices_ = has(Term::market_price);
    has_positions_ =
        has(Term::quantity) && std::ranges::none_of(unread, pricing::suggests_a_position);
    std::erase_if(unread, [&](const std::string& name) {
      return !pricing::suggests_a_term(name, has_column) &&
             !(needs_positions && pricing::suggests_a_position(name));
    });
    if (unread.empty()) return columns;
    throw InputError(fmt::format(
        "columns that look like terms of the contract would not be used: ['{0}']; rename them, or "
        "price without them by ignore=['{0}']",
        fmt::join(unread, "', '")));
  }

  void read_rows(Columns& columns, const pricing::Conventions& conventions, bool needs_positions) {
    std::optional<std::size_t> rows;
    pricing::Cells cells;
    std::vector<std::size_t> varying;
    for (std::size_t term = 0; term < columns.size(); ++term) {
      if (!columns[term]) continue;
      const std::optional<std::size_t> size = columns[term]->size();
      if (!size) cells[term] = columns[term]->at(0);
      if (!size) continue;
      if (rows.value_or(*size) != *size)
        throw InputError(
            fmt::format("the columns have {} and {} rows; they need one length", *rows, *size));
      rows = size;
      varying.push_back(term);
    }
    details_.resize(rows.value_or(1));
    contracts_.reserve(details_.size());
    for (std::size_t row = 0; row < details_.size(); ++row) {
      for (const std::size_t term : varying) cells[term] = columns[term]->at(row);
      try {
        contracts_.push_back(pricing::read_row(cells, conventions, details_[row]));
      } catch (const InputError& error) {
        throw InputError(fmt::format("contract {} (counted from 0): {}", row, error.what()));
      }
      if (needs_positions)
        positions_.push_back(
            {cells[static_cast<int>(Term::underlying)].spelled(), details_[row].size});
    }
    pricing::unify_names(positions_);
  }

  void imply(Context& context) {
    if (!has_market_prices_) return;
    std::vector<double> prices(details_.size());
    std::ranges::transform(details_, prices.begin(), &pricing::RowDetails::market_price);
    implied_ = implied_volatilities(context, contracts_, prices, options_);
    for (std::size_t k = 0; k < implied_.size(); ++k) {
      std::string& fault = implied_[k].fault;
      if (std::isnan(prices[k])) fault.clear();
      if (!fault.empty() && !failure_)
        failure_ = fmt::format("contract {} (counted from 0): {}", k, fault);
      // A row that has failed is priced as if it expired now, which takes no time.
      if (!fault.empty()) contracts_[k] = {.spot = 1, .strike = 1};
      if (fault.empty() && !details_[k].has_volatility)
        contracts_[k].volatility = implied_[k].volatility;
    }
  }

  std::vector<Quote> value(Context& context) {
    imply(context);
    std::vector<Quote> quotes;
    try {
      quotes = yoke::price(context, contracts_, options_);
    } catch (const PricingError& error) {
      quotes = error.quotes();
      if (!failure_) failure_ = error.what();
    }
    for (std::size_t k = 0; k < implied_.size(); ++k) {
      if (!implied_[k].fault.empty()) quotes[k] = {};
    }
    return quotes;
  }

  PricingOptions options_;
  bool has_market_prices_ = false;
  bool has_positions_ = false;
  std::vector<Contract> contracts_;
  std::vector<pricing::RowDetails> details_;
  std::vector<Position> positions_;
  std::vector<ImpliedVolatility> implied_;
  std::optional<std::string> failure_;  ///< the first
};

}  // namespace

void bind_pricing(nb::module_& module) {
  nb::class_<Book>(module, "Book")
      .def(nb::init<const nb::dict&, const std::vector<std::string>&,
                    const std::optional<std::string>&, const std::optional<std::string>&,
                    std::optional<double>, bool, bool, bool>())
      .def("price", &Book::price)
      .def("totals", &Book::totals)
      .def("ladder", &Book::ladder);
  module.def("is_term", [](std::string_view name) {
    return pricing::term_of(pricing::canonical_name(name)).has_value();
  });
}

}  // namespace yoke::python
