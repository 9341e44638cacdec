#pragma once

// A table of numbers, as a signal or as right-hand sides. docs/tables.md describes it.

#include <string>
#include <vector>

#include "io/input.hpp"
#include "io/table.hpp"
#include "sparse/matrix/sparse_matrix.hpp"

namespace yoke::io {

struct ColumnOptions {
  TableOptions table;
  /// Names, or numbers from 0. With none, all columns of numbers but an index without a name.
  std::vector<std::string> columns;
  bool are_pairs = false;  ///< whether each real part has its imaginary part in the next column
};

struct NumberTable {
  Index rows = 0;
  Index columns = 0;  ///< of which a complex one may have been two in the text
  bool is_complex = false;
  std::vector<double> values;  ///< row-major, and two for a complex number
  char delimiter = ',';
  bool has_names = false;  ///< other than those of real and imaginary parts
  Index first_line = 0;
};

/// Reads `bytes`, which are already unpacked. NaN and infinity are refused unless
/// `may_be_infinite`. Throws InputError, MemoryError and Cancelled.
NumberTable read_number_table(Input& bytes, const ColumnOptions& options, bool may_be_infinite,
                              const Job& job);

/// The same as a matrix of finite numbers.
DenseMatrix read_dense_table(Input& bytes, const ColumnOptions& options, const Job& job);

/// Numbers to write, where item (i, j) starts at `values[i * row_step + j * column_step]`.
struct NumberGrid {
  const double* values = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_step = 0;
  Index column_step = 0;
  bool is_complex = false;
  bool is_single_precision = false;
  std::span<const double> hertz;  ///< if there are any, a first column of frequencies
};

/// With all the digits, and a header only if they are complex: "real" and "imag" in turn.
std::string write_number_table(const NumberGrid& grid, char delimiter, const Job& job);

/// The same for a matrix.
std::string write_dense_table(const DenseMatrix& matrix, char delimiter, const Job& job);

}  // namespace yoke::io
