#include "io/formats/book_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/formats/book_terms.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

void require_named_columns(const io::Header& header, const BookOptions& options,
                           const io::Job& job) {
  const auto require = [&](const char* option, const std::string& name) {
    if (std::ranges::count(header, name, canonical_name) > 0) return;
    job.reject(fmt::format("{} names the column {}, but there is none", option, quote(name)));
  };
  for (const auto& [own, ours] : options.renamed) require("--map", own);
  for (const std::string& name : options.ignored) {
    require("--ignore", name);
    if (options.renamed.contains(name)) {
      job.reject(fmt::format("both --map and --ignore name the column {}", quote(name)));
    }
  }
}

/// The items of an option's value, which are quoted as in CSV.
std::vector<std::string> listed(std::string_view list) {
  const io::Records lines(std::string(list), ',');
  if (!lines.fault().empty()) throw InputError(fmt::format("{}: {}", quote(list), lines.fault()));
  std::vector<std::string> items;
  for (Index k = 0; k < lines.size(); ++k) {
    for (Index c = 0; c < lines[k].size(); ++c) items.emplace_back(lines[k][c]);
  }
  return items;
}

bool has_values(const io::Records& records, Index column) {
  for (Index k = 0; k < records.size(); ++k) {
    if (!records[k][column].empty()) return true;
  }
  return false;
}

/// The quoted names of the unread columns that have values, are not ignored on purpose, and fit
/// `suggests`.
std::vector<std::string> suspect_columns(const Book& book, const BookOptions& options,
                                         const std::function<bool(std::string_view)>& suggests) {
  std::vector<std::string> suspect;
  for (Index k = 0; k < std::ssize(book.header); ++k) {
    const std::string& name = book.header[k];
    if (name.empty() || term_named(name, options) || options.ignored.contains(canonical_name(name)))
      continue;
    if (suggests(name) && has_values(book.records, k)) suspect.push_back(quote(name));
  }
  return suspect;
}

}  // namespace

void add_renamings(BookOptions& options, std::string_view list) {
  for (const std::string& pair : listed(list)) {
    const std::size_t equals = pair.rfind('=');
    const std::optional<Term> ours = term_of(canonical_name(pair.substr(equals + 1)));
    if (equals == std::string::npos || !ours) {
      throw InputError(fmt::format("--map has {}; it must be like Vol=volatility, with one of {}",
                                   quote(pair), fmt::join(term_names, ", ")));
    }
    options.renamed[canonical_name(pair.substr(0, equals))] = name_of(*ours);
  }
}

void add_ignored(BookOptions& options, std::string_view list) {
  for (const std::string& name : listed(list)) options.ignored.insert(canonical_name(name));
}

std::optional<Term> term_named(std::string_view heading, const BookOptions& options) {
  const std::string name = canonical_name(heading);
  if (options.ignored.contains(name)) return std::nullopt;
  const auto own = options.renamed.find(name);
  if (own != options.renamed.end()) return term_of(own->second);
  return term_of(canonical_name(io::split_heading(heading).name));
}

BookColumns::BookColumns(const io::Header& header, const BookOptions& options, const io::Job& job) {
  for (Index k = 0; k < std::ssize(header); ++k) {
    const std::optional<Term> term = term_named(header[k], options);
    if (!term) continue;
    if (const std::optional<Index> other = std::exchange(places_[static_cast<int>(*term)], k)) {
      job.reject(fmt::format("two columns give the {}: {} and {}", name_of(*term),
                             quote(header[*other]), quote(header[k])));
    }
  }
  require_named_columns(header, options, job);
  using enum Term;
  const std::vector<std::string_view> missing =
      missing_terms([&](Term term) { return of(term).has_value(); }, options.markets != nullptr);
  if (!missing.empty()) {
    job.reject(fmt::format("no column gives the {}; name one as in --map Yours={}",
                           fmt::join(missing, ", "), missing.front()));
  }
  if (!of(maturity) && of(expiry) && !options.valuation_date) {
    job.reject("the book gives expiry dates, so it needs --valuation-date");
  }
}

std::vector<std::string> unread_columns(const Book& book, const BookColumns& columns,
                                        const BookOptions& options, const io::Job& job) {
  const auto has_column = [&](std::string_view name) {
    const std::optional<Term> term = term_of(name);
    const bool is_listed =
        term == Term::borrow_rate && options.markets && options.markets->has_borrow_rates();
    return term && (columns.of(*term) || is_listed);
  };
  std::vector<std::string> unread;
  for (const std::string& name : book.header) {
    if (!name.empty() && !term_named(name, options)) unread.push_back(name);
  }
  const std::vector<std::string> suspect = suspect_columns(
      book, options, [&](std::string_view name) { return suggests_a_term(name, has_column); });
  if (suspect.empty()) return unread;
  job.reject(fmt::format(
      "columns that look like terms of the contract would not be used: {}; read one as in --map "
      "Yours=dividend, or price without it by --ignore {}",
      fmt::join(suspect, ", "), suspect.front()));
}

bool gives_positions(const Book& book, const BookColumns& columns, const BookOptions& options,
                     const io::Job& job) {
  if (!options.needs_positions && !columns.of(Term::quantity)) return false;
  const std::vector<std::string> suspect = suspect_columns(book, options, suggests_a_position);
  if (suspect.empty() || !options.needs_positions) return suspect.empty();
  job.reject(
      fmt::format("columns that look like the signs or sizes of positions would not be used: {}; "
                  "read one as in "
                  "--map Yours=quantity, or add up without it by --ignore {}",
                  fmt::join(suspect, ", "), suspect.front()));
}

}  // namespace yoke::pricing
