#pragma once

// Use of the caller's own MPI, which the library must neither finalize nor abort.

#include <functional>
#include <memory>

#include "comm/group.hpp"

namespace yoke::comm {

/// What the module `mpi-borrowed` provides.
class BorrowedMpiModule {
 public:
  static constexpr const char* entry = "yoke_borrowed_transport_v1";

  virtual ~BorrowedMpiModule() = default;

  /// On a duplicate of the communicator with this Fortran handle. Throws `InputError`.
  [[nodiscard]] virtual std::unique_ptr<Transport> join(int communicator) = 0;
};

/// The ranks of the caller's communicator, which all call this. They have no time limit and do not
/// `leave`, so a step that can fail must be run by `all_or_none`.
World visit(int communicator);

/// Runs `step`, which passes no messages. If it throws on any rank, this throws on all: there what
/// it threw, and elsewhere an error of the kind of the first such rank's, which names that rank.
void all_or_none(const Group& ranks, const std::function<void()>& step);

}  // namespace yoke::comm
