#include "comm/borrowed_mpi.hpp"
#include "sparse/transpose/row_blocks.hpp"
#include "yoke/distributed.hpp"

namespace yoke {

std::int64_t transposed_entries(Context& context, const RowBlock& block) {
  comm::World world = comm::visit(block.communicator);
  return transpose::RowBlocks(context.state(), comm::Group(world), block.rows, block.output_rows)
      .entries();
}

void transpose_row_blocks(Context& context, const RowBlock& block, const CompressedOutput& output,
                          const MovedValues& values) {
  comm::World world = comm::visit(block.communicator);
  transpose::RowBlocks(context.state(), comm::Group(world), block.rows, block.output_rows)
      .run(output, values);
}

}  // namespace yoke
