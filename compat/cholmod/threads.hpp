#pragma once

#include "core/host_limits.hpp"
#include "core/parallel.hpp"

namespace yoke::cholmod {

/// For a pass over so many entries. Asking the system takes longer than a small pass does.
inline int threads_for(Index entries) {
  return yoke::threads_for(entries, 2) == 1 ? 1 : default_thread_count();
}

}  // namespace yoke::cholmod
