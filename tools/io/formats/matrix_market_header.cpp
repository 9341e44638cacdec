#include "io/formats/matrix_market_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/text.hpp"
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

}  // namespace

bool is_matrix_market(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (after_tag(line)) return true;
    if (!matrix_market::data_words(line).empty()) break;
  }
  return false;
}

namespace matrix_market {
namespace {

class HeaderReader {
 public:
  HeaderReader(LineReader& lines, const Job& job) : lines_(lines), job_(job) {}

  Header read() {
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
    header_.is_integer = words[2].ends_with("integer");
    header_.values_per_entry = words[2] == "pattern" ? 0 : words[2] == "complex" ? 2 : 1;
    for (const auto kind : {Symmetry::symmetric, Symmetry::skew_symmetric, Symmetry::hermitian}) {
      if (words[3] == to_string(kind)) header_.symmetry = kind;
    }
    if (header_.numbers_per_entry() == 0) reject("an array cannot be a pattern");
  }

  [[nodiscard]] Index size(std::string_view word) const {
    const std::optional<Index> value = parse_whole(word);
    if (value && *value >= 0 && *value <= max_count) return *value;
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
  Header header_;
};

}  // namespace

Header read_header(LineReader& lines, const Job& job) {
  return HeaderReader(lines, job).read();
}

std::vector<std::string_view> data_words(std::string_view line) {
  return split_words(line.substr(0, line.find('%')));
}

std::optional<Index> parse_whole(std::string_view word) {
  if (const std::optional<Index> integer = parse_integer(word)) return integer;
  const std::optional<double> real = parse_real(word);
  if (!real || std::abs(*real) > max_count || *real != std::trunc(*real)) return std::nullopt;
  return static_cast<Index>(*real);
}

}  // namespace matrix_market
}  // namespace yoke::io
