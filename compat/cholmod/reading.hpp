#pragma once

// Matrices from a client's stream, in any of yoke's formats.

#include "storage.hpp"

namespace yoke::cholmod {

Owned<cholmod_sparse> read_sparse(const Call& call, FILE* file);
Owned<cholmod_triplet> read_triplet(const Call& call, FILE* file);
Owned<cholmod_dense> read_dense(const Call& call, FILE* file);

}  // namespace yoke::cholmod
