#pragma once

#include <span>

#include "comm/group.hpp"
#include "flags.hpp"

namespace yoke::cli {

/// Returns if the job has the ranks that the flags ask for. A process that no launcher started is
/// replaced by the `mpirun` on the PATH, which runs this program again with the same `arguments`.
/// Throws `InputError` and `ResourceError`.
void launch_if_needed(const DriverFlags& flags, std::span<char*> arguments, int ranks);

/// How many earlier ranks are on this one's node.
int place_on_node(const comm::Group& ranks);

}  // namespace yoke::cli
