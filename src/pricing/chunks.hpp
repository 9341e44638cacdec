#pragma once

#include "core/parallel.hpp"

namespace yoke::pricing {

/// Calls `body` for each index below `count`, where a call takes about 100 ns.
template <class Body>
void for_each_contract(Index count, int threads, Body body) {
  constexpr Index grain = 256;
  for_each_task(ceil_div(count, grain), threads, [&](Index chunk, int) {
    for (Index k = chunk * grain; k < std::min(count, (chunk + 1) * grain); ++k) body(k);
  });
}

}  // namespace yoke::pricing
