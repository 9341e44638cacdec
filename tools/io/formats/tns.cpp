#include "io/formats/tns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/formats/entry_text.hpp"
#include "yoke/transpose.hpp"

namespace yoke::io {
namespace {

constexpr std::string_view shape_comment = "# shape ";

/// The shape in a first line such as "# shape 4x3"; empty if there is none.
std::vector<Index> commented_shape(std::string_view text) {
  std::string_view line = take_line(text);
  if (!line.starts_with(shape_comment)) return {};
  line.remove_prefix(shape_comment.size());
  return parse_indices(line.substr(0, line.find_last_not_of(" \t") + 1), 'x');
}

/// Whether no coordinate exceeds the first entry's, as none would if that were the shape.
bool starts_at_corner(const EntryList& list) {
  const auto is_greatest = [](const std::vector<Index>& mode) {
    return std::ranges::all_of(mode, [&](Index coordinate) { return coordinate <= mode[0]; });
  };
  return list.entries() > 1 && std::ranges::all_of(list.coordinates, is_greatest);
}

/// One of the first lines, which are kept until it is known whether they are a header.
struct OpeningLine {
  Index number = 0;
  std::vector<std::string> fields;

  [[nodiscard]] Index width() const { return std::ssize(fields); }
};

class TnsReader {
 public:
  TnsReader(Input& text, const EntryHints& hints, const Job& job)
      : lines_(text, job), hints_(hints), job_(job) {
    const std::string_view opening = text.peek(opening_bytes);
    if (opening.starts_with('%')) syntax_.comment = '%';
    list_.shape = commented_shape(opening);
    const bool is_listing = hints.purpose == Purpose::listing;
    syntax_.values = is_listing ? ValueRule::inferred : ValueRule::finite;
    list_.type = {is_listing ? ValueType::Kind::integer : ValueType::Kind::real, 8};
  }

  EntryFile read() && {
    read_opening();
    read_header();
    EntryTextReader reader(list_, syntax_, job_);
    for (const OpeningLine& line : opening_) {
      reader.add(std::vector<std::string_view>(line.fields.begin(), line.fields.end()),
                 line.number);
    }
    reader.read(lines_);
    if (list_.shape.empty() && !hints_.has_size_line) require_only_entries();

    if (!hints_.shape.empty()) list_.shape = hints_.shape;
    if (list_.shape.empty()) list_.shape.assign(list_.order(), unknown_length);
    const std::vector<Index> bases = bases_of(reader.extremes());
    for (int mode = 0; mode < list_.order(); ++mode) {
      settle_mode(mode, bases[mode], reader.extremes()[mode]);
    }
    return {.list = std::move(list_),
            .symmetry = symmetry_,
            .is_rewritable = true,
            .first_index = bases[0]};
  }

 private:
  static constexpr Index unknown_length = -1;

  /// Four lines are enough to tell a header from entries, and give the tensor's order.
  void read_opening() {
    std::vector<std::string_view> fields;
    while (opening_.size() < 4) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) return;
      split_fields(*line, syntax_.comment, fields);
      if (!fields.empty()) opening_.push_back({lines_.number(), {fields.begin(), fields.end()}});
    }
  }

  void read_header() {
    if (!list_.shape.empty()) return set_order(std::ssize(list_.shape), 1);
    if (opening_.empty()) {
      if (hints_.shape.empty()) job_.reject(1, "the file has no entries; if so, give its --shape");
      return set_order(std::ssize(hints_.shape), 1);
    }
    if (lower_case(opening_[0].fields[0]) == "sptensor") return read_toolbox_header();
    if (has_cholmod_header()) return read_cholmod_header();
    if (opening_[0].width() == 1 || has_mlir_header()) return read_order_and_shape();
    set_order(opening_[0].width() - 1, opening_[0].number);
    if (hints_.has_size_line.value_or(false)) read_size_line(take(list_.order() + 1, "the sizes"));
  }

  /// Tensor Toolbox has a line each for "sptensor", the order, the shape and the count.
  void read_toolbox_header() {
    opening_.pop_front();
    read_order_and_shape();
    declare_entries(take(1, "the count of entries"), 0);
  }

  /// CHOLMOD's size line ends with an stype, which is 1 or -1 if only one triangle is listed.
  [[nodiscard]] bool has_cholmod_header() const {
    return opening_.size() > 1 && opening_[0].width() == 4 && opening_[1].width() == 3 &&
           std::abs(parse_integer(opening_[0].fields[3]).value_or(2)) <= 1 &&
           hints_.has_size_line.value_or(true);
  }

  void read_cholmod_header() {
    const OpeningLine sizes = take(4, "the sizes");
    set_order(2, sizes.number);
    read_size_line(sizes);
    if (parse_integer(sizes.fields[3]) != 0) symmetry_ = Symmetry::symmetric;
  }

  /// MLIR's first line looks like an entry of a vector. So does its second for a matrix, and if
  /// that is empty there is no third line to tell them apart.
  [[nodiscard]] bool has_mlir_header() const {
    if (opening_[0].width() != 2 || opening_.size() < 2) return false;
    if (parse_index(opening_[0].fields[0]) != opening_[1].width()) return false;
    if (opening_[1].width() != 2) return true;
    if (opening_.size() > 2) return opening_[2].width() == 3;
    if (opening_[0].fields[1] != "0") return false;
    if (!hints_.shape.empty()) return hints_.shape.size() == 2;
    job_.reject(opening_[0].number,
                "this may be an empty matrix, or two entries of a vector; give its --shape");
  }

  /// ParTI's header. MLIR's has the count of entries after the order.
  void read_order_and_shape() {
    const OpeningLine counts =
        take(!opening_.empty() && opening_[0].width() == 2 ? 2 : 1, "the order");
    const std::optional<Index> order = parse_index(counts.fields[0]);
    if (!order) {
      job_.reject(counts.number,
                  fmt::format("found {} in place of a Matrix Market banner, a Boeing header, or an "
                              "entry with blanks between its fields",
                              quote(counts.fields[0])));
    }
    set_order(*order, counts.number);
    if (counts.width() == 2) declare_entries(counts, 1);
    read_shape(take(*order, fmt::format("the lengths of {} modes", *order)));
  }

  void read_size_line(const OpeningLine& sizes) {
    read_shape(sizes);
    declare_entries(sizes, list_.order());
  }

  void read_shape(const OpeningLine& line) {
    for (int mode = 0; mode < list_.order(); ++mode) list_.shape.push_back(size(line, mode));
  }

  void declare_entries(const OpeningLine& line, Index field) {
    syntax_.entries = size(line, field);
    syntax_.header_line = line.number;
  }

  OpeningLine take(Index width, std::string_view contents) {
    if (opening_.empty() || opening_[0].width() != width) {
      job_.reject(opening_.empty() ? lines_.number() : opening_[0].number,
                  fmt::format("the header needs a line with {}", contents));
    }
    OpeningLine line = std::move(opening_[0]);
    opening_.pop_front();
    return line;
  }

  [[nodiscard]] Index size(const OpeningLine& line, Index field) const {
    if (const std::optional<Index> value = parse_index(line.fields[field])) return *value;
    job_.reject(line.number, fmt::format("the size {} is not a whole number from 0 to 2^63 - 1",
                                         quote(line.fields[field])));
  }

  void set_order(Index order, Index line) {
    if (order < 1 || order > most_tensor_modes) {
      job_.reject(
          line, fmt::format("the order is {}, but must be from 1 to {}", order, most_tensor_modes));
    }
    if (hints_.purpose == Purpose::matrix && order != 2) {
      job_.reject(line,
                  "a matrix needs a Matrix Market banner, a Boeing header, or a row, a column "
                  "and a value on each line");
    }
    const auto require_order = [&](std::string_view option, const std::vector<Index>& given) {
      if (std::ssize(given) == order) return;
      job_.reject(line, fmt::format("the order is {}, but {} is for order {}", order, option,
                                    given.size()));
    };
    if (!hints_.shape.empty()) require_order("--shape", hints_.shape);
    if (hints_.bases.size() > 1) require_order("--base", hints_.bases);
    list_.coordinates.resize(order);
  }

  /// For a file that was read as having no header.
  void require_only_entries() const {
    if (may_start_with_sizes()) {
      job_.reject(opening_[0].number,
                  "this line may be the shape and the count of entries, or an "
                  "entry; say --size-line yes or no");
    }
    if (hints_.purpose == Purpose::matrix && list_.entries() == 3 && hints_.shape.empty()) {
      job_.reject(
          "this may be three entries, or a dense 3 x 3 matrix; for entries give the "
          "--shape, and save a dense matrix as .npy or Matrix Market");
    }
  }

  /// The first value counts the other entries or, in case some are lost, is an integer among reals.
  [[nodiscard]] bool may_start_with_sizes() const {
    if (!starts_at_corner(list_)) return false;
    const std::string& count = opening_[0].fields.back();
    if (parse_index(count) == list_.entries() - 1) return true;
    if (!std::ranges::all_of(count, is_digit)) return false;
    for (Index k = 1; k < list_.entries(); ++k) {
      if (const double value = list_.number(k).real(); value != std::trunc(value)) return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<Index> bases_of(const std::vector<Extremes>& modes) const {
    std::vector<Index> bases = hints_.bases;
    if (!bases.empty()) {
      bases.resize(list_.order(), hints_.bases.front());
      return bases;
    }
    for (const Extremes& mode : modes) bases.push_back(mode.zero_line ? 0 : 1);
    if (std::ranges::min(bases) == std::ranges::max(bases)) return bases;
    const Index mode = std::ranges::min_element(bases) - bases.begin();
    job_.reject(
        modes[mode].zero_line.value_or(1),
        fmt::format("mode {} has the coordinate 0, but not every mode has one; say --base 0 "
                    "if all count from 0, or --base {} if only those do, as in SPLATT",
                    mode, fmt::join(bases, ",")));
  }

  /// Checks the coordinates of a mode against its base and its length, and counts them from 0.
  void settle_mode(int mode, Index base, const Extremes& extremes) {
    if (base == 1 && extremes.zero_line) {
      job_.reject(*extremes.zero_line,
                  fmt::format("mode {} has the coordinate 0, but --base says 1", mode));
    }
    Index& length = list_.shape[mode];
    const Index limit = length == unknown_length ? std::numeric_limits<Index>::max() : length;
    const Index last = extremes.greatest - base;
    if (last >= limit) {
      job_.reject(extremes.greatest_line,
                  fmt::format("the coordinate {} is past the shape: mode {} has the length {}, and "
                              "counts from {}",
                              extremes.greatest, mode, limit, base));
    }
    if (length == unknown_length) length = last + 1;
    if (base == 1) return;
    for_each_index(list_.entries(), job_.threads(),
                   [at = list_.coordinates[mode].data()](Index k) { ++at[k]; });
  }

  LineReader lines_;
  const EntryHints& hints_;
  const Job& job_;
  std::deque<OpeningLine> opening_;
  EntrySyntax syntax_;
  EntryList list_;
  Symmetry symmetry_ = Symmetry::general;
};

}  // namespace

EntryFile read_tns(Input& text, const EntryHints& hints, const Job& job) {
  return TnsReader(text, hints, job).read();
}

std::string write_tns(const EntryList& list, const Job& job) {
  const bool may_pass_for_mlir = list.order() == 1 && list.entries() == 2 && list.number(0) == 0.0;
  const bool needs_shape = list.entries() == 0 || list.occupied_shape() != list.shape ||
                           starts_at_corner(list) || may_pass_for_mlir;
  std::string text =
      needs_shape ? fmt::format("{}{}\n", shape_comment, fmt::join(list.shape, "x")) : "";
  append_entry_lines(text, list, job);
  return text;
}

}  // namespace yoke::io
