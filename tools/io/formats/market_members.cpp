#include "io/formats/market_members.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "io/amount.hpp"
#include "io/formats/book_row.hpp"
#include "io/records.hpp"
#include "pricing/market.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

using nlohmann::json;

/// Each underlying holds its own copy of the common rates.
constexpr std::size_t max_pillars = 1 << 24;

/// A member's usual name, whether it is written in the singular or in the plural.
std::string member_name(std::string_view key) {
  static const std::map<std::string, std::string> others{{"rate", "rates"},
                                                         {"borrow_rate", "borrow_rates"},
                                                         {"volatilities", "volatility"},
                                                         {"yields", "yield"},
                                                         {"dividend_yield", "yield"}};
  const std::string name = canonical_name(key);
  const auto other = others.find(name);
  return other == others.end() ? name : other->second;
}

using Members = std::map<std::string, const json*>;

Members members_of(const json& object, std::initializer_list<std::string_view> known) {
  std::string listed;
  for (const std::string_view name : known) (listed += listed.empty() ? "" : ", ") += name;
  if (!object.is_object()) throw InputError("it must have members, among " + listed);
  Members members;
  for (const auto& [key, value] : object.items()) {
    const std::string name = member_name(key);
    if (std::ranges::count(known, name) == 0)
      throw InputError(
          fmt::format("it has the member {}, which is not one of {}", quote(key), listed));
    if (!members.emplace(name, &value).second) throw InputError(name + " is given twice");
    if (value.is_null()) throw InputError(name + " has no value");
  }
  return members;
}

/// A rate or a volatility if `max_plain` is given, and otherwise an amount of money. Throws a
/// phrase that completes "the value ...".
double number_of(const json& value, std::optional<double> max_plain) {
  if (value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty()))
    throw InputError("has no value");
  std::optional<io::Amount> read;
  if (value.is_number()) read = {value.get<double>()};
  if (value.is_string()) read = io::parse_amount(value.get_ref<const std::string&>(), 0);
  const std::string shown = quote(value.is_string() ? value.get<std::string>() : value.dump());
  if (!read || read->is_ambiguous)
    throw InputError(fmt::format("is {}, which is not a number", shown));
  if (max_plain ? read->is_money : read->is_percent) {
    throw InputError(fmt::format("is {}; it must be {}", shown,
                                 max_plain ? "like 0.05 or 5%" : "an amount of money"));
  }
  if (read->is_percent) return read->value / 100;
  if (!max_plain || std::abs(read->value) <= *max_plain) return read->value;
  throw InputError(fmt::format("is {}, which is ambiguous: write {:g}% or {:g}%", shown,
                               read->value, 100 * read->value));
}

/// Runs `read`, and puts `subject` before the message of its `InputError`.
template <class Read>
auto about(const std::string& subject, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(subject + error.what());
  }
}

[[noreturn]] void refuse_key(std::string_view name, std::string_view key, std::string_view cause) {
  throw InputError(fmt::format("{}: {} {}; keys are years or dates, not days or months", name,
                               quote(key), cause));
}

class MarketReader {
 public:
  explicit MarketReader(const Calendar& calendar) : calendar_(calendar) {}

  /// Adds to the curves of `market`, or replaces them.
  [[nodiscard]] Underlying read(const Members& members, Market market) const {
    Underlying underlying;
    for (const auto& [name, value] : members) {
      if (name == "rates") market.rates = curve(name, *value, max_plain_rate);
      if (name == "borrow_rates") market.borrow_rates = curve(name, *value, max_plain_rate);
      if (name == "yield") market.yields = curve(name, *value, max_plain_rate);
      if (name == "volatility") market.volatilities = curve(name, *value, max_plain_volatility);
      if (name == "dividends") market.dividends = dividends(*value);
      if (name == "spot")
        underlying.spot = about("spot ", [given = value] { return number_of(*given, {}); });
    }
    if (const std::string fault = fault_of(market); !fault.empty()) throw InputError(fault);
    const double spot = underlying.spot.value_or(INFINITY);
    if (!(spot > 0)) throw InputError(fmt::format("spot is {:g}; it must be positive", spot));
    for (const auto& [time, amount] : market.dividends) {
      if (amount < spot) continue;
      throw InputError(
          fmt::format("dividends has {:g} at {:g} years, which is no less than the spot of {:g}",
                      amount, time, spot));
    }
    underlying.market = std::make_shared<const Market>(std::move(market));
    return underlying;
  }

 private:
  /// In order of time.
  [[nodiscard]] Market::Curve pillars(const std::string& name, const json& object,
                                      std::optional<double> max_plain) const {
    Market::Curve pillars;
    std::pair<double, std::string> first{INFINITY, {}};
    for (const auto& item : object.items()) {
      const std::string& key = item.key();
      pillars.push_back({about(fmt::format("{}: {} ", name, quote(key)),
                               [&] { return calendar_.years_to(key, 0); }),
                         about(fmt::format("{} at {} ", name, quote(key)),
                               [&] { return number_of(item.value(), max_plain); })});
      const double time = pillars.back().time;
      if (time > max_maturity)
        refuse_key(name, key, fmt::format("is over {:g} years away", max_maturity));
      if (time > 0 && time < first.first) first = {time, key};
    }
    if (suggests_days(first.second, 0, first.first))
      refuse_key(name, first.second, "is too late for a first key, unless it is written as a date");
    std::ranges::sort(pillars, {}, &Market::Pillar::time);
    const auto twice = std::ranges::adjacent_find(pillars, {}, &Market::Pillar::time);
    if (twice != pillars.end())
      throw InputError(fmt::format("{} has two values at {:g} years", name, twice->time));
    return pillars;
  }

  [[nodiscard]] Market::Curve curve(const std::string& name, const json& value,
                                    double max_plain) const {
    if (value.is_array()) throw InputError(name + " is a list; write it like {1: 0.03, 2: 0.04}");
    if (!value.is_object())
      return {{max_maturity, about(name + ' ', [&] { return number_of(value, max_plain); })}};
    Market::Curve curve = pillars(name, value, max_plain);
    if (curve.empty()) throw InputError(name + " has no value");
    if (curve.front().time < 0)
      throw InputError(fmt::format("{} has a pillar {:g} years before the valuation date", name,
                                   -curve.front().time));
    // A zero rate or a volatility for no time says nothing, unless it is all there is.
    if (curve.front().time == 0 && curve.size() > 1) curve.erase(curve.begin());
    if (curve.front().time == 0) curve.front().time = 1 / days_per_year;
    return curve;
  }

  /// Those that have gone ex are dropped.
  [[nodiscard]] Market::Curve dividends(const json& value) const {
    if (!value.is_object() && !(value.is_array() && value.empty())) {
      throw InputError(
          "dividends must be amounts by ex-date, like {2027-03-15: 0.5}; a continuous one is "
          "`yield`");
    }
    Market::Curve paid = pillars("dividends", value, {});
    std::erase_if(paid, [](const Market::Pillar& dividend) { return dividend.time <= 0; });
    return paid;
  }

  const Calendar& calendar_;
};

void take_valuation_date(const json& value, Calendar& calendar) {
  const std::string text = value.is_string()   ? value.get<std::string>()
                           : value.is_number() ? fmt::format("{}", value.get<double>())
                                               : value.dump();
  const std::chrono::sys_days today = about(fmt::format("valuation_date {} ", quote(text)),
                                            [&] { return parse_date(text, calendar.order); });
  if (calendar.today.value_or(today) != today) {
    throw InputError(fmt::format("its valuation_date is {}, and {} is another day", quote(text),
                                 calendar.how_to_set_today));
  }
  calendar.today = today;
}

}  // namespace

Markets::Markets(const json& members, Calendar& calendar) {
  const Members top =
      members_of(members, {"valuation_date", "rates", "borrow_rates", "underlyings"});
  if (top.contains("valuation_date")) take_valuation_date(*top.at("valuation_date"), calendar);
  const MarketReader reader(calendar);
  common_ = reader.read(top, {});
  has_borrow_rates_ = !common_.market->borrow_rates.empty();
  if (!top.contains("underlyings")) return;
  const json& listed = *top.at("underlyings");
  if (!listed.is_object())
    throw InputError("underlyings must have a member for each, like ABC: {spot: 100}");
  if (listed.size() * (common_.market->rates.size() + common_.market->borrow_rates.size()) >
      max_pillars)
    throw InputError(
        fmt::format("its underlyings times its rates exceed the limit of {}", max_pillars));
  for (const auto& item : listed.items()) {
    const Underlying underlying = about(fmt::format("underlying {}: ", quote(item.key())), [&] {
      return reader.read(members_of(item.value(), {"spot", "volatility", "dividends", "yield",
                                                   "rates", "borrow_rates"}),
                         *common_.market);
    });
    has_borrow_rates_ = has_borrow_rates_ || !underlying.market->borrow_rates.empty();
    if (!underlyings_.emplace(lower_case(io::trimmed(item.key())), underlying).second)
      throw InputError(fmt::format("the underlying {} is given twice", quote(item.key())));
  }
}

const Underlying& Markets::find(std::string_view name) const {
  if (underlyings_.empty()) return common_;
  if (name.empty()) throw InputError("underlying is missing, and the market is listed by it");
  const auto found = underlyings_.find(lower_case(name));
  if (found != underlyings_.end()) return found->second;
  throw InputError(fmt::format("underlying {} is not in the market", quote(name)));
}

std::shared_ptr<const Market> Markets::without(const Underlying& underlying, unsigned bits) const {
  if (bits == 0) return underlying.market;
  const std::scoped_lock held(mutex_);
  std::shared_ptr<const Market>& kept = reduced_[{&underlying, bits}];
  if (kept) return kept;
  Market market = *underlying.market;
  for (std::size_t k = 0; k < curves.size(); ++k) {
    if ((bits >> k & 1) != 0) market.*curves[k] = {};
  }
  return kept = std::make_shared<const Market>(std::move(market));
}

}  // namespace yoke::pricing
