// NVRTC needs no GPU, so what a plan would compile is compiled here too.

#include <gmock/gmock.h>

#include "fft/cuda/compiler.hpp"
#include "fft/emulated_kernels.hpp"
#include "fft/example.hpp"
#include "support/simulated_device.hpp"

namespace yoke::test {
namespace {

TEST(FftCompiler, CompilesThePassesOfAPlan) {
  SimulatedBackend gpus;
  ContextState context({.device = "cuda"}, gpus);
  std::vector<fft::gpu::Pass> passes;
  emulate_fft_kernels(context.place({}),
                      [&](const fft::gpu::Pass& pass) { passes.push_back(pass); });
  EXPECT_TRUE(Example(FftKind::real_forward, {{97, 166}, {0, 1}}).holds(context));
  ASSERT_EQ(passes.size(), 4);  // two axes in two precisions
  for (const int k : {0, 3})
    EXPECT_THAT(fft::cuda::compile(fft::cuda::source_of(passes[k]), "sm_90"),
                testing::StartsWith("\177ELF"));
}

}  // namespace
}  // namespace yoke::test
