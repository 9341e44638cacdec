#pragma once

#include "dense/job.hpp"
#include "device/buffer.hpp"
#include "device/step_log.hpp"

namespace yoke::lu {

/// A share of one device's triangular solves, done by another: a GPU's by the CPU, or the reverse.
///
/// Rows of U are best solved where they are used, so this serves only a user who sets the two
/// shares apart. The rows cross the link twice, and the host waits for them.
class LentSolves {
 public:
  LentSolves(const Job& job, device::Device& home, device::Device& helper, double share);

  /// What the constructor allocates on the helper.
  static double bytes(const Extent& extent);

  /// B = inverse(L) B for the helper's share of the columns, after all that is on the home's
  /// `queue`. Returns the columns that are left.
  Matrix solve_share(device::Queue& queue, ConstMatrix lower, Matrix b);

 private:
  void carry(ConstMatrix from, Matrix to) const;

  const Job& job_;
  device::Device& home_;
  device::Device& helper_;
  double share_;
  device::StepLog steps_;
  device::MatrixBuffer lower_;
  device::MatrixBuffer batch_;
};

}  // namespace yoke::lu
