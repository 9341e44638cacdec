#pragma once

// The arithmetic of a panel and of its trailing update. Either can be replaced, and the schedule,
// the messages and the row interchanges stay as they are.

#include <memory>
#include <span>

#include "dense/job.hpp"
#include "dense/panel.hpp"
#include "dense/update_method.hpp"
#include "device/step_log.hpp"

namespace yoke::lu {

/// A panel to factor, on a process that holds some of its rows.
template <class T>
struct PanelTask {
  const Job& job;
  device::Device& device;
  device::StepLog& steps;
  MatrixView<T> source;  ///< this process's rows of the panel's columns, which stay as they are
  const Panel<T>& panel;
  int* device_pivots;          ///< of the whole matrix; to be set if P = 1
  std::span<int> host_pivots;  ///< of the panel; to be set if P > 1

  /// Queues the copy of `source` into the panel, but for a top that another process holds.
  void copy_in(device::Queue& queue) const {
    BasicKernels<T>& kernels = kernels_for<T>(device);
    const Range columns = panel.columns();
    if (job.rows.owns(columns.begin)) {
      kernels.copy(queue, source.row_block(job.rows.local(columns)), panel.diagonal_block());
    }
    kernels.copy(queue, source.row_block({job.rows.local(columns.end), source.rows}),
                 panel.lower());
  }
};

template <class T>
class PanelMethod {
 public:
  virtual ~PanelMethod() = default;

  /// The panel is ready on the device when its high queue gets there.
  virtual void factor(const PanelTask<T>& task) = 0;
};

/// Partial pivoting, on the device whatever the grid.
std::shared_ptr<PanelMethod<double>> pivoted_panel_method(const comm::Grid& grid);

/// Null stands for the default: `pivoted_panel_method`, and the update that the `Tuning` asks for.
/// Floats have no default panel. A `CpuShare` always updates natively.
template <class T>
struct Methods {
  std::shared_ptr<PanelMethod<T>> panel;
  std::shared_ptr<UpdateMethod<T>> update;
};

}  // namespace yoke::lu
