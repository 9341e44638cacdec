#include "yoke/context.hpp"

#include <algorithm>

#include "device/context_state.hpp"

namespace yoke {

Context::Context(ContextOptions options)
    : state_(std::make_shared<ContextState>(std::move(options))) {}

Context::~Context() = default;
Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;

std::vector<Step> Context::ledger() const {
  return state_->ledger().steps();
}

void Context::clear_ledger() {
  state_->ledger().clear();
}

DeviceChoice Context::last_device() const {
  return state_->last_device();
}

void Context::set_stream(void* stream) {
  state_->set_stream(stream);
}

void Context::release_memory() {
  state_->release_memory();
}

std::vector<DeviceDescription> devices() {
  std::vector<DeviceDescription> found;
  const auto add = [&](const device::DeviceInfo& info) {
    found.push_back(
        {info.id(), info.name, info.architecture, info.units, info.memory_bytes, info.problem});
  };
  add(ContextState({.device = "cpu"}).host().info());
  for (device::Backend* const backend : {&device::cuda_backend(), &device::opencl_backend()}) {
    std::ranges::for_each(backend->inventory().devices, add);
  }
  return found;
}

}  // namespace yoke
