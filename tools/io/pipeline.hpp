#pragma once

#include <functional>

#include "core/arithmetic.hpp"
#include "io/job.hpp"

namespace yoke::io {

/// The stages that each block of a stream passes through. A thread takes one block through all
/// three, and keeps it in the `slot` that is its own.
struct Stages {
  std::function<bool(int slot)> fetch;   ///< one at a time; false once there are no more blocks
  std::function<void(int slot)> work;    ///< in parallel
  std::function<void(int slot)> commit;  ///< one at a time, in the order fetched
};

/// Runs all blocks on up to `slots` threads, the caller's among them, and polls `job`. Of several
/// exceptions, that of the earliest block is thrown, so failures do not depend on timing either.
void run_pipeline(const Job& job, int slots, const Stages& stages);

/// Appends to `out` what `produce(range, bytes)` appends for each range of `grain` items among
/// `count`. The ranges are produced in parallel.
void append_in_parallel(const Job& job, std::string& out, Index count, Index grain,
                        const std::function<void(Range, std::string&)>& produce);

/// Avoids false sharing between threads.
inline constexpr std::size_t slot_alignment = 128;

}  // namespace yoke::io
