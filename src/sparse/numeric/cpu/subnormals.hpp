#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace yoke::sparse {

/// While one is enabled, its thread takes subnormal numbers as zeros. Fill often decays below a
/// float's range, and an x86 CPU may take a hundred times as long over each such result.
class FlushedSubnormals {
 public:
#ifdef __SSE2__
  explicit FlushedSubnormals(bool enables)
      : is_enabled_(enables), saved_(enables ? _mm_getcsr() : 0) {
    constexpr unsigned in_results_and_operands = 0x8040;
    if (is_enabled_) _mm_setcsr(saved_ | in_results_and_operands);
  }
  ~FlushedSubnormals() {
    if (is_enabled_) _mm_setcsr(saved_);
  }
  FlushedSubnormals(const FlushedSubnormals&) = delete;
  FlushedSubnormals& operator=(const FlushedSubnormals&) = delete;

 private:
  bool is_enabled_;
  unsigned saved_;
#else
  explicit FlushedSubnormals(bool /*enables*/) {}
#endif
};

}  // namespace yoke::sparse
