#include "comm/polling.hpp"

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

#include "core/stopwatch.hpp"

namespace yoke::comm {

std::vector<Range> pieces_of(std::size_t bytes, std::size_t longest) {
  constexpr std::size_t few_fragments = std::size_t{64} << 10;
  std::vector<Range> pieces;
  for (std::size_t begin = 0, end = 0; begin < bytes; begin = end) {
    end = begin == 0 && bytes > few_fragments ? 1 : std::min(begin + longest, bytes);
    pieces.push_back({static_cast<Index>(begin), static_cast<Index>(end)});
  }
  return pieces;
}

void Requests::add(int partner, RequestPtr request) {
  entries_.push_back({partner, std::move(request)});
}

void Requests::add_receive(int partner, RequestPtr request) {
  entries_.push_back({partner, std::move(request), true});
}

bool Requests::are_done() const {
  return std::ranges::all_of(entries_, [](const Entry& entry) { return entry.request->done(); });
}

bool Requests::may_be_moving() const {
  std::set<int> senders;
  std::set<int> absent;
  for (const auto& [partner, request, is_receive] : entries_) {
    if (is_receive && senders.insert(partner).second && !request->done()) absent.insert(partner);
  }
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return !absent.contains(entry.partner) && !entry.request->done();
  });
}

void Requests::withdraw() const {
  for (const Entry& entry : entries_) entry.request->withdraw();
}

void poll_until(const std::function<bool()>& done, const std::function<bool()>& is_urgent) {
  constexpr double urgent_pause = 100e-6;  // for about a GB/s of fragments
  constexpr double longest_pause = 500e-6;
  for (Stopwatch idle;;) {
    const Stopwatch poll;
    if (done()) return;
    if (poll.seconds() > 50e-6) idle = {};  // it has moved data, and more is likely to follow
    if (idle.seconds() < 10e-6) continue;   // a short message takes less than a system call
    if (idle.seconds() < 400e-6) {
      std::this_thread::yield();
      continue;
    }
    double pause = std::min(idle.seconds() / 8, longest_pause);
    if (pause > urgent_pause && is_urgent && is_urgent()) pause = urgent_pause;
    std::this_thread::sleep_for(std::chrono::duration<double>(pause));
  }
}

}  // namespace yoke::comm
