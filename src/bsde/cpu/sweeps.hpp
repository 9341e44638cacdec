#pragma once

#include "bsde/book/terms.hpp"
#include "bsde/cpu/vector_unit.hpp"

namespace yoke::bsde::cpu {

/// One sweep on the calling thread, with the lanes of `unit` sharing out its nodes.
SweepResult sweep(const VectorUnit& unit, const Terms& terms, Task task);

}  // namespace yoke::bsde::cpu
