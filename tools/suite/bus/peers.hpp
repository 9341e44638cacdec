#pragma once

#include "suite/harness.hpp"

namespace yoke::suite {

/// Copies from this GPU to each other one. In a smoke run a lone GPU stands in for its peer.
void run_peer_copies(Harness& harness);

}  // namespace yoke::suite
