#include "io/contents.hpp"

#include <fmt/format.h>

#include "core/pages.hpp"

namespace yoke::io {

void require_room_for_sparse(const Job& job, Index rows, Index cols, double entries,
                             bool is_complex) {
  job.require_memory(bytes_to_compress(rows + cols, entries, is_complex),
                     fmt::format("a {} x {} matrix of {:.0f} entries", rows, cols, entries));
}

DenseMatrix dense_zeros(const Job& job, Index rows, Index cols, bool is_complex) {
  const Index width = value_width(is_complex);
  job.require_memory(real_product(rows, cols, width, sizeof(double)),
                     fmt::format("a dense {} x {} matrix", rows, cols));
  return {rows, cols, is_complex, large_vector<double>(rows * cols * width, job.threads())};
}

}  // namespace yoke::io
