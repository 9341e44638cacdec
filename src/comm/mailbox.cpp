#include "comm/mailbox.hpp"

#include "device/program.hpp"
#include "device/task_device.hpp"
#include "yoke/error.hpp"

namespace yoke::comm {

std::shared_ptr<std::byte> host_memory_for(ContextState& context, device::Device& device,
                                           Index bytes) {
  context.require_host_memory(static_cast<double>(bytes), "a buffer for messages");
  try {
    if (!device::runs_host_kernels(device)) {
      return device::runtime_for(device).pinned(std::max<Index>(bytes, 1));
    }
  } catch (const ResourceError&) {
    // Copies from pageable memory are slower, but as right.
  }
  const auto buffer = std::make_shared<device::Buffer<std::byte>>(context.host(), bytes);
  return {buffer, buffer->data()};
}

}  // namespace yoke::comm
