// As time-transpose, for SuiteSparse:GraphBLAS, whose indices have 64 bits. It picks its own
// method.

#include <cstdlib>
#include <memory>
#include <new>
#include <string>

#include "core/host_limits.hpp"
#include "core/parallel.hpp"
#include "timing.hpp"

// Before version 8 the header has no linkage of its own, and includes this one.
#include <complex>
extern "C" {
#include <GraphBLAS.h>
}

namespace yoke::bench {
namespace {

void check(GrB_Info status) {
  if (status != GrB_SUCCESS) {
    throw DeviceError(fmt::format("GraphBLAS failed with status {}", static_cast<int>(status)));
  }
}

struct FreeMatrix {
  void operator()(GrB_Matrix matrix) const { GrB_Matrix_free(&matrix); }
};
using Matrix = std::unique_ptr<std::remove_pointer_t<GrB_Matrix>, FreeMatrix>;

/// Held in CSR, so that no time goes into finding a better format.
Matrix empty_matrix(Index n) {
  GrB_Matrix matrix = nullptr;
  check(GrB_Matrix_new(&matrix, GrB_FP64, n, n));
  check(GxB_Matrix_Option_set(matrix, GxB_SPARSITY_CONTROL, GxB_SPARSE));
  return Matrix(matrix);
}

/// GraphBLAS takes such arrays over, and frees them.
template <class To, class From>
To* malloc_copy(const Array<From>& items) {
  auto* const copy = static_cast<To*>(std::malloc(items.size() * sizeof(To)));
  if (copy == nullptr) throw std::bad_alloc();
  advise_huge_pages(copy, std::ssize(items) * Index{sizeof(To)});  // as yoke's input has
  for_each_index(std::ssize(items), default_thread_count(), [&](Index k) { copy[k] = items[k]; });
  return copy;
}

Matrix packed(const Rows& a) {
  Matrix matrix = empty_matrix(a.n);
  auto* starts = malloc_copy<GrB_Index>(a.starts);
  auto* indices = malloc_copy<GrB_Index>(a.indices);
  void* values = malloc_copy<double>(a.values);
  check(GxB_Matrix_pack_CSR(matrix.get(), &starts, &indices, &values, 8 * a.starts.size(),
                            8 * a.indices.size(), 8 * a.values.size(), /*iso=*/false,
                            /*jumbled=*/false, nullptr));
  return matrix;
}

/// GraphBLAS promises no order of duplicates, so they are put in the stable one, off the clock.
void print_result(double seconds, const Rows& input, const Matrix& result) {
  GrB_Index* starts = nullptr;
  GrB_Index* indices = nullptr;
  void* untyped = nullptr;
  GrB_Index bytes[3];
  bool is_iso = false;
  check(GxB_Matrix_unpack_CSR(result.get(), &starts, &indices, &untyped, &bytes[0], &bytes[1],
                              &bytes[2], &is_iso, nullptr, nullptr));
  auto* const values = static_cast<double*>(untyped);
  for_each_index(input.n, default_thread_count(), [&](Index line) {
    for (GrB_Index first = starts[line], end = first; first < starts[line + 1]; first = end) {
      while (end < starts[line + 1] && indices[end] == indices[first]) ++end;
      std::sort(values + first, values + end);
    }
  });
  print_timing(seconds, input, starts, indices, values);
  for (void* const array : std::array<void*, 3>{starts, indices, values}) std::free(array);
}

void run(std::span<char*> arguments) {
  if (arguments.size() != 3) throw InputError("usage: time-transpose-graphblas MATRIX PATIENCE");
  check(GrB_init(GrB_NONBLOCKING));
  check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, default_thread_count()));
  const Rows input = gallery_matrix(arguments[1]);
  const Matrix a = packed(input);
  Matrix b;
  const double seconds = best_seconds(std::stod(arguments[2]), b, [&] {
    Matrix result = empty_matrix(input.n);
    check(GrB_transpose(result.get(), nullptr, nullptr, a.get(), nullptr));
    check(GrB_Matrix_wait(result.get(), GrB_MATERIALIZE));  // sorts what was left unsorted
    return result;
  });
  print_result(seconds, input, b);
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::run_program([=] { yoke::bench::run(std::span(argv, argc)); });
}
