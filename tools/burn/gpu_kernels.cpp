#include "burn/kernels.cl.hpp"
#include "burn/kernels.hpp"
#include "device/buffer.hpp"
#include "fft/plan_cache.hpp"

namespace yoke::burn {
namespace {

using device::Grid;

constexpr Index item_pairs = 4;

class GpuKernels final : public Kernels {
 public:
  GpuKernels(ContextState& context, device::Device& gpu)
      : Kernels(gpu),
        context_(context),
        runtime_(device::runtime_for(gpu)),
        program_(runtime_.program(gpu_source())) {}

  void write_pattern(Words words, Index address, Index pass) override {
    on_pairs("write_pattern", words, address, pass);
  }

  void advance_pattern(Words words, Index address, Index pass, TallySlot slot) override {
    on_pairs("advance_pattern", words, address, pass, slot.tallies, slot.index);
  }

  void compare(Words found, const Word* expected, TallySlot slot) override {
    on_pairs("compare", found, expected, slot.tallies, slot.index);
  }

  void flip(Word* words, Index index, Word bits) override {
    program_.kernel("flip")(queue(), Grid{}, words, index, bits);
  }

  [[nodiscard]] bool has_doubles() const override { return runtime_.features().doubles; }

  /// All supported GPUs (sm_70 and later) have FP16 tensor cores.
  [[nodiscard]] bool has_tensor_cores() const override { return device().info().backend == "cuda"; }

  void multiply(const suite::Product& product) override {
    const auto load_library = [&] {
      return device::load_module<suite::MultiplierModule>("gemm-" + device().info().backend)
          .make(device());
    };
    device().kernels<suite::Multiplier>(load_library).multiply(queue(), product);
  }

  Transform plan(const fft::Problem& problem) override {
    const auto owner = std::make_shared<fft::Problem>(problem);  // keeps the cached plan alive
    fft::Executable& executable = fft::PlanCache::of(device()).executable(context_, problem, owner);
    const auto scratch = std::make_shared<device::Buffer<std::byte>>(
        device(), static_cast<Index>(executable.scratch_bytes()));
    return [this, owner, scratch, &executable](const Word* input, Word* output) {
      const device::Current current(device());
      executable.run(queue(), {.input = input, .output = output, .scratch = scratch->data()},
                     [](double) {});
    };
  }

  std::shared_ptr<std::byte> pinned(std::size_t bytes) override { return runtime_.pinned(bytes); }

 private:
  template <class... Values>
  void on_pairs(const char* kernel, Words words, Values... values) {
    const Index pairs = words.count / 2;
    program_.kernel(kernel)(queue(), Grid::covering(ceil_div(pairs, item_pairs)), words.data, pairs,
                            values...);
  }

  ContextState& context_;
  device::Runtime& runtime_;
  device::Program& program_;
};

}  // namespace

device::Source gpu_source() {
  return {"burn",
          embedded::burn_kernels,
          {{"ITEM_PAIRS", item_pairs}, {"SPOILING_STRIDE", spoiling_stride}}};
}

std::unique_ptr<Kernels> make_gpu_kernels(ContextState& context, device::Device& device) {
  return std::make_unique<GpuKernels>(context, device);
}

}  // namespace yoke::burn
