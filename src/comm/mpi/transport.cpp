// The module `mpi`.

#include "comm/transport.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "comm/mpi/channel.hpp"

namespace yoke::comm::mpi {
namespace {

/// A whole job, for which it starts and ends MPI.
class Mpi final : public Channel {
 public:
  Mpi() {
    int support = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &support), "start");
    if (support < MPI_THREAD_SERIALIZED) {
      throw ResourceError("this MPI was built without threads; yoke needs MPI_THREAD_SERIALIZED");
    }
    open(MPI_COMM_WORLD);
  }

  void finalize() override {
    Channel::finalize();
    check(MPI_Finalize(), "end");
  }

  void end(int exit_status, bool all_ranks) override {
    if (all_ranks) MPI_Abort(MPI_COMM_WORLD, exit_status);
    std::_Exit(exit_status);
  }
};

class Module final : public TransportModule {
 public:
  std::string library() override {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string whole = text.data();
    std::string name = whole.substr(0, whole.find_first_of(",\n"));
    std::ranges::replace(name, '\t', ' ');  // MPICH's
    return name;
  }

  std::unique_ptr<Transport> start() override {
    // An MPI's plug-ins look for its symbols among the global ones.
    Dl_info found{};
    if (dladdr(dlsym(RTLD_DEFAULT, "MPI_Init_thread"), &found) != 0) {
      dlopen(found.dli_fname, RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD);
    }
    return std::make_unique<Mpi>();
  }
};

}  // namespace
}  // namespace yoke::comm::mpi

extern "C" YOKE_API yoke::comm::TransportModule* yoke_transport_v1() {
  static yoke::comm::mpi::Module module;
  return &module;
}
