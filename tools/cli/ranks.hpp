#pragma once

#include <optional>
#include <string>

#include "cli/outcome.hpp"
#include "comm/binding.hpp"
#include "comm/launcher.hpp"
#include "device/context_state.hpp"

namespace yoke::cli {

/// This process's rank among those that a launcher started. Before `join`, and without a launcher,
/// it is a single process and needs no MPI.
class Ranks {
 public:
  /// Whether this process should leave a usage error, which all ranks hit before `join`, for rank 0
  /// to print. If so, it has waited for rank 0 to print before the launcher kills the job.
  static bool leaves_it_to_rank_0();

  /// Throws `ResourceError` and `InputError`.
  void join();

  /// Only this rank reports.
  [[nodiscard]] bool leads() const { return launcher_.rank == 0; }
  [[nodiscard]] const comm::Group& all() const { return all_; }

  /// Under a launcher, chooses this rank's device and cores, and sets the threads in `options`.
  void bind_ranks(ContextOptions& options, const device::Workload& work);
  [[nodiscard]] const comm::Bindings& bindings() const { return bindings_; }
  device::Device& place(ContextState& context, const device::Workload& work) const;

  /// A line for each rank; empty for a single process.
  [[nodiscard]] std::string table() const;

  /// Wraps `progress` so that it also exchanges heartbeats with the other ranks.
  [[nodiscard]] ProgressCallback with_heartbeats(ProgressCallback progress);

  /// Before rank 0 reports a success. Throws for a rank that has failed.
  void await_others(const Outcome& outcome);

  /// After the report. Returns the exit status, unless it ends the process with that.
  [[nodiscard]] int leave(const Outcome& outcome);

 private:
  comm::Launcher launcher_;
  std::optional<comm::World> world_;
  comm::Group all_;
  comm::Bindings bindings_;
};

}  // namespace yoke::cli
