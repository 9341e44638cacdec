#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "comm/binding.hpp"
#include "device/context_state.hpp"
#include "hpl/memory_plan.hpp"
#include "hpl/result.hpp"

namespace yoke::hpl {

struct Case {
  Index n = 0;
  Index nb = 1;
  double threshold = official_threshold;  ///< zero or less turns the check off
  bool inject_fault = false;              ///< corrupt one entry, to see the check fire
  comm::GridShape grid = {};
  Layout mapping = Layout::row_major;  ///< of the ranks onto the grid
  Mode mode = {};

  [[nodiscard]] Shape shape() const { return {n, nb, grid, mode}; }
};

/// What the CPU does beside a GPU. By default, nothing.
struct Split {
  bool is_measured = false;      ///< its share of the update follows from both sides' rates
  std::optional<double> update;  ///< the GPU's fraction, which overrides that
};

/// What the cost model should know of a run. Linpack's clock covers neither start-up nor transfers.
device::Workload workload(Index n);

/// A grid of all the ranks: about square, with P at most Q. GPUs form one row if they are few,
/// since no pivot or row then passes between them. Many have P at least Q, for shorter panels.
comm::GridShape best_grid(const device::DeviceInfo& device, int ranks);

/// Runs of the Linpack benchmark, by TOP500's rules or HPL-MxP's, with one device on each rank. All
/// ranks make the same calls.
class Linpack {
 public:
  /// Loads the device's kernels. Ranks that sit at one card or on one host divide its memory.
  Linpack(ContextState& context, device::Device& device, comm::Group ranks = {},
          comm::Bindings bindings = {}, Split split = {});

  /// Generates the system, solves it against the clock, and checks the answer. A rank that the grid
  /// leaves over gets an empty result. If any rank lacks the memory, all throw `MemoryError`, with
  /// the largest N that would fit, before they allocate anything, and may go on to another run. An
  /// allocation that fails all the same on one of several ranks is a plain `ResourceError`.
  RunResult run(const Case& problem);

  /// The x of the latest run.
  [[nodiscard]] const std::vector<double>& solution() const { return x_; }

  /// A case that fills the device's memory, with the fastest NB unless `nb` is positive.
  [[nodiscard]] Case largest_case(Index nb = 0, comm::GridShape grid = {}, Mode mode = {}) const;

  [[nodiscard]] Index best_block_size(Index n, comm::GridShape grid = {}, Mode mode = {}) const;

  /// What this rank may take in a run on that grid.
  [[nodiscard]] Memory room(comm::GridShape grid) const;

  /// How this rank would cut up a run within that room, but for a share that is yet to be measured.
  [[nodiscard]] lu::Tuning plan(const Shape& shape, const Memory& room) const;

 private:
  void require_memory(const Case& problem, const lu::Tuning& tuning, const Memory& room) const;
  void add_measured_share(const Shape& shape, const Memory& room, lu::Tuning& tuning) const;
  void warm_up(const Case& problem, const Memory& room);
  RunResult solve(const Case& problem, const lu::Tuning& tuning, const comm::Grid& grid);
  RunResult solve_in_fp64(const Case& problem, const lu::Tuning& tuning, const comm::Grid& grid);
  RunResult solve_mixed(const Case& problem, const lu::Tuning& tuning, const comm::Grid& grid);
  RunResult timed(const lu::Tuning& tuning, const comm::Grid& grid,
                  const std::function<void()>& work) const;

  ContextState& context_;
  device::Device& device_;
  comm::Group ranks_;
  comm::Bindings bindings_;
  Split split_;
  Index warm_order_ = 0;
  Mode warm_mode_;
  std::vector<double> x_;
};

}  // namespace yoke::hpl
