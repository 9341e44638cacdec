#pragma once

#include <vector>

#include "device/context_state.hpp"
#include "hpl/result.hpp"
#include "lu/tuning.hpp"

namespace yoke::hpl {

struct Case {
  Index n = 0;
  Index nb = 1;
  double threshold = 16;      ///< zero or less turns the check off
  bool inject_fault = false;  ///< corrupt one entry in mid-factorization, to see the check fire
  comm::GridShape grid = {};
  Order mapping = Order::by_rows;  ///< of the ranks onto the grid
};

/// What the cost model should know of a run. Linpack's clock covers neither start-up nor transfers.
device::Workload workload(Index n);

/// The device memory that a run takes on the process with the most: [A | b] and the workspace.
double bytes_needed(const device::DeviceInfo& device, Index n, Index nb, comm::GridShape grid = {});

/// The largest N that fits in `bytes` on each process.
Index largest_order(const device::DeviceInfo& device, Index nb, double bytes,
                    comm::GridShape grid = {});

/// A grid of all the ranks: about square, with P at most Q. GPUs form one row if they are few,
/// since their panels then stay on the cards.
comm::GridShape best_grid(const device::DeviceInfo& device, int ranks);

/// Runs of the Linpack benchmark, by TOP500's rules, with one device on each rank. All ranks make
/// the same calls.
class Linpack {
 public:
  /// Loads the device's kernels. Its memory is divided among `sharers` ranks.
  Linpack(ContextState& context, device::Device& device, comm::Group ranks = {}, int sharers = 1);

  /// Generates the system, solves it against the clock, and checks the answer. A rank that the grid
  /// leaves over gets an empty result. If any rank lacks the memory, all throw `MemoryError`, with
  /// the largest N that would fit, before they allocate anything.
  RunResult run(const Case& problem) {
    return run(problem, lu::Tuning::for_device(device_.info(), problem.n));
  }
  RunResult run(const Case& problem, const lu::Tuning& tuning);

  /// The x of the latest run.
  [[nodiscard]] const std::vector<double>& solution() const { return x_; }

  /// A case that fills the memory that is free, with the fastest NB unless `nb` is positive.
  [[nodiscard]] Case largest_case(Index nb = 0, comm::GridShape grid = {}) const;

  /// The bytes that this rank may take.
  [[nodiscard]] double budget() const;

 private:
  void require_memory(const Case& problem, bool takes_part) const;
  void warm_up(const Case& problem);
  RunResult solve(const Case& problem, const lu::Tuning& tuning, const comm::Grid& grid);

  ContextState& context_;
  device::Device& device_;
  comm::Group ranks_;
  int sharers_;
  Index warm_order_ = 0;
  std::vector<double> x_;
};

}  // namespace yoke::hpl
