#include "io/formats/tns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <span>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/contents.hpp"
#include "io/formats/entry_blocks.hpp"
#include "io/formats/entry_text.hpp"
#include "yoke/transpose.hpp"

namespace yoke::io {
namespace {

constexpr char comment_mark = '#';
constexpr Index longest_mode = std::numeric_limits<Index>::max();

/// One of the first lines, which are kept until it is known whether they are a header.
struct OpeningLine {
  Index number = 0;
  std::vector<std::string> fields;

  [[nodiscard]] Index width() const { return std::ssize(fields); }
};

/// The lines of a mode's smallest and largest coordinates, which are checked once the base is
/// known.
struct Extremes {
  std::optional<Index> zero_line;
  Index greatest = -1;
  Index greatest_line = 0;

  [[nodiscard]] bool would_note(Index coordinate) const {
    return coordinate > greatest || (coordinate == 0 && !zero_line);
  }

  void note(Index coordinate, Index line) {
    if (coordinate == 0 && !zero_line) zero_line = line;
    if (coordinate <= greatest) return;
    greatest = coordinate;
    greatest_line = line;
  }
};

class TnsReader {
 public:
  TnsReader(Input& input, const TnsHints& hints, Job& job)
      : lines_(input, job), hints_(hints), job_(job), values_(list_, /*is_declared=*/false, job) {}

  EntryList read() && {
    list_.type = {ValueType::Kind::integer, sizeof(std::int64_t)};
    read_opening();
    const Index last_line =
        read_entry_blocks(lines_, {.order = list_.order(), .comment = comment_mark},
                          {std::bind_front(&TnsReader::add_plain, this),
                           std::bind_front(&TnsReader::add_entry, this)},
                          job_);
    if (declared_entries_ && list_.entries() < *declared_entries_) {
      job_.reject(last_line, fmt::format("the file ends after {} of the {} entries that its "
                                         "header declares; it seems to be cut short",
                                         list_.entries(), *declared_entries_));
    }
    if (!hints_.shape.empty()) list_.shape = hints_.shape;
    if (list_.shape.empty()) list_.shape.assign(list_.order(), unknown_length);
    const std::vector<Index> bases = hints_.bases.empty() ? guess_bases() : given_bases();
    for (int mode = 0; mode < list_.order(); ++mode) settle_mode(mode, bases[mode]);
    return std::move(list_);
  }

 private:
  static constexpr Index unknown_length = -1;

  /// Three lines are enough to distinguish a header from entries, and give the tensor's order.
  void read_opening() {
    std::vector<OpeningLine> opening;
    std::vector<std::string_view> fields;
    while (opening.size() < 3 && next_fields(lines_, comment_mark, fields)) {
      opening.push_back({lines_.number(), {fields.begin(), fields.end()}});
    }
    if (opening.empty()) {
      if (hints_.shape.empty()) job_.reject(1, "the file has no entries; if so, give its --shape");
      set_order(std::ssize(hints_.shape), 1);
    } else if (has_header(opening)) {
      read_header(opening);
      opening.erase(opening.begin(), opening.begin() + 2);
    } else {
      set_order(opening[0].width() - 1, opening[0].number);
    }
    for (const OpeningLine& line : opening) {
      fields.assign(line.fields.begin(), line.fields.end());
      add_entry(fields, line.number);
    }
  }

  /// No entry has just one field, but MLIR's first line looks like an entry of a vector. So does
  /// its second for a matrix, and if that is empty there is no third line to tell them apart.
  bool has_header(std::span<const OpeningLine> opening) {
    if (opening[0].width() == 1) return true;
    if (opening[0].width() != 2 || opening.size() < 2) return false;
    if (parse_index(opening[0].fields[0]) != opening[1].width()) return false;
    if (opening[1].width() != 2) return true;
    if (opening.size() > 2) return opening[2].width() == 3;
    if (!parse_index(opening[0].fields[1])) return false;
    if (hints_.shape.empty()) {
      job_.warn("read as two entries of a vector; if it is an empty matrix, give its --shape");
    }
    return hints_.shape.size() == 2;
  }

  void read_header(std::span<const OpeningLine> opening) {
    const OpeningLine& counts = opening[0];
    const std::optional<Index> order = parse_index(counts.fields[0]);
    if (!order) {
      job_.reject(counts.number,
                  fmt::format("found {} in place of an entry, with blanks between its fields",
                              quote(counts.fields[0])));
    }
    set_order(*order, counts.number);
    if (opening.size() < 2 || opening[1].width() != list_.order()) {
      job_.reject(counts.number,
                  fmt::format("this is not an entry, and as a header it needs a next "
                              "line with the lengths of {} modes",
                              list_.order()));
    }
    for (const std::string& length : opening[1].fields) {
      list_.shape.push_back(index(length, "length", opening[1].number));
    }
    if (counts.width() == 1) return;

    // A field takes a digit and a separator. One entry is among the opening lines.
    declared_entries_ = index(counts.fields[1], "count of entries", counts.number);
    const double room = 1 + (lines_.remaining().bytes + 1) / real_product(2, list_.order() + 1);
    if (static_cast<double>(*declared_entries_) > std::max(room, small_declared_count)) {
      job_.reject(counts.number, fmt::format("the header declares {} entries, {}",
                                             *declared_entries_, claim_too_large));
    }
  }

  void set_order(Index order, Index line) {
    if (order < 1 || order > most_tensor_modes) {
      job_.reject(
          line, fmt::format("the order is {}, but must be from 1 to {}", order, most_tensor_modes));
    }
    const auto require_order = [&](std::string_view option, const std::vector<Index>& given) {
      if (std::ssize(given) == order) return;
      job_.reject(line, fmt::format("the order is {}, but {} is for order {}", order, option,
                                    given.size()));
    };
    if (!hints_.shape.empty()) require_order("--shape", hints_.shape);
    if (hints_.bases.size() > 1) require_order("--base", hints_.bases);
    list_.coordinates.resize(order);
    extremes_.resize(order);
  }

  [[nodiscard]] Index index(std::string_view word, std::string_view role, Index line) const {
    if (const std::optional<Index> value = parse_index(word)) return *value;
    job_.reject(
        line, fmt::format("the {} {} is not a whole number from 0 to 2^63 - 1", role, quote(word)));
  }

  void make_room(Index more) {
    const Index needed = list_.entries() + more;
    if (needed > static_cast<Index>(list_.coordinates[0].capacity())) {
      list_.reserve(needed + list_.entries(), job_);
    }
  }

  bool add_plain(const PlainEntries& entries, Index first_line) {
    if (declared_entries_ && list_.entries() + entries.size() > *declared_entries_) return false;
    make_room(entries.size());
    if (!values_.append_all(entries.values, entries.has_only_integers)) return false;
    for (int mode = 0; mode < list_.order(); ++mode) {
      const std::vector<Index>& more = entries.coordinates[mode];
      for (const Index extreme : {entries.least[mode], entries.greatest[mode]}) {
        if (!extremes_[mode].would_note(extreme)) continue;
        extremes_[mode].note(extreme,
                             first_line + (std::ranges::find(more, extreme) - more.begin()));
      }
      list_.coordinates[mode].insert(list_.coordinates[mode].end(), more.begin(), more.end());
    }
    return true;
  }

  void add_entry(std::span<const std::string_view> fields, Index line) {
    if (std::ssize(fields) != list_.order() + 1) {
      job_.reject(line, fmt::format("an entry of this tensor of order {} has {} fields, but this "
                                    "line has {}",
                                    list_.order(), list_.order() + 1, fields.size()));
    }
    if (list_.entries() == declared_entries_) {
      job_.reject(line, fmt::format("there are more entries than the {} that the header declares",
                                    *declared_entries_));
    }
    make_room(1);
    for (int mode = 0; mode < list_.order(); ++mode) {
      const Index coordinate = index(fields[mode], "coordinate", line);
      extremes_[mode].note(coordinate, line);
      list_.coordinates[mode].push_back(coordinate);
    }
    values_.append(fields.back(), line);
  }

  [[nodiscard]] std::vector<Index> given_bases() const {
    std::vector<Index> bases = hints_.bases;
    bases.resize(list_.order(), hints_.bases.front());
    return bases;
  }

  /// One zero makes the whole file 0-based: a mode without one may just have an empty first slice.
  std::vector<Index> guess_bases() {
    std::vector<Index> by_mode;
    Index first_line = std::numeric_limits<Index>::max();
    for (const Extremes& extremes : extremes_) {
      by_mode.push_back(extremes.zero_line ? 0 : 1);
      first_line = std::min(first_line, extremes.zero_line.value_or(first_line));
    }
    if (std::ranges::min(by_mode) == 1) return by_mode;
    const std::string alternative =
        fmt::format(", or --base {} if only the modes that have a zero do, as in SPLATT",
                    fmt::join(by_mode, ","));
    job_.warn(fmt::format(
        "line {} has a zero coordinate, so all modes were taken to count from 0; say --base 0{}",
        first_line, std::ranges::max(by_mode) == 1 ? alternative : " to confirm that"));
    return std::vector<Index>(list_.order(), 0);
  }

  /// Checks the coordinates of a mode against its base and its length, and counts them from 0.
  void settle_mode(int mode, Index base) {
    const Extremes& extremes = extremes_[mode];
    if (base == 1 && extremes.zero_line) {
      job_.reject(*extremes.zero_line,
                  fmt::format("mode {} has the coordinate 0, but --base says 1", mode));
    }
    Index& length = list_.shape[mode];
    const Index limit = length == unknown_length ? longest_mode : length;
    const Index last = extremes.greatest - base;
    if (last >= limit) {
      job_.reject(extremes.greatest_line,
                  fmt::format("the coordinate {} is past the shape: mode {} has the length {}, and "
                              "counts from {}",
                              extremes.greatest, mode, limit, base));
    }
    if (length == unknown_length) length = last + 1;
    for_each_index(list_.entries(), job_.threads(),
                   [base, at = list_.coordinates[mode].data()](Index k) { at[k] -= base; });
  }

  LineReader lines_;
  const TnsHints& hints_;
  Job& job_;
  EntryList list_;
  ValueParser values_;
  std::vector<Extremes> extremes_;
  std::optional<Index> declared_entries_;
};

}  // namespace

EntryList read_tns(Input& input, const TnsHints& hints, Job& job) {
  return TnsReader(input, hints, job).read();
}

std::string write_tns(const EntryList& list, Job& job) {
  if (list.entries() == 0 || list.occupied_shape() != list.shape) {
    job.warn(fmt::format(
        "a .tns has no header, so its trailing empty slices are lost; read it with --shape {}",
        fmt::join(list.shape, "x")));
  }
  std::string text;
  append_entry_lines(text, list, job);
  return text;
}

}  // namespace yoke::io
