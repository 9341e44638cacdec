#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "command.hpp"
#include "core/text.hpp"
#include "io/file_name.hpp"
#include "io/formats/book.hpp"
#include "io/line_reader.hpp"
#include "io/text_file.hpp"
#include "io/unpack.hpp"
#include "price_positions.hpp"
#include "price_run.hpp"
#include "rank_report.hpp"
#include "table_flags.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr Index max_rows_named = 20;

struct ContractFlag {
  const char* column;
  const char* kind;
  const char* help;
};

constexpr std::array<ContractFlag, 21> contract_flags{{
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
    {"exercise_dates", "LIST", "Its dates or years, in place of --dates-per-year"},
    {"barrier", "X", "The barrier's level"},
    {"barrier_type", "NAME", "down-and-out, up-and-out, down-and-in or up-and-in"},
    {"rebate", "X", "Paid if the barrier leaves no option (default: 0)"},
    {"underlying", "NAME", "The stock's name in the market file"},
    {"market_price", "X", "A price to imply the volatility from"},
    {"quantity", "N", "Negative for a short position"},
    {"multiplier", "N", "The units in one contract (default: 1)"},
    {"strike2", "X", "A spread's second strike"},
    {"weight2", "X", "The calls that a spread sells at that strike (default: 1)"},
}};

std::string flag_of(std::string column) {
  std::ranges::replace(column, '_', '-');
  return "--" + column;
}

pricing::DateOrder parse_date_order(const std::string& given) {
  if (lower_case(given) == "dmy") return pricing::DateOrder::day_first;
  if (lower_case(given) == "mdy") return pricing::DateOrder::month_first;
  throw InputError(fmt::format("--date-order is {}; it must be dmy or mdy", quote(given)));
}

/// The lines that have more than blanks and delimiters.
Index count_filled_lines(std::string_view text) {
  Index count = 0;
  while (!text.empty()) {
    count += io::take_line(text).find_first_not_of(" \t,;|\"") != std::string_view::npos ? 1 : 0;
  }
  return count;
}

/// The priced book keeps its delimiter, unless its name promises another.
void fit_delimiter(pricing::Book& book, std::string_view extension) {
  if (extension == ".tsv") book.delimiter = '\t';
  if (extension == ".csv" && book.delimiter != ',' && book.delimiter != ';') {
    book.delimiter = book.decimal_mark == ',' ? ';' : ',';
  }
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
    options.input("--market", "FILE", market_,
                  "Rates, and each underlying's spot, volatility and dividends, as YAML or JSON");
    positions_.declare(options);
    options.positive(
        "--tolerance", tolerance_,
        "The greatest error of a price (default: 1e-4, or 1e-6 of it if that is more)");
    options.text("--method", "NAME", method_, "theta (default) or binomial");
    options.flag("--greeks", pricing_.greeks, "Add vega, theta and rho");
    options.texts("--map", "YOURS=OURS", renamings_, "A column's name, such as Vol=volatility");
    options.texts("--ignore", "COLUMN", ignored_, "A column to leave unread, such as averaging");
    options.text("--valuation-date", "DATE", valuation_date_, "Today, for a book of expiry dates");
    options.text("--date-order", "ORDER", date_order_,
                 "dmy or mdy, for dates like 03/04/2027 (default: as the other dates show)");
    options.flag("--percent", reading_.percent, "Volatilities, rates and yields are in percent");
    table_.declare(options);
    for (std::size_t k = 0; k < contract_flags.size(); ++k) {
      const ContractFlag& flag = contract_flags[k];
      options.text(flag_of(flag.column), flag.kind, flag_values_[k], flag.help);
    }
  }

  void run(Invocation& invocation) override {
    if (!invocation.ranks().leads()) return PricingRun::follow(invocation);
    std::optional<io::OutputFile> output = invocation.take_output();
    apply_options();
    positions_.prepare();
    reading_.needs_positions = positions_.is_asked_for();
    PricingRun run(invocation, pricing_);

    const Stopwatch reading;
    const io::ReadOptions files = invocation.file_options();
    if (market_) read_market(invocation);
    const io::Job job(file_.value_or("the contract"), "read", files);
    pricing::Book book = file_ ? read_book(job, output) : book_of_flags(job);
    invocation.add_seconds("read", reading.seconds());

    Valuation found = run.value(book, positions_.scenarios());
    if (!file_ && !book.faults.front().empty()) throw NumericalError(book.faults.front());
    if (book.has_positions) positions_.add_up(invocation, book, run, found);
    run.finish();
    warn(invocation, book, found.quotes);
    conclude_faults(invocation, book, found.valid_rows);
    conclude_check(invocation, book, found);
    report(invocation, book, found, output);
    if (book.has_positions)
      positions_.report(invocation, book,
                        output ? output->replaceable() : !file_ && positions_.is_asked_for());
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
    reading_.table = table_.options();
    if (date_order_) reading_.date_order = parse_date_order(*date_order_);
    try {
      if (valuation_date_) {
        reading_.valuation_date = pricing::parse_date(*valuation_date_, reading_.date_order);
      }
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("--valuation-date {} {}", quote(valuation_date_.value_or("")), error.what()));
    }
    const bool has_flags =
        std::ranges::any_of(flag_values_, &std::optional<std::string>::has_value);
    if (has_flags == file_.has_value()) {
      throw InputError(
          "give either a book, or one contract as in `yoke price --payoff put --spot 36 --strike "
          "40 --maturity 1 --volatility 0.2 --rate 0.06`");
    }
  }

  void read_market(const Invocation& invocation) {
    const std::string text =
        io::read_text(*market_, pricing::max_market_bytes, invocation.encoding());
    try {
      pricing::add_market(reading_, text,
                          market_->ends_with(".yaml") || market_->ends_with(".yml"));
    } catch (const InputError& error) {
      throw InputError(*market_ + ": " + error.what());
    }
  }

  [[nodiscard]] pricing::Book read_book(const io::Job& job,
                                        const std::optional<io::OutputFile>& output) const {
    const std::unique_ptr<io::Input> bytes = io::open_unpacked(job.name(), job);
    std::string text = io::open_text(*bytes, job)->read_all(job, pricing::max_book_bytes);
    const Index lines = output && replaces(output->name(), *file_) ? count_filled_lines(text) : 0;
    pricing::Book book = pricing::parse_book(std::move(text), reading_, job);
    if (lines > book.rows() + (book.units.empty() ? 1 : 2)) {
      require_input_kept(output->name(), *file_, "a book without its titles, notes or totals");
    }
    if (output) fit_delimiter(book, io::format_extension(output->name()));
    return book;
  }

  [[nodiscard]] pricing::Book book_of_flags(const io::Job& job) const {
    io::Header header;
    std::string row;
    for (std::size_t k = 0; k < contract_flags.size(); ++k) {
      const std::string_view column = contract_flags[k].column;
      const std::string value = flag_values_[k].value_or("");
      // These columns would add results or need a value, even if empty.
      const bool is_optional =
          column == "market_price" || column == "quantity" || column == "multiplier";
      if (value.empty() && is_optional) continue;
      header.emplace_back(column);
      row +=
          io::quoted_cell(value.empty() && header.back() == "exercise" ? "european" : value) + ',';
    }
    pricing::Book book =
        pricing::read_contracts({io::Records(row, ','), std::move(header)}, reading_, job);
    if (!book.faults.front().empty()) throw InputError(book.faults.front());
    refuse_idle_flags(book.contracts.front());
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
    for (const char* column : {"dates_per_year", "exercise_dates"}) {
      if (is_given(column) && contract.exercise != Contract::Exercise::bermudan)
        throw InputError(flag_of(column) + " needs --exercise bermudan");
    }
    if (is_given("dates_per_year") && is_given("exercise_dates")) {
      throw InputError("give either --dates-per-year or --exercise-dates");
    }
    if ((is_given("strike2") || is_given("weight2")) &&
        contract.payoff != Contract::Payoff::call_spread) {
      throw InputError("--strike2 and --weight2 need --payoff call_spread");
    }
  }

  [[nodiscard]] std::string name_of(const pricing::Book& book, Index row) const {
    if (!file_) return "the contract";
    return fmt::format("{}: line {}{}", *file_, book.records[row].line(),
                       book.id(row).empty() ? "" : " (id " + quote(book.id(row)) + ')');
  }

  void warn(Invocation& invocation, const pricing::Book& book,
            std::span<const Quote> quotes) const {
    std::vector<std::string> ignored;
    for (const std::string& name : book.ignored_columns) {
      if (!reading_.ignored.contains(pricing::canonical_name(name))) ignored.push_back(quote(name));
    }
    if (!ignored.empty())
      invocation.warn(fmt::format("ignored columns: {}", fmt::join(ignored, ", ")));
    if (book.rows() == 0) invocation.warn("the book has no rows");
    for (std::size_t term = 0; term < pricing::term_names.size() && market_ && file_; ++term) {
      const auto rows = std::ranges::count_if(book.details, [&](const pricing::RowDetails& row) {
        return (row.replaced >> term & 1) != 0;
      });
      if (rows == 0) continue;
      invocation.warn(fmt::format("the book's {} replaces the market's (such rows: {})",
                                  pricing::term_names[term], rows));
    }

    std::vector<Index> incomplete;
    for (Index row = 0; row < std::ssize(quotes); ++row) {
      const auto is_empty = [&](const pricing::QuoteField& field) {
        return std::isnan(quotes[row].*field.second);
      };
      if (book.faults[row].empty() &&
          std::ranges::any_of(pricing::quote_fields(pricing_.greeks), is_empty)) {
        incomplete.push_back(row);
      }
    }
    if (incomplete.empty()) return;
    invocation.warn(fmt::format(
        "{}: a Greek is left empty, since it does not exist or does not converge (such rows: {})",
        name_of(book, incomplete.front()), incomplete.size()));
  }

  /// Names the rows that have no price. A pricing failure takes precedence over an invalid row.
  void conclude_faults(Invocation& invocation, const pricing::Book& book,
                       std::span<const Index> valid_rows) const {
    std::vector<Index> faulty;
    for (Index row = 0; row < book.rows(); ++row) {
      if (!book.faults[row].empty()) faulty.push_back(row);
    }
    if (faulty.empty()) return;
    const auto has_failed = [&](Index row) { return std::ranges::binary_search(valid_rows, row); };
    std::ranges::stable_partition(faulty, has_failed);
    const auto describe = [&](Index k) {
      return name_of(book, faulty[k]) + ": " + book.faults[faulty[k]];
    };
    for (Index k = 1; k < std::min(std::ssize(faulty), max_rows_named); ++k) {
      invocation.warn(describe(k));
    }
    invocation.conclude(
        {has_failed(faulty.front()) ? Outcome::wrong_answer : Outcome::bad_input,
         fmt::format("{} (rows not priced: {} of {})", describe(0), faulty.size(), book.rows())});
  }

  void conclude_check(Invocation& invocation, const pricing::Book& book,
                      const Valuation& found) const {
    const pricing::CrossCheck& check = found.check;
    invocation.result()["confirmed"] = check.confirmed;
    if (check.confirmed == 0 || !check.unconfirmed.empty()) invocation.conclude({.checked = false});
    if (check.unconfirmed.empty()) return;
    invocation.warn(fmt::format("{}: no second method can confirm the price (such rows: {})",
                                name_of(book, std::ranges::min(check.unconfirmed)),
                                check.unconfirmed.size()));
  }

  [[nodiscard]] Json to_json(const pricing::Book& book, const Valuation& found) const {
    const std::vector<Quote>& quotes = found.quotes;
    Json rows = Json::array();
    for (Index row = 0; row < std::ssize(quotes); ++row) {
      Json& entry = rows.emplace_back(Json::object());
      entry["id"] = book.id(row);
      entry["line"] = book.records[row].line();
      for (const auto& [name, field] : pricing::quote_fields(pricing_.greeks)) {
        entry[name] = json_of(quotes[row].*field);
      }
      for (const pricing::ResultColumn& column : found.more) {
        entry[column.name] = json_of(book.faults[row].empty() ? column.values[row] : NAN);
      }
      if (!book.faults[row].empty()) entry["fault"] = book.faults[row];
    }
    return rows;
  }

  void report(Invocation& invocation, const pricing::Book& book, const Valuation& found,
              std::optional<io::OutputFile>& output) const {
    const std::vector<Quote>& quotes = found.quotes;
    const Index rows = book.rows();
    const Index priced = std::ranges::count_if(book.faults, &std::string::empty);
    invocation.result().update({{"rows", rows},
                                {"priced", priced},
                                {"refused", rows - priced},
                                {"tolerance", static_cast<double>(pricing_.tolerance)},
                                {"relative_tolerance", pricing_.tolerance.relative()},
                                {"ignored_columns", book.ignored_columns}});
    const io::WriteOptions files = invocation.file_options();
    const io::Job job(output ? output->name() : "stdout", "write", files);
    if (invocation.wants_json()) {
      constexpr double bytes_per_row = 2000;  // as values, their copy in the envelope, and text
      job.require_memory(real_product(rows, bytes_per_row), "the book's JSON");
      invocation.result()["contracts"] = to_json(book, found);
    }
    if (output) {
      output->write(pricing::priced_book(book, quotes, pricing_, job, found.more));
      invocation.result()["file"] = output->name();
      if (!output->replaceable()) return;  // it may be stdout
      invocation.print(fmt::format("Wrote {}: {} of {} rows priced\n{}", output->name(), priced,
                                   rows, where_it_ran(invocation)));
    } else if (file_) {
      if (!invocation.wants_json())
        invocation.print(pricing::priced_book(book, quotes, pricing_, job, found.more));
    } else {
      for (const auto& [name, field] : pricing::quote_fields(pricing_.greeks)) {
        invocation.print(
            fmt::format("{:<7}{}\n", name, pricing::field_text(quotes.front(), field)));
      }
      for (const pricing::ResultColumn& column : found.more) {
        invocation.print(fmt::format("{}  {}\n", column.name,
                                     pricing::result_text(column.values.front(), column.is_error)));
      }
      invocation.print(where_it_ran(invocation));
    }
  }

  std::optional<std::string> file_;
  std::optional<std::string> market_;
  std::optional<std::string> method_;
  std::optional<std::string> valuation_date_;
  std::optional<std::string> date_order_;
  double tolerance_ = 0;  ///< if one is given
  std::vector<std::string> renamings_;
  std::vector<std::string> ignored_;
  std::array<std::optional<std::string>, contract_flags.size()> flag_values_;
  TableFlags table_;
  PositionReports positions_;
  pricing::BookOptions reading_;
  PricingOptions pricing_;
};

}  // namespace

std::unique_ptr<Command> make_price_command() {
  return std::make_unique<PriceCommand>();
}

}  // namespace yoke::cli
