#pragma once

// A cholmod_common: its settings, and the devices that they select.

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "call.hpp"
#include "yoke/context.hpp"

namespace yoke::cholmod {

void set_defaults(const Call& call);
void finish(const Call& call);

/// Threads that each have a common may share a factor, but a context serves one at a time.
struct SharedContext {
  explicit SharedContext(ContextOptions options) : context(std::move(options)) {}

  Context context;
  std::mutex mutex;
};

/// Whether `useGPU`, or else CHOLMOD_USE_GPU, is a yes or a no.
enum class GpuWish : std::uint8_t { unstated, no, yes };

GpuWish gpu_wish(const cholmod_common& common);

/// The smallest of the limits in the fields and in the environment, or 0 if there is none.
std::size_t gpu_memory_limit(const cholmod_common& common);

/// What `gpu_stats` prints besides the counters.
struct FactorizationRecord {
  DeviceChoice device;
  double seconds = 0;
};

/// The part of a common that is C++. It is made on first use, so a common works after `finish` too.
class Session {
 public:
  static Session& of(const Call& call);

  /// One for each pair of arguments, and the same one every time.
  std::shared_ptr<SharedContext> context(GpuWish wish, std::size_t memory_limit);

  /// Starting a GPU takes as long as reading or ordering a large matrix, so another thread does it.
  void start_gpu();

  /// Why the GPU cannot be used, or empty. It does not wait for a GPU that is still starting, since
  /// a missing one fails at once.
  std::string gpu_problem();

  /// Waits for the GPU to start, so that the starting thread does not disturb a factorization.
  void await_gpu() const;

  FactorizationRecord latest;

 private:
  std::map<std::pair<GpuWish, std::size_t>, std::shared_ptr<SharedContext>> contexts_;
  std::shared_future<std::string> gpu_start_;
};

}  // namespace yoke::cholmod
