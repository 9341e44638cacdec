#pragma once

#include <atomic>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "core/arithmetic.hpp"
#include "io/options.hpp"

namespace yoke::io {

/// What the steps of reading or writing one matrix share: threads, the memory budget, progress, and
/// the name that their messages start with. The const members may be used from any thread.
class Job {
 public:
  /// `task` is what progress is reported as, such as "read". It and `options` must outlive the job.
  Job(std::string name, std::string_view task, const ReadOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] const std::string& encoding() const { return options_.encoding; }

  /// From now on, messages name this member of the archive as well.
  void enter(std::string_view member);

  /// Throws MemoryError unless `bytes` more can be taken for `purpose`.
  void require_memory(double bytes, std::string_view purpose) const;

  /// Records the progress, and polls.
  void report(double fraction) const;

  /// On the caller's thread, tells the caller of the progress, and throws Cancelled if asked to.
  void poll() const;

  /// Throws InputError.
  [[noreturn]] void reject(std::string_view cause) const;
  [[noreturn]] void reject(Index line, std::string_view cause) const;

  void warn(std::string_view message);
  std::vector<std::string> take_warnings() { return std::move(warnings_); }

 private:
  std::string name_;
  std::string_view task_;
  const ReadOptions& options_;
  int threads_;
  std::thread::id caller_ = std::this_thread::get_id();
  mutable std::atomic<double> fraction_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace yoke::io
