#pragma once

// Copies a job from the host's memory to a GPU, runs it, and copies the result back.

#include <vector>

#include "sparse/transpose/gpu/sorter.hpp"

namespace yoke::transpose::gpu {

/// Places in an arena for arrays of the host's, and the copies between the two.
class StagingBuffers {
 public:
  explicit StagingBuffers(std::byte* block = nullptr) : arena_(block) {}

  /// The same job on the GPU. It refers to this object.
  MatrixJob of(const MatrixJob& job);
  TensorJob of(const TensorJob& job);

  MovedValues of(const MovedValues& values, Index entries);
  IndexArray of(IndexArray indices, Index count);

  [[nodiscard]] Arena& arena() { return arena_; }

  void upload(Sorter& sorter, int threads) const;
  void download(Sorter& sorter, int threads) const;

 private:
  IndexOutput of(IndexOutput indices, Index count);
  void* input(const void* array, Index bytes);
  void* output(void* array, Index bytes);

  Arena arena_;
  std::vector<device::Copy> uploads_;
  std::vector<device::Copy> downloads_;
  std::vector<IndexArray> coordinates_;
  std::vector<IndexOutput> output_;
};

/// A job whose arrays are on the host. Its output may be its input.
class StagedTranspose {
 public:
  template <class Job>
  static Index device_bytes(const Sorter& sorter, const Job& job) {
    StagingBuffers staging;
    staging.of(job);
    return staging.arena().used() + sorter.scratch_bytes(job);
  }

  /// Sends the input and starts the work. `block` has `device_bytes`.
  template <class Job>
  StagedTranspose(Sorter& sorter, const Job& job, std::byte* block, int threads)
      : sorter_(sorter), staging_(block), threads_(threads), entries_(entries_of(job)) {
    const Job staged = staging_.of(job);
    staging_.upload(sorter, threads);
    sorter.start(staged, [&](Index bytes) { return staging_.arena().take_bytes(bytes); });
    values_ = staged.values;
  }

  /// Fetches the output, unless the input was malformed, and says whether it did.
  [[nodiscard]] bool finish() const {
    if (sorter_.has_fault()) return false;
    sorter_.conjugate(values_, entries_);
    staging_.download(sorter_, threads_);
    return true;
  }

 private:
  Sorter& sorter_;
  StagingBuffers staging_;
  int threads_;
  Index entries_;
  MovedValues values_;
};

}  // namespace yoke::transpose::gpu
