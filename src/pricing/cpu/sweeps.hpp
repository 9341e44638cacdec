#pragma once

#include "pricing/cpu/vector_unit.hpp"
#include "pricing/terms.hpp"

namespace yoke::pricing::cpu {

/// One sweep on the calling thread, vectorized over the nodes with `unit`.
SweepResult sweep(const VectorUnit& unit, const Terms& terms, Task task);

}  // namespace yoke::pricing::cpu
