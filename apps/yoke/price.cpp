#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "command.hpp"
#include "core/text.hpp"
#include "io/formats/book.hpp"
#include "io/formats/book_cells.hpp"
#include "io/text_file.hpp"
#include "pricing/cross_check.hpp"
#include "pricing/distributed_book.hpp"
#include "pricing/pricer.hpp"
#include "pricing/quotes.hpp"
#include "rank_report.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr std::size_t max_book_bytes = std::size_t{1} << 30;
constexpr Index max_rows_named = 20;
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

/// The approximate memory for a book's cells, rows and results, which is many times its text.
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
  const pricing::DistributedBook distributed(ranks, book);
  device::Device& device =
      invocation.bind_rank(pricing::checked_workload(distributed.local_contracts(), options));
  ContextState& context = invocation.context();
  std::vector<Quote> quotes = distributed.collect(
      pricing::price_on(context, device, distributed.local_contracts(), options), context.ledger());
  report_ranks(invocation);
  return quotes;
}

/// The rows of a book that hold a valid contract, and their quotes.
struct ValidRows {
  explicit ValidRows(pricing::Book& book) {
    for (pricing::BookRow& row : book.rows) {
      if (!row.fault.empty()) continue;
      rows.push_back(&row);
      contracts.push_back(row.contract);
    }
  }

  /// Gives a fault to each row whose price missed the tolerance or was contradicted. Returns the
  /// quotes of the others.
  std::vector<Quote> reject_failures(const pricing::CrossCheck& check) {
    for (const auto& [k, other_price] : check.contradictions) {
      rows[k]->fault = fmt::format("the price {} failed its check: another method gives {}",
                                   quotes[k].price, other_price);
    }
    std::vector<Quote> kept;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (std::isnan(quotes[k].price)) rows[k]->fault = pricing::failure_of(quotes[k]);
      if (rows[k]->fault.empty()) kept.push_back(quotes[k]);
    }
    return kept;
  }

  std::vector<pricing::BookRow*> rows;
  std::vector<Contract> contracts;
  std::vector<Quote> quotes;
};

std::vector<Quote> price_alone(ContextState& context, std::span<const Contract> book,
                               const PricingOptions& options) {
  return pricing::price_on(context, context.place(pricing::checked_workload(book, options)), book,
                           options);
}

class PriceCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {.name = "price",
            .summary = "Price a book of options, or one given by flags, under one rate or two",
            .example = "yoke price book.csv -o priced.csv --tolerance 1e-4",
            .output = "The priced book's file (default: stdout)",
            .output_formats = {".csv", ".tsv"},
            .output_role = OutputRole::in_place,
            .runs_on_ranks = true};
  }

  void declare(Options& options) override {
    options.input("book", "BOOK", file_, "A CSV file whose columns are named like the flags below");
    options.positive(
        "--tolerance", tolerance_,
        "The greatest error of a price (default: 1e-4, or 1e-6 of it if that is more)");
    options.text("--method", "NAME", method_, "theta (default) or binomial");
    options.flag("--greeks", pricing_.greeks, "Add vega, theta and rho");
    options.texts("--map", "YOURS=OURS", renamings_, "A column's name, such as Vol=volatility");
    options.texts("--ignore", "COLUMN", ignored_, "A column to leave unread, such as barrier");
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
    // A rank's context is created only after its binding, which depends on the book.
    ContextState* const alone =
        invocation.ranks().all().size() == 1 ? &invocation.context() : nullptr;

    const Stopwatch reading;
    pricing::Book book = file_ ? read_book(invocation) : book_of_flags();
    invocation.add_seconds("read", reading.seconds());
    ValidRows valid(book);

    const Stopwatch pricing;
    valid.quotes = alone != nullptr ? price_alone(*alone, valid.contracts, pricing_)
                                    : price_on_ranks(invocation, valid.contracts, pricing_);
    invocation.add_seconds("price", pricing.seconds());
    const Stopwatch checking;
    const pricing::CrossCheck check = pricing::cross_check(invocation.context(), valid.contracts,
                                                           valid.quotes, rows_cross_checked);
    invocation.add_seconds("check", checking.seconds());

    const std::vector<Quote> quotes = valid.reject_failures(check);
    if (!file_ && quotes.empty()) throw NumericalError(book.rows.front().fault);
    warn(invocation, book, valid);
    conclude_faults(invocation, book, valid);
    conclude_check(invocation, valid, check);
    report(invocation, book, quotes, output);
  }

 private:
  void apply_options() {
    const std::string method = lower_case(method_.value_or("theta"));
    if (method != "theta" && method != "binomial") {
      throw InputError(fmt::format("--method is {}; it must be theta or binomial", quote(method)));
    }
    if (method == "binomial") pricing_.method = PricingOptions::Method::binomial;
    if (tolerance_ > 0) pricing_.tolerance = tolerance_;
    for (const std::string& list : renamings_) pricing::add_renamings(reading_, list);
    for (const std::string& list : ignored_) pricing::add_ignored(reading_, list);
    if (valuation_date_) {
      reading_.valuation_date = about("--valuation-date " + quote(*valuation_date_) + ' ',
                                      [&] { return pricing::parse_date(*valuation_date_); });
    }
    const bool has_flags =
        std::ranges::any_of(flag_values_, &std::optional<std::string>::has_value);
    if (has_flags == file_.has_value()) {
      throw InputError(
          "give either a book, or one contract as in `yoke price --payoff put --spot 36 --strike "
          "40 --maturity 1 --volatility 0.2 --rate 0.06`");
    }
  }

  [[nodiscard]] pricing::Book read_book(Invocation& invocation) const {
    const std::string text = io::read_text(*file_, max_book_bytes);
    ContextState({.device = "cpu"})
        .require_host_memory(bytes_to_price(text, invocation.wants_json()), "the book");
    return about(*file_ + ": ", [&] { return pricing::parse_book(text, reading_); });
  }

  [[nodiscard]] pricing::Book book_of_flags() const {
    std::vector<std::string> header;
    io::Record record;
    for (std::size_t k = 0; k < contract_flags.size(); ++k) {
      header.emplace_back(contract_flags[k].column);
      record.cells.push_back(
          flag_values_[k].value_or(header.back() == "exercise" ? "european" : ""));
    }
    pricing::Book book = pricing::make_book(std::move(header), {record}, ',', reading_);
    if (!book.rows.front().fault.empty()) throw InputError(book.rows.front().fault);
    refuse_idle_flags(book.rows.front().contract);
    return book;
  }

  /// A book may fill a column in rows that do not need it, but such a flag is a mistake.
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

  [[nodiscard]] std::string name_of(const pricing::BookRow& row) const {
    if (!file_) return "the contract";
    return fmt::format("{}: line {}{}", *file_, row.record.line,
                       row.id.empty() ? "" : " (id " + quote(row.id) + ')');
  }

  void warn(Invocation& invocation, const pricing::Book& book, const ValidRows& valid) const {
    std::vector<std::string> ignored;
    for (const std::string& name : book.ignored_columns) {
      if (!reading_.ignored.contains(pricing::canonical_name(name))) ignored.push_back(quote(name));
    }
    if (!ignored.empty())
      invocation.warn(fmt::format("ignored columns: {}", fmt::join(ignored, ", ")));
    if (book.rows.empty()) invocation.warn("the book has no rows");

    std::vector<const pricing::BookRow*> incomplete;
    for (std::size_t k = 0; k < valid.rows.size(); ++k) {
      const auto is_empty = [&](const pricing::QuoteField& field) {
        return std::isnan(valid.quotes[k].*field.second);
      };
      if (valid.rows[k]->fault.empty() &&
          std::ranges::any_of(pricing::quote_fields(pricing_.greeks), is_empty)) {
        incomplete.push_back(valid.rows[k]);
      }
    }
    if (incomplete.empty()) return;
    invocation.warn(fmt::format(
        "{}: a Greek is left empty, since it does not exist or does not converge (such rows: {})",
        name_of(*incomplete.front()), incomplete.size()));
  }

  /// Names the rows that have no price. A pricing failure takes precedence over an invalid row.
  void conclude_faults(Invocation& invocation, const pricing::Book& book,
                       const ValidRows& valid) const {
    std::vector<const pricing::BookRow*> faulty;
    for (const pricing::BookRow& row : book.rows) {
      if (!row.fault.empty()) faulty.push_back(&row);
    }
    if (faulty.empty()) return;
    const auto has_failed = [&](const pricing::BookRow* row) {
      return std::ranges::binary_search(valid.rows, row, std::less<>());
    };
    std::ranges::stable_partition(faulty, has_failed);
    const auto describe = [&](Index k) { return name_of(*faulty[k]) + ": " + faulty[k]->fault; };
    for (Index k = 1; k < std::min(std::ssize(faulty), max_rows_named); ++k) {
      invocation.warn(describe(k));
    }
    invocation.conclude({has_failed(faulty.front()) ? Outcome::wrong_answer : Outcome::bad_input,
                         fmt::format("{} (rows not priced: {} of {})", describe(0), faulty.size(),
                                     book.rows.size())});
  }

  void conclude_check(Invocation& invocation, const ValidRows& valid,
                      const pricing::CrossCheck& check) const {
    invocation.result()["confirmed"] = check.confirmed;
    if (check.confirmed == 0 || !check.unconfirmed.empty()) invocation.conclude({.checked = false});
    if (check.unconfirmed.empty()) return;
    invocation.warn(fmt::format("{}: no second method can confirm the price (such rows: {})",
                                name_of(*valid.rows[std::ranges::min(check.unconfirmed)]),
                                check.unconfirmed.size()));
  }

  [[nodiscard]] Json to_json(const pricing::Book& book, std::span<const Quote> quotes) const {
    Json rows = Json::array();
    auto next = quotes.begin();
    for (const pricing::BookRow& row : book.rows) {
      Json& entry = rows.emplace_back(Json{{"id", row.id}, {"line", row.record.line}});
      const Quote* const quote = row.fault.empty() ? &*next++ : nullptr;
      for (const auto& [name, field] : pricing::quote_fields(pricing_.greeks)) {
        entry[name] = quote != nullptr && !std::isnan(quote->*field) ? Json(quote->*field) : Json();
      }
      if (quote == nullptr) entry["fault"] = row.fault;
    }
    return rows;
  }

  void report(Invocation& invocation, const pricing::Book& book, std::span<const Quote> quotes,
              std::optional<io::OutputFile>& output) const {
    invocation.result().update({{"priced", quotes.size()},
                                {"refused", book.rows.size() - quotes.size()},
                                {"tolerance", static_cast<double>(pricing_.tolerance)},
                                {"relative_tolerance", pricing_.tolerance.relative()},
                                {"ignored_columns", book.ignored_columns}});
    if (invocation.wants_json()) invocation.result()["contracts"] = to_json(book, quotes);
    const std::string where = where_it_ran(invocation);
    if (output) {
      output->write(pricing::priced_book(book, quotes, pricing_));
      invocation.result()["file"] = output->name();
      if (!output->replaceable()) return;  // it may be stdout
      invocation.print(fmt::format("Wrote {}: {} of {} rows priced\n{}", output->name(),
                                   quotes.size(), book.rows.size(), where));
    } else if (file_) {
      invocation.print(pricing::priced_book(book, quotes, pricing_));
    } else {
      for (const auto& [name, field] : pricing::quote_fields(pricing_.greeks)) {
        invocation.print(
            fmt::format("{:<7}{}\n", name, pricing::field_text(quotes.front(), field)));
      }
      invocation.print(where);
    }
  }

  std::optional<std::string> file_;
  std::optional<std::string> method_;
  std::optional<std::string> valuation_date_;
  double tolerance_ = 0;  ///< if one is given
  std::vector<std::string> renamings_;
  std::vector<std::string> ignored_;
  std::array<std::optional<std::string>, contract_flags.size()> flag_values_;
  pricing::BookOptions reading_;
  PricingOptions pricing_;
};

}  // namespace

std::unique_ptr<Command> make_price_command() {
  return std::make_unique<PriceCommand>();
}

}  // namespace yoke::cli
