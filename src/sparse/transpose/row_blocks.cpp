#include "sparse/transpose/row_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "comm/borrowed_mpi.hpp"
#include "core/parallel.hpp"
#include "sparse/transpose/checks.hpp"

namespace yoke::transpose {
namespace {

struct Claim {
  Index rows = 0;
  Index columns = 0;
  Index output_rows = 0;
};

void check_rows(const CompressedPattern& rows, int threads) {
  if (rows.memory != Memory::host) throw InputError("a block of rows must be on the host");
  check_shape(rows);
  check_starts(rows, threads);
  if (rows.indices.data() == nullptr && index_at(rows.starts, rows.lines) > 0) {
    throw InputError("the array of indices is null");
  }
  check_indices(rows, threads);
}

}  // namespace

RowBlocks::RowBlocks(ContextState& context, const comm::Group& ranks, const CompressedPattern& rows,
                     Index output_rows)
    : call_(context),
      ranks_(ranks),
      rows_(rows),
      cuts_(agree_on_cuts(output_rows)),
      transposition_(context, ranks, rows.indices, own_entries(), cuts_.columns,
                     [ranks](const auto& step) { all_or_none(ranks, step); }) {}

RowBlocks::Cuts RowBlocks::agree_on_cuts(Index output_rows) const {
  all_or_none(ranks_, [&] { check_rows(rows_, call_.threads()); });
  const auto claims =
      ranks_.all_gather(std::vector<Claim>{{rows_.lines, rows_.length, output_rows}});

  // Every rank checks the same gathered values, so all throw or none does.
  const Index columns = claims.front().front().columns;
  Cuts cuts;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    const Claim& claim = claims[rank].front();
    if (claim.columns != columns) {
      throw InputError(fmt::format("rows have length {} on rank 0, but {} on rank {}", columns,
                                   claim.columns, rank));
    }
    const Index left = columns - cuts.columns.back();
    const Index least = rank == ranks_.size() - 1 ? left : 0;
    if (claim.output_rows < least || claim.output_rows > left) {
      throw InputError(fmt::format(
          "the output rows must add up to {}, but rank {} asks for {} where {} are left", columns,
          rank, claim.output_rows, left));
    }
    cuts.rows.push_back(cuts.rows.back() + claim.rows);
    cuts.columns.push_back(cuts.columns.back() + claim.output_rows);
  }
  return cuts;
}

void RowBlocks::check_output(const CompressedOutput& output, const MovedValues& values) const {
  // The checks of one process, on a job that has as many entries as arrive here.
  const Index stand_in = 0;
  check_arguments(MatrixJob{.pattern = {.lines = cuts_.rows.back(), .indices = &stand_in},
                            .output = output,
                            .entries = entries()});
  MovedValues arriving = values;
  arriving.from = &stand_in;
  check_values(arriving, entries());
  if (values.bytes > 0 && values.from == nullptr && own_entries() > 0) {
    throw InputError("the array of values is null");
  }
}

void RowBlocks::run(const CompressedOutput& output, const MovedValues& values) {
  Array<Index> rows;  // of each entry, in the whole matrix
  Array<Index> output_rows;
  all_or_none(ranks_, [&] {
    check_output(output, values);
    call_.hold(real_product(own_entries() + entries(), sizeof(Index)));
    rows.resize(own_entries());
    output_rows.resize(entries());
  });
  const auto bytes = static_cast<double>(values.bytes);
  const double fewest_bytes = ranks_.min(bytes);
  if (const double max_bytes = ranks_.max(bytes); max_bytes != fewest_bytes) {
    throw InputError(fmt::format("a value has {} bytes on one rank, but {} on another",
                                 fewest_bytes, max_bytes));
  }

  const int own = ranks_.rank();
  for_each_index(rows_.lines, call_.threads(), [&](Index row) {
    std::fill(rows.begin() + index_at(rows_.starts, row),
              rows.begin() + index_at(rows_.starts, row + 1), cuts_.rows[own] + row);
  });
  const std::array shape{cuts_.rows.back(), rows_.length};
  const std::array<IndexArray, 2> from{rows.data(), rows_.indices};
  const std::array<IndexOutput, 2> to{output_rows.data(), output.indices};
  transposition_.run({{shape, own_entries(), from}, std::array{1, 0}, to, values});

  const Range block{cuts_.columns[own], cuts_.columns[own + 1]};
  for_each_range(block.size() + 1, call_.threads(), [&](Range part) {
    Index start =
        std::ranges::lower_bound(output_rows, block.begin + part.begin) - output_rows.begin();
    for (Index row = part.begin; row < part.end; ++row) {
      while (start < entries() && output_rows[start] < block.begin + row) ++start;
      set_index(output.starts, row, start);
    }
  });
}

}  // namespace yoke::transpose
