#pragma once

// The ledger of a factorization, in CHOLMOD's counters.

#include "call.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::cholmod {

/// `context` has a ledger of one factorization alone.
void record_factorization(const Call& call, const Context& context,
                          const CholeskyAnalysis& analysis, double seconds);

void gpu_stats(const Call& call);

}  // namespace yoke::cholmod
