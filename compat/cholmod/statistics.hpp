#pragma once

// The ledger of a factorization, in CHOLMOD's counters.

#include "call.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::cholmod {

/// `ledger` is of one factorization alone.
void fill_counters(cholmod_common& common, const std::vector<Step>& ledger,
                   const CholeskyAnalysis& analysis);

void gpu_stats(const Call& call);

}  // namespace yoke::cholmod
