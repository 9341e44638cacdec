#include "bsde/files/book_terms.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "io/lines.hpp"

namespace yoke::bsde {
namespace {

using Words = std::initializer_list<std::string_view>;

/// These count anywhere in a name, even across its words.
const Words stems = {
    // the market
    "dividend", "yield", "exdiv", "divdate", "divamount", "divrate", "borrow", "lending", "funding",
    "riskfree", "interestrate", "volatil", "impliedvol",
    // the contract
    "strike", "maturit", "expir", "exercis", "payoff", "payout", "optiontype", "optionstyle",
    "putcall", "callput", "american", "bermudan", "peryear",
    // products that have no column here
    "barrier", "knock", "rebate", "trigger", "averaging", "fixing", "lookback", "cliquet", "quanto",
    "coupon", "autocall", "participation", "leverage", "gearing"};

/// These count as whole words: "division" and "volume" are no terms.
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
  return io::lower_case(text);
}

}  // namespace

bool suggests_a_term(std::string_view name,
                     const std::function<bool(std::string_view)>& has_column) {
  const std::string text = spaced(name);
  std::string joined = text;
  std::erase(joined, ' ');
  std::vector<std::string_view> own_words = io::split_words(text);
  own_words.emplace_back(joined);
  const auto has_part = [&](Words parts) {
    return std::ranges::any_of(parts,
                               [&](auto part) { return joined.find(part) != std::string::npos; });
  };
  const auto has_word = [&](Words wanted) {
    return std::ranges::find_first_of(own_words, wanted) != own_words.end();
  };
  return has_part(stems) || (has_word(words) && !has_part(other_subjects)) ||
         (has_column("borrow_rate") && has_word(words_for_sign)) ||
         (has_column("strike2") && has_word(words_for_spread));
}

}  // namespace yoke::bsde
