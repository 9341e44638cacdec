#pragma once

#include "cli/invocation.hpp"

namespace yoke::cli {

/// Puts each rank's binding and ledger in the result, unless there is only one. Every rank calls
/// it.
void report_ranks(Invocation& invocation);

/// The lines that say on which device the work ran, or on which ranks.
std::string where_it_ran(Invocation& invocation);

}  // namespace yoke::cli
