// The module `hpl-cuda`: the matrix is generated on the card, and never exists on the host.

#include "hpl/cuda/launch.hpp"
#include "hpl/generator.hpp"
#include "yoke/export.hpp"

namespace yoke::hpl::cuda {
namespace {

class CudaGenerator final : public GeneratorModule {
 public:
  void generate(device::Queue& queue, Origin origin, Matrix block) override {
    launch_generate(static_cast<cudaStream_t>(queue.native_handle()), origin.n, origin.row,
                    origin.column, block);
  }
};

}  // namespace
}  // namespace yoke::hpl::cuda

extern "C" YOKE_API yoke::hpl::GeneratorModule* yoke_hpl_v1() {
  static yoke::hpl::cuda::CudaGenerator generator;
  return &generator;
}
