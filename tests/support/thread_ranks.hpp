#pragma once

#include <functional>
#include <vector>

#include "comm/group.hpp"

namespace yoke::test {

/// How a rank ended.
struct Ending {
  int exit_status = 0;
  std::string message;  ///< what it threw, or its complaint
  bool aborted = false;
};

/// Runs a job whose ranks are threads, and which ends as a program's does: an `InputError` with
/// status 2, and any other with 3.
///
/// Its transport is no kinder than MPI may be. A send is not done until its receive is posted, and
/// messages are by default so short that most are split.
std::vector<Ending> run_ranks(int size, const std::function<void(comm::World&)>& body,
                              double time_limit = 120, std::size_t longest_message = 4096);

/// The same, where every rank must succeed.
void on_ranks(int size, const std::function<void(const comm::Group&)>& body);

}  // namespace yoke::test
