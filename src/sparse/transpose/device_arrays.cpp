#include "sparse/transpose/device_arrays.hpp"

#include <fmt/format.h>

#include <deque>

#include "core/array.hpp"
#include "sparse/transpose/checks.hpp"
#include "sparse/transpose/gpu/fibers.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose::device_arrays {
namespace {

/// The arrays of a call. Those of no entries are left out, since they may be anything.
class Arrays {
 public:
  template <class Indices>
  void add(Indices indices, Index count) {
    add(indices.data(), index_bytes(indices), count);
  }

  void add(const MovedValues& values, Index count) {
    add(values.from, static_cast<Index>(values.bytes), count);
    add(values.to, static_cast<Index>(values.bytes), count);
  }

  /// Null if there are no arrays.
  [[nodiscard]] device::Device* holder(ContextState& context) const {
    if (arrays_.empty()) return nullptr;
    device::Device& gpu = context.place_with(arrays_.front(), std::array{device::Priority::high});
    require_on(context, gpu);
    return &gpu;
  }

  void require_on(ContextState& context, const device::Device& gpu) const {
    for (const void* array : arrays_) context.require_on(gpu, array);
  }

 private:
  void add(const void* array, Index item_bytes, Index count) {
    if (array == nullptr || item_bytes == 0 || count == 0) return;
    const Index alignment = std::min<Index>(item_bytes, 8);
    if (reinterpret_cast<std::uintptr_t>(array) % alignment != 0) {
      throw InputError(fmt::format("an array of {}-byte items on a GPU must be aligned to {} bytes",
                                   item_bytes, alignment));
    }
    arrays_.push_back(array);
  }

  std::vector<const void*> arrays_;
};

/// A GPU only finds that a pattern is malformed. The host's checks name the fault in a copy.
class HostCopies {
 public:
  HostCopies(const Call& call, gpu::Sorter& sorter) : call_(call), sorter_(sorter) {}

  IndexArray of(IndexArray indices, Index count) {
    const Index bytes = count * index_bytes(indices);
    call_.context().require_host_memory(static_cast<double>(bytes),
                                        "naming the fault in a malformed pattern");
    void* const room = copies_.emplace_back(ceil_div(bytes, sizeof(Index))).data();
    sorter_.queue().copy({indices.data(), room, static_cast<std::size_t>(bytes)});
    sorter_.finish();
    return with_indices(indices, [room]<class Int>(const Int*) -> IndexArray {
      return static_cast<const Int*>(room);
    });
  }

  void check(CompressedPattern pattern) {
    pattern.starts = of(pattern.starts, pattern.lines + 1);
    check_starts(pattern, call_.threads());
    pattern.indices = of(pattern.indices, index_at(pattern.starts, pattern.lines));
    check_indices(pattern, call_.threads());
  }

  void check(const CoordinatePattern& pattern) {
    std::vector<IndexArray> coordinates;
    for (const IndexArray mode : pattern.coordinates)
      coordinates.push_back(of(mode, pattern.entries));
    check_coordinates({pattern.shape, pattern.entries, coordinates}, call_.threads());
  }

  void check(const FiberPattern& tree) {
    std::vector<IndexArray> starts;
    std::vector<IndexArray> indices;
    for (std::size_t level = 0; level < tree.nodes.size(); ++level) {
      indices.push_back(of(tree.indices[level], tree.nodes[level]));
      if (level < tree.starts.size())
        starts.push_back(of(tree.starts[level], tree.nodes[level] + 1));
    }
    check_tree({tree.shape, tree.nodes, starts, indices}, call_.threads());
  }

 private:
  const Call& call_;
  gpu::Sorter& sorter_;
  std::deque<Array<Index>> copies_;
};

template <class Job>
void finish(const Call& call, gpu::Sorter& sorter, const Job& job) {
  if (sorter.has_fault()) {
    HostCopies(call, sorter).check(job.pattern);
    throw InputError("the pattern changed while it was being transposed");
  }
  if (!job.values.conjugate) return;
  sorter.conjugate(job.values, entries_of(job));
  sorter.finish();
}

}  // namespace

device::Device* holder(const Call& call, const MatrixJob& job) {
  Arrays arrays;
  arrays.add(job.pattern.starts, 1);
  arrays.add(job.output.starts, 1);
  return arrays.holder(call.context());
}

device::Device* holder(const Call& call, const TensorJob& job) {
  Arrays arrays;
  for (const IndexArray mode : job.pattern.coordinates) arrays.add(mode, entries_of(job));
  for (const IndexOutput mode : job.output) arrays.add(mode, entries_of(job));
  arrays.add(job.values, entries_of(job));
  return arrays.holder(call.context());
}

device::Device* holder(const Call& call, const FiberJob& job) {
  Arrays arrays;
  for (std::size_t level = 0; level < job.modes.size(); ++level) {
    arrays.add(job.pattern.indices[level], job.pattern.nodes[level]);
    arrays.add(job.output.indices[level], entries_of(job));
  }
  for (const IndexArray starts : job.pattern.starts) arrays.add(starts, 1);
  for (const IndexOutput starts : job.output.starts) arrays.add(starts, 1);
  arrays.add(job.values, entries_of(job));
  return arrays.holder(call.context());
}

Index count_entries(const Call& call, device::Device& gpu, const CompressedPattern& pattern) {
  gpu::Sorter sorter = call.sorter(gpu);
  const Index entries = sorter.read_index(gpu::field_of(pattern.starts), pattern.lines);
  // A count above the GPU's memory in bytes is as invalid as a negative one.
  if (entries >= 0 && static_cast<double>(entries) < gpu.info().memory_bytes) return entries;
  check_starts({pattern.lines, pattern.length,
                HostCopies(call, sorter).of(pattern.starts, pattern.lines + 1)},
               call.threads());
  throw InputError(
      fmt::format("the starts end with {}, more than {} can hold", entries, gpu.info().id()));
}

void run(const Call& call, device::Device& gpu, const MatrixJob& job) {
  Arrays arrays;  // Only now is it known whether these have entries.
  arrays.add(job.pattern.indices, job.entries);
  arrays.add(job.output.indices, job.entries);
  arrays.add(job.values, job.entries);
  arrays.require_on(call.context(), gpu);
  gpu::Sorter sorter = call.sorter(gpu);
  sorter.start(job, call.workspace(gpu));
  finish(call, sorter, job);
}

void run(const Call& call, device::Device& gpu, const TensorJob& job) {
  gpu::Sorter sorter = call.sorter(gpu);
  sorter.start(job, call.workspace(gpu));
  finish(call, sorter, job);
}

void run(const Call& call, device::Device& gpu, const FiberJob& job) {
  gpu::Sorter sorter = call.sorter(gpu);
  gpu::permute_fibers(sorter, job, call.workspace(gpu));
  finish(call, sorter, job);
}

void gather(const Call& call, IndexArray sources, Index entries, const MovedValues& values) {
  Arrays arrays;
  arrays.add(sources, entries);
  arrays.add(values, entries);
  device::Device* const gpu = arrays.holder(call.context());
  if (gpu == nullptr) return;
  gpu::Sorter sorter = call.sorter(*gpu);
  sorter.gather(sources, entries, values);
  sorter.finish();
}

}  // namespace yoke::transpose::device_arrays
