#include "io/formats/entry_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "core/numbers.hpp"
#include "io/formats/entry_text.hpp"
#include "io/pipeline.hpp"

namespace yoke::io {
namespace {

/// Consumes the blanks after a field, and returns whether the field really ended there.
bool scan_gap(std::string_view& text) {
  if (!is_blank(text.front())) return text.front() == '\n' || text.front() == '\r';
  while (is_blank(text.front())) text.remove_prefix(1);
  return true;
}

bool scan_value(std::string_view& text, PlainEntries& entries) {
  std::string_view digits = text;
  double value = 0;
  if (!scan_real(text, value) || !std::isfinite(value)) return false;
  const bool has_minus = scan_sign(digits);
  digits.remove_suffix(text.size());
  const bool is_integer = std::ranges::all_of(digits, is_digit);
  if (is_integer && digits.size() > std::numeric_limits<double>::digits10) return false;
  if (!is_integer || (has_minus && value == 0)) entries.has_only_integers = false;
  entries.values.push_back(value);
  return true;
}

/// Returns whether all of `text`, which ends with a line end, was plain.
bool scan_entries(std::string_view text, const EntrySyntax& syntax, PlainEntries& entries) {
  entries.coordinates.resize(syntax.order);
  for (std::vector<Index>& mode : entries.coordinates) mode.clear();
  entries.values.clear();
  entries.has_only_integers = true;
  while (!text.empty()) {
    scan_gap(text);
    for (std::vector<Index>& mode : entries.coordinates) {
      if (!scan_count(text, mode.emplace_back()) || !scan_gap(text)) return false;
    }
    for (Index part = 0; part < syntax.values; ++part) {
      if (!scan_value(text, entries) || !scan_gap(text)) return false;
    }
    if (!take_line(text).empty()) return false;
  }
  entries.least.clear();
  entries.greatest.clear();
  for (const std::vector<Index>& mode : entries.coordinates) {
    entries.least.push_back(std::ranges::min(mode));
    entries.greatest.push_back(std::ranges::max(mode));
  }
  return true;
}

struct alignas(slot_alignment) Block {
  std::string text;
  PlainEntries entries;
  bool is_plain = false;

  [[nodiscard]] bool has_line_end() const { return text.ends_with('\n') || text.ends_with('\r'); }
};

}  // namespace

Index read_entry_blocks(LineReader& lines, const EntrySyntax& syntax, const EntrySink& sink,
                        const Job& job) {
  const double max_blocks = std::ceil(lines.remaining().bytes / max_line_bytes);
  std::vector<Block> blocks(static_cast<int>(std::clamp<double>(max_blocks, 1, job.threads())));
  Index line = lines.number();
  const auto fetch = [&](int slot) { return lines.next_block(blocks[slot].text); };
  const auto work = [&](int slot) {
    Block& block = blocks[slot];
    block.is_plain = block.has_line_end() && scan_entries(block.text, syntax, block.entries);
  };
  const auto commit = [&](int slot) {
    const Block& block = blocks[slot];
    if (block.is_plain && sink.take_plain(block.entries, line + 1)) {
      line += block.entries.size();
      return;
    }
    if (!block.has_line_end()) lines.reject_long_line(line + 1);
    std::vector<std::string_view> fields;
    for (std::string_view text = block.text; !text.empty();) {
      split_fields(take_line(text), syntax.comment, fields);
      ++line;
      if (!fields.empty()) sink.take_fields(fields, line);
    }
  };
  run_pipeline(job, static_cast<int>(blocks.size()), {fetch, work, commit});
  return line;
}

}  // namespace yoke::io
