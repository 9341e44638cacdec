#pragma once

#include "core/arithmetic.hpp"

namespace yoke::hpl {

/// A block of [A | b] of order `n`, by the position of its first entry.
struct Origin {
  Index n = 0;
  Index row = 0;
  Index column = 0;
  double shift = 0;  ///< added to the diagonal of A
};

}  // namespace yoke::hpl
