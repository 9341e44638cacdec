#pragma once

// One device's burn in a process of its own, and the messages that it sends to the parent.

#include <string>

#include "burn/burner.hpp"
#include "burn/history.hpp"
#include "cli/parent.hpp"

namespace yoke::cli {

struct BurnOrders {
  std::string device;
  int threads = 0;
  std::size_t memory_limit = 0;
  burn::Settings settings;

  [[nodiscard]] std::string text() const;
};

/// Runs the burn that the parent asked for. A device failure is sent to the parent, not thrown.
void burn_for(Parent& parent);

/// Adds one of the child's messages to `history`.
void add_line(burn::History& history, const std::string& line);

}  // namespace yoke::cli
