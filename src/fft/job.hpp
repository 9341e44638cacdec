#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <vector>

#include "device/step_log.hpp"
#include "fft/plan_cache.hpp"
#include "fft/strided.hpp"
#include "yoke/matrix_view.hpp"

namespace yoke::fft {

/// The usual count, 5 n log2 n for a complex transform and half of that for a real one.
double nominal_flops(const Problem& problem);

/// The device that holds `arrays` or else, if they are on the host, the best for `problem`.
device::Device& place(ContextState& context, const Problem& problem, Memory memory,
                      std::initializer_list<const void*> arrays);

/// A box of elements that two arrays have in common, and where it starts in each.
struct Transfer {
  const Shape& shape;
  Index element_bytes;
  const void* from;
  const Strided& source;
  void* to;
  const Strided& target;
};

/// One call's steps on one device. First `prepare` each problem, then `allocate` once, then queue
/// the steps and `finish`. If an exception ends it early, nothing stays on the device's queue.
class Job {
 public:
  /// `plan` owns what is prepared.
  Job(ContextState& context, device::Device& device, std::shared_ptr<const void> plan);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Whether arrays in that memory must be copied for the device to reach them.
  [[nodiscard]] bool must_stage(Memory memory) const {
    return memory == Memory::host && !device_.info().is_host();
  }

  /// For `Problem::is_aligned`, of an array that the device reaches where it is.
  [[nodiscard]] bool is_aligned(const Problem& problem, const void* array) const {
    return device_.info().is_host() ||
           reinterpret_cast<std::intptr_t>(array) % (2 * problem.real_bytes()) == 0;
  }

  Executable& prepare(const Problem& problem);

  /// Arrays of these sizes in the device's memory, beside the scratch. Throws `MemoryError`.
  std::vector<std::byte*> allocate(std::initializer_list<Index> bytes);

  void zero(void* array, Index bytes);
  void upload(const Transfer& transfer) { copy("upload", transfer, true); }
  void download(const Transfer& transfer) { copy("download", transfer, false); }
  void copy(const Transfer& transfer) { copy("copy", transfer, false); }
  void run(Executable& executable, const Problem& problem, Operands operands);
  void finish();

  /// All the steps, for one problem on arrays that the device can reach. With a `key`, a short call
  /// on the CPU is remembered among its `Repeats`.
  void run_alone(Problem problem, const Operands& operands, std::optional<Repeats::Key> key = {});

 private:
  void copy(const char* name, const Transfer& transfer, bool is_upload);

  ContextState& context_;
  device::Device& device_;
  device::Queue& queue_;
  PlanCache& plans_;
  std::shared_ptr<const void> plan_;
  device::StepLog steps_;
  Index scratch_bytes_ = 0;
  void* scratch_ = nullptr;
  bool is_finished_ = false;
};

}  // namespace yoke::fft
