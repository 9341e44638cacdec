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

/// As `sparse::first_complex_diagonal`, for a matrix on a GPU. `word` is scratch there.
inline Vertex first_complex_diagonal(ContextState& context, device::Device& device,
                                     const SparseView<Complex>& a, unsigned* word) {
  if (a.cols == 0) return 0;
  device::Queue& queue = device.queue(device::Priority::high);
  unsigned first = 0;
  queue.fill(word, 0xff, sizeof(unsigned));
  kernels_for<Complex>(device).find_complex_diagonal(queue, a, word);
  queue.copy(device::Copy::array(word, &first, 1));
  context.finish(device, queue, {"download", 0});
  return static_cast<Vertex>(std::min<Index>(first, a.cols));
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
    device::Queue& queue = device_.queue(device::Priority::high);
    const auto are_equal = [&](IndexArray given, IndexArray known, Index count) {
      if (count == 0) return true;
      if (given.data() == nullptr) return false;
      unsigned differs = 0;
      queue.fill(word, 0, sizeof(unsigned));
      kernels_for<double>(device_).compare(queue, given, known, count, word);
      queue.copy(device::Copy::array(word, &differs, 1));
      context_.finish(device_, queue, {"download", 0});
      return differs == 0;
    };
    // If the column starts differ, the caller's index array may be shorter than ours.
    return are_equal(view.starts, starts(), view.lines + 1) &&
           are_equal(view.indices, indices(), entries_);
  }

 private:
  ContextState& context_;
  device::Device& device_;
  Index entries_;
  device::Buffer<Index> starts_;
  device::Buffer<Vertex> indices_;
};

}  // namespace yoke::sparse::gpu
