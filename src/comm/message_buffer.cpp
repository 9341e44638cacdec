#include "comm/message_buffer.hpp"

#include "device/program.hpp"
#include "device/task_device.hpp"
#include "yoke/error.hpp"

namespace yoke::comm {

namespace {

std::shared_ptr<std::byte> pageable_memory(ContextState& context, Index bytes) {
  const auto buffer = std::make_shared<device::Buffer<std::byte>>(context.host(), bytes);
  return {buffer, buffer->data()};
}

}  // namespace

std::shared_ptr<std::byte> pinned_memory_for(ContextState& context, device::Device& device,
                                             Index bytes) {
  if (device::runs_host_kernels(device)) return pageable_memory(context, bytes);
  return device::runtime_for(device).pinned(std::max<Index>(bytes, 1));
}

std::shared_ptr<std::byte> host_memory_for(ContextState& context, device::Device& device,
                                           Index bytes) {
  context.require_host_memory(static_cast<double>(bytes), "a buffer for copies");
  try {
    return pinned_memory_for(context, device, bytes);
  } catch (const ResourceError&) {
    return pageable_memory(context, bytes);  // slower to copy, but as right
  }
}

}  // namespace yoke::comm
