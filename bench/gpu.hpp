#pragma once

// What the comparisons on a GPU share.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <vector>

#include "core/stopwatch.hpp"
#include "device/buffer.hpp"
#include "device/cuda/status.hpp"

namespace yoke::bench {

inline void synchronize() {
  cuda::check(cudaDeviceSynchronize(), "finish its work");
}

template <class T>
class OnGpu {
 public:
  /// Filled with ones in every bit: -1, or NaN.
  OnGpu(device::Device& gpu, Index size) : size_(size), buffer_(gpu, size) {
    cuda::check(cudaMemset(data(), 0xff, bytes()), "fill memory");
    synchronize();
  }

  template <class Allocator>
  OnGpu(device::Device& gpu, const std::vector<T, Allocator>& host)
      : size_(std::ssize(host)), buffer_(gpu, size_) {
    cuda::check(cudaMemcpy(data(), host.data(), bytes(), cudaMemcpyDefault), "upload");
    synchronize();
  }

  [[nodiscard]] T* data() const { return buffer_.data(); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> host(size_);
    cuda::check(cudaMemcpy(host.data(), data(), bytes(), cudaMemcpyDefault), "download");
    return host;
  }

 private:
  Index size_;
  device::Buffer<T> buffer_;
};

/// The median, by the host's clock, of so many calls after a first, each until the GPU is idle.
template <class Work>
double median_gpu_seconds(int calls, Work work) {
  std::vector<double> seconds;
  for (int call = 0; call <= calls; ++call) {
    const Stopwatch clock;
    work();
    synchronize();
    if (call > 0) seconds.push_back(clock.seconds());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

}  // namespace yoke::bench
