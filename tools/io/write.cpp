#include "io/write.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/text.hpp"
#include "io/archives/deflate.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/npz.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/symmetry.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

using FileKind = FileFormat::Kind;

struct Ending {
  std::string extension;  ///< in lower case, before any ".gz"
  bool gzipped = false;

  explicit Ending(std::string_view file_name) {
    const std::filesystem::path path = lower_case(file_name);
    gzipped = path.extension() == ".gz";
    extension = (gzipped ? path.stem() : path).extension().string();
  }

  [[nodiscard]] bool is_rutherford_boeing() const {
    for (const char* known :
         {".rb", ".hb", ".rsa", ".rua", ".rra", ".rza", ".csa", ".cha", ".cua"}) {
      if (extension == known) return true;
    }
    return false;
  }
};

std::string wrap(std::string bytes, FileFormat format, const Job& job) {
  if (format.gzipped) return gzip(bytes, job);
  return bytes;
}

}  // namespace

FileFormat dense_format(std::string_view file_name) {
  const Ending ending(file_name);
  if (ending.extension == ".npz" || ending.is_rutherford_boeing()) {
    throw InputError(fmt::format("cannot write {}: {} is for sparse matrices; use .mtx or .npy",
                                 file_name, ending.extension));
  }
  return {ending.extension == ".npy" ? FileKind::numpy : FileKind::matrix_market, ending.gzipped};
}

FileFormat sparse_format(std::string_view file_name) {
  const Ending ending(file_name);
  if (ending.extension == ".npy") {
    throw InputError(fmt::format(
        "cannot write {}: .npy is for dense matrices; use .mtx, .rb or .npz", file_name));
  }
  if (ending.extension != ".npz") {
    return {ending.is_rutherford_boeing() ? FileKind::rutherford_boeing : FileKind::matrix_market,
            ending.gzipped};
  }
  if (ending.gzipped) {
    throw InputError(fmt::format("cannot write {}: a .npz is compressed already", file_name));
  }
  return {FileKind::numpy};
}

std::string encode_dense(const DenseMatrix& matrix, FileFormat format, bool as_vector,
                         const WriteOptions& options) {
  const Job job("the output", "write", options);
  if (format.kind == FileKind::rutherford_boeing) job.reject("this format is for sparse matrices");
  if (format.kind == FileKind::matrix_market)
    return wrap(write_matrix_market(matrix, job), format, job);
  std::vector shape = {matrix.rows, matrix.cols};
  if (as_vector && matrix.cols == 1) shape.pop_back();
  return wrap(write_npy(matrix.values, matrix.is_complex, shape, job), format, job);
}

std::string encode_sparse(const SparseMatrix& matrix, Symmetry symmetry, FileFormat format,
                          std::string_view title, const WriteOptions& options) {
  const Job job("the output", "write", options);
  if (symmetry == Symmetry::hermitian && !matrix.is_complex) symmetry = Symmetry::symmetric;
  if (format.kind == FileKind::matrix_market) {
    return wrap(write_matrix_market(matrix, symmetry, title, job), format, job);
  }
  if (format.kind == FileKind::rutherford_boeing) {
    return wrap(write_rutherford_boeing(matrix, symmetry, title, job), format, job);
  }
  if (symmetry == Symmetry::general) return wrap(write_npz(matrix, job), format, job);
  return wrap(write_npz(unfold(matrix, symmetry, job), job), format, job);
}

}  // namespace yoke::io
