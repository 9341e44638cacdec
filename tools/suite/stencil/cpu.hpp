#pragma once

#include "core/arithmetic.hpp"

namespace yoke::suite::stencil {

inline constexpr double centre_weight = 0.25;
inline constexpr double edge_weight = 0.15;
inline constexpr double corner_weight = 0.05;

/// Writes n cells, and zeros up to a multiple of 16 at most. Rows are aligned to 64 bytes, and a
/// vector beyond either end may be read.
template <class T>
void sweep_row(const T* row, T* result, Index n, Index pitch, bool bypasses_cache);

}  // namespace yoke::suite::stencil
