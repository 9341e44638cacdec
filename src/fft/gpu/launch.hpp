#pragma once

// What a pass asks of a multiprocessor.

#include "core/arithmetic.hpp"
#include "fft/gpu/pass.hpp"

namespace yoke::fft::gpu {

/// The threads that the registers of a multiprocessor hold, if each has room for about two
/// butterflies of a radix.
constexpr int max_threads(int radix, Index real_bytes) {
  const int threads = radix <= 16 ? 1024 : (radix <= 21 ? 768 : (radix <= 25 ? 640 : 512));
  return real_bytes == 4 ? threads : static_cast<int>(round_up(threads / 2, 128));
}

/// The kernel that takes any pass has more to keep.
constexpr int max_general_threads(Index real_bytes) {
  return max_threads(16, real_bytes);
}

struct Pass {
  PassForm form;
  int real_bytes = 8;
  int shared_bytes = 0;
  int chip_bytes = 0;
  int resident_blocks = 1;  ///< on one multiprocessor
  bool has_own_kernel = false;

  [[nodiscard]] constexpr Index blocks(const PassData& data) const {
    return ceil_div(data.lines, form.tile_lines);
  }
};

}  // namespace yoke::fft::gpu
