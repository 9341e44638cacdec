#include "io/interpret.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/build_columns.hpp"
#include "io/symmetry.hpp"

namespace yoke::io {
namespace {

SparseMatrix nonzeros_of(const DenseMatrix& dense, const Job& job) {
  return build_columns(job, dense, real_product(dense.rows, dense.cols), [&](Index col, auto emit) {
    for (Index row = 0; row < dense.rows; ++row) {
      const auto value = value_at(dense.values, dense.is_complex, col * dense.rows + row);
      if (value != 0.0) emit(row, value);
    }
  });
}

DenseMatrix to_dense(const SparseMatrix& a, const Job& job) {
  DenseMatrix dense = dense_zeros(job, a.rows, a.cols, a.is_complex);
  for_each_column(job, a.cols, static_cast<double>(a.entries()), [&](Index col) {
    for (Index entry = a.starts[col]; entry < a.starts[col + 1]; ++entry) {
      std::copy_n(&a.values[entry * a.width()], a.width(),
                  &dense.values[(col * a.rows + a.indices[entry]) * a.width()]);
    }
  });
  return dense;
}

/// The parsers return only finite numbers, but a sum of duplicates can overflow.
void require_finite_sums(const SparseInput& input, const Job& job) {
  const SparseMatrix& a = input.matrix;
  const Index count = std::ssize(a.values);
  Index first = count;
#pragma omp parallel for num_threads(job.threads()) reduction(min : first) if (count > 1 << 18)
  for (Index k = 0; k < count; ++k) {
    if (!std::isfinite(a.values[k])) first = std::min(first, k);
  }
  if (first == count) return;
  const Index entry = first / a.width();
  job.reject(fmt::format("the duplicates of entry ({}, {}) add up to more than a double can hold",
                         a.indices[entry] + input.first_index,
                         a.column_of(entry) + input.first_index));
}

}  // namespace

SparseInput as_declared(Contents contents, Job& job) {
  const auto* dense = std::get_if<DenseMatrix>(&contents.matrix);
  SparseInput input{.matrix = dense ? nonzeros_of(*dense, job)
                                    : std::get<SparseMatrix>(std::move(contents.matrix)),
                    .symmetry = contents.symmetry,
                    .is_pattern = contents.is_pattern,
                    .is_single_precision = contents.is_single_precision,
                    .first_index = contents.first_index};
  if (input.is_pattern) std::ranges::fill(input.matrix.values, 1);  // also for summed duplicates
  require_finite_sums(input, job);
  if (input.symmetry != Symmetry::general) fold_as_declared(input, job);
  return input;
}

SparseInput as_general(Contents contents, Job& job) {
  SparseInput input = as_declared(std::move(contents), job);
  if (input.symmetry != Symmetry::general) input.matrix = unfold(input.matrix, input.symmetry, job);
  input.symmetry = Symmetry::general;
  if (input.is_pattern) job.warn("the file has no values, so each entry was taken as 1");
  return input;
}

DenseMatrix as_dense(Contents contents, Job& job) {
  auto* const dense = std::get_if<DenseMatrix>(&contents.matrix);
  if (dense != nullptr && contents.symmetry == Symmetry::general) return std::move(*dense);
  return to_dense(as_general(std::move(contents), job).matrix, job);
}

void fill_laplacian(SparseMatrix& lower, Job& job) {
  job.require_memory(real_product(lower.cols, sizeof(Index)), "its values");
  std::vector<Index> degree(lower.cols);
  std::ranges::fill(lower.values, -1);
  Index absent = 0;
  for (Index col = 0; col < lower.cols; ++col) {
    Range below = lower.column(col);
    const bool has_diagonal = !below.empty() && lower.indices[below.begin] == col;
    if (has_diagonal) {
      lower.values[below.begin] = static_cast<double>(degree[col] + below.size());
      ++below.begin;
    } else {
      ++absent;
    }
    for (Index entry = below.begin; entry < below.end; ++entry) ++degree[lower.indices[entry]];
  }
  job.warn(fmt::format(
      "the file has no values; as in CHOLMOD, they were taken as -1 off the diagonal and 1 + "
      "degree "
      "on it{}",
      absent == 0 ? ""
                  : fmt::format("; {} of the diagonal's entries are absent, and so 0", absent)));
}

}  // namespace yoke::io
