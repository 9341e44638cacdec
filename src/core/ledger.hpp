#pragma once

#include <cstddef>
#include <vector>

#include "yoke/context.hpp"

namespace yoke {

/// The record of what ran where: a line for each step and device, in order of first appearance.
class Ledger {
 public:
  /// Valid until the ledger is cleared.
  struct Line {
    std::size_t number = 0;
    std::size_t clearings = 0;
  };

  /// Finds the line of a step, or opens it with nothing counted.
  Line line_of(const Step& step);
  [[nodiscard]] bool has(Line line) const { return line.clearings == clearings_; }

  void add(const Step& step) { add(line_of(step), step); }
  void add(Line line, const Step& step) {
    Step& total = steps_[line.number];
    total.calls += step.calls;
    total.seconds += step.seconds;
    total.flops += step.flops;
    total.bytes += step.bytes;
  }

  void clear() {
    steps_.clear();
    ++clearings_;
  }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
  std::size_t clearings_ = 1;
};

}  // namespace yoke
