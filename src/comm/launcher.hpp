#pragma once

#include <memory>
#include <string>

#include "comm/transport.hpp"

namespace yoke::comm {

/// What started this process, as its environment tells.
struct Launcher {
  std::string name;  ///< empty if nothing did
  int rank = 0;
  int size = 1;

  static Launcher detect();
};

/// Loads the module `mpi`. Throws `ResourceError`.
TransportModule& mpi_module();

/// Starts MPI. Throws `ResourceError` if there is none, or if it does not know the launcher and so
/// takes each process for a job of its own.
std::unique_ptr<Transport> start_mpi(const Launcher& launcher);

}  // namespace yoke::comm
