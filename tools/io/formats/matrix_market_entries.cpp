#include "io/formats/matrix_market_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/text.hpp"
#include "io/formats/entry_blocks.hpp"
#include "io/formats/entry_text.hpp"
#include "io/formats/matrix_market_header.hpp"

namespace yoke::io {
namespace {

using Kind = ValueType::Kind;
using matrix_market::Header;

EntryList empty_list(const Header& header) {
  EntryList list;
  list.shape = {header.rows, header.cols};
  list.shape.resize(header.indices_per_entry());
  list.coordinates.resize(list.shape.size());
  const Kind real_kind = header.is_integer ? Kind::integer : Kind::real;
  if (header.values_per_entry > 0) {
    list.type = {header.is_complex() ? Kind::complex : real_kind, 8 * header.values_per_entry};
  }
  return list;
}

void append_position(std::span<const std::string_view> fields, Index line, EntryList& list,
                     const Job& job) {
  for (int mode = 0; mode < list.order(); ++mode) {
    const std::optional<Index> index = parse_index(fields[mode]);
    if (!index || *index < 1 || *index > list.shape[mode]) {
      job.reject(line,
                 fmt::format("the {} index {} is not in the range from 1 to {}",
                             mode == 0 ? "row" : "column", quote(fields[mode]), list.shape[mode]));
    }
    list.coordinates[mode].push_back(*index - 1);
  }
}

bool is_within_shape(const PlainEntries& entries, const EntryList& list) {
  return std::ranges::min(entries.least) >= 1 &&
         std::ranges::equal(entries.greatest, list.shape, std::less_equal());
}

void append_positions(const PlainEntries& entries, EntryList& list) {
  for (int mode = 0; mode < list.order(); ++mode) {
    for (const Index at : entries.coordinates[mode]) list.coordinates[mode].push_back(at - 1);
  }
}

EntryList read_body(const Header& header, LineReader& lines, const Job& job) {
  EntryList list = empty_list(header);
  list.reserve(header.entries, job);
  ValueParser values(list, /*is_declared=*/true, job);
  const auto take_plain = [&](const PlainEntries& entries, Index /*first_line*/) {
    const bool fits =
        list.entries() + entries.size() <= header.entries && is_within_shape(entries, list);
    if (!fits || !values.append_all(entries.values, entries.has_only_integers)) return false;
    append_positions(entries, list);
    return true;
  };
  const auto take_fields = [&](std::span<const std::string_view> fields, Index line) {
    if (std::ssize(fields) != header.numbers_per_entry()) {
      job.reject(line, fmt::format("by the banner an entry has {} fields, but this line has {}",
                                   header.numbers_per_entry(), fields.size()));
    }
    if (list.entries() == header.entries) {
      job.reject(line, fmt::format("there are more entries than the {} that line {} declares",
                                   header.entries, header.size_line));
    }
    append_position(fields, line, list, job);
    for (Index k = list.order(); k < std::ssize(fields); ++k) values.append(fields[k], line);
  };
  const Index last_line = read_entry_blocks(lines, {list.order(), header.values_per_entry, '%'},
                                            {take_plain, take_fields}, job);
  if (list.entries() < header.entries) {
    job.reject(last_line, fmt::format("the file ends after {} of the {} entries that line {} "
                                      "declares; it seems to be cut short",
                                      list.entries(), header.entries, header.size_line));
  }
  return list;
}

/// Completes a matrix that lists only one of (i, j) and (j, i), in either triangle.
class SymmetryExpander {
 public:
  SymmetryExpander(EntryList& list, Symmetry symmetry, const Job& job)
      : list_(list),
        rows_(list.coordinates[0]),
        cols_(list.coordinates[1]),
        symmetry_(symmetry),
        job_(job) {}

  void unfold() {
    require_each_pair_once();
    const Index listed = list_.entries();
    list_.reserve(2 * listed, job_);
    for (Index entry = 0; entry < listed; ++entry) {
      if (rows_[entry] == cols_[entry]) {
        require_own_mirror(entry);
        continue;
      }
      rows_.push_back(cols_[entry]);
      cols_.push_back(rows_[entry]);
      append_mirror_value(entry);
    }
  }

 private:
  [[noreturn]] void reject(Index entry, std::string_view cause) const {
    job_.reject(fmt::format("the banner says {}, but the entry at ({}, {}) {}",
                            to_string(symmetry_), rows_[entry] + 1, cols_[entry] + 1, cause));
  }

  void require_each_pair_once() const {
    job_.require_memory(real_product(list_.entries(), 2, sizeof(Index)), "its upper triangle");
    std::vector<std::pair<Index, Index>> upper;
    for (Index entry = 0; entry < list_.entries(); ++entry) {
      if (rows_[entry] < cols_[entry]) upper.emplace_back(rows_[entry], cols_[entry]);
    }
    std::ranges::sort(upper);
    for (Index entry = 0; entry < list_.entries(); ++entry) {
      if (std::ranges::binary_search(upper, std::pair(cols_[entry], rows_[entry]))) {
        reject(entry, "is listed in both triangles; if the file is whole, declare it general");
      }
    }
  }

  [[nodiscard]] std::complex<double> number(Index entry) const {
    if (list_.type.kind == Kind::complex) return list_.value<std::complex<double>>(entry);
    if (list_.type.kind == Kind::real) return list_.value<double>(entry);
    return list_.type.kind == Kind::pattern ? 0 : static_cast<double>(list_.value<Index>(entry));
  }

  void require_own_mirror(Index entry) const {
    if (symmetry_ == Symmetry::skew_symmetric && number(entry) != 0.0) reject(entry, "is not 0");
    if (symmetry_ == Symmetry::hermitian && number(entry).imag() != 0) reject(entry, "is not real");
  }

  void append_mirror_value(Index entry) {
    const Kind kind = list_.type.kind;
    if (kind == Kind::complex) return list_.append_value(mirrored(number(entry), symmetry_));
    if (kind == Kind::real) return list_.append_value(mirrored(number(entry), symmetry_).real());
    const bool is_skew = symmetry_ == Symmetry::skew_symmetric;
    if (kind == Kind::pattern) return;
    const auto integer = list_.value<Index>(entry);
    if (is_skew && (kind != Kind::integer || integer == std::numeric_limits<Index>::min())) {
      reject(entry, "cannot be negated in the 64-bit type of the values");
    }
    list_.append_value(is_skew ? -integer : integer);
  }

  EntryList& list_;
  std::vector<Index>& rows_;
  std::vector<Index>& cols_;
  Symmetry symmetry_;
  const Job& job_;
};

std::string_view field_of(ValueType type) {
  if (type.kind == Kind::pattern) return "pattern";
  if (type.kind == Kind::real) return "real";
  if (type.kind == Kind::complex) return "complex";
  // SciPy's field name, needed only for values that may exceed 2^63.
  return type == ValueType{Kind::unsigned_integer, 8} ? "unsigned-integer" : "integer";
}

}  // namespace

EntryList read_matrix_market_entries(Input& input, const Job& job) {
  LineReader lines(input, job);
  const Header header = matrix_market::read_header(lines, job);
  if (!header.is_coordinate) job.reject("this is a dense array; a coordinate file is needed");
  if (header.values_per_entry == 0 && header.symmetry == Symmetry::skew_symmetric) {
    job.reject("a pattern has no values, so it cannot be skew-symmetric");
  }
  EntryList list = read_body(header, lines, job);
  if (header.symmetry != Symmetry::general && !header.is_vector) {
    SymmetryExpander(list, header.symmetry, job).unfold();
  }
  return list;
}

std::string write_matrix_market_entries(const EntryList& list, const Job& job) {
  std::string text = fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                                 field_of(list.type), list.shape[0], list.shape[1], list.entries());
  append_entry_lines(text, list, job);
  return text;
}

}  // namespace yoke::io
