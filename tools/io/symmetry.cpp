#include "io/symmetry.hpp"

#include <fmt/format.h>

#include <atomic>
#include <optional>

#include "io/build_columns.hpp"
#include "io/contents.hpp"
#include "sparse/transpose/transpose.hpp"

namespace yoke::io {
namespace {

using Value = std::complex<double>;

/// The entries of a column from row `top` down.
Range entries_from(const SparseMatrix& a, Index top, Index col) {
  const auto first = a.indices.begin();
  const Range all = a.column(col);
  return {std::lower_bound(first + all.begin, first + all.end, top) - first, all.end};
}

Value diagonal(const SparseMatrix& a, Index col) {
  const Range lower = entries_from(a, col, col);
  return !lower.empty() && a.indices[lower.begin] == col ? a.value(lower.begin) : 0;
}

/// The first column for which `test` holds, or else the number of columns.
template <class Test>
Index first_column(const SparseMatrix& a, const Job& job, Test test) {
  std::atomic<Index> first = a.cols;
  for_each_column(job, a.cols, static_cast<double>(a.entries()), [&](Index col) {
    Index known = first.load(std::memory_order_relaxed);
    if (col > known || !test(col)) return;
    while (col < known && !first.compare_exchange_weak(known, col)) continue;
  });
  return first;
}

bool is_lower_triangular(const SparseMatrix& a, const Job& job) {
  return a.cols == first_column(a, job, [&](Index col) {
           return !a.column(col).empty() && a.indices[a.starts[col]] < col;
         });
}

SparseMatrix transposed(const SparseMatrix& a, const Job& job) {
  job.require_memory(transpose::bytes_to_transpose(a), "its transpose");
  return transpose::transposed(a, job.threads());
}

/// A file's entries at (i, j) in the lower triangle and at (j, i).
struct Pair {
  Index row = 0;
  Index col = 0;
  std::optional<Value> lower;
  std::optional<Value> upper;
};

/// The pairs of a square matrix with entries in both triangles.
class ListedPairs {
 public:
  ListedPairs(const SparseMatrix& a, const Job& job) : a_(a), transpose_(transposed(a, job)) {}

  template <class Visit>
  void operator()(Index col, Visit visit) const {
    Range lower = entries_from(a_, col, col);
    Range upper = entries_from(transpose_, col, col);
    while (!lower.empty() || !upper.empty()) {
      const Index lower_row = lower.empty() ? a_.rows : a_.indices[lower.begin];
      const Index upper_row = upper.empty() ? a_.rows : transpose_.indices[upper.begin];
      Pair pair{std::min(lower_row, upper_row), col};
      if (lower_row == pair.row) pair.lower = a_.value(lower.begin++);
      if (upper_row == pair.row) pair.upper = transpose_.value(upper.begin++);
      visit(pair);
    }
  }

 private:
  const SparseMatrix& a_;
  SparseMatrix transpose_;
};

/// The pairs of a matrix that is given by its lower triangle and a symmetry.
struct ImpliedPairs {
  const SparseMatrix& lower;
  Symmetry symmetry;

  template <class Visit>
  void operator()(Index col, Visit visit) const {
    for (Index entry = lower.starts[col]; entry < lower.starts[col + 1]; ++entry) {
      const Index row = lower.indices[entry];
      const Value value = lower.value(entry);
      visit(Pair{row, col, value, row == col ? value : mirrored(value, symmetry)});
    }
  }
};

/// Checks that a square matrix has a symmetry, and finds its lower triangle.
class TriangleExtractor {
 public:
  TriangleExtractor(const SparseInput& input, Symmetry symmetry, Job& job)
      : input_(input), a_(input.matrix), symmetry_(symmetry), job_(job) {}

  template <class Pairs, class Test>
  [[nodiscard]] std::optional<Pair> find(const Pairs& pairs, Test test) const {
    const auto find_in = [&](Index col) {
      std::optional<Pair> found;
      pairs(col, [&](const Pair& pair) {
        if (!found && test(pair)) found = pair;
      });
      return found;
    };
    const Index col = first_column(a_, job_, [&](Index k) { return find_in(k).has_value(); });
    return col < a_.cols ? find_in(col) : std::nullopt;
  }

  /// For a matrix that is listed whole, so that an absent entry is zero. `fault` starts the
  /// message.
  template <class Pairs>
  SparseMatrix average(const Pairs& pairs, std::string_view fault) const {
    if (const auto inexact = find(pairs, [&](const Pair& pair) { return gap(pair) != 0.0; })) {
      if (const auto wrong =
              find(pairs, [&](const Pair& pair) { return exceeds_rounding(pair); })) {
        job_.reject(fmt::format("{}: {}", fault, describe(*wrong)));
      }
      job_.warn(
          fmt::format("the matrix is {} only to within rounding, so mirror entries were "
                      "averaged: {}",
                      to_string(symmetry_), describe(*inexact)));
    }
    return collect(pairs, [&](const Pair& pair) {
      const Value lower = pair.lower.value_or(0);
      return gap(pair) == 0.0 ? lower : lower + gap(pair) / 2.0;
    });
  }

  /// For a matrix that lists each pair once, in either triangle.
  [[nodiscard]] SparseMatrix reflect(const ListedPairs& pairs) const {
    return collect(pairs, [&](const Pair& pair) {
      return pair.lower ? *pair.lower : mirrored(*pair.upper, symmetry_);
    });
  }

 private:
  template <class Pairs, class Choose>
  SparseMatrix collect(const Pairs& pairs, Choose choose) const {
    return build_columns(job_, a_, static_cast<double>(a_.entries()), [&](Index col, auto emit) {
      pairs(col, [&](const Pair& pair) { emit(pair.row, choose(pair)); });
    });
  }

  [[nodiscard]] Value gap(const Pair& pair) const {
    return mirrored(pair.upper.value_or(0), symmetry_) - pair.lower.value_or(0);
  }

  /// After cancellation an entry keeps the rounding error of its terms, which scale with the
  /// diagonal. Use the smaller diagonal entry, so that a large penalty term cannot hide an
  /// asymmetry.
  [[nodiscard]] bool exceeds_rounding(const Pair& pair) const {
    if (gap(pair) == 0.0) return false;
    const double scale =
        std::max({std::abs(pair.lower.value_or(0)), std::abs(pair.upper.value_or(0)),
                  std::min(std::abs(diagonal(a_, pair.row)), std::abs(diagonal(a_, pair.col)))});
    const double tolerance = input_.is_single_precision ? 1e-6 : 1e-12;
    return !(std::abs(gap(pair)) / scale <= tolerance);
  }

  [[nodiscard]] std::string describe(Index row, Index col, std::optional<Value> value) const {
    const std::string entry =
        fmt::format("entry ({}, {}) is ", row + input_.first_index, col + input_.first_index);
    if (!value) return entry + "absent";
    if (input_.is_pattern) return entry + "present";
    if (!a_.is_complex) return fmt::format("{}{}", entry, value->real());
    return fmt::format("{}{}{:+}i", entry, value->real(), value->imag());
  }

  [[nodiscard]] std::string describe(const Pair& pair) const {
    const std::string lower = describe(pair.row, pair.col, pair.lower);
    if (pair.row != pair.col) return lower + ", but " + describe(pair.col, pair.row, pair.upper);
    return lower + (symmetry_ == Symmetry::hermitian ? ", but the diagonal must be real"
                                                     : ", but the diagonal must be zero");
  }

  const SparseInput& input_;
  const SparseMatrix& a_;
  Symmetry symmetry_;
  Job& job_;
};

}  // namespace

void fold_as_declared(SparseInput& input, Job& job) {
  SparseMatrix& a = input.matrix;
  if (input.symmetry == Symmetry::hermitian && !a.is_complex) input.symmetry = Symmetry::symmetric;
  const Symmetry symmetry = input.symmetry;
  const TriangleExtractor folder(input, symmetry, job);
  const std::string fault =
      fmt::format("the matrix is declared {} but is not", to_string(symmetry));

  if (!is_lower_triangular(a, job)) {
    const ListedPairs pairs(a, job);
    const auto twice = [](const Pair& pair) {
      return pair.row != pair.col && pair.lower && pair.upper;
    };
    if (folder.find(pairs, twice)) {
      a = folder.average(pairs, fault);
      job.warn("the file declares a symmetry, yet lists both triangles; they were not added up");
    } else {
      a = folder.reflect(pairs);
    }
  }
  if (symmetry == Symmetry::symmetric) return;
  const auto breaks_diagonal = [&](Index col) {
    return diagonal(a, col) != mirrored(diagonal(a, col), symmetry);
  };
  if (first_column(a, job, breaks_diagonal) < a.cols) {
    a = folder.average(ImpliedPairs{a, symmetry}, fault);
  }
}

void fold_as_hermitian(SparseInput& input, Job& job) {
  SparseMatrix& a = input.matrix;
  if (a.rows != a.cols) {
    job.reject(fmt::format("the matrix is {} x {}, but must be square", a.rows, a.cols));
  }
  if (input.symmetry == Symmetry::skew_symmetric) {
    job.reject("the matrix is skew-symmetric, but must be symmetric or Hermitian");
  }
  const Symmetry wanted = a.is_complex ? Symmetry::hermitian : Symmetry::symmetric;
  const TriangleExtractor folder(input, wanted, job);
  if (input.symmetry == Symmetry::general) {
    std::string fault =
        a.is_complex ? "the matrix is not Hermitian" : "the matrix is not symmetric";
    if (is_lower_triangular(a, job)) fault += " (if this is one triangle of it, declare that)";
    a = folder.average(ListedPairs(a, job), fault);
  } else if (input.symmetry != wanted) {
    a = folder.average(ImpliedPairs{a, input.symmetry},
                       "the matrix is complex symmetric, but not Hermitian");
  }
  input.symmetry = wanted;
}

SparseMatrix unfold(const SparseMatrix& lower, Symmetry symmetry, const Job& job) {
  const SparseMatrix upper = transposed(lower, job);
  return build_columns(job, lower, real_product(lower.entries(), 2), [&](Index col, auto emit) {
    for (Index k = upper.starts[col]; k < upper.starts[col + 1] && upper.indices[k] < col; ++k) {
      emit(upper.indices[k], mirrored(upper.value(k), symmetry));
    }
    for (Index k = lower.starts[col]; k < lower.starts[col + 1]; ++k) {
      emit(lower.indices[k], lower.value(k));
    }
  });
}

}  // namespace yoke::io
