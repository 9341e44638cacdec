#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "dense/cpu_share.hpp"
#include "dense/out_of_core.hpp"
#include "dense/updater.hpp"

namespace yoke::lu {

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
///
/// What does not fit on a GPU is the leading columns, since they are finished first. A
/// `OutOfCorePipeline` takes those that are left through the medium queue, while the low one fills
/// the gaps with the resident columns. If P = 1 they travel only in every other step, and catch up
/// on two panels at once. A `CpuShare` may take the last columns of either kind.
class Factorization {
 public:
  /// Allocates the workspace.
  Factorization(ContextState& context, device::Device& device, const comm::Grid& grid,
                const Problem& problem, Tuning tuning);

  /// The bytes that the constructor allocates on the device, on the process that holds the most.
  static double workspace_bytes(const Problem& problem, const Tuning& tuning,
                                comm::GridShape grid = {});

  /// The same for what it allocates on the host to let the CPU take part.
  static double host_workspace_bytes(const Problem& problem, const Tuning& tuning,
                                     comm::GridShape grid = {});

  /// Factors `a`, which has the `Extent` of this problem and tuning. It is ready when the high
  /// queue gets to it, and finished on return. `at_midpoint`, if given, is called once, with all
  /// queues idle, when half of the columns are done.
  void factor(const LocalMatrix& a, const std::function<void()>& at_midpoint = {});

  /// After `factor` with a carried right-hand side y: x = inverse(U) y. Every process gets the
  /// entries of its own rows.
  [[nodiscard]] std::vector<double> back_substitute(const LocalMatrix& a);

  /// In device memory, if P = 1: the pivots of the columns that this process holds, at their global
  /// indices.
  [[nodiscard]] const int* pivots() const { return pivots_.data(); }

 private:
  /// A factored panel, or one on its way.
  struct PanelInFlight {
    Panel panel;
    int buffer;
    device::EventPtr ready;
    std::vector<int> pivots;  ///< if P > 1
  };

  /// Where a broadcast's root has the data.
  enum class Source : std::uint8_t { device, both };

  /// An update that is queued for some local columns.
  struct PendingUpdate {
    Range columns;
    device::EventPtr done;
  };

  /// Columns of the overflow that have yet to get a panel.
  struct DeferredUpdate {
    Panel panel;
    int buffer;
    Range columns;
  };

  [[nodiscard]] Range panel_from(Index column) const;
  [[nodiscard]] std::vector<Range> sections(Range columns);

  PanelInFlight factor_panel(Range columns, int buffer);
  void factor_across_rows(const Panel& panel, int buffer, std::span<int> pivots);
  void broadcast(const comm::Group& processes, const char* name,
                 const comm::MessageBuffer<double>& buffer, Range part, int root,
                 Source source = Source::device);
  void apply_panel(const PanelInFlight& current, Range next_panel);
  void update(const Panel& panel, Range columns, device::Queue& prepare, device::Queue& multiply);
  void update_host_columns(const PanelInFlight& current, Range columns, bool may_put_off);
  void await_updates(Range columns, device::Queue& queue) const;
  void store_panel(const Panel& panel);
  void wait_for_all();

  Job job_;
  device::Device& device_;
  Kernels& kernels_;
  device::Queue& high_;
  device::Queue& medium_;
  device::Queue& low_;
  device::StepLog steps_;

  std::vector<comm::MessageBuffer<double>> panel_buffers_;
  device::Buffer<int> pivots_;
  Updater updater_;
  std::optional<OutOfCorePipeline> out_of_core_;
  std::optional<CpuShare> cpu_;

  LocalMatrix a_;
  Index split_ = 0;                     ///< the local column at which the right section starts
  std::vector<PendingUpdate> updates_;  ///< of this step
  std::vector<PendingUpdate> earlier_updates_;  ///< of the step before
  std::optional<DeferredUpdate> deferred_;
  std::vector<std::vector<device::EventPtr>> buffer_readers_;
};

}  // namespace yoke::lu
