#pragma once

#include <functional>

#include "comm/grid.hpp"
#include "comm/message_buffer.hpp"
#include "dense/tuning.hpp"
#include "device/context_state.hpp"

namespace yoke::lu {

struct Problem {
  Index n = 0;
  Index block = 1;  ///< NB: the unit of the distribution, and the widest that a panel gets
  /// Linpack's form: b is column n, and is eliminated with the rest, so L is not needed afterwards.
  /// Without it, L is stored with all interchanges applied, as LAPACK stores it.
  bool carries_rhs = false;

  [[nodiscard]] Index columns() const { return n + (carries_rhs ? 1 : 0); }
};

/// The sizes of one process's part of a problem.
struct Extent {
  Extent(const Problem& problem, const Tuning& tuning, comm::Coordinate row,
         comm::Coordinate column);

  /// Of the process that holds the most.
  static Extent largest(const Problem& problem, const Tuning& tuning, comm::GridShape grid) {
    return {problem, tuning, {0, grid.p}, {0, grid.q}};
  }

  /// Whether the host columns get two panels at once, in every other step. That needs P = 1, since
  /// a `RowExchange` keeps only the latest panel's plan.
  [[nodiscard]] bool defers_host_columns() const {
    return host_column_count > 0 && !exchanges_rows;
  }

  /// One panel is applied while the next is factored, and a deferred update needs the one before.
  [[nodiscard]] int panel_buffer_count() const { return defers_host_columns() ? 3 : 2; }

  Index rows;
  Index columns;
  Index host_column_count;  ///< the leading columns, which stay in the host's memory
  Index widest_panel;
  Index panel_size;  ///< in entries
  bool exchanges_rows;
};

/// What the parts of a factorization share, on one process.
struct Job {
  Job(ContextState& state, const comm::Grid& processes, const Problem& whole, Tuning agreed);

  /// They report progress while they wait. See `ContextState::await`.
  void await(device::Device& device, const device::Event& event) const;
  void finish(device::Device& device, device::Queue& queue) const {
    await(device, *queue.record());
  }

  /// Enters in the ledger what `pass` sends through `group`, a message as a call.
  void pass_messages(const char* name, const comm::Group& group,
                     const std::function<void()>& pass) const;

  /// Broadcasts a part of `buffer`, in order with the work on the device's high queue.
  template <class T>
  void broadcast(device::Device& device, const comm::Group& processes, const char* name,
                 const comm::MessageBuffer<T>& buffer, Range part, int root) const;

  ContextState& context;
  const comm::Grid& grid;
  Problem problem;
  Tuning tuning;
  comm::BlockCyclic rows;
  comm::BlockCyclic columns;
  Extent extent;
  Index columns_done = 0;
};

}  // namespace yoke::lu
