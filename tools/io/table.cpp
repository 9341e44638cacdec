#include "io/table.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/amount.hpp"
#include "io/line_reader.hpp"

namespace yoke::io {
namespace {

std::string_view without_skipped_rows(std::string_view text, const TableOptions& options) {
  for (Index k = options.skip_rows.value_or(0); k > 0 && !text.empty(); --k) take_line(text);
  return text;
}

/// The characters in the cells that are numbers or known names, where there are several cells. A
/// wrong delimiter cuts those apart or leaves them joined. Prose has blanks too, so those count
/// only in a record that has nothing else.
Index evidence_for_delimiter(const Records& sample,
                             const std::function<bool(std::string_view)>& is_known_name) {
  Index evidence = 0;
  for (Index r = 0; r < sample.size(); ++r) {
    const Record record = sample[r];
    if (record.size() < 2 || record.is_comment()) continue;
    Index characters = 0;
    bool is_all_known = true;
    for (Index c = 0; c < record.size(); ++c) {
      std::string_view cell = record[c];
      const bool is_complex = cell.ends_with('j') || cell.ends_with('i') || cell.ends_with("j)");
      const bool is_number =
          is_complex ? cell.find_first_not_of("()0123456789.,eEij+-") == std::string_view::npos
                     : parse_amount(cell, '.').has_value();
      const bool is_known = is_number || (is_known_name && is_known_name(cell));
      characters += is_known ? std::ssize(cell) : 0;
      is_all_known = is_all_known && is_known;
    }
    if (is_all_known || sample.delimiter() != blanks_delimiter) evidence += characters;
  }
  return evidence;
}

}  // namespace

Records sample_table(std::string_view text, char delimiter, const TableOptions& options) {
  constexpr std::size_t max_bytes = 1 << 18;
  const std::string_view top = without_skipped_rows(text, options).substr(0, max_bytes);
  std::string_view rest = top;
  for (Index lines = 0; lines < sampled_lines && !rest.empty();) {
    if (!take_line(rest).starts_with('#')) ++lines;
  }
  return {std::string(top.substr(0, top.size() - rest.size())), delimiter,
          options.skip_rows.value_or(0) + 1};
}

char find_delimiter(std::string_view text, const TableOptions& options,
                    const std::function<bool(std::string_view)>& is_known_name) {
  if (options.delimiter != 0) return options.delimiter;
  char best = blanks_delimiter;
  Index best_evidence = 0;
  for (const char delimiter : {';', '\t', '|', ',', blanks_delimiter}) {
    const Index evidence =
        evidence_for_delimiter(sample_table(text, delimiter, options), is_known_name);
    if (evidence <= best_evidence) continue;
    best = delimiter;
    best_evidence = evidence;
  }
  return best;
}

Records split_table(std::string text, char delimiter, const TableOptions& options, const Job& job) {
  text.erase(0, text.size() - without_skipped_rows(text, options).size());
  job.require_memory(Records::bytes_to_split(text, delimiter), "its cells");
  Records records(std::move(text), delimiter, options.skip_rows.value_or(0) + 1);
  if (!records.fault().empty()) job.reject(records.fault());
  job.poll();
  return records;
}

Header header_of(const Record& record, char delimiter) {
  Header header;
  for (Index k = 0, size = record.filled_size(); k < size; ++k) header.emplace_back(record[k]);
  if (!record.is_comment()) return header;
  if (header.front() != "#") {
    header.front() = std::string(trimmed(record[0].substr(1)));
  } else if (delimiter == blanks_delimiter) {
    header.erase(header.begin());
  }
  return header;
}

Heading split_heading(std::string_view cell) {
  const std::size_t opening = cell.rfind(cell.ends_with(']') ? '[' : '(');
  if (opening == std::string_view::npos || !(cell.ends_with(']') || cell.ends_with(')'))) {
    return {cell, ""};
  }
  return {trimmed(cell.substr(0, opening)),
          trimmed(cell.substr(opening + 1, cell.size() - opening - 2))};
}

bool repeats(const Record& record, const Header& header) {
  for (Index k = 0; k < std::ssize(header); ++k) {
    if (record[k] != header[k]) return false;
  }
  return !header.empty() && record.filled_size() == std::ssize(header);
}

bool is_total_label(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  if (cell.size() < 3 || cell.front() < 'A') return false;
  const std::string label = lower_case(cell);
  return label == "sum" || label == "total" || label == "totals" || label == "subtotal" ||
         label.starts_with("total ") || label.ends_with(" total");
}

char find_decimal_mark(const Records& rows, std::span<const Index> columns,
                       const TableOptions& options) {
  if (options.decimal_mark != 0) return options.decimal_mark;
  const auto shows = [&](char mark) {
    for (Index r = 0; r < rows.size(); ++r) {
      const Record row = rows[r];
      for (const Index column : columns) {
        const std::string_view cell = row[column];
        const bool has_mark = std::ranges::find(cell, mark) != cell.end();
        if (has_mark && evident_decimal_mark(cell) == mark) return true;
      }
    }
    return false;
  };
  const bool has_point = shows('.');
  if (has_point != shows(',')) return has_point ? '.' : ',';
  return !has_point && rows.delimiter() == ',' ? '.' : '\0';
}

}  // namespace yoke::io
