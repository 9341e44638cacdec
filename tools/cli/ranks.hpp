#pragma once

#include <optional>
#include <string>

#include "cli/outcome.hpp"
#include "comm/binding.hpp"
#include "comm/launcher.hpp"
#include "device/context_state.hpp"

namespace yoke::cli {

/// A program's place among the processes that a launcher started. Until `join`, and where there is
/// no launcher, it is alone and needs no MPI.
class Ranks {
 public:
  /// For a usage error, which every process meets before it could join: whether this one should
  /// keep quiet. If so, it has given rank 0 time to speak, before the launcher ends them all.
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

  /// A line for each rank; empty for one alone.
  [[nodiscard]] std::string table() const;

  /// `progress`, which also keeps in touch with the other ranks.
  [[nodiscard]] ProgressCallback attending(ProgressCallback progress);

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
