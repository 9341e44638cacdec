#include "sparse/transpose/opencl/sorter.hpp"

#include <fmt/format.h>

#include <limits>

#include "sparse/transpose/gpu/layout.hpp"
#include "sparse/transpose/opencl/maps.cl.hpp"
#include "sparse/transpose/opencl/radix_sort.cl.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose::opencl {
namespace {

using device::Grid;

constexpr int digits = device::group_items;
constexpr Index run_length = 15;  // of a work-item; odd, for local memory's banks
constexpr Index tile = run_length * device::group_items;

template <class Indices>
int width_of(Indices indices) {
  return static_cast<int>(index_bytes(indices));
}

}  // namespace

device::Program& kernels_for(device::Device& device) {
  return device::runtime_for(device).program(
      {"transposition",
       std::string(embedded::opencl_radix_sort) + embedded::opencl_maps,
       {{"RUN", run_length}}});
}

void gather(device::Program& kernels, device::Queue& queue, const std::uint32_t* sources,
            Index entries, const MovedValues& values) {
  const auto bytes = static_cast<int>(values.bytes);
  if (bytes == 0) return;
  kernels.kernel("gather")(queue, Grid::covering(entries), sources, entries, values.from, bytes, 0,
                           values.to, bytes);
}

void Sorter::require_within_reach(Index count, const char* what) {
  constexpr Index most = std::numeric_limits<std::int32_t>::max();
  if (count <= most) return;
  throw DeviceError(fmt::format(
      "OpenCL transposes at most {} {}, and there are {}; use cpu or cuda", most, what, count));
}

double Sorter::scratch_bytes(Index entries) {
  return real_product(4 * entries + (ceil_div(entries, tile) + 1) * digits, sizeof(Word));
}

Sorter::Sorter(device::Device& device, device::Queue& queue, Index entries)
    : program_(kernels_for(device)),
      queue_(queue),
      entries_(entries),
      tiles_{ceil_div(entries, tile)},
      key_room_{{{device, entries}, {device, entries}}},
      order_room_{{{device, entries}, {device, entries}}},
      tile_starts_(device, tiles_.groups * digits),
      digit_starts_(device, digits) {}

void Sorter::transpose(const MatrixJob& job) {
  const CompressedPattern& pattern = job.pattern;
  keys_ = order_ = nullptr;
  sort_by(pattern.indices, pattern.length);
  program_.kernel("find_starts")(queue_, Grid::covering(pattern.length + 1), keys_, entries_,
                                 pattern.length, job.output.starts.data(),
                                 width_of(job.output.starts));
  Word* const line_of = other(key_room_, keys_);
  program_.kernel("find_lines")(queue_, tiles_, pattern.starts.data(), width_of(pattern.starts),
                                pattern.lines, entries_, line_of);
  program_.kernel("gather")(queue_, Grid::covering(entries_), order_, entries_, line_of, 4, 0,
                            job.output.indices.data(), width_of(job.output.indices));
  gather(program_, queue_, order_, entries_, job.values);
}

void Sorter::transpose(const TensorJob& job, Index unsorted) {
  keys_ = order_ = nullptr;
  for (Index k = unsorted - 1; k >= 0; --k) {
    sort_by(job.pattern.coordinates[job.modes[k]], job.pattern.shape[job.modes[k]]);
  }
  for (std::size_t k = 0; k < job.modes.size(); ++k) {
    const IndexArray from = job.pattern.coordinates[job.modes[k]];
    program_.kernel("gather")(queue_, Grid::covering(entries_), order_, entries_, from.data(),
                              width_of(from), 0, job.output[k].data(), width_of(job.output[k]));
  }
  gather(program_, queue_, order_, entries_, job.values);
}

void Sorter::sort_by(IndexArray indices, Index limit) {
  const int bits = std::max(gpu::bits_below(limit), 1);
  for (int low = 0; low < bits; low += 32) {
    if (order_ == nullptr && !indices.is_wide()) {
      keys_ = static_cast<const Word*>(indices.data());
    } else {
      keys_ = key_room_[0].data();
      program_.kernel("gather")(queue_, Grid::covering(entries_), order_, entries_, indices.data(),
                                width_of(indices), low, keys_, 4);
    }
    for (int shift = 0; shift < std::min(bits - low, 32); shift += 8) sort_by_byte(shift);
  }
}

void Sorter::sort_by_byte(int shift) {
  Word* const keys = other(key_room_, keys_);
  Word* const order = other(order_room_, order_);
  device::Kernel& add_up = program_.kernel("add_up");
  program_.kernel("count_digits")(queue_, tiles_, keys_, entries_, shift, tile_starts_.data());
  add_up(queue_, {digits}, tile_starts_.data(), static_cast<int>(tiles_.groups),
         digit_starts_.data());
  add_up(queue_, {1}, digit_starts_.data(), digits, static_cast<Word*>(nullptr));
  program_.kernel("scatter")(queue_, tiles_, keys_, order_, entries_, shift, digit_starts_.data(),
                             tile_starts_.data(), keys, order);
  keys_ = keys;
  order_ = order;
}

Sorter::Word* Sorter::other(const std::array<device::Buffer<Word>, 2>& pair, const Word* used) {
  return pair[pair[0].data() == used ? 1 : 0].data();
}

}  // namespace yoke::transpose::opencl
