#include "hpl/generator.hpp"

#include "device/task_device.hpp"
#include "hpl/module.hpp"
#include "hpl/sequence.hpp"

namespace yoke::hpl {
namespace {

template <class T>
void generate_on_host(device::Queue& queue, Origin origin, MatrixView<T> block) {
  const Index tiles = std::min(block.rows, ceil_div(block.rows * block.cols, Index{1} << 20));
  const Jump next_column = Jump::by(origin.n);
  device::launch(queue, tiles, [=](Index tile) {
    const Range rows = even_part(block.rows, tiles, tile);
    for (Index i = rows.begin; i < rows.end; ++i) {
      T* const row = block.at(i, 0);
      std::uint64_t state = state_at(origin.n, origin.row + i, origin.column);
      for (Index j = 0; j < block.cols; ++j, state = next_column(state)) {
        row[j] = static_cast<T>(value_of(state));
      }
      const Index k = origin.row + i;
      if (k >= origin.column && k < origin.column + block.cols) {
        row[k - origin.column] = static_cast<T>(value_of(state_at(origin.n, k, k)) + origin.shift);
      }
    }
  });
}

}  // namespace

template <class T>
void generate(device::Device& device, device::Queue& queue, Origin origin,
              MatrixView<std::type_identity_t<T>> block) {
  if (block.empty()) return;
  if (device::runs_host_kernels(device)) return generate_on_host(queue, origin, block);
  const device::Current current(device);
  Module::of(device).generate(queue, origin, block);
}

template <class T>
void generate(device::Device& device, device::Queue& queue, Origin local, comm::BlockCyclic rows,
              comm::BlockCyclic columns, MatrixView<T> part) {
  const Index height = rows.process.size == 1 ? part.rows : rows.block;
  const Index width = columns.process.size == 1 ? part.cols : columns.block;
  for (Index i = 0; i < part.rows; i += height) {
    for (Index j = 0; j < part.cols; j += width) {
      generate<T>(
          device, queue,
          {local.n, rows.global(local.row + i), columns.global(local.column + j), local.shift},
          part.block({i, std::min(i + height, part.rows)}, {j, std::min(j + width, part.cols)}));
    }
  }
}

template void generate<double>(device::Device&, device::Queue&, Origin, Matrix);
template void generate(device::Device&, device::Queue&, Origin, comm::BlockCyclic,
                       comm::BlockCyclic, Matrix);
template void generate(device::Device&, device::Queue&, Origin, comm::BlockCyclic,
                       comm::BlockCyclic, MatrixView<float>);

}  // namespace yoke::hpl
