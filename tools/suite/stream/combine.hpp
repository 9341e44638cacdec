#pragma once

#include "suite/harness.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::stream {

/// result = factor a + b, or factor a where b is null. The count is a multiple of 16.
template <class T>
struct Combination {
  T* result;
  T factor;
  const T* a;
  const T* b;
  Index count;
};

/// Combines arrays on the harness's device, through any of its queues.
template <class T>
class Combiner {
 public:
  explicit Combiner(Harness& harness);
  [[nodiscard]] const char* name() const { return program_ ? shared_kernel : simd_loops; }
  void operator()(device::Queue& queue, const Combination<T>& work) const;

 private:
  Harness& harness_;
  device::Program* program_ = nullptr;
};

/// An operand of 16 bits, so that a combination with a short factor is exact.
constexpr double operand(std::uint64_t stream, Index k) {
  return static_cast<double>(random_bits(stream, k) >> 48) / 256;
}

}  // namespace yoke::suite::stream
