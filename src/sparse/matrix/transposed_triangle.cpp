#include "sparse/matrix/transposed_triangle.hpp"

#include <algorithm>

#include "core/lists.hpp"

namespace yoke {
namespace {

/// The range of row indices in the given columns.
Range reach_of(std::span<const Index> starts, std::span<const std::int32_t> rows, Range cols) {
  auto least = static_cast<std::int32_t>(starts.size());
  std::int32_t most = -1;
  for (Index entry = starts[cols.begin]; entry < starts[cols.end]; ++entry) {
    least = std::min(least, rows[entry]);
    most = std::max(most, rows[entry]);
  }
  return {least, most + 1};
}

template <class Keep>
TransposedTriangle transpose_if(std::span<const Index> column_starts,
                                std::span<const std::int32_t> rows, int threads, Keep keep) {
  const Index n = std::ssize(column_starts) - 1;
  threads = threads_for(n + column_starts.back(), threads);
  Parts parts{std::vector<Range>(threads, {0, n}), column_starts.back()};
  if (threads > 1) {
    for_each_task(threads, threads, [&](Index part, int) {
      parts.reaches[part] =
          reach_of(column_starts, rows, balanced_part(column_starts, threads, part));
    });
  }
  TransposedTriangle transposed;
  fill_lists(n, parts, threads, transposed.starts, transposed.entries, [=](Index part, auto emit) {
    const Range cols = balanced_part(column_starts, threads, part);
    for (auto col = static_cast<std::int32_t>(cols.begin); col < cols.end; ++col) {
      const std::int32_t* const column = rows.data() + column_starts[col];
      const auto length = static_cast<std::int32_t>(column_starts[col + 1] - column_starts[col]);
      for (std::int32_t rank = 0; rank < length; ++rank) {
        if (keep(column[rank], col)) emit(column[rank], RowEntry{col, rank});
      }
    }
  });
  return transposed;
}

}  // namespace

TransposedTriangle transpose_triangle(std::span<const Index> column_starts,
                                      std::span<const std::int32_t> rows, bool upper, int threads) {
  return transpose_if(column_starts, rows, threads, [upper](std::int32_t row, std::int32_t col) {
    return is_in_strict_triangle(row, col, upper);
  });
}

TransposedTriangle transpose_whole(std::span<const Index> column_starts,
                                   std::span<const std::int32_t> rows, int threads) {
  return transpose_if(column_starts, rows, threads,
                      [](std::int32_t, std::int32_t) { return true; });
}

}  // namespace yoke
