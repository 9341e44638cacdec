#pragma once

#include <functional>

#include "yoke/pricing.hpp"

namespace yoke::bench {

struct QuantLibEngine {
  enum class Kind { formula, qdfp_fast, qdfp_accurate, qdfp_precise, finite_differences };

  Kind kind = Kind::formula;
  int steps = 0;
  int nodes = 0;
  int damping_steps = 0;
  /// The engine's own grid ends too high for a put with large dividends, which costs up to 2e-3.
  bool is_wide = false;
};

/// A call or a put under one rate, whose times are whole days. Its objects are built once, and each
/// call of the result prices it anew.
std::function<double()> quantlib_option(const Contract& contract, const QuantLibEngine& engine);

const char* quantlib_version();

}  // namespace yoke::bench
