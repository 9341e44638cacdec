#pragma once

#include <chrono>
#include <thread>

namespace yoke::sparse {

/// Waits for another thread's task. Most waits are far shorter than waking from a sleep, so it
/// spins first. Then it offers its core to other threads, and at last it naps.
template <class Condition>
void poll_until(Condition holds) {
  constexpr int spins = 2000;
  constexpr int yields = 2000;
  for (int polls = 0; !holds(); ++polls) {
    if (polls >= spins + yields) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    } else if (polls >= spins) {
      std::this_thread::yield();
    } else {
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
  }
}

/// Calls `announce` even if `task` throws, so that no thread waits for it for ever.
template <class Task, class Announce>
void run_then(Task task, Announce announce) {
  try {
    task();
  } catch (...) {
    announce();
    throw;
  }
  announce();
}

}  // namespace yoke::sparse
