#pragma once

#include "fft/cpu/kernels.hpp"
#include "fft/cpu/program.hpp"

namespace yoke::fft::cpu {

/// What every part of a plan is made with.
template <class T>
struct Setting {
  const Kernels<T>* kernels = nullptr;
  /// Longer lines are cut into blocks that fit the cache.
  Index longest_unblocked = 0;
  int threads = 1;
  int sign = -1;  ///< of the exponent
  double scale = 1;
  bool in_place = false;  ///< the output may be the input

  [[nodiscard]] Setting with_threads(int count) const { return with(&Setting::threads, count); }
  [[nodiscard]] Setting with_sign(int other) const { return with(&Setting::sign, other); }
  [[nodiscard]] Setting with_scale(double other) const { return with(&Setting::scale, other); }
  [[nodiscard]] Setting on_one_array() const { return with(&Setting::in_place, true); }
  [[nodiscard]] Setting on_two_arrays() const { return with(&Setting::in_place, false); }

 private:
  template <class Value>
  [[nodiscard]] Setting with(Value Setting::* field, Value value) const {
    Setting changed = *this;
    changed.*field = value;
    return changed;
  }
};

/// How many lines of `size` complex numbers pass through a chain of programs together: enough for
/// each to have some work and, if they are short, to fill a vector; few enough to stay in the
/// cache.
template <class T>
Index chunk_for(const Setting<T>& setting, Index size) {
  const Index lines = std::max<Index>(1, Index{1024} * 8 / Index{sizeof(T)} / size);
  return size < 256 ? round_up(lines, setting.kernels->width) : lines;
}

// Each of these plans a transform along `axes` for the whole of `batch`.

template <class T>
Program<T> plan_complex(const Setting<T>& setting, Dimensions axes, const Dimensions& batch);

/// For a length that has a prime factor above `largest_prime_radix`.
template <class T>
Program<T> plan_rough(const Setting<T>& setting, Dimension axis, const Dimensions& batch);

/// Forward if the sign is negative.
template <class T>
Program<T> plan_real(const Setting<T>& setting, const Dimensions& axes, const Dimensions& batch);

template <class T>
Program<T> plan_trigonometric(const Setting<T>& setting, Trigonometric kind, Dimensions axes,
                              const Dimensions& batch);

template <class T>
Program<T> plan_convolution(const Setting<T>& setting, const Dimensions& axes,
                            const Dimensions& batch, bool is_real);

}  // namespace yoke::fft::cpu
