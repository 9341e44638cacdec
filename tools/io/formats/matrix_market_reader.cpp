#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/pages.hpp"
#include "core/text.hpp"
#include "io/formats/entry_text.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/lines.hpp"

namespace yoke::io {
namespace {

constexpr std::string_view tag = "matrixmarket";

/// The words that follow the tag, in lower case, if `line` is a banner.
std::optional<std::string> after_tag(std::string_view line) {
  const std::size_t start = line.find_first_not_of("% \t");
  if (start == std::string_view::npos || line.find('%') > start) return std::nullopt;
  if (lower_case(line.substr(start, tag.size())) != tag) return std::nullopt;
  return lower_case(line.substr(start + tag.size()));
}

/// The words of a line before any comment.
std::vector<std::string_view> data_words(std::string_view line) {
  return split_words(line.substr(0, line.find('%')));
}

/// What the banner and the size line say.
struct MarketHeader {
  bool is_vector = false;
  bool is_coordinate = false;
  ValueType type;
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index cols = 1;
  Index entries = 0;  ///< the lines of data that follow
  Index size_line = 0;

  [[nodiscard]] Index indices_per_entry() const { return is_coordinate ? (is_vector ? 1 : 2) : 0; }
  [[nodiscard]] Index numbers_per_entry() const { return indices_per_entry() + type.parts(); }
};

/// Reads up to the first entry, and checks that the rest of the file has room for all of them.
class HeaderReader {
 public:
  HeaderReader(LineReader& lines, const Job& job) : lines_(lines), job_(job) {}

  MarketHeader read() {
    std::optional<std::string> banner;
    while (!banner) banner = after_tag(next_line());
    read_banner(split_words(*banner));

    std::vector<std::string_view> sizes;
    while (sizes.empty()) sizes = data_words(next_line());
    header_.size_line = lines_.number();
    read_sizes(sizes);
    return header_;
  }

 private:
  [[noreturn]] void reject(std::string_view cause) const { job_.reject(lines_.number(), cause); }

  std::string_view next_line() {
    const auto line = lines_.next();
    if (!line) reject("the file ends before the matrix's size");
    return *line;
  }

  void require_among(std::string_view word, const std::vector<std::string_view>& choices) const {
    if (std::ranges::find(choices, word) != choices.end()) return;
    reject(fmt::format("the banner has {} in place of one of: {}", quote(word),
                       fmt::join(choices, ", ")));
  }

  void read_banner(const std::vector<std::string_view>& words) {
    if (words.size() != 4) {
      reject(
          fmt::format("the banner needs four words after %%MatrixMarket, such as matrix coordinate "
                      "real general, but has {}",
                      words.size()));
    }
    require_among(words[0], {"matrix", "vector"});
    require_among(words[1], {"coordinate", "array"});
    require_among(words[2],
                  {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
    require_among(words[3], {"general", "symmetric", "skew-symmetric", "hermitian"});
    header_.is_vector = words[0] == "vector";
    header_.is_coordinate = words[1] == "coordinate";
    if (words[2] != "pattern") header_.type = ValueType::of_doubles(words[2] == "complex");
    if (words[2].ends_with("integer")) header_.type.kind = ValueType::Kind::integer;
    for (const auto kind : {Symmetry::symmetric, Symmetry::skew_symmetric, Symmetry::hermitian}) {
      if (words[3] == to_string(kind)) header_.symmetry = kind;
    }
    if (header_.numbers_per_entry() == 0) reject("an array cannot be a pattern");
  }

  [[nodiscard]] Index size(std::string_view word) const {
    const std::optional<Index> value = parse_index(word);
    if (value && *value <= max_count) return *value;
    reject(fmt::format("the size {} is not a whole number from 0 to 10^15", quote(word)));
  }

  void read_sizes(const std::vector<std::string_view>& words) {
    std::vector<std::string_view> names = {"rows"};
    if (!header_.is_vector) names.emplace_back("columns");
    if (header_.is_coordinate) names.emplace_back("entries");
    if (words.size() != names.size()) {
      reject(fmt::format("the size line should give {}, but its count of numbers is {}",
                         fmt::join(names, ", "), words.size()));
    }
    header_.rows = size(words[0]);
    if (!header_.is_vector) header_.cols = size(words[1]);
    if (header_.symmetry != Symmetry::general && header_.rows != header_.cols) {
      reject(fmt::format("a {} matrix must be square, but this is {} x {}",
                         to_string(header_.symmetry), header_.rows, header_.cols));
    }
    set_entries(header_.is_coordinate ? static_cast<double>(size(words.back())) : array_entries());
  }

  [[nodiscard]] double array_entries() const {
    const Index n = header_.rows;
    if (header_.symmetry == Symmetry::general) return real_product(n, header_.cols);
    return real_product(n, header_.symmetry == Symmetry::skew_symmetric ? n - 1 : n + 1, 0.5);
  }

  /// A number takes at least a digit and, unless it ends the file, a separator.
  void set_entries(double entries) {
    const double min_bytes = real_product(2, header_.numbers_per_entry());
    const double room = (lines_.remaining().bytes + 1) / min_bytes;
    if (entries > std::clamp<double>(room, small_declared_count, max_count)) {
      reject(fmt::format("the header declares {:.0f} entries, {}", entries, claim_too_large));
    }
    header_.entries = static_cast<Index>(entries);
  }

  LineReader& lines_;
  const Job& job_;
  MarketHeader header_;
};

}  // namespace

bool is_matrix_market(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (after_tag(line)) return true;
    if (!data_words(line).empty()) break;
  }
  return false;
}

EntryFile read_matrix_market(Input& text, Purpose purpose, const Job& job) {
  LineReader lines(text, job);
  const MarketHeader header = HeaderReader(lines, job).read();
  EntryList list{.shape = {header.rows, header.cols}, .type = header.type};
  if (header.is_vector) list.shape.pop_back();
  list.coordinates.resize(header.indices_per_entry());
  if (purpose != Purpose::listing && list.type.is_integer())
    list.type = ValueType::of_doubles(false);

  list.reserve(header.entries, job);
  // Commits are serial, so pre-fault the pages here. Not for a compressed file: its declared size
  // is less trustworthy, and decompression is the bottleneck anyway.
  if (lines.remaining().exact) {
    for (std::vector<Index>& mode : list.coordinates) touch_capacity(mode, job.threads());
    touch_capacity(list.values, job.threads());
  }
  const EntrySyntax syntax{
      .comment = '%',
      .values = purpose == Purpose::listing ? ValueRule::declared : ValueRule::finite,
      .is_bounded = true,
      .entries = header.entries,
      .header_line = header.size_line};
  EntryTextReader(list, syntax, job).read(lines);
  return {.list = std::move(list),
          .format = header.is_vector ? EntryFormat::tns : EntryFormat::matrix_market,
          .symmetry = header.symmetry,
          .is_rewritable = header.is_coordinate && !header.is_vector};
}

}  // namespace yoke::io
