#pragma once

// How a rank waits for messages on a core that it shares with its own computing.
//
// Each time that it wakes to poll costs the computing some 10 µs, so it should poll seldom. But
// where one process may not read another's memory, MPI moves only a few fragments of a message for
// each poll, so then it must poll often. The first piece of a message is short, and tells the two
// apart: until that has come, its sender is still busy with something else.

#include <functional>
#include <vector>

#include "comm/transport.hpp"
#include "core/arithmetic.hpp"

namespace yoke::comm {

/// The pieces in which a message of so many bytes travels, none of them longer than `longest`.
std::vector<Range> pieces_of(std::size_t bytes, std::size_t longest);

/// The pieces that one exchange has under way.
class Requests {
 public:
  void add(int partner, RequestPtr request);
  void add_receive(int partner, RequestPtr request);

  [[nodiscard]] bool are_done() const;

  /// False while all that is unfinished is with partners whose first piece has yet to come.
  [[nodiscard]] bool may_be_moving() const;

  void withdraw() const;

 private:
  struct Entry {
    int partner;
    RequestPtr request;
    bool is_receive = false;
  };

  std::vector<Entry> entries_;
};

/// Polls at once at first, and then ever more seldom, so that a wait ends at most an eighth late.
/// The pauses stay short while `is_urgent`, if given, says so.
void poll_until(const std::function<bool()>& done, const std::function<bool()>& is_urgent = {});

}  // namespace yoke::comm
