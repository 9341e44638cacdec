#pragma once

// The nine systems. The solution is complex if the factor or the right-hand side is.

#include "storage.hpp"

namespace yoke::cholmod {

Owned<cholmod_dense> solve(const Call& call, int system, cholmod_factor* factor,
                           const cholmod_dense* right_hand_side);

void solve2(const Call& call, int system, cholmod_factor* factor,
            const cholmod_dense* right_hand_side, const cholmod_sparse* given_rows,
            cholmod_dense** solution, cholmod_sparse** solved_rows);

Owned<cholmod_sparse> spsolve(const Call& call, int system, cholmod_factor* factor,
                              const cholmod_sparse* right_hand_side);

}  // namespace yoke::cholmod
