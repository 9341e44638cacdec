#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "yoke/context.hpp"

namespace yoke::python {

/// A `cudaStream_t`, as the array libraries give it.
using Stream = std::uintptr_t;

/// A `Context` that Python's threads may share. They take turns, without the GIL.
class SharedContext {
 public:
  SharedContext(std::string device, int threads, std::size_t memory_limit);

  /// Returns `work(context)`, which must touch no Python object. If a signal's handler raises, as
  /// that of Ctrl-C does, this throws `Cancelled` and leaves the handler's exception set.
  template <class Work>
  auto call(Stream stream, Work work) {
    const Caller caller(*this);
    const nanobind::gil_scoped_release released;
    const std::scoped_lock turn(mutex_);
    next_poll_ = Clock::now() + poll_interval;
    context_.set_stream(reinterpret_cast<void*>(stream));  // NOLINT(performance-no-int-to-ptr)
    return work(context_);
  }

  /// Destroys a solver once no call uses the context. The garbage collector may drop one on any
  /// thread, even in the middle of a call.
  void discard(std::shared_ptr<void> solver);

 private:
  using Clock = std::chrono::steady_clock;

  /// A poll waits for the GIL, so short calls make none.
  static constexpr std::chrono::milliseconds poll_interval{50};

  struct Caller {
    explicit Caller(SharedContext& context) : shared(context) { ++shared.callers_; }
    ~Caller() {
      if (--shared.callers_ == 0) shared.discarded_.clear();
    }
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;

    SharedContext& shared;
  };

  bool may_go_on();

  std::mutex mutex_;
  Context context_;
  Clock::time_point next_poll_;
  // The GIL guards these two.
  int callers_ = 0;
  std::vector<std::shared_ptr<void>> discarded_;
};

}  // namespace yoke::python
