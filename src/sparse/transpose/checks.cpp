#include "sparse/transpose/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <limits>
#include <string_view>

#include "core/parallel.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose {
namespace {

void check_present(const void* array, Index size, std::string_view name) {
  if (array == nullptr && size > 0) throw InputError(fmt::format("the array of {} is null", name));
}

void check_room(IndexOutput output, Index size, Index greatest, std::string_view name) {
  check_present(output.data(), size, name);
  if (size > 0 && !output.is_wide() && greatest > std::numeric_limits<std::int32_t>::max()) {
    throw InputError(
        fmt::format("the {} may reach {}, which 32 bits cannot hold; use 64", name, greatest));
  }
}

void check_range(IndexArray indices, Range entries, Index limit, std::string_view name) {
  if (entries.empty() || bounds_of(indices, entries).are_below(limit)) return;
  Index k = entries.begin;
  while (index_at(indices, k) >= 0 && index_at(indices, k) < limit) ++k;
  throw InputError(fmt::format("entry {} has {} among the {}, which must be from 0 and below {}", k,
                               index_at(indices, k), name, limit));
}

void check_start_array(IndexArray starts, Index lines, int threads) {
  if (index_at(starts, 0) != 0) {
    throw InputError(fmt::format("the starts must begin with 0, not {}", index_at(starts, 0)));
  }
  for_each_index(lines, threads, [&](Index line) {
    if (index_at(starts, line + 1) >= index_at(starts, line)) return;
    throw InputError(fmt::format("line {} starts at {} but ends at {}; starts may not fall", line,
                                 index_at(starts, line), index_at(starts, line + 1)));
  });
}

void check_permutation(std::span<const int> modes) {
  std::bitset<most_tensor_modes> seen;
  for (const int mode : modes) {
    if (mode < 0 || mode >= std::ssize(modes) || seen[mode]) {
      throw InputError(fmt::format("the modes must name each of 0 to {} once, but {} is {}",
                                   modes.size() - 1, mode,
                                   mode < 0 || mode >= std::ssize(modes) ? "none" : "repeated"));
    }
    seen[mode] = true;
  }
}

void check_order(std::size_t order) {
  if (order < 1 || order > most_tensor_modes) {
    throw InputError(fmt::format("a tensor has 1 to {} modes, not {}", most_tensor_modes, order));
  }
}

void check_output_modes(std::span<const Index> shape, std::span<const int> modes,
                        std::span<const IndexOutput> output, Index entries) {
  check_permutation(modes);
  for (std::size_t k = 0; k < shape.size(); ++k) {
    const Index size = shape[modes[k]];
    if (size < 0) throw InputError(fmt::format("mode {} cannot have size {}", modes[k], size));
    check_room(output[k], entries, size - 1, fmt::format("output coordinates of mode {}", k));
  }
}

/// `tree` is a `FiberPattern` or a `FiberOutput`.
template <class Tree>
void check_level_count(const Tree& tree, std::size_t order, std::string_view name) {
  if (tree.nodes.size() == order && tree.indices.size() == order &&
      tree.starts.size() == order - 1) {
    return;
  }
  throw InputError(fmt::format(
      "the {} of order {} needs as many counts of nodes and arrays of indices, and one array of "
      "starts less, not {}, {} and {}",
      name, order, tree.nodes.size(), tree.indices.size(), tree.starts.size()));
}

template <class Check>
void for_each_level(const FiberPattern& pattern, Check check) {
  for (std::size_t level = 0; level < pattern.shape.size(); ++level) {
    try {
      check(level);
    } catch (const InputError& error) {
      throw InputError(fmt::format("level {}: {}", level, error.what()));
    }
  }
}

void check_level(const FiberPattern& pattern, std::size_t level, int threads) {
  const Index nodes = pattern.nodes[level];
  for_each_range(nodes, threads, [&](Range part) {
    check_range(pattern.indices[level], part, pattern.shape[level], "indices");
  });
  if (level == pattern.starts.size()) return;
  check_start_array(pattern.starts[level], nodes, threads);
  const Index children = index_at(pattern.starts[level], nodes);
  if (children != pattern.nodes[level + 1]) {
    throw InputError(fmt::format("the starts end with {}, but the next level has {} nodes",
                                 children, pattern.nodes[level + 1]));
  }
}

}  // namespace

void check_shape(const CompressedPattern& pattern) {
  if (pattern.lines < 0 || pattern.length < 0) {
    throw InputError(
        fmt::format("a matrix cannot have {} lines of length {}", pattern.lines, pattern.length));
  }
  check_present(pattern.starts.data(), 1, "starts");
  if (pattern.entries.value_or(0) < 0)
    throw InputError("a matrix cannot have a negative number of entries");
}

void check_arguments(const MatrixJob& job) {
  check_room(job.output.starts, 1, job.entries, "output starts");
  check_room(job.output.indices, job.entries, job.pattern.lines - 1, "output indices");
  check_present(job.pattern.indices.data(), job.entries, "indices");
}

void check_starts(const CompressedPattern& pattern, int threads) {
  check_start_array(pattern.starts, pattern.lines, threads);
  const Index last = index_at(pattern.starts, pattern.lines);
  if (last == pattern.entries.value_or(last)) return;
  throw InputError(fmt::format("the starts end with {}, but there are said to be {} entries", last,
                               pattern.entries.value_or(0)));
}

void check_indices(const CompressedPattern& pattern, int threads) {
  const Index entries = index_at(pattern.starts, pattern.lines);
  for_each_range(entries, threads, [&](Range part) {
    check_range(pattern.indices, part, pattern.length, "indices");
  });
}

void check_arguments(const TensorJob& job) {
  const auto& [pattern, modes, output, values] = job;
  const std::size_t order = pattern.shape.size();
  check_order(order);
  if (pattern.coordinates.size() != order || modes.size() != order || output.size() != order) {
    throw InputError(
        fmt::format("a tensor of order {} needs as many coordinate arrays, modes and outputs, not "
                    "{}, {} and {}",
                    order, pattern.coordinates.size(), modes.size(), output.size()));
  }
  if (pattern.entries < 0) {
    throw InputError(fmt::format("a tensor cannot have {} entries", pattern.entries));
  }
  check_output_modes(pattern.shape, modes, output, pattern.entries);
  for (std::size_t mode = 0; mode < order; ++mode) {
    check_present(pattern.coordinates[mode].data(), pattern.entries,
                  fmt::format("coordinates of mode {}", mode));
  }
}

void check_coordinates(const CoordinatePattern& pattern, int threads) {
  for (std::size_t mode = 0; mode < pattern.shape.size(); ++mode) {
    const std::string name = fmt::format("coordinates of mode {}", mode);
    for_each_range(pattern.entries, threads, [&](Range entries) {
      check_range(pattern.coordinates[mode], entries, pattern.shape[mode], name);
    });
  }
}

void check_arguments(const FiberJob& job) {
  const auto& [pattern, modes, output, values] = job;
  const std::size_t order = pattern.shape.size();
  check_order(order);
  check_level_count(pattern, order, "input");
  check_level_count(output, order, "output");
  if (modes.size() != order) {
    throw InputError(
        fmt::format("a tensor of order {} needs as many modes, not {}", order, modes.size()));
  }
  const Index entries = pattern.nodes.back();
  check_output_modes(pattern.shape, modes, output.indices, entries);
  for (const IndexOutput starts : output.starts) check_room(starts, 1, entries, "output starts");
  for_each_level(pattern, [&](std::size_t level) {
    const Index nodes = pattern.nodes[level];
    if (nodes < 0) throw InputError(fmt::format("there cannot be {} nodes", nodes));
    check_present(pattern.indices[level].data(), nodes, "indices");
    if (level < pattern.starts.size()) check_present(pattern.starts[level].data(), 1, "starts");
  });
}

void check_tree(const FiberPattern& pattern, int threads) {
  for_each_level(pattern, [&](std::size_t level) { check_level(pattern, level, threads); });
}

void check_values(const MovedValues& values, Index entries) {
  if (values.bytes == 0) return;
  if (!std::has_single_bit(values.bytes) || values.bytes > 16) {
    throw InputError(fmt::format("a value has 1, 2, 4, 8 or 16 bytes, not {}", values.bytes));
  }
  check_present(values.from, entries, "values");
  check_present(values.to, entries, "output values");
}

}  // namespace yoke::transpose
