#pragma once

// Copies a job from the host's memory to a GPU, runs it, and copies the result back.

#include <vector>

#include "sparse/transpose/gpu/sorter.hpp"
#include "yoke/error.hpp"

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

/// These copy for as long as it takes, and let the caller cancel meanwhile.
void upload(Sorter& sorter, std::span<const device::Copy> copies, int threads);
void download(Sorter& sorter, std::span<const device::Copy> copies, int threads);

/// With scratch from the arena. Returns false if the input is malformed.
template <class Job>
[[nodiscard]] bool sort(Sorter& sorter, const Job& job, Arena& arena) {
  sorter.start(job, [&](Index bytes) { return arena.take_bytes(bytes); });
  if (sorter.has_fault()) return false;
  sorter.conjugate(job.values, entries_of(job));
  return true;
}

/// For input that the host has checked.
template <class Job>
void sort_valid(Sorter& sorter, const Job& job, Arena& arena) {
  if (!sort(sorter, job, arena))
    throw InputError("the pattern changed while it was being transposed");
}

/// For a job whose arrays are on the host.
template <class Job>
Index staged_bytes(const Sorter& sorter, const Job& job) {
  StagingBuffers staging;
  staging.of(job);
  return staging.arena().used() + sorter.scratch_bytes(job);
}

/// `block` has those bytes. Returns false, with nothing written, if the input is malformed.
template <class Job>
[[nodiscard]] bool sort_staged(Sorter& sorter, const Job& job, std::byte* block, int threads) {
  StagingBuffers staging(block);
  const Job staged = staging.of(job);
  staging.upload(sorter, threads);
  if (!sort(sorter, staged, staging.arena())) return false;
  staging.download(sorter, threads);
  return true;
}

}  // namespace yoke::transpose::gpu
