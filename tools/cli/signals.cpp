#include "cli/signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <tuple>

namespace yoke::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// `timeout` and batch systems signal both a process and its group: that is still one request.
constexpr std::chrono::seconds one_request(1);

std::atomic<int> received = 0;
std::atomic<Clock::time_point> first_arrival = Clock::time_point::max();

extern "C" void note_signal(int number) {
  const Clock::time_point now = Clock::now();
  Clock::time_point first = Clock::time_point::max();
  received = number;
  if (first_arrival.compare_exchange_strong(first, now) || now - first < one_request) return;
  // The work has not stopped, so it is stuck where it cannot poll: in a driver, or in the BLAS.
  std::ignore = std::signal(number, SIG_DFL);
  std::ignore = std::raise(number);
}

}  // namespace

void catch_stop_signals() {
  // Without SA_RESTART, so that a read from an idle pipe is interrupted too.
  struct sigaction action{};
  action.sa_handler = note_signal;
  sigemptyset(&action.sa_mask);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // A file-size limit should fail the write, with a message, and not kill the program.
  action.sa_handler = SIG_IGN;
  sigaction(SIGXFSZ, &action, nullptr);
}

int stop_signal() {
  return received;
}

}  // namespace yoke::cli
