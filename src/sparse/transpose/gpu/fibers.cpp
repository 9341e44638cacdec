#include "sparse/transpose/gpu/fibers.hpp"

#include <array>
#include <limits>
#include <utility>

namespace yoke::transpose::gpu {
namespace {

Field take_indices(Arena& arena, Index count, Index limit) {
  return arena.take(count, limit > std::numeric_limits<std::int32_t>::max() ? 8 : 4);
}

template <class Indices>
Indices as(Field field) {
  if (field.bytes == 4) return static_cast<std::int32_t*>(field.data);
  return static_cast<Index*>(field.data);
}

/// The tree's entries as coordinates, before and after the sort. The last level is the caller's.
class Coordinates {
 public:
  Coordinates(const FiberJob& job, Arena& arena) : job_(job) {
    for (std::size_t level = 0; level + 1 < job.modes.size(); ++level) {
      const auto room = [&](std::size_t mode) {
        return take_indices(arena, entries_of(job), job.pattern.shape[mode]);
      };
      from_.push_back(as<IndexArray>(room(level)));
      to_.push_back(as<IndexOutput>(room(job.modes[level])));
    }
    from_.push_back(job.pattern.indices.back());
    to_.push_back(job.output.indices.back());
  }

  [[nodiscard]] TensorJob job() const {
    return {{job_.pattern.shape, entries_of(job_), from_, Memory::device},
            job_.modes,
            to_,
            job_.values};
  }

 private:
  const FiberJob& job_;
  std::vector<IndexArray> from_;
  std::vector<IndexOutput> to_;
};

void check(Sorter& sorter, const FiberPattern& tree) {
  for (std::size_t level = 0; level < tree.nodes.size(); ++level) {
    const Index nodes = tree.nodes[level];
    sorter.map(nodes, CheckIndex{field_of(tree.indices[level]), tree.shape[level], sorter.fault()});
    if (level == tree.starts.size()) break;
    sorter.map(
        nodes + 1,
        CheckStart{{field_of(tree.starts[level]), nodes}, tree.nodes[level + 1], sorter.fault()});
  }
}

void expand(Sorter& sorter, const FiberPattern& tree, std::span<const IndexArray> coordinates,
            Arena arena) {
  const Index entries = tree.nodes.back();
  const Field nodes = arena.take(entries, sizeof(Index));
  sorter.map(entries, Number{nodes});
  for (std::size_t level = tree.starts.size(); level-- > 0;) {
    sorter.map(entries, Climb{{field_of(tree.starts[level]), tree.nodes[level]},
                              field_of(tree.indices[level]),
                              nodes,
                              field_of(coordinates[level])});
  }
}

/// Builds a tree from its leaves up. A level's nodes are the first children on the level below,
/// which a sort by one bit picks out.
class Compressor {
 public:
  Compressor(Sorter& sorter, Index entries, Arena& arena)
      : sorter_(sorter),
        entries_(entries),
        forks_(arena.take(entries, 1)),
        flags_(arena.take(entries, 1)),
        first_entries_(take_indices(arena, entries, entries)),
        first_children_(take_indices(arena, entries, entries)),
        spare_(take_indices(arena, entries, entries)),
        flag_starts_(arena.take(3, sizeof(Index))),
        tables_(arena.take_bytes(sorter.table_bytes(pick_first_children(entries)))) {}

  void run(std::span<const IndexOutput> coordinates, const FiberOutput& tree) {
    const auto leaves = static_cast<int>(tree.starts.size());
    sorter_.queue().fill(forks_.data, static_cast<unsigned char>(leaves), entries_);
    for (int level = leaves - 1; level >= 0; --level) {
      sorter_.map(entries_, NoteFork{field_of(coordinates[level]), level, forks_});
    }
    sorter_.map(entries_, Number{first_entries_});
    tree.nodes[leaves] = entries_;
    for (int level = leaves - 1; level >= 0; --level) {
      const Index children = tree.nodes[level + 1];
      const Index nodes = tree.nodes[level] = find_nodes(level, children);
      sorter_.map(nodes + 1,
                  WriteStart{first_children_, children, {field_of(tree.starts[level]), nodes}});
      sorter_.map(nodes, Gather{first_entries_, field_of(coordinates[level]),
                                field_of(tree.indices[level])});
    }
  }

 private:
  Index find_nodes(int level, Index children) {
    if (children == 0) return 0;
    sorter_.map(children, FlagLaterChild{first_entries_, forks_, level, flags_});
    sorter_.map(children, Number{spare_});
    sorter_.run(pick_first_children(children), tables_);
    const Index nodes = sorter_.read_index(flag_starts_, 1);
    sorter_.map(nodes, Gather{first_children_, first_entries_, spare_});
    std::swap(first_entries_, spare_);
    return nodes;
  }

  [[nodiscard]] Schedule pick_first_children(Index children) const {
    Pass pass{{.entries = children, .sorted = {flag_starts_, 2}}};
    WordBuilder builder(pass);
    builder.move(std::array{flags_}, {}, false);
    sort_by(pass, 0, 1);
    builder.move(std::array{spare_}, std::array{first_children_}, spare_.bytes > 4);
    return {.passes = {pass}};
  }

  Sorter& sorter_;
  Index entries_;
  Field forks_;
  Field flags_;
  Field first_entries_;  ///< of each node on the latest level
  Field first_children_;
  Field spare_;
  Field flag_starts_;
  std::byte* tables_;
};

/// The three steps reuse the scratch that follows the coordinates.
Index scratch_bytes(Sorter& sorter, const FiberJob& job) {
  Arena arena;
  const Coordinates coordinates(job, arena);
  Arena compressing;
  const Compressor compressor(sorter, entries_of(job), compressing);  // more than `expand` takes
  return arena.used() + std::max(compressing.used(), sorter.scratch_bytes(coordinates.job()));
}

}  // namespace

void permute_fibers(Sorter& sorter, const FiberJob& job, const Sorter::Scratch& scratch) {
  check(sorter, job.pattern);
  if (sorter.has_fault()) return;
  Arena arena(scratch(scratch_bytes(sorter, job)));
  const Coordinates coordinates(job, arena);
  const TensorJob sort = coordinates.job();
  sorter.step({.name = "expand"},
              [&] { expand(sorter, job.pattern, sort.pattern.coordinates, arena); });
  sorter.start(sort, [&](Index) { return arena.take_bytes(0); });
  sorter.step({.name = "compress"},
              [&] { Compressor(sorter, entries_of(job), arena).run(sort.output, job.output); });
}

}  // namespace yoke::transpose::gpu
