#include "dense/cuda/strips.hpp"

#include <fmt/format.h>

#include "device/cuda/cublas.hpp"

namespace yoke::lu::cuda {

using yoke::cuda::stream_of;

int shape_for(const device::DeviceInfo& gpu, Index rows) {
  for (int index = 0; index < std::ssize(strip_shapes); ++index) {
    const StripShape& shape = strip_shapes[index];
    if (shape.blocks(rows) * shape.share_divisor <= gpu.units) return index;
  }
  throw DeviceError(
      fmt::format("{} has too few multiprocessors for a panel of {} rows", gpu.id(), rows));
}

StripMessages::StripMessages(device::Device& device)
    : bytes_(MessageBuffers::bytes_for(device.info().units)), memory_(device, bytes_) {}

MessageBuffers StripMessages::next(device::Queue& queue) {
  constexpr std::uint32_t messages = StampedRow::width + 1;
  if (next_message_ > UINT32_MAX - messages) {
    queue.fill(memory_.data(), 0, bytes_);
    next_message_ = 1;
  }
  return {memory_.data(), std::exchange(next_message_, next_message_ + messages)};
}

CooperativeStrips::CooperativeStrips(device::Device& device)
    : gpu_(device.info()), messages_(device) {
  const device::Current current(device);
  load_strip_kernels();
  most_cluster_rows_ = load_cluster_strip_kernels();
}

void CooperativeStrips::factor(device::Queue& queue, const Strip& strip) {
  if (strip.panel.rows - strip.columns.begin <= most_cluster_rows_) {
    return launch_factor_strip_in_cluster(stream_of(queue), strip);
  }
  launch_factor_strip(stream_of(queue), strip, shape_for(gpu_, strip.panel.rows),
                      messages_.next(queue));
}

}  // namespace yoke::lu::cuda
