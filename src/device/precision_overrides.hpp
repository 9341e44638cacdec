#pragma once

// Environment variables that make cuBLAS emulate FP64 or FP32, or round floats to TF32. yoke's
// results and rates are those of the precision that it states, whatever these say.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

namespace yoke::device {

inline constexpr std::array precision_overrides{
    "CUBLAS_EMULATE_DOUBLE_PRECISION", "CUBLAS_EMULATE_SINGLE_PRECISION", "NVIDIA_TF32_OVERRIDE"};

inline bool has_precision_override() {
  // NOLINTNEXTLINE(modernize-use-ranges): CUDA sources, in C++17, include this
  return std::any_of(precision_overrides.begin(), precision_overrides.end(), [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && std::string_view(value) != "0";
  });
}

/// For a program, before it starts threads. The library must leave the environment alone, and so
/// falls back on a mode of cuBLAS that is about an eighth slower.
inline void remove_precision_overrides() {
  for (const char* name : precision_overrides) unsetenv(name);
}

}  // namespace yoke::device
