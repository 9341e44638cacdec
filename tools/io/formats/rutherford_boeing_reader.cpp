#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats/fortran_records.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/lines.hpp"

namespace yoke::io {
namespace {

/// The three letters that start the third line, such as "rsa".
struct Type {
  char field = 'r';
  Symmetry symmetry = Symmetry::general;
  bool is_rectangular = false;
  bool is_elemental = false;

  /// A 'q' is a pattern whose values are kept in another file.
  [[nodiscard]] bool is_pattern() const { return field == 'p' || field == 'q'; }
  [[nodiscard]] bool is_complex() const { return field == 'c'; }
};

std::optional<Type> parse_type(const std::vector<std::string_view>& words) {
  if (words.size() < 4 || words[0].size() != 3 || !parse_integer(words[1])) return std::nullopt;
  const std::string letters = lower_case(words[0]);
  const auto place = [&](int k, std::string_view choices) { return choices.find(letters[k]); };
  constexpr std::array symmetries = {Symmetry::symmetric, Symmetry::hermitian,
                                     Symmetry::skew_symmetric, Symmetry::general,
                                     Symmetry::general};
  const std::size_t structure = place(1, "shzur");
  if (std::max({place(0, "rcipq"), structure, place(2, "ae")}) == std::string_view::npos) {
    return std::nullopt;
  }
  return Type{letters[0], symmetries[structure], letters[1] == 'r', letters[2] == 'e'};
}

/// The number of nonblank lines before the type line: the title, unless it is blank, and the line
/// counts. Nothing if `text` has no such header.
std::optional<int> lines_before_type(std::string_view text) {
  bool after_counts = false;
  for (int count = 0; count <= 2 && !text.empty();) {
    const std::string_view line = take_line(text);
    if (line.find_first_not_of(" \t") == std::string_view::npos) continue;
    const std::vector<std::string_view> words = split_words(line);
    if (after_counts && parse_type(words)) return count;
    after_counts = words.size() >= 3 && parse_integer(words[0]);
    ++count;
  }
  return std::nullopt;
}

/// The text inside each pair of outer parentheses.
std::vector<std::string_view> parenthesized(std::string_view line) {
  std::vector<std::string_view> groups;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '(' && depth++ == 0) start = at + 1;
    if (line[at] == ')' && --depth == 0) groups.push_back(line.substr(start, at - start));
  }
  return groups;
}

/// In an elemental file `cols` counts elements, and `indices` the variables that they list.
struct FileHeader {
  Type type;
  Index rows = 0;
  Index cols = 0;
  Index indices = 0;
  Index values = 0;  ///< entries, of which a complex one is two numbers
  Index size_line = 0;
  std::array<FortranFormat, 3> formats;  ///< of pointers, indices and values
  bool has_right_hand_sides = false;
};

class RutherfordBoeingReader {
 public:
  RutherfordBoeingReader(Input& input, const EntryHints& hints, const Job& job)
      : input_(input), lines_(input, job), hints_(hints), job_(job) {}

  EntryFile read() {
    read_header();
    const Type type = header_.type;
    job_.require_memory(real_product(header_.cols + header_.indices + 2 * header_.values, 8),
                        "its entries");
    SparseMatrix matrix{
        .rows = header_.rows, .cols = header_.cols, .is_complex = type.is_complex()};
    matrix.starts = read_pointers();
    matrix.indices = read_positions(lines_, {"row indices", header_.formats[1], header_.indices},
                                    header_.rows, /*ascending=*/false, job_);
    matrix.values =
        read_reals(lines_, {"values", header_.formats[2], header_.values * matrix.width()},
                   hints_.fortran_scaling, job_);
    read_end();
    return {.list = type.is_elemental ? entries_of_elements(matrix)
                                      : EntryList::of(std::move(matrix), job_),
            .format = EntryFormat::matrix_market,
            .symmetry = type.symmetry};
  }

 private:
  [[noreturn]] void reject(std::string_view cause) const { job_.reject(lines_.number(), cause); }

  std::string_view header_line() {
    const auto line = lines_.next();
    if (!line) reject("the file ends within its header");
    return *line;
  }

  void read_header() {
    if (lines_before_type(input_.peek(1)) == 2) header_line();
    const std::vector<std::string_view> line_counts = split_words(header_line());
    header_.has_right_hand_sides = line_counts.size() >= 5 && parse_integer(line_counts[4]) > 0;
    if (header_.has_right_hand_sides && hints_.purpose == Purpose::right_hand_side) {
      reject(
          "the right-hand sides within a Boeing file are not read; give them a file of their own");
    }
    read_sizes(split_words(header_line()));
    check_claims();
    read_formats(parenthesized(header_line()));
    if (header_.has_right_hand_sides) header_line();
  }

  [[nodiscard]] Index size(const std::vector<std::string_view>& words, std::size_t k) const {
    const std::string_view word = k < words.size() ? words[k] : "";
    const std::optional<Index> value = parse_integer(word);
    if (value && *value >= 0 && *value <= max_count) return *value;
    reject(fmt::format("the size {} is not a whole number from 0 to 10^15", quote(word)));
  }

  void read_sizes(const std::vector<std::string_view>& words) {
    const std::optional<Type> type = parse_type(words);
    if (!type) reject("expected the matrix's type, such as RSA, and its sizes");
    header_.type = *type;
    header_.size_line = lines_.number();
    header_.rows = size(words, 1);
    header_.cols = size(words, 2);
    header_.indices = size(words, 3);
    if (!type->is_pattern()) header_.values = size(words, type->is_elemental ? 4 : 3);

    if (type->is_elemental && type->is_rectangular) {
      reject("rectangular elements are not supported; assemble the matrix first");
    }
    if (!type->is_elemental && type->symmetry != Symmetry::general &&
        header_.rows != header_.cols) {
      reject(fmt::format("a {} matrix must be square, but this is {} x {}",
                         to_string(type->symmetry), header_.rows, header_.cols));
    }
  }

  /// Each number takes at least a byte.
  void check_claims() {
    const Index numbers = header_.cols + header_.indices + header_.values;
    if (static_cast<double>(numbers) <= std::max(small_declared_count, lines_.remaining().bytes))
      return;
    reject(fmt::format("the header declares {} columns and {} entries, {}", header_.cols,
                       std::max(header_.indices, header_.values), claim_too_large));
  }

  void read_formats(const std::vector<std::string_view>& groups) {
    const std::size_t needed = header_.values > 0 ? 3 : 2;
    if (groups.size() < needed) {
      reject(fmt::format("expected {} Fortran formats, such as (16I5)", needed));
    }
    for (std::size_t k = 0; k < needed; ++k) {
      const std::optional<FortranFormat> format = FortranFormat::parse(groups[k]);
      if (!format) {
        reject(fmt::format("the format {} is not one repeated field, such as 16I5 or 1P,4E20.12",
                           quote(groups[k])));
      }
      header_.formats[k] = *format;
    }
  }

  std::vector<Index> read_pointers() {
    std::vector<Index> starts =
        read_positions(lines_, {"column pointers", header_.formats[0], header_.cols + 1},
                       header_.indices + 1, /*ascending=*/true, job_);
    if (starts.front() != 0 || starts.back() != header_.indices) {
      reject(fmt::format("the column pointers run from {} to {}; by line {} it must be 1 to {}",
                         starts.front() + 1, starts.back() + 1, header_.size_line,
                         header_.indices + 1));
    }
    return starts;
  }

  void read_end() {
    if (header_.has_right_hand_sides) return input_.drain();
    if (lines_.next()) {
      reject(fmt::format("there is more data than line {} declares", header_.size_line));
    }
  }

  /// The values of an element are a dense block by columns: all of it if the matrix is general, and
  /// otherwise its lower triangle. This is the first row that its column `col` lists.
  [[nodiscard]] Index first_listed(Range element, Index col) const {
    if (header_.type.symmetry == Symmetry::general) return element.begin;
    return header_.type.symmetry == Symmetry::skew_symmetric ? col + 1 : col;
  }

  [[nodiscard]] double count_element_entries(const SparseMatrix& elements) const {
    double entries = 0;
    for (Index k = 0; k < elements.cols; ++k) {
      const Range element = elements.column(k);
      for (Index col = element.begin; col < element.end; ++col) {
        entries += static_cast<double>(element.end - first_listed(element, col));
      }
    }
    if (!header_.type.is_pattern() && entries != static_cast<double>(header_.values)) {
      job_.reject(header_.size_line,
                  fmt::format("the header declares {} values, but the elements need {:.0f}",
                              header_.values, entries));
    }
    return entries;
  }

  /// Each element is a column of `elements` that lists its variables.
  [[nodiscard]] EntryList entries_of_elements(const SparseMatrix& elements) const {
    const Type type = header_.type;
    EntryList list = EntryList::empty({elements.rows, elements.rows}, {});
    if (!type.is_pattern()) list.type = ValueType::of_doubles(type.is_complex());
    list.reserve(static_cast<Index>(std::min<double>(count_element_entries(elements), max_count)),
                 job_);
    const auto add_next = [&](Index row, Index col) {
      const bool is_above = row < col && type.symmetry != Symmetry::general;
      std::complex<double> value = type.is_pattern() ? 0 : elements.value(list.entries());
      if (is_above) value = mirrored(value, type.symmetry);
      list.coordinates[0].push_back(is_above ? col : row);
      list.coordinates[1].push_back(is_above ? row : col);
      const std::array parts = {value.real(), value.imag()};
      list.append_values<double>(std::span(parts).first(list.type.parts()));
    };
    for (Index k = 0; k < elements.cols; ++k) {
      const Range element = elements.column(k);
      for (Index col = element.begin; col < element.end; ++col) {
        for (Index row = first_listed(element, col); row < element.end; ++row) {
          add_next(elements.indices[row], elements.indices[col]);
        }
      }
    }
    return list;
  }

  Input& input_;
  LineReader lines_;
  const EntryHints& hints_;
  const Job& job_;
  FileHeader header_;
};

}  // namespace

bool is_rutherford_boeing(std::string_view text) {
  return lines_before_type(text).has_value();
}

EntryFile read_rutherford_boeing(Input& text, const EntryHints& hints, const Job& job) {
  return RutherfordBoeingReader(text, hints, job).read();
}

}  // namespace yoke::io
