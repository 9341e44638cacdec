// A signal as columns of text or CSV: a row for each sample, under any comments and headings.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <complex>
#include <limits>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats/signal.hpp"
#include "io/line_reader.hpp"
#include "io/lines.hpp"
#include "io/text_file.hpp"

namespace yoke::io {
namespace {

using Cells = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text, std::string_view ends) {
  text.remove_prefix(std::min(text.find_first_not_of(ends), text.size()));
  return text.substr(0, text.find_last_not_of(ends) + 1);
}

/// The first of these delimiters found in the line separates its cells; with none, blanks do.
Cells cells_of(std::string_view line) {
  const std::string_view separators = ";,";
  const auto separator = std::ranges::find_first_of(separators, line);
  if (separator == separators.end() && line.find('\t') == std::string_view::npos) {
    Cells words = split_words(line);
    for (std::string_view& word : words) word = trimmed(word, "\"");
    return words;
  }
  const bool has_tabs = separator == separators.end();
  Cells cells;
  bool is_quoted = false;
  for (std::size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line[at] != (has_tabs ? '\t' : *separator))) continue;
    cells.push_back(trimmed(line.substr(start, at - start), " \t\""));
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool scan_any_real(std::string_view& text, double& value) {
  const std::string_view whole = text;
  if (scan_real(text, value)) return std::isfinite(value);
  text = whole;
  const double sign = scan_sign(text) ? -1 : 1;
  for (const std::string_view name : {"nan", "infinity", "inf"}) {
    if (lower_case(text.substr(0, name.size())) != name) continue;
    text.remove_prefix(name.size());
    value = name == "nan" ? std::numeric_limits<double>::quiet_NaN()
                          : sign * std::numeric_limits<double>::infinity();
    return true;
  }
  return false;
}

struct Sample {
  std::complex<double> value;
  bool is_complex = false;
};

/// As in "1.5", "nan", "2j" or "(1-2i)".
std::optional<Sample> parse_sample(std::string_view cell) {
  if (cell.starts_with('(') && cell.ends_with(')')) {
    cell = cell.substr(1, cell.size() - 2);
    if (!cell.ends_with('j')) return std::nullopt;  // a negative in accounting notation
  }
  double first = 0;
  double second = 0;
  if (!scan_any_real(cell, first)) return std::nullopt;
  if (cell.empty()) return Sample{first};
  const auto is_unit = [&] { return cell == "j" || cell == "i"; };
  if (is_unit()) return Sample{{0, first}, true};
  const bool has_sign = cell.starts_with('+') || cell.starts_with('-');
  if (!has_sign || !scan_any_real(cell, second) || !is_unit()) return std::nullopt;
  return Sample{{first, second}, true};
}

/// What a spreadsheet writes for a failed formula. It is neither a comment nor a heading.
bool starts_with_error(std::string_view text) {
  constexpr std::array errors{"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
                              "#NUM!", "#NULL!",  "#SPILL!", "#CALC!", "#ERROR!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

/// Also recognizes Unicode digits and signs, and accounting parentheses.
bool starts_like_number(std::string_view cell) {
  if (cell.starts_with('(')) cell.remove_prefix(1);
  const std::string_view first = cell.substr(0, 3);  // UTF-8 sorts in code point order
  return cell.find_first_of("0123456789+-.") == 0 || first == "\u2212" || first == "\u2013" ||
         (first >= "\uff0b" && first <= "\uff19");
}

/// A mistyped or missing first sample is not a heading: skipping it would shift all the rest.
bool is_heading(std::string_view cell) {
  constexpr std::array<std::string_view, 6> missing{"NA", "N/A", "n/a", "NULL", "null", "None"};
  return !parse_sample(cell) && !starts_like_number(cell) && !starts_with_error(cell) &&
         std::ranges::find(missing, cell) == missing.end();
}

bool are_headings(const Cells& cells) {
  return !cells.back().empty() && std::ranges::all_of(cells, is_heading);
}

/// Whether they are "real" and "imag" in turn, as `write_signal` names them.
bool name_pairs(const Cells& headings) {
  for (std::size_t k = 0; k < headings.size(); ++k) {
    const std::string name = lower_case(trimmed(headings[k], "0123456789"));
    if (k % 2 == 0 ? name != "real" && name != "re" : name != "imag" && name != "im") return false;
  }
  return !headings.empty() && headings.size() % 2 == 0;
}

class ColumnReader {
 public:
  ColumnReader(const ColumnHints& hints, const Job& job) : hints_(hints), job_(job) {}

  void take(std::string_view line, Index number) {
    number_ = number;
    line = trimmed(line, " ");
    const bool is_comment = line.starts_with('#') && !starts_with_error(line);
    const Cells cells = cells_of(is_comment ? line.substr(1) : line);
    if (cells.empty() || (is_comment && rows_ > 0)) return;
    if (rows_ == 0 && (is_comment || are_headings(cells))) {
      has_pairs_ = name_pairs(cells);
      headings_ = is_comment ? 0 : std::ssize(cells);
      return;
    }
    if (rows_++ == 0) start(cells, line);
    if (std::ssize(cells) != columns_) {
      reject(fmt::format("found {} columns, but the first row has {}", cells.size(), columns_));
    }
    for (Index c = wanted_.begin; c < wanted_.end; ++c) append(cells[c], c);
  }

  SignalFile finish() {
    if (rows_ == 0) job_.reject("it has no numbers");
    Signal signal{.shape = {rows_}, .is_complex = has_pairs_ || has_complex_cells_};
    const Index across = wanted_.size() / (has_pairs_ ? 2 : 1);
    if (across > 1) signal.shape.push_back(across);
    job_.require_memory(real_product(samples_.size(), sizeof samples_[0]), "its numbers");
    signal.values.reserve(rows_ * across * signal.width());
    for (const std::complex<double> sample : samples_) {
      signal.values.push_back(sample.real());
      if (has_complex_cells_) signal.values.push_back(sample.imag());
    }
    return {std::move(signal), format_};
  }

 private:
  void start(const Cells& cells, std::string_view line) {
    columns_ = std::ssize(cells);
    if (line.find_first_of(",;") != std::string_view::npos) format_ = SignalFormat::csv;
    if (format_ == SignalFormat::csv && headings_ > 0 && headings_ != columns_) {
      reject(
          fmt::format("found {} columns under {} headings; numbers need a decimal point, and a "
                      "title a # before it",
                      columns_, headings_));
    }
    has_pairs_ = hints_.are_pairs || (has_pairs_ && !hints_.column);
    wanted_ = hints_.column ? Range{*hints_.column, *hints_.column + (has_pairs_ ? 2 : 1)}
                            : Range{0, columns_};
    if (wanted_.end > columns_) {
      reject(fmt::format("there is no column {}: they are 0 to {}", wanted_.end - 1, columns_ - 1));
    }
    if (has_pairs_ && wanted_.size() % 2 != 0) {
      reject(fmt::format("{} columns are not pairs of real and imaginary parts", columns_));
    }
  }

  void append(std::string_view cell, Index column) {
    const std::optional<Sample> sample = parse_sample(cell);
    if (!sample || (sample->is_complex && has_pairs_)) {
      reject(fmt::format("in column {} (counted from 0), {}{}", column,
                         cell.empty() ? "the cell is empty" : why_not_real(cell),
                         rows_ == 1 && wanted_.size() > 1 ? "; --column picks one column" : ""));
    }
    has_complex_cells_ = has_complex_cells_ || sample->is_complex;
    if (samples_.size() == samples_.capacity() && samples_.size() >= 1 << 16) {
      job_.require_memory(real_product(2, samples_.size(), sizeof sample->value), "its numbers");
    }
    samples_.push_back(sample->value);
  }

  [[noreturn]] void reject(std::string_view cause) const { job_.reject(number_, cause); }

  const ColumnHints& hints_;
  const Job& job_;
  Index number_ = 0;  ///< of the line
  Index headings_ = 0;
  Index rows_ = 0;
  Index columns_ = 0;
  Range wanted_;
  bool has_pairs_ = false;
  bool has_complex_cells_ = false;
  SignalFormat format_ = SignalFormat::text;
  std::vector<std::complex<double>> samples_;
};

}  // namespace

SignalFile read_columns(Input& input, const ColumnHints& hints, const Job& job) {
  if (input.peek(utf8_mark.size()).starts_with(utf8_mark)) input.skip(utf8_mark.size());
  LineReader lines(input, job);
  ColumnReader reader(hints, job);
  while (const std::optional<std::string_view> line = lines.next())
    reader.take(*line, lines.number());
  return reader.finish();
}

}  // namespace yoke::io
