#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats/entry_text.hpp"
#include "io/lines.hpp"
#include "io/pipeline.hpp"

namespace yoke::io {
namespace {

constexpr bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

/// Consumes the blanks after a field, and returns whether the field really ended there. `text` ends
/// with a line end.
bool scan_gap(std::string_view& text) {
  if (!is_blank(text.front())) return is_line_end(text.front());
  while (is_blank(text.front())) text.remove_prefix(1);
  return true;
}

}  // namespace

/// Whole lines, and their entries if all are plain: coordinates of up to 18 digits, and finite
/// values, of which those that must stay integers are exact as doubles.
struct alignas(slot_alignment) EntryTextReader::Block {
  std::string text;
  bool is_plain = false;
  Index lines = 0;
  Index entries = 0;
  std::vector<std::vector<Index>> coordinates;  ///< less 1; longer than `entries`, as `values` is
  std::vector<Range> spans;                     ///< of each mode's coordinates
  std::vector<double> values;
  bool has_only_integers = true;

  [[nodiscard]] bool has_line_end() const { return is_line_end(text.back()); }

  void scan(int order, Index parts, char comment, bool keeps_integers) {
    const std::size_t room = text.size() / (2 * (order + parts)) + 1;
    coordinates.resize(order);
    for (std::vector<Index>& mode : coordinates) mode.resize(std::max(mode.size(), room));
    values.resize(std::max(values.size(), room * parts));
    has_only_integers = true;
    is_plain = has_line_end() && scan_lines(parts, comment, keeps_integers);
    spans.clear();
    for (const std::vector<Index>& mode : coordinates) {
      if (is_plain) spans.push_back(span_of(std::span(mode).first(entries)));
    }
  }

 private:
  bool scan_lines(Index parts, char comment, bool keeps_integers) {
    Index line = 0;
    Index entry = 0;
    for (std::string_view rest = text; !rest.empty(); ++line) {
      scan_gap(rest);
      if (rest.front() == comment) rest.remove_prefix(rest.find_first_of("\r\n"));
      if (!is_line_end(rest.front())) {
        if (!scan_entry(rest, entry, parts, keeps_integers)) return false;
        ++entry;
      }
      rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
    }
    lines = line;
    entries = entry;
    return true;
  }

  bool scan_entry(std::string_view& rest, Index entry, Index parts, bool keeps_integers) {
    for (std::vector<Index>& mode : coordinates) {
      Index coordinate = 0;
      if (!scan_count(rest, coordinate) || !scan_gap(rest)) return false;
      mode[entry] = coordinate - 1;
    }
    for (double& value : std::span(values).subspan(entry * parts, parts)) {
      const std::string_view start = rest;
      if (!scan_real(rest, value) || !std::isfinite(value)) return false;
      if (keeps_integers && !is_exact({start.begin(), rest.begin()}, value)) return false;
      if (!scan_gap(rest)) return false;
    }
    return is_line_end(rest.front());
  }

  bool is_exact(std::string_view word, double value) {
    const bool has_minus = scan_sign(word);
    const bool is_integer = std::ranges::all_of(word, is_digit);
    if (!is_integer || (has_minus && value == 0)) has_only_integers = false;
    return !is_integer || word.size() <= std::numeric_limits<double>::digits10;
  }

  static Range span_of(std::span<const Index> mode) {
    Index least = 0;
    Index greatest = -1;
    for (const Index coordinate : mode) {
      least = std::min(least, coordinate);
      greatest = std::max(greatest, coordinate);
    }
    return {least, greatest + 1};
  }
};

void split_fields(std::string_view line, char comment, std::vector<std::string_view>& fields) {
  line = line.substr(0, line.find(comment));
  fields.clear();
  std::size_t start = 0;
  for (std::size_t k = 0; k <= line.size(); ++k) {
    const unsigned char c = k < line.size() ? line[k] : ' ';
    if (c > ' ' && c < 0x80) continue;
    if (c != ' ' && c != '\t') {
      fields = split_words(line);  // which knows the other blanks, and is slower
      return;
    }
    if (k > start) fields.push_back(line.substr(start, k - start));
    start = k + 1;
  }
}

EntryTextReader::EntryTextReader(EntryList& list, const EntrySyntax& syntax, const Job& job)
    : list_(list),
      syntax_(syntax),
      job_(job),
      values_(list, syntax.values, job),
      extremes_(list.order()) {}

void EntryTextReader::add(std::span<const std::string_view> fields, Index line) {
  const Index needed = list_.order() + list_.type.parts();
  if (std::ssize(fields) != needed) {
    job_.reject(line, fmt::format("an entry of this file has {} field{}, with blanks between, but "
                                  "this line has {}",
                                  needed, needed == 1 ? "" : "s", fields.size()));
  }
  if (count_ == syntax_.entries) {
    job_.reject(line, fmt::format("there are more entries than the {} that line {} declares",
                                  count_, syntax_.header_line));
  }
  make_room(1);
  for (int mode = 0; mode < list_.order(); ++mode) add_coordinate(mode, fields[mode], line);
  for (const std::string_view word : fields.subspan(list_.order())) values_.append(word, line);
  ++count_;
}

void EntryTextReader::add_coordinate(int mode, std::string_view word, Index line) {
  const std::optional<Index> at = parse_index(word);
  if (syntax_.is_bounded && (!at || *at < 1 || *at > list_.shape[mode])) {
    job_.reject(line, fmt::format("the {} index {} is not in the range from 1 to {}{}",
                                  mode == 0 ? "row" : "column", quote(word), list_.shape[mode],
                                  at == 0 ? "; Matrix Market counts from 1" : ""));
  }
  if (!at) {
    job_.reject(line, fmt::format("the coordinate {} is not a whole number from 0 to 2^63 - 1",
                                  quote(word)));
  }
  note(mode, *at, line);
  list_.coordinates[mode].push_back(*at - 1);
}

void EntryTextReader::note(int mode, Index coordinate, Index line) {
  Extremes& extremes = extremes_[mode];
  if (coordinate == 0 && !extremes.zero_line) extremes.zero_line = line;
  if (coordinate <= extremes.greatest) return;
  extremes.greatest = coordinate;
  extremes.greatest_line = line;
}

void EntryTextReader::make_room(Index more) {
  if (count_ + more > list_.capacity()) list_.reserve(2 * count_ + more, job_);
}

/// Returns false, and adds nothing, if the block must be read field by field.
bool EntryTextReader::add_plain(const Block& block, Index first_line) {
  if (block.entries == 0) return true;
  if (syntax_.entries && count_ + block.entries > *syntax_.entries) return false;
  if (!syntax_.is_bounded && block.lines != block.entries) return false;  // `note` needs the lines
  for (int mode = 0; syntax_.is_bounded && mode < list_.order(); ++mode) {
    if (block.spans[mode].begin < 0 || block.spans[mode].end > list_.shape[mode]) return false;
  }
  make_room(block.entries);
  const auto values = std::span(block.values).first(block.entries * list_.type.parts());
  if (!values_.append_all(values, block.has_only_integers)) return false;
  for (int mode = 0; mode < list_.order(); ++mode) {
    const auto more = std::span(block.coordinates[mode]).first(block.entries);
    list_.coordinates[mode].insert(list_.coordinates[mode].end(), more.begin(), more.end());
    const auto note_first = [&](Index written) {
      note(mode, written, first_line + (std::ranges::find(more, written - 1) - more.begin()));
    };
    if (syntax_.is_bounded) continue;
    if (block.spans[mode].begin < 0 && !extremes_[mode].zero_line) note_first(0);
    if (block.spans[mode].end > extremes_[mode].greatest) note_first(block.spans[mode].end);
  }
  count_ += block.entries;
  return true;
}

void EntryTextReader::read(LineReader& lines) {
  const double max_blocks = std::ceil(lines.remaining().bytes / max_line_bytes);
  std::vector<Block> blocks(static_cast<int>(std::clamp<double>(max_blocks, 1, job_.threads())));
  const int order = list_.order();
  const Index parts = list_.type.parts();
  const bool keeps_integers = syntax_.values == ValueRule::inferred || list_.type.is_integer();
  Index line = lines.number();
  const auto fetch = [&](int slot) { return lines.next_block(blocks[slot].text); };
  const auto work = [&](int slot) {
    blocks[slot].scan(order, parts, syntax_.comment, keeps_integers);
  };
  const auto commit = [&](int slot) {
    const Block& block = blocks[slot];
    if (block.is_plain && add_plain(block, line + 1)) {
      line += block.lines;
      return;
    }
    if (!block.has_line_end()) lines.reject_long_line(line + 1);
    std::vector<std::string_view> fields;
    for (std::string_view text = block.text; !text.empty();) {
      split_fields(take_line(text), syntax_.comment, fields);
      ++line;
      if (!fields.empty()) add(fields, line);
    }
  };
  run_pipeline(job_, static_cast<int>(blocks.size()), {fetch, work, commit});
  if (count_ < syntax_.entries) {
    job_.reject(line, fmt::format("the file ends after {} of the {} entries that line {} declares; "
                                  "it seems to be cut short",
                                  count_, *syntax_.entries, syntax_.header_line));
  }
}

}  // namespace yoke::io
