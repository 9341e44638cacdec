#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/export.hpp"

namespace yoke {

/// How far the work has come.
struct Progress {
  std::string_view task;  ///< such as "factor"; valid during the callback only
  double fraction = 0;    ///< of that task, from 0 to 1
};

/// Called on the caller's thread, about ten times a second or more. Returning false stops the work:
/// the call then throws `Cancelled`, and its outputs hold no meaningful values.
using ProgressCallback = std::function<bool(const Progress&)>;

struct ContextOptions {
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". Empty means YOKE_DEVICE, or else "auto".
  /// A device that is named is used, or the call fails.
  std::string device;
  /// CPU threads. 0 means OMP_NUM_THREADS, or else all that the affinity mask and cgroup allow.
  int threads = 0;
  /// The most bytes that a call may allocate on the device that does the work; 0 means all free.
  std::size_t memory_limit = 0;
  ProgressCallback progress;
  /// The `cudaStream_t` that produces the caller's device arrays; null is CUDA's default stream.
  /// Work on device arrays starts after all that is already on this stream.
  void* stream = nullptr;
  /// For hybrid CPU+GPU work (the transposition of host arrays): the GPU's share, from 0 to 1. By
  /// default "auto" sets it from the rates that it measures.
  std::optional<double> gpu_share;
};

/// One row of the ledger (the timing record): all the calls of one kind on one device.
struct Step {
  std::string name;
  std::string device;  ///< "cpu", "cuda:N" or "opencl:N"
  std::int64_t calls = 0;
  double seconds = 0;  ///< Steps overlap, so these can add up to more than the time elapsed.
  double flops = 0;
  double bytes = 0;
};

/// Where a call ran, and why there.
struct DeviceChoice {
  std::string backend;  ///< "cpu", "cuda" or "opencl"
  std::string id;       ///< as in `Step::device`
  std::string name;     ///< the hardware's own name
  std::string reason;
};

struct DeviceDescription {
  std::string id;  ///< as `ContextOptions::device` takes it
  std::string name;
  std::string architecture;  ///< such as "AVX2" or "sm_90"
  int units = 0;             ///< threads, or multiprocessors
  double memory_bytes = 0;
  std::string problem;  ///< why it cannot be used, and what to do; empty if it can
};

/// This machine's CPU, and then its CUDA and OpenCL devices. It loads their drivers, but starts
/// none of them.
[[nodiscard]] YOKE_API std::vector<DeviceDescription> devices();

class ContextState;

/// The devices, threads and limits that calls run with, and the record of what they did. Make one
/// and reuse it: it keeps its devices initialized. One thread may use it at a time; separate
/// contexts are independent.
class YOKE_API Context {
 public:
  /// Throws `InputError` for a malformed option. No GPU is touched until a call needs one.
  explicit Context(ContextOptions options = {});
  ~Context();
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// The steps of all calls since the context was made or the ledger was cleared.
  [[nodiscard]] std::vector<Step> ledger() const;
  void clear_ledger();

  /// The device of the latest call; all fields are empty before the first.
  [[nodiscard]] DeviceChoice last_device() const;

  /// Replaces `ContextOptions::stream` for the calls that follow, those of solvers too.
  void set_stream(void* stream);

  /// Frees the scratch memory and the FFT tables that are kept from call to call, on every device.
  /// Solvers keep their factors.
  void release_memory();

  /// For the library's own use.
  [[nodiscard]] ContextState& state() const { return *state_; }

 private:
  friend class ContextState;
  std::shared_ptr<ContextState> state_;
};

}  // namespace yoke
