#include "io/formats/book_terms.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "io/lines.hpp"

namespace yoke::pricing {
namespace {

using Words = std::initializer_list<std::string_view>;

/// These match anywhere in a name, even across word boundaries.
const Words stems = {
    // the market
    "dividend", "yield", "exdiv", "divdate", "divamount", "divrate", "borrow", "lending", "funding",
    "riskfree", "interestrate", "volatil", "impliedvol",
    // the contract
    "strike", "maturit", "expir", "exercis", "payoff", "payout", "optiontype", "optionstyle",
    "putcall", "callput", "american", "bermudan", "peryear", "barrier", "knock", "rebate",
    // products that have no column here
    "trigger", "averaging", "fixing", "lookback", "cliquet", "quanto", "coupon", "autocall",
    "participation", "leverage", "gearing"};

/// These match only whole words, so that "division" and "volume" do not match.
const Words words = {"div",   "divs", "divi",  "dvd",     "dps",   "yld",      "divyld", "exdate",
                     "q",     "rate", "rates", "repo",    "carry", "discount", "vol",    "vols",
                     "ivol",  "iv",   "sigma", "skew",    "spot",  "forward",  "fwd",    "tenor",
                     "ko",    "ki",   "touch", "cap",     "floor", "asian",    "avg",    "average",
                     "reset", "cash", "dates", "schedule"};

/// With one of these, a word above describes the trade or the company: "fx_rate", "market_cap".
const Words other_subjects = {"fx",           "exchange",  "tax",         "fee",
                              "commission",   "marketcap", "mktcap",      "avgprice",
                              "averageprice", "avgcost",   "averagecost", "volume"};

/// The sign of a position changes its price only under two rates.
const Words words_for_sign = {"qty",  "quantity", "side",  "position", "pos",     "direction",
                              "long", "short",    "buy",   "sell",     "buysell", "longshort",
                              "sign", "lots",     "units", "contracts"};

const Words words_for_size = {"mult", "multiplier", "contractsize", "lotsize",
                              "size", "notional",   "shares"};

const Words words_for_spread = {"weight", "ratio"};

bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

/// The name in lower case, with only spaces between its words: "div yld" for "DivYld(%)".
std::string spaced(std::string_view name) {
  std::string text;
  for (std::size_t k = 0; k < name.size(); ++k) {
    const bool follows_word = k > 0 && is_lower(name[k - 1]);
    const bool follows_initials =
        k > 0 && is_upper(name[k - 1]) && k + 1 < name.size() && is_lower(name[k + 1]);
    if (is_upper(name[k]) && (follows_word || follows_initials)) text += ' ';
    text += is_lower(name[k]) || is_upper(name[k]) ? name[k] : ' ';
  }
  return lower_case(text);
}

class Name {
 public:
  explicit Name(std::string_view name) : text_(spaced(name)), joined_(text_) {
    std::erase(joined_, ' ');
  }

  [[nodiscard]] bool has_part(Words parts) const {
    return std::ranges::any_of(parts,
                               [&](auto part) { return joined_.find(part) != std::string::npos; });
  }

  [[nodiscard]] bool has_word(Words wanted) const {
    std::vector<std::string_view> own = io::split_words(text_);
    own.emplace_back(joined_);
    return std::ranges::find_first_of(own, wanted) != own.end();
  }

  /// Whether yoke writes such a column, so that its own output can be priced again.
  [[nodiscard]] bool is(std::string_view result) const {
    return joined_ == result || (joined_.starts_with("input") && joined_.ends_with(result));
  }

 private:
  std::string text_;
  std::string joined_;
};

}  // namespace

bool suggests_a_term(std::string_view name,
                     const std::function<bool(std::string_view)>& has_column) {
  const Name own(name);
  const bool is_implied = own.is("impliedvolatility") || own.is("volatilityerror");
  if (own.is("positionvalue") || (is_implied && has_column("market_price"))) return false;
  return own.has_part(stems) || (own.has_word(words) && !own.has_part(other_subjects)) ||
         (has_column("borrow_rate") && own.has_word(words_for_sign)) ||
         (has_column("strike2") && own.has_word(words_for_spread));
}

bool suggests_a_position(std::string_view name) {
  const Name own(name);
  return !own.is("positionvalue") && !own.has_word({"bid", "ask", "id", "name"}) &&
         (own.has_word(words_for_sign) || own.has_word(words_for_size));
}

}  // namespace yoke::pricing
