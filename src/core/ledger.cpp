#include "core/ledger.hpp"

#include <algorithm>

namespace yoke {

Ledger::Line Ledger::line_of(const Step& step) {
  const auto line = std::ranges::find_if(steps_, [&](const Step& known) {
    return known.name == step.name && known.device == step.device;
  });
  const auto number = static_cast<std::size_t>(line - steps_.begin());
  if (line == steps_.end()) steps_.push_back({.name = step.name, .device = step.device});
  return {number, clearings_};
}

}  // namespace yoke
