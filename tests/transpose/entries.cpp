#include "entries.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <limits>
#include <numeric>
#include <random>

#include "yoke/transpose.hpp"

namespace yoke::test {
namespace {

/// Holds index arrays for a call, each in the width that a route asks for.
class IndexStore {
 public:
  explicit IndexStore(unsigned wide) : wide_(wide) {}

  IndexArray input(const Indices& indices, std::int64_t limit) {
    if (next_is_wide(limit)) return indices.data();
    return narrow_.emplace_back(indices.begin(), indices.end()).data();
  }

  /// `indices` has the result after `collect`.
  IndexOutput output(Indices& indices, std::int64_t limit) {
    if (next_is_wide(limit)) return indices.data();
    std::vector<std::int32_t>& room = narrow_.emplace_back(indices.size(), -1);
    outputs_.emplace_back(&room, &indices);
    return room.data();
  }

  void collect() {
    for (const auto& [room, indices] : outputs_) indices->assign(room->begin(), room->end());
  }

 private:
  bool next_is_wide(std::int64_t limit) {
    wide_ = std::rotr(wide_, 1);
    return wide_ >> 31 != 0 || limit > std::numeric_limits<std::int32_t>::max();
  }

  unsigned wide_;
  std::deque<std::vector<std::int32_t>> narrow_;
  std::vector<std::pair<std::vector<std::int32_t>*, Indices*>> outputs_;
};

Entries room_for(const Entries& entries, const std::vector<int>& modes) {
  Entries room{{}, {}, entries.value_bytes, std::vector<std::uint8_t>(entries.values.size())};
  for (const int mode : modes) {
    room.shape.push_back(entries.shape[mode]);
    room.coordinates.emplace_back(entries.count(), -1);
  }
  return room;
}

MovedValues moved_values(const Entries& from, Entries& to) {
  MovedValues values(from.values.data(), to.values.data());
  values.bytes = from.value_bytes;
  return values;
}

}  // namespace

Entries random_entries(const Indices& shape, std::int64_t count, std::size_t value_bytes, int skew,
                       unsigned seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform;
  Entries entries{shape, {}, value_bytes, std::vector<std::uint8_t>(count * value_bytes)};
  for (const std::int64_t size : shape) {
    for (std::int64_t& at : entries.coordinates.emplace_back(count)) {
      at = static_cast<std::int64_t>(static_cast<double>(size) * std::pow(uniform(random), skew));
    }
  }
  for (std::uint8_t& byte : entries.values) byte = static_cast<std::uint8_t>(random());
  return entries;
}

Entries stably_sorted(const Entries& entries, const std::vector<int>& modes) {
  Indices order(entries.count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::int64_t a, std::int64_t b) {
    for (const int mode : modes) {
      const Indices& at = entries.coordinates[mode];
      if (at[a] != at[b]) return at[a] < at[b];
    }
    return false;
  });
  Entries sorted = entries;
  const std::size_t bytes = entries.value_bytes;
  for (std::size_t k = 0; k < order.size(); ++k) {
    for (std::size_t mode = 0; mode < entries.shape.size(); ++mode) {
      sorted.coordinates[mode][k] = entries.coordinates[mode][order[k]];
    }
    std::copy_n(entries.values.data() + order[k] * bytes, bytes, sorted.values.data() + k * bytes);
  }
  return sorted;
}

Entries expected_transpose(const Entries& entries, const std::vector<int>& modes) {
  Entries sorted = stably_sorted(entries, modes);
  Entries result{{}, {}, entries.value_bytes, std::move(sorted.values)};
  for (const int mode : modes) {
    result.shape.push_back(entries.shape[mode]);
    result.coordinates.push_back(std::move(sorted.coordinates[mode]));
  }
  return result;
}

Tree tree_of(const Entries& entries) {
  const std::size_t last = entries.shape.size() - 1;
  Tree tree{entries.shape, std::vector<Indices>(last), std::vector<Indices>(last + 1),
            entries.values};
  for (std::int64_t k = 0; k < entries.count(); ++k) {
    bool is_new = k == 0;
    for (std::size_t level = 0; level <= last; ++level) {
      const Indices& at = entries.coordinates[level];
      is_new = is_new || level == last || at[k] != at[k - 1];
      if (!is_new) continue;
      tree.indices[level].push_back(at[k]);
      if (level < last) tree.starts[level].push_back(std::ssize(tree.indices[level + 1]));
    }
  }
  for (std::size_t level = 0; level < last; ++level) {
    tree.starts[level].push_back(std::ssize(tree.indices[level + 1]));
  }
  return tree;
}

Entries by_transpose_tensor(const Entries& entries, const std::vector<int>& modes, Route route) {
  Entries result = room_for(entries, modes);
  IndexStore store(route.wide);
  std::vector<IndexArray> input;
  std::vector<IndexOutput> output;
  for (std::size_t k = 0; k < modes.size(); ++k) {
    input.push_back(store.input(entries.coordinates[k], entries.shape[k]));
    output.push_back(store.output(result.coordinates[k], result.shape[k]));
  }
  Context context({.device = "cpu", .threads = route.threads});
  const CoordinatePattern pattern{entries.shape, entries.count(), input};
  if (route.planned) {
    TransposePlan(context, pattern, modes, output).apply(moved_values(entries, result));
  } else {
    transpose_tensor(context, pattern, modes, output, moved_values(entries, result));
  }
  store.collect();
  return result;
}

Tree by_transpose_fibers(const Entries& entries, const std::vector<int>& modes, Route route) {
  const Tree tree = tree_of(entries);
  Entries room = room_for(entries, modes);
  std::vector<Indices> start_room(tree.starts.size(), Indices(entries.count() + 1, -1));
  IndexStore store(route.wide);
  Indices nodes;
  std::vector<IndexArray> starts;
  std::vector<IndexArray> indices;
  std::vector<IndexOutput> new_starts;
  std::vector<IndexOutput> new_indices;
  for (std::size_t level = 0; level < modes.size(); ++level) {
    nodes.push_back(std::ssize(tree.indices[level]));
    indices.push_back(store.input(tree.indices[level], tree.shape[level]));
    new_indices.push_back(store.output(room.coordinates[level], room.shape[level]));
    if (level == tree.starts.size()) break;
    starts.push_back(store.input(tree.starts[level], entries.count()));
    new_starts.push_back(store.output(start_room[level], entries.count()));
  }
  Indices new_nodes(modes.size(), -1);
  Context context({.device = "cpu", .threads = route.threads});
  const FiberPattern pattern{tree.shape, nodes, starts, indices};
  const FiberOutput output{new_nodes, new_starts, new_indices};
  if (route.planned) {
    TransposePlan(context, pattern, modes, output).apply(moved_values(entries, room));
  } else {
    transpose_tensor(context, pattern, modes, output, moved_values(entries, room));
  }
  store.collect();
  for (std::size_t level = 0; level < modes.size(); ++level) {
    room.coordinates[level].resize(new_nodes[level]);
    if (level < start_room.size()) start_room[level].resize(new_nodes[level] + 1);
  }
  return {room.shape, start_room, room.coordinates, room.values};
}

Entries by_transpose_matrix(const Entries& entries, Route route) {
  const std::int64_t rows = entries.shape[0];
  const std::int64_t cols = entries.shape[1];
  Indices row_starts(rows + 1);
  for (const std::int64_t row : entries.coordinates[0]) ++row_starts[row + 1];
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());

  Entries result = room_for(entries, {1, 0});
  Indices col_starts(cols + 1, -1);
  IndexStore store(route.wide);
  const CompressedPattern pattern{rows, cols, store.input(row_starts, entries.count()),
                                  store.input(entries.coordinates[1], cols)};
  const CompressedOutput output{store.output(col_starts, entries.count()),
                                store.output(result.coordinates[1], rows)};
  Context context({.device = "cpu", .threads = route.threads});
  if (route.planned) {
    TransposePlan(context, pattern, output).apply(moved_values(entries, result));
  } else {
    transpose_matrix(context, pattern, output, moved_values(entries, result));
  }
  store.collect();

  // Starts that are wrong leave coordinates that are wrong, or too many or too few of them.
  result.coordinates[0].assign(col_starts[0], -1);
  for (std::int64_t col = 0; col < cols; ++col)
    result.coordinates[0].resize(col_starts[col + 1], col);
  return result;
}

}  // namespace yoke::test
