#include "support/devices.hpp"

namespace yoke::test {

bool is_sanitized() {
#ifdef __SANITIZE_ADDRESS__
  return true;
#else
  return false;
#endif
}

std::string why_no_gpu() {
  static const std::string reason = device::cuda_backend().inventory().problem;
  return reason;
}

void OnDevice::SetUp() {
  if (GetParam() == "cuda" && !why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  reset({});
}

void OnDevice::reset(ContextOptions options) {
  options.device = GetParam() == "cpu" ? "cpu" : "cuda";
  if (options.threads == 0) options.threads = 3;  // real concurrency, even on a small machine
  context_.reset();
  context_ = std::make_shared<ContextState>(
      std::move(options), GetParam() == "simulated" ? simulation_ : device::cuda_backend());
}

}  // namespace yoke::test
