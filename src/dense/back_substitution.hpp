#pragma once

#include "dense/local_matrix.hpp"
#include "device/step_log.hpp"

namespace yoke::lu {

/// Queues x = inverse(U) y on the high queue, where U and the last column y are in the factored
/// `a`. Returns this process's rows of x, which will be in `for_y`. `for_block` is scratch for NB
/// entries.
Matrix queue_back_substitution(const Job& job, device::Device& device, device::StepLog& steps,
                               const LocalMatrix& a, const comm::MessageBuffer<double>& for_y,
                               const comm::MessageBuffer<double>& for_block);

}  // namespace yoke::lu
