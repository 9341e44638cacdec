#pragma once

// One device's burn in a process of its own, and the lines by which the parent follows it.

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

/// Follows the parent's orders. A failure of the device is told to it, and not thrown.
void burn_for(Parent& parent);

/// Takes in one of the child's lines.
void add_line(burn::History& history, const std::string& line);

}  // namespace yoke::cli
