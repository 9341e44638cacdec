// The module `bsde-cuda`: NVRTC compiles an equation's kernel, and the driver runs it.

#include <array>
#include <vector>

#include "bsde/equation/program.hpp"
#include "device/cuda/nvrtc.hpp"
#include "yoke/export.hpp"

namespace yoke::bsde::cuda {
namespace {

/// The samplers, and the little that they need of a standard library, which NVRTC lacks.
const std::vector<yoke::cuda::Header> headers = {
    yoke::cuda::cstdint_header,
    {"cmath",
     "namespace std { using ::atan, ::cos, ::cosh, ::erf, ::exp, ::fabs, ::floor, ::isnan, ::log, "
     "::pow, ::sin, ::sinh, ::sqrt, ::tan, ::tanh; }"},
#include "kernel_headers.inc"
};

class CudaProgram final : public Program {
 public:
  CudaProgram(device::Device& device, const std::string& code, int lanes)
      : code_(device, code), kernel_(code_.kernel("run")), lanes_(lanes) {}

  void launch(device::Queue& queue, const Job& job) override {
    Job argument = job;
    std::array<void*, 1> arguments{&argument};
    code_.launch(kernel_, queue, ceil_div(Index{job.chunks} * lanes_, block_threads), block_threads,
                 arguments.data());
  }

 private:
  yoke::cuda::LoadedCode code_;
  CUfunction kernel_;
  int lanes_;
};

class Nvrtc final : public CompilerModule {
 public:
  std::string compile(const std::string& source, const std::string& architecture) override {
    return yoke::cuda::NvrtcProgram("the equation", source, headers).compile(architecture);
  }

  std::shared_ptr<Program> load(device::Device& device, const std::string& code,
                                int lanes) override {
    return std::make_shared<CudaProgram>(device, code, lanes);
  }
};

}  // namespace
}  // namespace yoke::bsde::cuda

extern "C" YOKE_API yoke::bsde::CompilerModule* yoke_bsde_v2() {
  static yoke::bsde::cuda::Nvrtc module;
  return &module;
}
