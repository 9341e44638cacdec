#pragma once

#include <string>

#include "comm/launcher.hpp"
#include "yoke/error.hpp"

namespace yoke::test {

/// Why `mpirun` cannot start this build's programs; empty if it can.
inline std::string why_no_mpi() {
  try {
    const std::string library = comm::mpi_module().library();
    return library.starts_with("Open MPI") ? ""
                                           : "these tests use Open MPI's options, not " + library;
  } catch (const ResourceError& error) {
    return error.what();
  }
}

/// The start of a shell command. Its ranks talk through shared memory and loopback alone.
inline std::string mpirun(int ranks) {
  return "mpirun --allow-run-as-root --oversubscribe --bind-to none --quiet --mca plm isolated "
         "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo "
         "--mca odls_base_sigkill_timeout 0 -np " +
         std::to_string(ranks) + ' ';
}

}  // namespace yoke::test
