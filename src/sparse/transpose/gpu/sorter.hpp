#pragma once

#include <functional>

#include "device/step_log.hpp"
#include "sparse/transpose/gpu/kernels.hpp"
#include "sparse/transpose/gpu/schedules.hpp"

namespace yoke::transpose::gpu {

/// Transposes arrays that are on a GPU, on one of its queues. The arguments have been checked, and
/// it checks the arrays' contents. The device is current while this lives.
class Sorter {
 public:
  /// Returns when the event is reached, or throws to cancel.
  using Await = std::function<void(const device::Event&)>;
  /// Gives so many bytes of the device's memory, once for each transposition.
  using Scratch = std::function<std::byte*(Index bytes)>;

  Sorter(device::Device& device, device::Priority priority, Ledger& ledger, Await await);

  /// The most that `start` asks for. It does not depend on where the job's arrays are.
  [[nodiscard]] Index scratch_bytes(const MatrixJob& job) const;
  [[nodiscard]] Index scratch_bytes(const TensorJob& job) const;

  /// Queues the work, but for `conjugate`, and waits for the steps that decide the later ones. If
  /// the pattern is malformed, nothing is written and `has_fault` says so.
  void start(const MatrixJob& job, const Scratch& scratch);
  void start(const TensorJob& job, const Scratch& scratch);

  /// Queues a gather: value k of the output is value `sources[k]` of the input.
  void gather(IndexArray sources, Index entries, const MovedValues& values);

  /// These wait for the queue, and fill the ledger.
  [[nodiscard]] bool has_fault();
  void finish();

  // The parts that other schedules are made of.

  void map(Index count, const Map& map);
  void conjugate(const MovedValues& values, Index entries);
  void run(Schedule schedule, std::byte* tables);
  [[nodiscard]] Index table_bytes(const Schedule& schedule) const;

  /// For a kernel that checks something.
  [[nodiscard]] int* fault();

  /// Waits for the queue.
  [[nodiscard]] Index read_index(Field indices, Index k);

  template <class Enqueue>
  void step(const device::Cost& cost, Enqueue enqueue) {
    steps_.run(queue_, cost, enqueue);
  }

  [[nodiscard]] device::Device& device() const { return device_; }
  [[nodiscard]] device::Queue& queue() const { return queue_; }

 private:
  template <class Lay>
  Index measure(Lay lay) const;

  /// Returns false if the matrix is not one for `Buckets`.
  bool sort_by_buckets(const MatrixJob& job, std::byte* scratch);
  void report();
  void run_from_highest_digit(Schedule& schedule, std::byte* tables);

  /// Waits for the status that the queued work reports. The device goes on with what `meanwhile`
  /// queues.
  template <class Enqueue>
  Status read_status(Enqueue meanwhile);

  /// Nothing if a coordinate is out of range.
  std::optional<TensorOrder> survey(const TensorJob& job);
  void read(const void* from, void* to, std::size_t bytes);

  device::Device& device_;
  device::Current current_;
  device::Queue& queue_;
  device::StepLog steps_;
  Await await_;
  Kernels* kernels_;
  Survey::Findings* findings_;
  Status* status_;
  Reports* reports_;
  bool* is_status_clear_;  ///< as the host has seen, and no kernel since then can have changed
};

}  // namespace yoke::transpose::gpu
