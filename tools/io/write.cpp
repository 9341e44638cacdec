#include "io/write.hpp"

#include "io/file_name.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/npz.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/symmetry.hpp"

namespace yoke::io {

FileFormat matrix_format(std::string_view file_name) {
  const std::string extension = format_extension(file_name);
  if (extension == ".npy" || extension == ".npz") return FileFormat::numpy;
  return extension == ".rb" ? FileFormat::rutherford_boeing : FileFormat::matrix_market;
}

std::string encode_dense(const DenseMatrix& matrix, FileFormat format, bool as_vector,
                         const WriteOptions& options) {
  const Job job("the output", "write", options);
  if (format == FileFormat::rutherford_boeing) job.reject("this format is for sparse matrices");
  if (format == FileFormat::matrix_market) return write_matrix_market(matrix, job);
  std::vector shape = {matrix.rows, matrix.cols};
  if (as_vector && matrix.cols == 1) shape.pop_back();
  return write_npy(matrix.values, matrix.is_complex, shape, job);
}

std::string encode_sparse(const SparseMatrix& matrix, Symmetry symmetry, FileFormat format,
                          std::string_view title, const WriteOptions& options) {
  const Job job("the output", "write", options);
  if (symmetry == Symmetry::hermitian && !matrix.is_complex) symmetry = Symmetry::symmetric;
  if (format == FileFormat::matrix_market) return write_matrix_market(matrix, symmetry, title, job);
  if (format == FileFormat::rutherford_boeing) {
    return write_rutherford_boeing(matrix, symmetry, title, job);
  }
  const EntryList list =
      EntryList::of(symmetry == Symmetry::general ? matrix : unfold(matrix, symmetry, job), job);
  return write_npz(list, {.format = "csc", .has_wide_indices = true}, job);
}

}  // namespace yoke::io
