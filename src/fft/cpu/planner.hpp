#pragma once

#include "fft/cpu/batch.hpp"
#include "fft/cpu/kernels.hpp"

namespace yoke::fft::cpu {

/// What every part of a plan is made with.
template <class T>
struct Setting {
  const Kernels<T>* kernels = nullptr;
  /// Longer lines take two passes over memory, in tasks that fit the cache.
  Index longest_unblocked = 0;
  int threads = 1;
  int sign = -1;  ///< of the exponent
  double scale = 1;
  bool in_place = false;  ///< the output may be the input

  [[nodiscard]] Index width() const { return kernels->simd.width; }

  /// One with this sign and scale, on whole vectors.
  [[nodiscard]] Pass<T> pass() const {
    return {.turn = {static_cast<T>(-sign), static_cast<T>(sign)},
            .scale = static_cast<T>(scale),
            .lanes = static_cast<int>(width())};
  }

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
  const Index lines = std::max<Index>(1, 8192 / Index{sizeof(T)} / size);
  return size < 256 ? round_up(lines, setting.width()) : lines;
}

/// How many contiguous lines of length n are a task, as a multiple of `chunk`. Long tasks prefetch
/// further ahead, but threads need short ones to finish together.
template <class T>
Index task_length(const Setting<T>& setting, const Dimensions& batch, Index n, Index chunk) {
  if (setting.threads == 1) return round_up(ceil_div(4096, n), chunk);
  const Index lines =
      std::min(ceil_div(2048, n), ceil_div(volume(batch), Index{2} * setting.threads));
  return round_up(lines, chunk);
}

/// `over_batch` for chunks so small that a thread should take several at a time.
template <class T, class Make>
Program<T> in_cached_chunks(const Setting<T>& setting, const Dimensions& batch, Dimension axis,
                            Index chunk, Make make) {
  const Chunking task{task_length(setting, batch, axis.length, chunk)};
  return over_batch<T>(batch, {axis}, task, setting.threads, [&](Dimension of_task, int threads) {
    return over_batch<T>({of_task}, {axis}, {chunk}, threads, make);
  });
}

// Each of these plans a transform along `axes` for the whole of `batch`.

template <class T>
Program<T> plan_complex(const Setting<T>& setting, Dimensions axes, const Dimensions& batch);

/// With neighbouring lines side by side in the vectors.
template <class T>
Program<T> plan_columns(const Setting<T>& setting, Dimension axis, const Dimensions& batch);

/// By the four-step method with `n1` rows, for contiguous lines that fit the cache.
template <class T>
Program<T> plan_short_lines(const Setting<T>& setting, Index n, Index n1, const Dimensions& batch);

/// The same for one line of any length and stride, which the threads share.
template <class T>
Program<T> plan_long_line(const Setting<T>& setting, Dimension axis, Index n1);

/// As a convolution, for a length that has a large prime factor.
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
