#pragma once

// Matrices as the bytes of a file, for `OutputFile`. Reading them back gives the same bits.
// The encoders throw MemoryError and Cancelled.

#include <cstdint>
#include <string>
#include <string_view>

#include "io/matrix_input.hpp"
#include "io/options.hpp"

namespace yoke::io {

/// `numpy` is .npy for a dense matrix and SciPy's .npz for a sparse one.
enum class FileFormat : std::uint8_t { matrix_market, rutherford_boeing, numpy };

/// The format that a file's name asks for: ".npy" or ".npz", ".rb", or else Matrix Market.
FileFormat matrix_format(std::string_view file_name);

/// With `as_vector`, a matrix of one column becomes a .npy of one dimension.
std::string encode_dense(const DenseMatrix& matrix, FileFormat format, bool as_vector = false,
                         const WriteOptions& options = {});

/// Unless `symmetry` is general, `matrix` is the lower triangle; a .npz still gets both triangles,
/// since it cannot declare a symmetry. `title` goes where the format has room for one.
std::string encode_sparse(const SparseMatrix& matrix, Symmetry symmetry, FileFormat format,
                          std::string_view title = {}, const WriteOptions& options = {});

}  // namespace yoke::io
