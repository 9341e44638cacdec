#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "device/context_state.hpp"
#include "support/simulated_device.hpp"

namespace yoke::test {

/// Why CUDA tests cannot run here; empty if they can.
std::string why_no_gpu();

/// Whether the support code and the library were built with AddressSanitizer.
bool is_sanitized();

/// The fixture of test bodies that every back end must pass. See YOKE_ON_EVERY_DEVICE.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  /// Starts again with a fresh context. The device in `options` is filled in.
  void reset(ContextOptions options);

  ContextState& context() { return *context_; }
  device::Device& device() { return context().place({}); }
  device::Queue& queue() { return device().queue(device::Priority::high); }

 private:
  SimulatedBackend simulation_;
  std::shared_ptr<ContextState> context_;
};

}  // namespace yoke::test

#define YOKE_ON_EVERY_DEVICE(fixture)                                              \
  INSTANTIATE_TEST_SUITE_P(, fixture, testing::Values("cpu", "simulated", "cuda"), \
                           [](const auto& instance) { return instance.param; })
