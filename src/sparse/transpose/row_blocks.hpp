#pragma once

#include <vector>

#include "sparse/transpose/distributed.hpp"

namespace yoke::transpose {

/// `Distributed` for a caller's compressed rows, as yoke/distributed.hpp describes: it checks them,
/// and what fails on one rank throws on all.
class RowBlocks {
 public:
  RowBlocks(ContextState& context, const comm::Group& ranks, const CompressedPattern& rows,
            Index output_rows);

  [[nodiscard]] Index entries() const { return transposition_.entries(); }

  /// May be called only once.
  void run(const CompressedOutput& output, const MovedValues& values);

 private:
  /// Where each rank's block starts, and where the last ends.
  struct Cuts {
    std::vector<Index> rows{0};
    std::vector<Index> columns{0};
  };

  [[nodiscard]] Cuts agree_on_cuts(Index output_rows) const;
  void check_output(const CompressedOutput& output, const MovedValues& values) const;
  [[nodiscard]] Index own_entries() const { return index_at(rows_.starts, rows_.lines); }

  Call call_;
  comm::Group ranks_;
  CompressedPattern rows_;
  Cuts cuts_;
  Distributed transposition_;
};

}  // namespace yoke::transpose
