#pragma once

// Checks of a matrix that a caller holds on a GPU.

#include "device/buffer.hpp"
#include "device/context_state.hpp"
#include "sparse/matrix/pattern.hpp"
#include "sparse/numeric/gpu/kernels.hpp"

namespace yoke::sparse::gpu {

/// An array of the host's, copied to a GPU.
template <class Item, class Allocator>
device::Buffer<Item> uploaded(ContextState& context, device::Device& device,
                              const std::vector<Item, Allocator>& items) {
  device::Buffer<Item> buffer(device, std::ssize(items));
  device::Queue& queue = device.queue(device::Priority::high);
  queue.upload(device::Copy::array(items.data(), buffer.data(), std::ssize(items)),
               context.host().info().units);
  context.finish(device, queue, {"upload", 0});
  return buffer;
}

/// A word of a GPU's memory, once the queued work has set it.
inline unsigned downloaded(ContextState& context, device::Device& device, const unsigned* word) {
  device::Queue& queue = device.queue(device::Priority::high);
  unsigned value = 0;
  queue.copy(device::Copy::array(word, &value, 1));
  context.finish(device, queue, {"download", 0});
  return value;
}

/// As `sparse::first_complex_diagonal`, for a matrix on a GPU. `word` is scratch there.
inline Vertex first_complex_diagonal(ContextState& context, device::Device& device,
                                     const SparseView<Complex>& a, unsigned* word) {
  if (a.cols == 0) return 0;
  device::Queue& queue = device.queue(device::Priority::high);
  queue.fill(word, 0xff, sizeof(unsigned));
  kernels_for<Complex>(device).find_complex_diagonal(queue, a, word);
  return static_cast<Vertex>(std::min<Index>(downloaded(context, device, word), a.cols));
}

/// A pattern in a GPU's memory, to compare a caller's with.
class KnownPattern {
 public:
  KnownPattern(ContextState& context, device::Device& device, const Pattern& pattern)
      : context_(context),
        device_(device),
        entries_(pattern.entries()),
        starts_(uploaded(context, device, pattern.starts)),
        indices_(uploaded(context, device, pattern.indices)) {}

  [[nodiscard]] const Index* starts() const { return starts_.data(); }
  [[nodiscard]] const Vertex* indices() const { return indices_.data(); }

  /// For a view of the same shape. `word` is scratch on the device.
  bool matches(const CompressedPattern& view, unsigned* word) const {
    if (view.starts.data() == nullptr || (entries_ > 0 && view.indices.data() == nullptr))
      return false;
    device::Queue& queue = device_.queue(device::Priority::high);
    Kernels<double>& kernels = kernels_for<double>(device_);
    queue.fill(word, 0, sizeof(unsigned));
    // The starts come first: if they differ, the caller's index array may be shorter than ours.
    kernels.compare(queue, view.starts, starts(), view.lines + 1, word);
    if (entries_ > 0) kernels.compare(queue, view.indices, indices(), entries_, word);
    return downloaded(context_, device_, word) == 0;
  }

 private:
  ContextState& context_;
  device::Device& device_;
  Index entries_;
  device::Buffer<Index> starts_;
  device::Buffer<Vertex> indices_;
};

}  // namespace yoke::sparse::gpu
