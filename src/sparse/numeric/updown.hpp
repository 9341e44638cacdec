#pragma once

// Updates and downdates. They change the factor's pattern, which an engine's plan cannot follow, so
// they work on a simplicial copy of the factor.

#include <functional>

#include "sparse/numeric/simplicial.hpp"

namespace yoke::sparse {

/// M + sign W W', where W is on the host and has its rows in the caller's numbering.
template <class T>
struct Modification {
  const Pattern& pattern;
  const T* values;
  double sign;
};

/// Changes the factor, and then tells `verify` whether a pivot is suspect. Throws `Breakdown` if a
/// pivot fails. After any exception, one from `verify` too, the factor is as it was.
template <class T>
void modify(SimplicialFactor<T>& factor, const Modification<T>& change, bool ldl,
            const std::function<void(bool)>& verify);

}  // namespace yoke::sparse
