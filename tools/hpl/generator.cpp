#include "hpl/generator.hpp"

#include "device/module.hpp"
#include "device/task_device.hpp"
#include "hpl/sequence.hpp"

namespace yoke::hpl {
namespace {

void generate_on_host(device::Queue& queue, Origin origin, Matrix block) {
  const Index tiles = std::min(block.rows, ceil_div(block.rows * block.cols, Index{1} << 20));
  const Jump next_column = Jump::by(origin.n);
  device::launch(queue, tiles, [=](Index tile) {
    const Range rows = even_part(block.rows, tiles, tile);
    for (Index i = rows.begin; i < rows.end; ++i) {
      double* const row = block.at(i, 0);
      std::uint64_t state = state_at(origin.n, origin.row + i, origin.column);
      for (Index j = 0; j < block.cols; ++j, state = next_column(state)) row[j] = value_of(state);
    }
  });
}

}  // namespace

void generate(device::Device& device, device::Queue& queue, Origin origin, Matrix block) {
  if (block.empty()) return;
  if (device::runs_host_kernels(device)) return generate_on_host(queue, origin, block);
  const device::Current current(device);
  device::load_module<GeneratorModule>("hpl-" + device.info().backend)
      .generate(queue, origin, block);
}

void generate(device::Device& device, device::Queue& queue, Index n, comm::BlockCyclic rows,
              comm::BlockCyclic columns, Index first_column, Matrix part) {
  const Index height = rows.process.size == 1 ? part.rows : rows.block;
  const Index width = columns.process.size == 1 ? part.cols : columns.block;
  for (Index i = 0; i < part.rows; i += height) {
    for (Index j = 0; j < part.cols; j += width) {
      generate(
          device, queue, {n, rows.global(i), columns.global(first_column + j)},
          part.block({i, std::min(i + height, part.rows)}, {j, std::min(j + width, part.cols)}));
    }
  }
}

}  // namespace yoke::hpl
