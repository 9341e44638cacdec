#include "price_positions.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/amount.hpp"
#include "plot/ladder.hpp"
#include "pricing/positions.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

std::vector<double> parse_shocks(const char* flag, const std::string& list) {
  std::vector<double> shocks;
  for (const std::string_view item : pricing::listed_times(list, '.')) {
    const std::optional<io::Amount> shock = io::parse_amount(item, '.');
    if (!shock || shock->is_money || (!shock->is_percent && std::abs(shock->value) >= 1)) {
      throw InputError(
          fmt::format("{} has {}; write it like {}=-10%,0,10%", flag, quote(item), flag));
    }
    shocks.push_back(shock->is_percent ? shock->value / 100 : shock->value);
  }
  return shocks;
}

/// Results that have a row for each of some items.
struct Table {
  template <class Item>
  explicit Table(const std::vector<Item>& items) {
    for (const Item& item : items) names.push_back(item.underlying);
  }

  template <class Item, class Number>
  void add(const char* name, const std::vector<Item>& items, Number Item::* member) {
    pricing::ResultColumn& column = columns.emplace_back();
    column = {name, {}, std::string_view(name) == "error"};
    for (const Item& item : items) column.values.push_back(static_cast<double>(item.*member));
  }

  [[nodiscard]] Json json() const {
    Json rows = Json::array();
    for (std::size_t row = 0; row < names.size(); ++row) {
      Json& entry = rows.emplace_back(Json::object());
      entry["underlying"] = names[row];
      for (const pricing::ResultColumn& column : columns)
        entry[column.name] = json_of(column.values[row]);
    }
    return rows;
  }

  [[nodiscard]] std::string text() const {
    std::string text = fmt::format("\n{:<12}", "underlying");
    for (const pricing::ResultColumn& column : columns) text += fmt::format(" {:>16}", column.name);
    for (std::size_t row = 0; row < names.size(); ++row) {
      text += fmt::format("\n{:<12}", printable(names[row]));
      for (const auto& [name, values, is_error] : columns) {
        const bool is_short = is_error || std::isnan(values[row]);
        text += is_short ? fmt::format(" {:>16}", pricing::result_text(values[row], true))
                         : fmt::format(" {:>16.9g}", values[row]);
      }
    }
    return text + '\n';
  }

  std::vector<std::string> names;
  std::vector<pricing::ResultColumn> columns;
};

Table table_of(const std::vector<Total>& sums, bool has_greeks) {
  Table table(sums);
  table.add("positions", sums, &Total::positions);
  table.add("value", sums, &Total::value);
  table.add("delta", sums, &Total::delta);
  table.add("gamma", sums, &Total::gamma);
  table.add("error", sums, &Total::error);
  if (!has_greeks) return table;
  table.add("vega", sums, &Total::vega);
  table.add("theta", sums, &Total::theta);
  table.add("rho", sums, &Total::rho);
  return table;
}

Table table_of(const std::vector<Scenario>& scenarios) {
  Table table(scenarios);
  table.add("spot_shock", scenarios, &Scenario::spot_shock);
  table.add("volatility_shock", scenarios, &Scenario::volatility_shock);
  table.add("value", scenarios, &Scenario::value);
  table.add("profit", scenarios, &Scenario::profit);
  table.add("error", scenarios, &Scenario::error);
  return table;
}

}  // namespace

void PositionReports::declare(Options& options) {
  options.rendering("--totals", ".csv", totals_.path, "Write the positions' totals by underlying");
  options.rendering("--ladder", ".csv", ladder_.path,
                    "Write their values under shocks to the spots and volatilities");
  options.rendering("--plot", ".svg", plot_.path, "Draw that ladder as SVG");
  options.text("--spot-shocks", "LIST", spot_shocks_,
               "The ladder's, as shares of the spot (default: -20%,-10%,-5%,0,5%,10%,20%)");
  options.text("--volatility-shocks", "LIST", volatility_shocks_,
               "The ladder's, added to the volatility (default: -5%,0,5%)");
}

void PositionReports::prepare() {
  if (spot_shocks_) shocks_.spot = parse_shocks("--spot-shocks", *spot_shocks_);
  if (volatility_shocks_)
    shocks_.volatility = parse_shocks("--volatility-shocks", *volatility_shocks_);
  pricing::require_valid(shocks_);
  for (File* const file : {&totals_, &ladder_, &plot_}) {
    if (file->path) file->output.emplace(*file->path);
  }
}

double PositionReports::scenarios() const {
  return has_ladder() ? real_product(shocks_.spot.size(), shocks_.volatility.size()) : 0;
}

void PositionReports::add_up(Invocation& invocation, pricing::Book& book, const PricingRun& run,
                             Valuation& found) {
  has_greeks_ = run.options().greeks;
  const std::vector<Position> positions = pricing::positions_of(book);
  pricing::ResultColumn& values = found.more.emplace_back();
  values.name = "position_value";
  for (Index row = 0; row < book.rows(); ++row) {
    const double sign = book.contracts[row].is_short ? -1 : 1;
    values.values.push_back(sign * positions[row].size * found.quotes[row].price);
    if (!book.faults[row].empty()) book.contracts[row] = {};
  }
  sums_ = pricing::totals(book.contracts, positions, found.quotes);
  if (!has_ladder()) return;

  const Stopwatch clock;
  scenarios_ = pricing::ladder(run.pricer(), book.contracts, positions, shocks_, run.options());
  invocation.add_seconds("ladder", clock.seconds());
  const std::size_t each = shocks_.spot.size() * shocks_.volatility.size();
  for (std::size_t k = 0; k < scenarios_.size(); ++k) {
    const Scenario& scenario = scenarios_[k];
    if (!std::isnan(scenario.profit) || std::isnan(sums_[k / each].value)) continue;
    return invocation.conclude(
        {Outcome::wrong_answer,
         fmt::format("a position in {} misses the tolerance under shocks of {:g}% to the spot and "
                     "{:g}% to the volatility",
                     quote(scenario.underlying), 100 * scenario.spot_shock,
                     100 * scenario.volatility_shock)});
  }
}

void PositionReports::report(Invocation& invocation, const pricing::Book& book, bool may_print) {
  const auto put = [&](const char* name, const Table& table, File& file) {
    invocation.result()[name] = table.json();
    if (file.output)
      file.output->write(pricing::table_by_underlying(book, table.names, table.columns));
    if (may_print && !file.output) invocation.print(table.text());
  };
  put("totals", table_of(sums_, has_greeks_), totals_);
  if (has_ladder()) put("ladder", table_of(scenarios_), ladder_);
  if (plot_.output) plot_.output->write(plot::ladder_svg(scenarios_));
}

}  // namespace yoke::cli
