// The module `mpi-borrowed`.

#include "comm/borrowed_mpi.hpp"

#include "comm/mpi/channel.hpp"

namespace yoke::comm::mpi {
namespace {

/// MPI would end the program for any of these.
MPI_Comm checked_communicator(int handle) {
  int has_started = 0;
  int has_ended = 0;
  check(MPI_Initialized(&has_started), "tell its state");
  check(MPI_Finalized(&has_ended), "tell its state");
  if (has_started == 0 || has_ended != 0) {
    throw InputError("MPI is not running; call this between MPI_Init and MPI_Finalize");
  }
  MPI_Comm communicator = MPI_Comm_f2c(handle);
  if (communicator == MPI_COMM_NULL || communicator == MPI_Comm{}) {
    throw InputError("the communicator is null or unknown; give what MPI_Comm_c2f returns");
  }
  int has_two_groups = 0;
  check(MPI_Comm_test_inter(communicator, &has_two_groups), "examine the communicator");
  if (has_two_groups != 0) throw InputError("the communicator must not be an intercommunicator");
  return communicator;
}

class BorrowedChannel final : public Channel {
 public:
  explicit BorrowedChannel(MPI_Comm callers) {
    check(MPI_Comm_dup(callers, &duplicate_), "duplicate the communicator");
    open(duplicate_);
  }
  ~BorrowedChannel() override { MPI_Comm_free(&duplicate_); }
  BorrowedChannel(const BorrowedChannel&) = delete;
  BorrowedChannel& operator=(const BorrowedChannel&) = delete;

  void end(int /*exit_status*/, bool /*all_ranks*/) override {
    throw ResourceError("another rank has given up");
  }

 private:
  MPI_Comm duplicate_ = MPI_COMM_NULL;
};

class Module final : public BorrowedMpiModule {
 public:
  std::unique_ptr<Transport> join(int communicator) override {
    return std::make_unique<BorrowedChannel>(checked_communicator(communicator));
  }
};

}  // namespace
}  // namespace yoke::comm::mpi

extern "C" YOKE_API yoke::comm::BorrowedMpiModule* yoke_borrowed_transport_v1() {
  static yoke::comm::mpi::Module module;
  return &module;
}
