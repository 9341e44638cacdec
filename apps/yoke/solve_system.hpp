#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/invocation.hpp"
#include "io/contents.hpp"
#include "io/formats/number_table.hpp"
#include "sparse/matrix/sparse_matrix.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::cli {

/// What `yoke solve` was asked to do.
struct SolveRequest {
  std::string matrix;
  std::optional<std::string> right_hand_side;
  io::EntryHints hints;
  io::ColumnOptions table;  ///< for a right-hand side that is one
  CholeskyOptions options;
  double shift = 0;

  [[nodiscard]] bool normal() const { return options.form == MatrixForm::normal; }
};

/// A and B, which are both real or both complex.
struct LinearSystem {
  SparseMatrix a;         ///< the lower triangle, or all of it for A A'
  Index first_index = 1;  ///< how A's file numbers its first row
  DenseMatrix b;
  bool b_is_vector = true;
  double read_seconds = 0;
};

/// Reads the files, and meanwhile starts the GPU if the work is likely to go there.
LinearSystem read_system(Invocation& invocation, const SolveRequest& request);

/// Writes B, which solving has turned into X, in the format that the file's name asks for.
void write_solution(Invocation& invocation, const LinearSystem& system, io::OutputFile& output);

}  // namespace yoke::cli
