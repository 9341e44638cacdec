#include "sparse/matrix/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "core/parallel.hpp"
#include "yoke/error.hpp"

namespace yoke {
namespace {

/// Copies a column, and returns whether its rows are strictly increasing and are below `limit`, as
/// most do.
template <class Int>
bool copy_if_sorted(std::span<const Int> column, Index limit, Vertex* to) {
  if (column.empty()) return true;
  int falls = 0;
  to[0] = static_cast<Vertex>(column[0]);
  for (std::size_t k = 1; k < column.size(); ++k) {
    falls |= column[k] <= column[k - 1];
    to[k] = static_cast<Vertex>(column[k]);
  }
  return falls == 0 && column.front() >= 0 && column.back() < limit;
}

/// `seen` has a flag for each row, and they are all clear before and after.
template <class Int>
void check_column(Index col, std::span<const Int> column, std::vector<bool>& seen) {
  for (const Index row : column) {
    if (row < 0 || row >= std::ssize(seen)) {
      throw InputError(fmt::format("column {} has row {}, but rows are from 0 to {}", col, row,
                                   std::ssize(seen) - 1));
    }
    if (seen[row]) {
      throw InputError(fmt::format("column {} has row {} twice; sum duplicates first", col, row));
    }
    seen[row] = true;
  }
  for (const Index row : column) seen[row] = false;
}

template <class Int>
void copy_columns(const Int* rows, Range cols, Pattern& pattern) {
  std::vector<bool> seen;
  for (Index col = cols.begin; col < cols.end; ++col) {
    const std::span<const Int> column(rows + pattern.starts[col], rows + pattern.starts[col + 1]);
    if (copy_if_sorted(column, pattern.rows, pattern.indices.data() + pattern.starts[col]))
      continue;
    seen.resize(pattern.rows);
    check_column(col, column, seen);
  }
}

template <class Known, class Given>
bool are_equal(const Array<Known>& known, const Given* given, int threads) {
  if (given == nullptr) return known.empty();
  std::atomic<bool> equal = true;
  for_each_range(std::ssize(known), threads, [&](Range range) {
    if (!std::equal(given + range.begin, given + range.end, known.data() + range.begin)) {
      equal = false;
    }
  });
  return equal;
}

}  // namespace

void check_dimensions(const CompressedPattern& view) {
  constexpr Index largest = std::numeric_limits<Vertex>::max() - 1024;
  if (std::min(view.length, view.lines) < 0 || std::max(view.length, view.lines) > largest) {
    throw InputError(fmt::format("the matrix is {} x {}; each must be from 0 to {}", view.length,
                                 view.lines, largest));
  }
  if (view.starts.data() == nullptr) throw InputError("the matrix's column starts are null");
}

Index count_entries(const CompressedPattern& view, int threads) {
  const Index entries = with_indices(view.starts, [&](const auto* starts) -> Index {
    if (starts[0] != 0) {
      throw InputError(
          fmt::format("the first column starts at {}; indices count from 0", starts[0]));
    }
    for_each_range(view.lines, threads, [&](Range cols) {
      const auto* const fall = std::is_sorted_until(starts + cols.begin, starts + cols.end + 1);
      if (fall != starts + cols.end + 1) {
        throw InputError(fmt::format("column {} ends before it starts", fall - starts - 1));
      }
    });
    return starts[view.lines];
  });
  if (entries > 0 && view.indices.data() == nullptr) {
    throw InputError("the matrix's row indices are null");
  }
  return entries;
}

Pattern checked_pattern(const CompressedPattern& view, int threads) {
  Pattern pattern{.rows = static_cast<Vertex>(view.length),
                  .starts = Array<Index>(view.lines + 1),
                  .indices = Array<Vertex>(count_entries(view, threads))};
  with_indices(view.starts, [&](const auto* starts) {
    for_each_index(view.lines + 1, threads, [&](Index col) { pattern.starts[col] = starts[col]; });
  });
  threads = threads_for(view.lines + pattern.entries(), threads);
  with_indices(view.indices, [&](const auto* rows) {
    for_each_task(threads, threads, [&](Index part, int) {
      copy_columns(rows, balanced_part(pattern.starts, threads, part), pattern);
    });
  });
  return pattern;
}

bool has_pattern(const CompressedPattern& view, const Pattern& pattern, int threads) {
  const auto equals = [threads](const auto& known) {
    return [&known, threads](const auto* given) { return are_equal(known, given, threads); };
  };
  return with_indices(view.starts, equals(pattern.starts)) &&
         with_indices(view.indices, equals(pattern.indices));
}

Permutation checked_permutation(std::span<const Index> order, Vertex n) {
  if (std::ssize(order) != n) {
    throw InputError(
        fmt::format("the permutation has {} entries, for {} unknowns", order.size(), n));
  }
  std::vector<char> seen(n);
  for (const Index unknown : order) {
    if (unknown < 0 || unknown >= n || std::exchange(seen[unknown], 1) != 0) {
      throw InputError(fmt::format("the permutation must list each of 0 to {} once, but has {}{}",
                                   n - 1, unknown, unknown < 0 || unknown >= n ? "" : " twice"));
    }
  }
  return {order.begin(), order.end()};
}

}  // namespace yoke
