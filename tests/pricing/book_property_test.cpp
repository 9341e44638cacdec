#include <fmt/format.h>

#include <algorithm>

#include "books.hpp"
#include "pricing/plan.hpp"
#include "pricing/sample_book.hpp"
#include "support/property.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

using test::any_between;
using test::any_of;

/// A book of one contract, in any dialect and order of columns.
std::string any_spelling(const Contract& contract) {
  const char delimiter = any_of<char>({',', ';', '\t'});
  const char mark = any_of<char>({'.', ','});
  const auto number = [&](double value) {
    std::string text = fmt::format("{:.17g}", value);
    std::ranges::replace(text, '.', mark);
    return text;
  };
  std::vector<std::pair<std::string, std::string>> columns = {
      {"Payoff", "P"},
      {"exercise", "American"},
      {"SPOT", number(contract.spot)},
      {"strike", number(contract.strike)},
      {"maturity", number(contract.maturity)},
      {"volatility", number(contract.volatility)},
      {"rate", number(contract.rate)},
      {"note", any_of<std::string>({"", "a \"b\"", "1;2,3\n4"})}};
  SplitMix(any_between(0, 1000)).shuffle(columns);
  std::array<std::vector<std::string>, 2> lines;
  for (const auto& [name, cell] : columns) {
    lines[0].push_back(name);
    lines[1].push_back(cell);
  }
  std::string text = any_of<std::string>({"", "My book\r\n\r\n", "sep=;\n"});
  for (const auto& line : lines) io::append_record(text, line, delimiter);
  return text;
}

TEST(BookProperty, EverySpellingGivesTheSameContract) {
  test::expect_always([] {
    const Contract given = sample_book(1, any_between(0, 1000)).front();
    const Book book = book_of(any_spelling(given));
    RC_ASSERT(book.rows() == 1);
    const Contract& read = book.contracts[0];
    RC_ASSERT(read.strike == given.strike && read.maturity == given.maturity);
    RC_ASSERT(read.volatility == given.volatility && read.rate == given.rate);
  });
}

TEST(BookProperty, ADamagedBookIsRefusedOrKeepsItsRowsInTheOutput) {
  test::expect_always([] {
    std::string text = any_spelling(sample_book(1, 1).front());
    for (int k = any_between(1, 4); k > 0; --k) {
      text[any_between(0, static_cast<int>(text.size()) - 1)] =
          any_of<char>({'"', ',', '\n', '-', '\xe9', '%'});
    }
    std::optional<Book> book;
    try {
      book = book_of(text);
    } catch (const InputError&) {
      return;
    }
    RC_ASSERT(book_of(written(*book)).rows() == book->rows());
  });
}

TEST(BookProperty, ADamagedMarketIsRefusedOrGivesFiniteTerms) {
  test::expect_always([] {
    std::string text = R"({"rates": {"1": 0.01, "2": "4%"}, "underlyings": {"A": {"spot": 100,
        "volatility": {"0.5": 0.3, "2": 0.25}, "dividends": {"0.25": 2}}}})";
    for (int k = any_between(1, 3); k > 0; --k) {
      text[any_between(0, static_cast<int>(text.size()) - 1)] =
          any_of<char>({'"', '-', '0', '9', 'e', '%', ' '});
    }
    BookOptions options;
    try {
      add_market(options, text, false);
    } catch (const Error&) {
      return;
    }
    const Book book =
        book_of("underlying,payoff,exercise,strike,maturity\nA,put,a,90,1.5", options);
    if (!book.faults.at(0).empty()) return;
    Schedule schedule;
    const Terms terms = terms_of(book.contracts[0], {}, schedule);
    RC_ASSERT(std::isfinite(terms.volatility + terms.rate) && terms.spot > 0);
  });
}

}  // namespace
}  // namespace yoke::pricing
