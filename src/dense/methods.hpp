#pragma once

// The arithmetic of a panel and of its trailing update. Either can be replaced, and the schedule,
// the messages and the row interchanges stay as they are.

#include <memory>
#include <span>

#include "dense/job.hpp"
#include "dense/panel.hpp"
#include "device/step_log.hpp"

namespace yoke::lu {

/// A panel to factor, on a process that holds some of its rows.
struct PanelTask {
  const Job& job;
  device::Device& device;
  device::StepLog& steps;
  Matrix source;  ///< all of this process's rows of the panel's columns, which stay as they are
  const Panel& panel;
  const comm::MessageBuffer<double>& message;  ///< the panel's storage
  int* device_pivots;                          ///< of the whole matrix; to be set if P = 1
  std::span<int> host_pivots;                  ///< of the panel; to be set if P > 1
};

class PanelMethod {
 public:
  virtual ~PanelMethod() = default;

  /// Whether it leaves the factored panel on the host too, and so needs a buffer there.
  [[nodiscard]] virtual bool works_on_host() const = 0;

  /// The panel is ready on the device when its high queue gets there.
  virtual void factor(const PanelTask& task) = 0;
};

class UpdateMethod {
 public:
  virtual ~UpdateMethod() = default;

  /// Queues A22 -= L21 U12.
  virtual void subtract_product(device::Device& device, device::Queue& queue, ConstMatrix l,
                                ConstMatrix u, Matrix trailing) = 0;
};

/// On the device if P = 1, and otherwise on the host, by a `PivotSearch`.
std::shared_ptr<PanelMethod> default_panel_method(const comm::Grid& grid);

/// The device's own product, in double precision.
std::shared_ptr<UpdateMethod> default_update_method();

/// Null stands for the default. A `CpuShare` always updates by the default.
struct Methods {
  std::shared_ptr<PanelMethod> panel;
  std::shared_ptr<UpdateMethod> update;
};

}  // namespace yoke::lu
