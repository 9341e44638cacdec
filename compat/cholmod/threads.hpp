#pragma once

#include "core/host_limits.hpp"
#include "core/parallel.hpp"

namespace yoke::cholmod {

/// The threads for a pass over `entries` entries. A small pass skips the slower system query.
inline int threads_for(Index entries) {
  return yoke::threads_for(entries, 2) == 1 ? 1 : default_thread_count();
}

}  // namespace yoke::cholmod
