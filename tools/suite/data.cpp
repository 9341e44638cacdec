#include "suite/data.hpp"

#include <fmt/format.h>

#include "core/units.hpp"
#include "yoke/error.hpp"

namespace yoke::suite {
namespace {

Index budgeted(ContextState& context, device::Device& device, Index bytes, double held) {
  const double all = held + static_cast<double>(bytes);
  if (all > context.memory_limit()) {
    throw MemoryError(fmt::format("it needs {} or more on {}, but the limit is {}",
                                  format_bytes(all), device.info().id(),
                                  format_bytes(context.memory_limit())));
  }
  context.require_memory(device, static_cast<double>(bytes), "an array");
  return bytes;
}

}  // namespace

Storage::Storage(ContextState& context, device::Device& device, Index bytes, double& held)
    : context_(context),
      held_(held),
      bytes_(bytes),
      is_on_cpu_(device.info().is_host()),
      on_device_(device, budgeted(context, device, bytes, held)) {
  held_ += static_cast<double>(bytes_);
}

std::byte* Storage::on_host() {
  if (is_on_cpu_) return on_device();
  if (!on_host_) {
    context_.require_host_memory(static_cast<double>(bytes_), "an array's copy");
    on_host_.emplace(context_.host(), bytes_);
  }
  return on_host_->data();
}

}  // namespace yoke::suite
