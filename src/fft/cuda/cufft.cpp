#include "fft/cuda/cufft.hpp"

#include <cufftXt.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "yoke/error.hpp"

namespace yoke::fft::cuda {
namespace {

void check(cufftResult status, const char* action) {
  if (status == CUFFT_SUCCESS) return;
  const std::string message =
      fmt::format("cuFFT cannot {}: status {}", action, static_cast<int>(status));
  if (status == CUFFT_ALLOC_FAILED) throw MemoryError(message + ", out of memory");
  throw DeviceError(message);
}

/// cuFFT sees an array as a part of a larger one that has no gaps.
struct Embedding {
  std::vector<long long> lengths;
  long long stride = 1;
  long long distance = 1;
  cudaDataType type = CUDA_C_64F;
};

std::optional<Embedding> embed(const Problem& problem, Index Dimension::* stride, bool is_complex) {
  const bool is_float = problem.precision == Precision::float32;
  Embedding array{.stride = problem.axes.back().*stride};
  array.type =
      is_complex ? (is_float ? CUDA_C_32F : CUDA_C_64F) : (is_float ? CUDA_R_32F : CUDA_R_64F);
  Index outer_stride = 0;
  for (const Dimension& axis : problem.axes) {
    const bool is_halved =
        is_complex && problem.kind == Kind::real && &axis == &problem.axes.back();
    const Index length = is_halved ? axis.length / 2 + 1 : axis.length;
    if (outer_stride == 0) {
      outer_stride = length * axis.*stride;
      array.distance = problem.batch.empty() ? outer_stride : problem.batch[0].*stride;
    }
    if (outer_stride % axis.*stride != 0 || outer_stride / axis.*stride < length)
      return std::nullopt;
    array.lengths.push_back(outer_stride / axis.*stride);
    outer_stride = axis.*stride;
  }
  return array;
}

class CufftPlan final : public Executable {
 public:
  CufftPlan(device::Device& device, Direction direction)
      : device_(device), sign_(direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE) {
    check(cufftCreate(&plan_), "start");
  }

  ~CufftPlan() override {
    const device::Current current(device_);
    device_.abandon();
    cufftDestroy(plan_);
  }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;

  /// Returns false if cuFFT does not take the problem.
  bool make(const Problem& problem, Embedding input, Embedding output) {
    std::vector<long long> lengths;
    for (const Dimension& axis : problem.axes) lengths.push_back(axis.length);
    check(cufftSetAutoAllocation(plan_, 0), "leave the scratch to us");
    const cufftResult status = cufftXtMakePlanMany(
        plan_, static_cast<int>(lengths.size()), lengths.data(), input.lengths.data(), input.stride,
        input.distance, input.type, output.lengths.data(), output.stride, output.distance,
        output.type, volume(problem.batch), &scratch_bytes_,
        problem.precision == Precision::float32 ? CUDA_C_32F : CUDA_C_64F);
    if (status == CUFFT_INVALID_SIZE || status == CUFFT_NOT_SUPPORTED ||
        status == CUFFT_INVALID_VALUE)
      return false;
    check(status, "make a plan");
    return true;
  }

  [[nodiscard]] const char* name() const override { return "fft (cuFFT)"; }
  [[nodiscard]] std::size_t scratch_bytes() const override { return scratch_bytes_; }

  void run(device::Queue& queue, const Operands& operands,
           const Checkpoint& /*checkpoint*/) override {
    check(cufftSetStream(plan_, static_cast<cudaStream_t>(queue.native_handle())), "take a stream");
    if (scratch_bytes_ > 0) check(cufftSetWorkArea(plan_, operands.scratch), "take its scratch");
    check(cufftXtExec(plan_, const_cast<void*>(operands.input), operands.output, sign_), "run");
  }

 private:
  device::Device& device_;
  int sign_;
  cufftHandle plan_ = 0;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Executable> plan_with_cufft(device::Device& device, const Problem& problem) {
  if (std::ranges::any_of(problem.axes, [](const Dimension& axis) { return axis.length == 1; }))
    return nullptr;
  const std::optional<Embedding> input =
      embed(problem, &Dimension::input_stride, problem.has_complex_input());
  const std::optional<Embedding> output =
      embed(problem, &Dimension::output_stride, problem.has_complex_output());
  if (!input || !output) return nullptr;
  auto plan = std::make_unique<CufftPlan>(device, problem.direction);
  return plan->make(problem, *input, *output) ? std::move(plan) : nullptr;
}

}  // namespace yoke::fft::cuda
