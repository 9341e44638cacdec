#pragma once

#include <cstdint>

#include "sparse/transpose/gpu/pass.hpp"

namespace yoke::transpose::cuda {

struct NoValue {};

/// A value of 16 bytes need only be aligned to 8.
struct TwoWords {
  std::uint64_t halves[2];
};

/// Calls `body` with a value of a type that has the size of these.
template <class Body>
__device__ __forceinline__ void with_value_type(gpu::Field values, Body body) {
  switch (values.bytes) {
    case 0:
      return body(NoValue{});
    case 1:
      return body(std::uint8_t{});
    case 2:
      return body(std::uint16_t{});
    case 4:
      return body(std::uint32_t{});
    case 8:
      return body(std::uint64_t{});
    default:
      return body(TwoWords{});
  }
}

}  // namespace yoke::transpose::cuda
