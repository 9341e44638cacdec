#pragma once

// The transposition of a sparse matrix that is spread over the ranks of the caller's MPI program.
//
// Every rank of the communicator makes the same calls, from a thread that may call MPI. That MPI
// must be the one that yoke was built with. The library neither initializes nor finalizes it, and
// works on a duplicate of the communicator, so its messages never mix with the caller's. If a call
// fails or is cancelled on one rank, it throws on all, and they remain usable. Only a communicator
// that is not valid, or a failure of MPI itself, cannot be reported to the others. After an
// `InputError` the outputs are as they were; after another error they hold no meaningful values.

#include <cstdint>

#include "yoke/context.hpp"
#include "yoke/export.hpp"
#include "yoke/transpose.hpp"

namespace yoke {

/// One rank's part. The rows of the matrix, and those of its transpose, are consecutive blocks in
/// the order of the ranks. Any block may be empty.
struct RowBlock {
  /// What `MPI_Comm_c2f` gives for the communicator, which is an `int` in every MPI.
  int communicator = 0;
  /// This rank's rows, on the host, with starts from 0 and the whole matrix's column numbers.
  CompressedPattern rows;
  /// The rows of the transpose that this rank gets. Over all ranks they add up to `rows.length`.
  std::int64_t output_rows = 0;
};

/// How many entries this rank's rows of the transpose have.
[[nodiscard]] YOKE_API std::int64_t transposed_entries(Context& context, const RowBlock& block);

/// Writes this rank's rows of the global transpose, as defined by `transpose_matrix`, with starts
/// from 0. There must be room for `output_rows` + 1 starts, and for `transposed_entries` indices
/// and values. The values have the same size on every rank. The sort runs on the context's device.
YOKE_API void transpose_row_blocks(Context& context, const RowBlock& block,
                                   const CompressedOutput& output, const MovedValues& values = {});

}  // namespace yoke
