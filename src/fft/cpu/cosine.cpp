// Cosine transforms by Makhoul's method. With the even samples first and the odd ones after them in
// reverse, the real transform V of the same length gives X[k] - i X[n - k] = 2 V[k] exp(-pi i k / 2
// n).

#include <numbers>

#include "fft/cpu/planner.hpp"
#include "fft/cpu/table.hpp"

namespace yoke::fft::cpu {
namespace {

constexpr Index folded(Index j, Index n) {
  return j % 2 == 0 ? j / 2 : n - 1 - j / 2;
}

/// exp(sign pi i k / 2 n) for each bin k, but `first` for bin 0.
template <class T>
Table<Root<T>> shifts_of(Index n, int sign, double first) {
  const Roots roots(4 * n, sign);
  Table<Root<T>> shifts(half_spectrum(n));
  shifts[0] = {static_cast<T>(first), 0};
  for (Index k = 1; k < half_spectrum(n); ++k) shifts[k] = roots.power<T>(k);
  return shifts;
}

template <class T>
Program<T> plan_type_2(const Setting<T>& setting, Dimension axis, Dimension lines,
                       bool orthogonal) {
  const auto [n, from, to] = axis;
  const auto fold = [n = n, from = from](const T* in, T* row, Range range, Frame<T>) {
    for (Index j = range.begin; j < range.end; ++j) row[folded(j, n)] = in[j * from];
  };
  const auto shifts = shifts_of<T>(n, -1, orthogonal ? std::numbers::sqrt2 / 2 : 1);
  const auto shift = [shifts, n = n, to = to](const T* row, T* out, Range range, Frame<T>) {
    for (Index k = range.begin; k < range.end; ++k) {
      const auto [cosine, sine] = shifts[k];
      if (k > 0) out[(n - k) * to] = -(row[2 * k] * sine + row[2 * k + 1] * cosine);
      out[k * to] = row[2 * k] * cosine - row[2 * k + 1] * sine;
    }
  };
  const Index pitch = whole_lines(n + 2);
  return through(
      lines.length * pitch,
      then(along_lines<T>({lines.length, lines.input_stride, pitch}, n, setting.threads, fold),
           plan_real(setting.with_scale(2 * setting.scale).on_one_array(), {{n, 1, 2}},
                     {{lines.length, pitch, pitch}})),
      along_lines<T>({lines.length, pitch, lines.output_stride}, half_spectrum(n), setting.threads,
                     shift));
}

template <class T>
Program<T> plan_type_3(const Setting<T>& setting, Dimension axis, Dimension lines,
                       bool orthogonal) {
  const auto [n, from, to] = axis;
  const auto shifts = shifts_of<T>(n, 1, orthogonal ? std::numbers::sqrt2 : 1);
  const auto shift = [shifts, n = n, from = from](const T* in, T* row, Range range, Frame<T>) {
    for (Index k = range.begin; k < range.end; ++k) {
      const auto [cosine, sine] = shifts[k];
      const T low = in[k * from];
      const T high = k > 0 ? in[(n - k) * from] : 0;
      row[2 * k] = low * cosine + high * sine;
      row[2 * k + 1] = low * sine - high * cosine;
    }
  };
  const auto unfold = [n = n, to = to](const T* row, T* out, Range range, Frame<T>) {
    for (Index j = range.begin; j < range.end; ++j) out[j * to] = row[folded(j, n)];
  };
  const Index pitch = whole_lines(n + 2);
  return through(
      lines.length * pitch,
      then(along_lines<T>({lines.length, lines.input_stride, pitch}, half_spectrum(n),
                          setting.threads, shift),
           plan_real(setting.on_one_array(), {{n, 2, 1}}, {{lines.length, pitch, pitch}})),
      along_lines<T>({lines.length, pitch, lines.output_stride}, n, setting.threads, unfold));
}

}  // namespace

template <class T>
Program<T> plan_cosine(const Setting<T>& setting, Dimensions axes, const Dimensions& batch,
                       bool orthogonal) {
  const Dimension axis = axes.back();
  axes.pop_back();
  const Index size = half_spectrum(axis.length);
  Program<T> first =
      over_batch<T>(joined(axes, batch), size, chunk_for(setting, size), setting.threads,
                    [&](Dimension lines, int threads) {
                      const auto plan = setting.sign < 0 ? plan_type_2<T> : plan_type_3<T>;
                      return plan(setting.with_threads(threads), axis, lines, orthogonal);
                    });
  if (axes.empty()) return first;
  return then(std::move(first), plan_cosine(setting.with_scale(1), on_output(axes),
                                            on_output(joined(batch, {axis})), orthogonal));
}

template Program<float> plan_cosine(const Setting<float>&, Dimensions, const Dimensions&, bool);
template Program<double> plan_cosine(const Setting<double>&, Dimensions, const Dimensions&, bool);

}  // namespace yoke::fft::cpu
