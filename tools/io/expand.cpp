#include "io/expand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace yoke::io {
namespace {

/// Moves `at` to the position of the next item of a dense array.
void step_position(std::vector<Index>& at, const EntryFile& file) {
  const Index order = std::ssize(at);
  for (Index k = 0; k < order; ++k) {
    const Index mode = file.is_by_rows ? order - 1 - k : k;
    if (++at[mode] < file.list.shape[mode]) break;
    at[mode] = 0;
  }
  if (file.symmetry == Symmetry::general || order < 2) return;
  at[0] = std::max(at[0], at[1] + (file.symmetry == Symmetry::skew_symmetric ? 1 : 0));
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
    const Index listed = list_.entries();
    for (Index entry = 0; entry < listed; ++entry) {
      if (rows_[entry] == cols_[entry]) require_own_mirror(entry);
    }
    if (is_whole()) return;
    list_.reserve(2 * listed, job_);
    for (Index entry = 0; entry < listed; ++entry) {
      if (rows_[entry] == cols_[entry]) continue;
      rows_.push_back(cols_[entry]);
      cols_.push_back(rows_[entry]);
      append_mirror_value(entry);
    }
  }

 private:
  [[noreturn]] void reject(Index entry, std::string_view cause) const {
    job_.reject(fmt::format("the matrix is declared {}, but the entry at ({}, {}) {}",
                            to_string(symmetry_), rows_[entry] + 1, cols_[entry] + 1, cause));
  }

  [[nodiscard]] std::pair<Index, Index> lower_position(Index entry) const {
    return std::minmax(rows_[entry], cols_[entry]);
  }

  /// Whether both triangles are listed. They must then agree, entry for entry.
  [[nodiscard]] bool is_whole() const {
    job_.require_memory(real_product(list_.entries(), 2, sizeof(Index)), "its triangles");
    std::vector<Index> lower;
    std::vector<Index> upper;
    for (Index entry = 0; entry < list_.entries(); ++entry) {
      if (rows_[entry] != cols_[entry])
        (rows_[entry] > cols_[entry] ? lower : upper).push_back(entry);
    }
    if (lower.empty() || upper.empty()) return false;
    const auto position = [this](Index entry) { return lower_position(entry); };
    const auto place = [&](Index entry) { return std::pair(position(entry), entry); };
    std::ranges::sort(lower, {}, place);
    std::ranges::sort(upper, {}, place);
    const auto is_in_upper = [&](Index entry) {
      return std::ranges::binary_search(upper, position(entry), {}, position);
    };
    const auto twice = std::ranges::find_if(lower, is_in_upper);
    if (twice == lower.end()) return false;
    const auto are_mirrors = [&](Index a, Index b) {
      return position(a) == position(b) && list_.number(a) == mirrored(list_.number(b), symmetry_);
    };
    if (std::ranges::equal(lower, upper, are_mirrors)) return true;
    reject(*twice,
           "is listed in both triangles, and the triangles differ; if the file is whole, "
           "declare it general");
  }

  void require_own_mirror(Index entry) const {
    const std::complex<double> value = list_.number(entry);
    if (symmetry_ == Symmetry::skew_symmetric && value != 0.0) reject(entry, "is not 0");
    if (symmetry_ == Symmetry::hermitian && value.imag() != 0) reject(entry, "is not real");
  }

  /// A file that declares a symmetry has values of 64 bits, or pairs of them.
  void append_mirror_value(Index entry) {
    using Kind = ValueType::Kind;
    const Kind kind = list_.type.kind;
    const std::complex<double> mirror = mirrored(list_.number(entry), symmetry_);
    if (kind == Kind::complex) return list_.append_value(mirror);
    if (kind == Kind::real) return list_.append_value(mirror.real());
    const bool is_skew = symmetry_ == Symmetry::skew_symmetric;
    if (kind == Kind::pattern && is_skew) reject(entry, "has no value to negate");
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

}  // namespace

void list_nonzeros(EntryFile& file, const Job& job) {
  const EntryList& dense = file.list;
  if (!dense.is_dense()) return;
  const Index items = std::ssize(dense.values) / dense.type.bytes;
  Index nonzeros = 0;
  for (Index k = 0; k < items; ++k) nonzeros += dense.number(k) != 0.0 ? 1 : 0;

  EntryList list = EntryList::empty(dense.shape, dense.type);
  list.reserve(nonzeros, job);
  std::vector<Index> at(dense.shape.size());
  if (file.symmetry == Symmetry::skew_symmetric) at[0] = 1;
  for (Index k = 0; k < items; ++k, step_position(at, file)) {
    if (dense.number(k) != 0.0) list.append(at, dense, k);
  }
  file.list = std::move(list);
}

void list_all_entries(EntryFile& file, const Job& job) {
  list_nonzeros(file, job);
  const Symmetry symmetry = std::exchange(file.symmetry, Symmetry::general);
  if (symmetry != Symmetry::general && file.list.order() == 2) {
    SymmetryExpander(file.list, symmetry, job).unfold();
  }
}

}  // namespace yoke::io
