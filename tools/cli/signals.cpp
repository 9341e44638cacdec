#include "cli/signals.hpp"

#include <sys/time.h>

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

extern "C" void interrupt_only(int /*number*/) {}

/// Without SA_RESTART, so that a call that waits for a pipe is interrupted.
void handle_signal(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  sigemptyset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

/// One signal does not end a blocked write: that returns what it has written so far, and the next
/// write blocks again. So from now on each call that waits is interrupted.
void keep_interrupting() {
  constexpr timeval period{.tv_sec = 0, .tv_usec = 250'000};
  constexpr itimerval timer{.it_interval = period, .it_value = period};
  handle_signal(SIGALRM, interrupt_only);
  setitimer(ITIMER_REAL, &timer, nullptr);
}

extern "C" void note_signal(int number) {
  const Clock::time_point now = Clock::now();
  Clock::time_point first = Clock::time_point::max();
  received = number;
  if (first_arrival.compare_exchange_strong(first, now)) return keep_interrupting();
  if (now - first < one_request) return;
  // The work has not stopped, so it is stuck where it cannot poll, as in a driver.
  std::ignore = std::signal(number, SIG_DFL);
  std::ignore = std::raise(number);
}

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM}) handle_signal(number, note_signal);
  // A file-size limit should fail the write, with a message, and not kill the program.
  handle_signal(SIGXFSZ, SIG_IGN);
}

int stop_signal() {
  return received;
}

}  // namespace yoke::cli
