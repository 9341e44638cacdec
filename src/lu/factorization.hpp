#pragma once

#include <array>
#include <functional>
#include <vector>

#include "comm/grid.hpp"
#include "device/buffer.hpp"
#include "device/context_state.hpp"
#include "device/step_log.hpp"
#include "lu/panel.hpp"
#include "lu/row_exchange.hpp"
#include "lu/tuning.hpp"

namespace yoke::lu {

struct Problem {
  Index n = 0;
  Index block = 1;  ///< NB: the unit of the distribution, and the widest that a panel gets
  /// Linpack's form: b is column n, and is eliminated with the rest, so L is not needed afterwards.
  /// Without it, L is stored with all interchanges applied, as LAPACK stores it.
  bool carries_rhs = false;

  [[nodiscard]] Index columns() const { return n + (carries_rhs ? 1 : 0); }
};

/// Right-looking blocked LU with partial pivoting and look-ahead: the one schedule for every
/// device.
///
/// The matrix is stored by rows, so an interchange moves contiguous memory. Step k applies panel k
/// to the columns on its right, on three queues:
///
///     high     swap, solve and update the columns of panel k + 1; factor that panel
///     medium   swap and solve [left], then [right]; store panel k
///     low      update [left], then [right]
///
/// While the low queue updates one section, the medium one prepares the other, and the high one is
/// a panel ahead. So the large products follow each other without a gap.
///
/// On a block-cyclic P x Q grid the host passes the messages, at the same points of the schedule
/// and while the queues have the other section to work on. A panel is broadcast along the process
/// rows. With P > 1 it is factored on the host, by a `PivotSearch`, and a `RowExchange` takes the
/// place of the swaps. All processes must have the same `Tuning`.
class Factorization {
 public:
  /// Allocates the workspace.
  Factorization(ContextState& context, device::Device& device, const comm::Grid& grid,
                const Problem& problem, Tuning tuning);

  /// The bytes that the constructor allocates on the device, on the process that holds the most.
  static double workspace_bytes(const Problem& problem, const Tuning& tuning,
                                comm::GridShape grid = {});

  /// Factors `a`, this process's part of the matrix, stored by rows. It is ready when the high
  /// queue gets to it, and finished on return. `at_midpoint`, if given, is called once, with all
  /// queues idle, when half of the columns are done.
  void factor(Matrix a, const std::function<void()>& at_midpoint = {});

  /// After `factor` with a carried right-hand side y: x = inverse(U) y. Every process gets the
  /// entries of its own rows.
  [[nodiscard]] std::vector<double> back_substitute(Matrix a);

  /// In device memory, if P = 1: the pivots of the columns that this process holds, at their global
  /// indices.
  [[nodiscard]] const int* pivots() const { return pivots_.data(); }

 private:
  /// A factored panel, or one on its way.
  struct PanelInFlight {
    Panel panel;
    int buffer;
    device::EventPtr ready;
  };

  /// An update that is queued for some local columns.
  struct PendingUpdate {
    Range columns;
    device::EventPtr done;
  };

  [[nodiscard]] Range panel_from(Index column) const;
  [[nodiscard]] std::vector<Range> sections(Range columns);

  PanelInFlight factor_panel(Range columns, int buffer);
  void factor_across_rows(const Panel& panel, int buffer, std::span<int> pivots);
  void broadcast(const comm::Group& group, const char* name, const comm::Mailbox<double>& mailbox,
                 Range part, int root);
  void pass_messages(const char* name, const std::function<void()>& pass);
  void apply_panel(const PanelInFlight& current, Range next_panel);
  device::EventPtr update(const Panel& panel, Range columns, device::Queue& prepare,
                          device::Queue& multiply);
  void swap_rows(const Panel& panel, Range columns, device::Queue& queue);
  void store_panel(const Panel& panel);
  void wait_for_all(Index columns_done);
  void finish(device::Queue& queue);
  [[nodiscard]] Progress progress(Index columns_done) const;

  ContextState& context_;
  device::Device& device_;
  const comm::Grid& grid_;
  Kernels& kernels_;
  Problem problem_;
  Tuning tuning_;
  comm::BlockCyclic rows_;
  comm::BlockCyclic columns_;
  device::Queue& high_;
  device::Queue& medium_;
  device::Queue& low_;
  device::StepLog steps_;

  std::array<comm::Mailbox<double>, 2> panel_buffers_;
  device::MatrixBuffer pivot_rows_;  ///< the step's rows of U, above the columns they belong to
  device::Buffer<int> pivots_;
  std::optional<RowExchange> row_exchange_;  ///< if P > 1

  Matrix a_;
  Index columns_done_ = 0;              ///< before the panel that is being applied
  Index split_ = 0;                     ///< the local column at which the right section starts
  std::vector<PendingUpdate> updates_;  ///< of the latest step
  std::array<std::vector<device::EventPtr>, 2> buffer_readers_;
};

}  // namespace yoke::lu
