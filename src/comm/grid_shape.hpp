#pragma once

#include "core/arithmetic.hpp"

namespace yoke::comm {

/// P rows by Q columns of processes.
struct GridShape {
  int p = 1;
  int q = 1;

  [[nodiscard]] Index processes() const { return Index{p} * q; }
  bool operator==(const GridShape&) const = default;
};

}  // namespace yoke::comm
