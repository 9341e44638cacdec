#include "sparse/transpose/transpose.hpp"

#include <numeric>

#include "core/array.hpp"
#include "sparse/transpose/matrix.hpp"

namespace yoke::transpose {
namespace {

void never_stop(double /*fraction*/) {}

}  // namespace

template <class Int>
Transposed<Int> transpose_pattern(Index rows, std::span<const Int> starts,
                                  std::span<const Int> indices, Sources sources, int threads) {
  const bool keep = sources == Sources::keep;
  Array<Int> numbers(keep ? indices.size() : 0);
  std::iota(numbers.begin(), numbers.end(), 0);
  Transposed<Int> result{large_vector<Int>(rows + 1, threads),
                         large_vector<Int>(std::ssize(indices), threads),
                         large_vector<Int>(std::ssize(numbers), threads)};
  MatrixTransposer({std::ssize(starts) - 1, rows, starts.data(), indices.data()}, threads)
      .run({result.starts.data(), result.indices.data()},
           keep ? MovedValues(numbers.data(), result.sources.data()) : MovedValues(), never_stop);
  return result;
}

template Transposed<std::int32_t> transpose_pattern(Index, std::span<const std::int32_t>,
                                                    std::span<const std::int32_t>, Sources, int);
template Transposed<std::int64_t> transpose_pattern(Index, std::span<const std::int64_t>,
                                                    std::span<const std::int64_t>, Sources, int);

SparseMatrix transposed(const SparseMatrix& matrix, int threads) {
  SparseMatrix result{.rows = matrix.cols, .cols = matrix.rows, .is_complex = matrix.is_complex};
  result.starts = large_vector<Index>(matrix.rows + 1, threads);
  result.indices = large_vector<Index>(matrix.entries(), threads);
  result.values = large_vector<double>(std::ssize(matrix.values), threads);
  MovedValues values(matrix.values.data(), result.values.data());
  values.bytes *= matrix.width();
  MatrixTransposer({matrix.cols, matrix.rows, matrix.starts.data(), matrix.indices.data()}, threads)
      .run({result.starts.data(), result.indices.data()}, values, never_stop);
  return result;
}

}  // namespace yoke::transpose
