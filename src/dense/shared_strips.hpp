#pragma once

#include <functional>
#include <span>

#include "dense/strip.hpp"
#include "device/device.hpp"

namespace yoke::lu {

/// One process's best row for a pivot.
struct Nomination {
  static constexpr Index none = -1;

  Index step;                 ///< the pivot's column, counted from the strip's first
  Index row;                  ///< of the panel, or `none`
  std::span<double> entries;  ///< in the strip's columns: L before `step`, and from there U
};

/// Replaces the entries by those of the best row of all processes. Returns the row of this
/// process's panel that changes places with the diagonal's, which may be that row itself.
using Election = std::function<Index(const Nomination&)>;

/// What LU asks of a device for a panel whose rows are spread over several processes.
///
/// The functions that these calls take pass messages, and must not throw. A GPU's back end calls
/// them before it returns, and the CPU's when the queue gets there.
class SharedStripKernels {
 public:
  virtual ~SharedStripKernels() = default;

  /// Eliminates `columns` of `panel`, at most `Kernels::strip_width` of them, and interchanges its
  /// rows. It nominates only rows from `first_candidate` on. A pivot's row is left stale if it is
  /// another process's.
  virtual void eliminate(device::Queue& queue, Matrix panel, Range columns, Index first_candidate,
                         Election elect) = 0;

  /// Lets `change` read and write a contiguous copy of `block`, stored by rows on the host.
  virtual void change_on_host(device::Queue& queue, Matrix block,
                              std::function<void(Matrix)> change) = 0;
};

/// Those of the device, which it keeps.
SharedStripKernels& shared_strip_kernels_for(device::Device& device);

}  // namespace yoke::lu
