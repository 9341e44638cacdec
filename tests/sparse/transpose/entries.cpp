#include "entries.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "yoke/transpose.hpp"

namespace yoke::test {
namespace {

Entries room_for(const Entries& entries, const std::vector<int>& modes) {
  Entries room{{}, {}, entries.value_bytes, std::vector<std::uint8_t>(entries.values.size())};
  for (const int mode : modes) {
    room.shape.push_back(entries.shape[mode]);
    room.coordinates.emplace_back(entries.count(), -1);
  }
  return room;
}

/// Calls `directly`, or else makes a plan from the same arguments and applies it.
template <class Directly, class... Arguments>
void call(ArrayStore& store, const Route& route, const Entries& from, Entries& to,
          Directly directly, const Arguments&... arguments) {
  const MovedValues values = store.values(from.values, to.values, from.value_bytes);
  store.call([&](Context& context) {
    route.planned ? TransposePlan(context, arguments...).apply(values)
                  : directly(context, arguments..., values);
  });
}

constexpr auto any_tensor = [](auto&... arguments) { transpose_tensor(arguments...); };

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
  ArrayStore store(route);
  std::vector<IndexArray> input;
  std::vector<IndexOutput> output;
  for (std::size_t k = 0; k < modes.size(); ++k) {
    input.push_back(store.input(entries.coordinates[k], entries.shape[k]));
    output.push_back(store.output(result.coordinates[k], result.shape[k]));
  }
  const CoordinatePattern pattern{entries.shape, entries.count(), input, route.memory};
  call(store, route, entries, result, any_tensor, pattern, modes, output);
  return result;
}

Tree by_transpose_fibers(const Entries& entries, const std::vector<int>& modes, Route route) {
  const Tree tree = tree_of(entries);
  Entries room = room_for(entries, modes);
  std::vector<Indices> start_room(tree.starts.size(), Indices(entries.count() + 1, -1));
  ArrayStore store(route);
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
  const FiberPattern pattern{tree.shape, nodes, starts, indices, route.memory};
  const FiberOutput output{new_nodes, new_starts, new_indices};
  call(store, route, entries, room, any_tensor, pattern, modes, output);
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
  ArrayStore store(route);
  const CompressedPattern pattern{rows, cols, store.input(row_starts, entries.count()),
                                  store.input(entries.coordinates[1], cols), route.memory};
  const CompressedOutput output{store.output(col_starts, entries.count()),
                                store.output(result.coordinates[1], rows)};
  call(store, route, entries, result, transpose_matrix, pattern, output);

  // Starts that are wrong leave coordinates that are wrong, or too many or too few of them.
  result.coordinates[0].assign(col_starts[0], -1);
  for (std::int64_t col = 0; col < cols; ++col)
    result.coordinates[0].resize(col_starts[col + 1], col);
  return result;
}

}  // namespace yoke::test
