#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bsde/book/cross_check.hpp"
#include "bsde/book/dealt_book.hpp"
#include "bsde/book/pricer.hpp"
#include "bsde/files/book.hpp"
#include "bsde/files/cells.hpp"
#include "command.hpp"
#include "io/lines.hpp"
#include "io/quote.hpp"
#include "io/text_file.hpp"
#include "rank_report.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr std::size_t most_book_bytes = std::size_t{1} << 30;
constexpr Index most_rows_named = 20;
constexpr Index rows_cross_checked = 8;

struct ContractFlag {
  const char* column;
  const char* kind;
  const char* help;
};

constexpr std::array<ContractFlag, 14> contract_flags{{
    {"payoff", "NAME", "call, put, straddle, call_spread, digital_call or digital_put"},
    {"exercise", "NAME", "european (default), american or bermudan"},
    {"spot", "X", "The stock's price"},
    {"strike", "X", "The strike"},
    {"maturity", "YEARS", "The time left"},
    {"expiry", "DATE", "In place of --maturity, with --valuation-date"},
    {"volatility", "X", "Such as 0.2 or 20%"},
    {"rate", "X", "The rate for lending"},
    {"borrow_rate", "X", "The rate for borrowing (default: the same)"},
    {"dividend", "X", "The dividend yield (default: 0)"},
    {"dates_per_year", "N", "How often a Bermudan option can be exercised"},
    {"quantity", "N", "Negative for a short position"},
    {"strike2", "X", "A spread's second strike"},
    {"weight2", "X", "The calls that a spread sells at that strike (default: 1)"},
}};

std::string flag_of(std::string column) {
  std::ranges::replace(column, '_', '-');
  return "--" + column;
}

/// Puts `subject` before the message of an `InputError` from `read`.
template <class Read>
auto about(const std::string& subject, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(subject + error.what());
  }
}

/// About what the cells, the rows and the results of a book take, which is many times its text.
double bytes_to_price(std::string_view text, bool as_json) {
  const auto cells = std::ranges::count_if(
      text, [](char c) { return c == ',' || c == ';' || c == '\t' || c == '|'; });
  const auto rows = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
  return real_product(text.size(), 4) + real_product(cells, sizeof(std::string)) +
         real_product(rows, as_json ? 1000 : 500);
}

/// Every rank calls this. The book, the options and the quotes are rank 0's.
std::vector<Quote> price_on_ranks(Invocation& invocation, std::span<const Contract> book,
                                  PricingOptions options) {
  const comm::Group& ranks = invocation.ranks().all();
  ranks.broadcast(std::span(&options, 1), 0);
  const bsde::DealtBook dealt(ranks, book);
  device::Device& device = invocation.take_seat(bsde::checked_workload(dealt.hand(), options));
  ContextState& context = invocation.context();
  std::vector<Quote> quotes =
      dealt.collect(bsde::price_on(context, device, dealt.hand(), options), context.ledger());
  report_ranks(invocation);
  return quotes;
}

class PriceCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {.name = "price",
            .summary = "Price a book of options, or one given by flags, under one rate or two",
            .example = "yoke price book.csv -o priced.csv --tolerance 1e-4",
            .output = "The priced book's file (default: stdout)",
            .output_role = OutputRole::in_place,
            .runs_on_ranks = true};
  }

  void declare(Options& options) override {
    options.input("book", "BOOK", file_, "A CSV file whose columns are named like the flags below");
    options.positive("--tolerance", pricing_.tolerance,
                     "The absolute error to aim for in each price (default: 1e-4)");
    options.text("--method", "NAME", method_, "theta (default) or binomial");
    options.flag("--greeks", pricing_.greeks, "Add vega, theta and rho");
    options.texts("--map", "YOURS=OURS", renamings_, "A column's name, such as Vol=volatility");
    options.text("--valuation-date", "DATE", valuation_date_, "Today, for a book of expiry dates");
    options.flag("--percent", reading_.percent, "Volatilities, rates and yields are in percent");
    for (std::size_t k = 0; k < contract_flags.size(); ++k) {
      const ContractFlag& flag = contract_flags[k];
      options.text(flag_of(flag.column), flag.kind, flag_values_[k], flag.help);
    }
  }

  void run(Invocation& invocation) override {
    if (!invocation.ranks().leads()) {
      price_on_ranks(invocation, {}, {});
      return;
    }
    std::optional<io::OutputFile> output = invocation.take_output();
    apply_options();
    // A rank's context must wait for its seat, which depends on the book.
    Context* const alone =
        invocation.ranks().all().size() == 1 ? &invocation.library_context() : nullptr;

    const Stopwatch reading;
    const bsde::Book book = file_ ? read_book(invocation) : book_of_flags();
    invocation.add_seconds("read", reading.seconds());
    std::vector<Contract> contracts;
    std::vector<const bsde::BookRow*> priced_rows;
    for (const bsde::BookRow& row : book.rows) {
      if (!row.fault.empty()) continue;
      contracts.push_back(row.contract);
      priced_rows.push_back(&row);
    }

    const Stopwatch pricing;
    const std::vector<Quote> quotes = alone != nullptr
                                          ? price(*alone, contracts, pricing_)
                                          : price_on_ranks(invocation, contracts, pricing_);
    invocation.add_seconds("price", pricing.seconds());
    const Stopwatch checking;
    if (const auto found = bsde::cross_check(invocation.context(), contracts, quotes,
                                             pricing_.method, rows_cross_checked)) {
      throw NumericalError(
          fmt::format("{}: the price {} failed its check: the other method gives {}",
                      name_of(*priced_rows[found->contract]), quotes[found->contract].price,
                      found->other_price));
    }
    invocation.add_seconds("check", checking.seconds());

    warn(invocation, book, priced_rows, quotes);
    report(invocation, book, quotes, output);
  }

 private:
  void apply_options() {
    const std::string method = io::lower_case(method_.value_or("theta"));
    if (method != "theta" && method != "binomial") {
      throw InputError(
          fmt::format("--method is {}; it must be theta or binomial", io::quote(method)));
    }
    if (method == "binomial") pricing_.method = PricingOptions::Method::binomial;
    for (const std::string& list : renamings_) bsde::add_renamings(reading_, list);
    if (valuation_date_) {
      reading_.valuation_date = about("--valuation-date " + io::quote(*valuation_date_) + ' ',
                                      [&] { return bsde::parse_date(*valuation_date_); });
    }
    const bool has_flags =
        std::ranges::any_of(flag_values_, &std::optional<std::string>::has_value);
    if (has_flags == file_.has_value()) {
      throw InputError(
          "give either a book, or one contract as in `yoke price --payoff put --spot 36 --strike "
          "40 --maturity 1 --volatility 0.2 --rate 0.06`");
    }
  }

  [[nodiscard]] bsde::Book read_book(Invocation& invocation) const {
    const std::string text = io::read_text(*file_, most_book_bytes);
    ContextState({.device = "cpu"})
        .require_host_memory(bytes_to_price(text, invocation.wants_json()), "the book");
    return about(*file_ + ": ", [&] { return bsde::parse_book(text, reading_); });
  }

  [[nodiscard]] bsde::Book book_of_flags() const {
    std::vector<std::string> header;
    bsde::Record record;
    for (std::size_t k = 0; k < contract_flags.size(); ++k) {
      header.emplace_back(contract_flags[k].column);
      record.cells.push_back(
          flag_values_[k].value_or(header.back() == "exercise" ? "european" : ""));
    }
    bsde::Book book = bsde::make_book(std::move(header), {record}, ',', reading_);
    if (!book.rows.front().fault.empty()) throw InputError(book.rows.front().fault);
    refuse_idle_flags(book.rows.front().contract);
    return book;
  }

  /// A book may fill a column in rows that do not need it, but such a flag is a slip.
  void refuse_idle_flags(const Contract& contract) const {
    const auto is_given = [&](std::string_view column) {
      const auto* const flag = std::ranges::find(contract_flags, column, &ContractFlag::column);
      return flag_values_[flag - contract_flags.begin()].has_value();
    };
    if (is_given("maturity") && is_given("expiry")) {
      throw InputError("give either --maturity or --expiry");
    }
    if (is_given("dates_per_year") && contract.exercise != Contract::Exercise::bermudan) {
      throw InputError("--dates-per-year needs --exercise bermudan");
    }
    if ((is_given("strike2") || is_given("weight2")) &&
        contract.payoff != Contract::Payoff::call_spread) {
      throw InputError("--strike2 and --weight2 need --payoff call_spread");
    }
  }

  [[nodiscard]] std::string name_of(const bsde::BookRow& row) const {
    if (!file_) return "the contract";
    return fmt::format("{}: line {}{}", *file_, row.record.line,
                       row.id.empty() ? "" : " (id " + io::quote(row.id) + ')');
  }

  void warn(Invocation& invocation, const bsde::Book& book,
            std::span<const bsde::BookRow* const> priced_rows,
            std::span<const Quote> quotes) const {
    std::vector<std::string> ignored;
    std::ranges::transform(book.ignored_columns, std::back_inserter(ignored), io::quote);
    if (!ignored.empty())
      invocation.warn(fmt::format("ignored columns: {}", fmt::join(ignored, ", ")));
    if (book.rows.empty()) invocation.warn("the book has no rows");

    Index rough = 0;
    for (std::size_t k = 0; k < quotes.size(); ++k) {
      if (quotes[k].error <= pricing_.tolerance || ++rough > most_rows_named) continue;
      invocation.warn(fmt::format("{}: the error is about {:.1e}, above the tolerance",
                                  name_of(*priced_rows[k]), quotes[k].error));
    }
    if (rough > most_rows_named) {
      invocation.warn(fmt::format("{} prices in all are above the tolerance", rough));
    }

    const std::size_t bad = book.rows.size() - quotes.size();
    for (Index named = 0; const bsde::BookRow& row : book.rows) {
      if (row.fault.empty() || ++named > most_rows_named) continue;
      const std::string fault = name_of(row) + ": " + row.fault;
      if (named > 1) {
        invocation.warn(fault);
        continue;
      }
      invocation.conclude({Outcome::bad_input, fmt::format("{} (rows not priced: {} of {})", fault,
                                                           bad, book.rows.size())});
    }
  }

  [[nodiscard]] Json to_json(const bsde::Book& book, std::span<const Quote> quotes) const {
    Json rows = Json::array();
    auto next = quotes.begin();
    for (const bsde::BookRow& row : book.rows) {
      Json& entry = rows.emplace_back(Json{{"id", row.id}, {"line", row.record.line}});
      const Quote* const quote = row.fault.empty() ? &*next++ : nullptr;
      for (const auto& [name, field] : bsde::quote_fields(pricing_.greeks)) {
        entry[name] = quote != nullptr ? Json(quote->*field) : Json();
      }
      if (quote == nullptr) entry["fault"] = row.fault;
    }
    return rows;
  }

  void report(Invocation& invocation, const bsde::Book& book, std::span<const Quote> quotes,
              std::optional<io::OutputFile>& output) const {
    invocation.result().update({{"priced", quotes.size()},
                                {"refused", book.rows.size() - quotes.size()},
                                {"tolerance", pricing_.tolerance},
                                {"ignored_columns", book.ignored_columns}});
    if (invocation.wants_json()) invocation.result()["contracts"] = to_json(book, quotes);
    const std::string where = where_it_ran(invocation);
    if (output) {
      output->write(bsde::priced_book(book, quotes, pricing_));
      invocation.result()["file"] = output->name();
      if (!output->replaceable()) return;  // it may be stdout
      invocation.print(fmt::format("Wrote {}: {} of {} rows priced\n{}", output->name(),
                                   quotes.size(), book.rows.size(), where));
    } else if (file_) {
      invocation.print(bsde::priced_book(book, quotes, pricing_));
    } else {
      for (const auto& [name, field] : bsde::quote_fields(pricing_.greeks)) {
        invocation.print(fmt::format("{:<7}{:.{}g}\n", name, quotes.front().*field,
                                     field == &Quote::error ? 2 : 10));
      }
      invocation.print(where);
    }
  }

  std::optional<std::string> file_;
  std::optional<std::string> method_;
  std::optional<std::string> valuation_date_;
  std::vector<std::string> renamings_;
  std::array<std::optional<std::string>, contract_flags.size()> flag_values_;
  bsde::BookOptions reading_;
  PricingOptions pricing_;
};

}  // namespace

std::unique_ptr<Command> make_price_command() {
  return std::make_unique<PriceCommand>();
}

}  // namespace yoke::cli
