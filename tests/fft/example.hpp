#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>

#include "device/context_state.hpp"
#include "fft/cpu/kernels.hpp"
#include "fft/reference.hpp"

namespace yoke::test {

struct Arrangement {
  bool in_place = false;
  bool on_device = false;   ///< where the device has memory of its own
  bool is_aligned = false;  ///< the output starts a cache line, on the host
};

/// A plan, a random input, and the exact answer. The layout's axes count from 0, and are all given.
class Example {
 public:
  Example(FftKind kind, const FftLayout& layout, FftNorm norm = FftNorm::backward);
  Example(ConvolutionMode mode, const FftLayout& layout, const std::vector<Index>& filter_shape,
          bool is_complex);

  /// Whether, in both precisions, the result is within the documented error, and nothing but the
  /// output's elements has changed.
  [[nodiscard]] testing::AssertionResult holds(ContextState& context,
                                               Arrangement arrangement = {}) const;

 private:
  template <class T>
  testing::AssertionResult holds_in(ContextState& context, Arrangement arrangement) const;

  FftLayout layout_;
  std::string description_;
  Tensor input_;
  Tensor filter_;
  Tensor expected_;
  bool has_complex_input_;
  bool has_complex_output_;
  double allowance_;  ///< in units of the error that a smooth transform may have
  std::function<void(ContextState&, const void*, const void*, void*, bool is_double, Memory)> run_;
};

/// A real transform's layout for working in place, with rows padded to 2 (n / 2 + 1) reals.
FftLayout padded_layout(FftKind kind, const std::vector<Index>& shape, std::vector<int> axes);

/// The machine's own, and plain loops that are as wide as AVX-512.
const std::vector<fft::cpu::InstructionSet>& tested_instruction_sets();

/// A context for the CPU that uses `instructions`.
std::unique_ptr<ContextState> context_with(const fft::cpu::InstructionSet& instructions,
                                           int threads);

}  // namespace yoke::test
