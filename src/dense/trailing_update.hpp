#pragma once

#include <optional>
#include <vector>

#include "dense/cpu_share.hpp"
#include "dense/out_of_core.hpp"
#include "dense/updater.hpp"

namespace yoke::lu {

/// Applies each panel to the columns on its right, wherever they are, and orders each column's
/// updates across the queues. An `Updater` does the arithmetic.
///
/// The leading columns stay on the host if the matrix does not fit on a GPU, since they are
/// finished first. An `OutOfCorePipeline` updates the unfinished ones on the medium queue, while
/// the low queue updates the resident columns. If P = 1 they are transferred only in every other
/// step, and get two panels at once. A `CpuShare` may take the last columns of either kind.
///
/// A step calls `begin_step`, `update_look_ahead`, `update_section` for each section, and
/// `end_step`. Ranges are of local columns, and `ahead` is those of the next panel.
template <class T>
class TrailingUpdate {
 public:
  TrailingUpdate(const Job& job, device::Device& device, device::StepLog& steps,
                 std::shared_ptr<UpdateMethod<T>> method);

  /// What the constructor allocates on the device, and on the host.
  static double bytes(const Extent& extent, const Emulation& emulation);
  static double host_bytes(const Extent& extent, double cpu_share);

  /// Starts on `a`, which is ready when the high queue gets to it.
  void begin(const LocalMatrix<T>& a, Range ahead);

  /// Makes the high queue wait for all work that reads this panel buffer.
  void await_readers(int buffer);

  /// Each panel must come here as soon as it is factored. See `RowExchange::plan`.
  void plan_exchange(const FactoredPanel<T>& factored) {
    updater_.plan_exchange(high_, factored.panel, factored.pivots);
  }

  /// Returns the resident columns that are not in the CPU's share.
  Range begin_step(const Panel<T>& panel);

  /// On the high queue, which can then factor those columns.
  void update_look_ahead(const Panel<T>& panel, Range ahead);

  /// Swaps and solves on the medium queue, and multiplies on the low one.
  void update_section(const Panel<T>& panel, Range section) {
    update(panel, section, medium_, low_);
  }

  /// Updates the host columns and the CPU's share, and stores the panel in the matrix.
  void end_step(const FactoredPanel<T>& current, Range ahead, Range next_ahead);

  /// Takes back the CPU's share, and waits until the out-of-core columns are back on the host.
  void finish();

 private:
  /// An update that is queued for some local columns.
  struct PendingUpdate {
    Range columns;
    device::EventPtr done;
  };

  /// A panel that has yet to be applied to some host columns.
  struct DeferredUpdate {
    Panel<T> panel;
    int buffer;
    Range columns;
  };

  void update(const Panel<T>& panel, Range columns, device::Queue& prepare,
              device::Queue& multiply);
  void update_host_columns(const FactoredPanel<T>& current, Range columns);
  void await_updates(Range columns, device::Queue& queue) const;
  void store_panel(const Panel<T>& panel);

  const Job& job_;
  BasicKernels<T>& kernels_;
  device::Queue& high_;
  device::Queue& medium_;
  device::Queue& low_;
  Updater<T> updater_;
  std::optional<OutOfCorePipeline<T>> out_of_core_;
  std::optional<CpuShare<T>> cpu_;

  LocalMatrix<T> a_;
  std::vector<PendingUpdate> updates_;          ///< of this step
  std::vector<PendingUpdate> earlier_updates_;  ///< of the step before
  std::optional<DeferredUpdate> deferred_;
  std::vector<std::vector<device::EventPtr>> buffer_readers_;
};

}  // namespace yoke::lu
