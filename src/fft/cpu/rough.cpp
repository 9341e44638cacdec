// Lengths with a large prime factor, as cyclic convolutions of a smooth length.

#include <algorithm>
#include <cstring>

#include "fft/cpu/lengths.hpp"
#include "fft/cpu/planner.hpp"
#include "fft/cpu/table.hpp"

namespace yoke::fft::cpu {
namespace {

template <class T>
void copy_complex(const T* from, T* to) {
  std::memcpy(to, from, 2 * sizeof(T));
}

/// Replaces `m` complex numbers by their transform, scaled for the convolution that follows.
template <class T>
void make_spectrum(const Setting<T>& setting, const Table<T>& filter, Index m) {
  const Program<T> forward = plan_complex(
      setting.with_sign(-1).with_scale(setting.scale / static_cast<double>(m)).on_one_array(),
      {{m, 2, 2}}, {});
  const Table<T> scratch(forward.scratch);
  forward.run(filter.data(), filter.data(), {scratch.data()});
}

/// In the scratch: `load`, a transform of length m, `multiply`, the transform back, and `store`.
template <class T>
Program<T> convolve_between(const Setting<T>& setting, Index m, Dimension rows, Program<T> load,
                            Program<T> multiply, Program<T> store) {
  const auto transform = [&](int sign) {
    return plan_complex(setting.with_sign(sign).with_scale(1).on_one_array(), {{m, 2, 2}}, {rows});
  };
  return through(
      rows.length * rows.output_stride,
      then(then(std::move(load), transform(-1)), then(std::move(multiply), transform(1))),
      std::move(store));
}

/// Rader's method for a prime n with the generator g: X[g^-k] = x[0] + sum of x[g^j] w^(g^(j - k)).
/// A row of the scratch has those n - 1 terms, and then x[0], which becomes X[0].
template <class T>
Program<T> plan_rader(const Setting<T>& setting, Dimension axis, const Dimensions& batch) {
  const Index n = axis.length;
  const Index m = n - 1;
  const Table<std::int32_t> powers(n);  // g^j, up to g^m = 1
  const Index g = primitive_root(n);
  for (Index j = 0, power = 1; j < n; ++j, power = power * g % n) {
    powers[j] = static_cast<std::int32_t>(power);
  }
  const Roots roots(n, setting.sign);
  const Table<T> spectrum(2 * m);
  for (Index j = 0; j < m; ++j) roots.write(powers[m - j], &spectrum[2 * j]);
  make_spectrum(setting, spectrum, m);

  const auto load = [=](const T* in, T* row, Range range, Frame<T>) {
    const std::int32_t* const order = powers.data();
    const Index step = axis.input_stride;
    for (Index j = range.begin; j < range.end; ++j) copy_complex(in + order[j] * step, row + 2 * j);
    if (range.begin == 0) copy_complex(in, row + 2 * m);
  };
  const auto multiply = [=, kernels = setting.kernels, scale = static_cast<T>(setting.scale)](
                            const T*, T* row, Range range, Frame<T>) {
    T* const run = row + 2 * range.begin;
    const T sum[] = {run[0], run[1]};
    kernels->multiply(run, &spectrum[2 * range.begin], run, range.size());
    for (Index part = 0; part < 2 && range.begin == 0; ++part) {
      row[part] += scale * row[2 * m + part];  // which adds x[0] to every result
      row[2 * m + part] = scale * (row[2 * m + part] + sum[part]);
    }
  };
  const auto store = [=](const T* row, T* out, Range range, Frame<T>) {
    const std::int32_t* const order = powers.data() + m;
    const Index step = axis.output_stride;
    for (Index k = range.begin; k < range.end; ++k)
      copy_complex(row + 2 * k, out + order[-k] * step);
    if (range.begin == 0) copy_complex(row + 2 * m, out);
  };

  const Index pitch = whole_lines(2 * n);
  return over_batch<T>(
      batch, {axis}, {chunk_for(setting, n)}, setting.threads, [&](Dimension lines, int threads) {
        const Dimension rows{lines.length, pitch, pitch};
        return convolve_between(
            setting.with_threads(threads), m, rows,
            along_lines<T>({lines.length, lines.input_stride, pitch}, m, threads, load),
            along_lines<T>(rows, m, threads, multiply),
            along_lines<T>({lines.length, pitch, lines.output_stride}, m, threads, store));
      });
}

/// exp(sign pi i j^2 / n) for each j below n.
template <class T>
Table<T> chirp_of(Index n, int sign) {
  const Roots roots(2 * n, sign);
  Table<T> chirp(2 * n);
  for (Index j = 0, square = 0; j < n; square = (square + 2 * j++ + 1) % (2 * n)) {
    roots.write(square, &chirp[2 * j]);
  }
  return chirp;
}

/// Bluestein's method: as 2 j k = j^2 + k^2 - (k - j)^2, X[k] = c[k] sum of x[j] c[j] conj(c[k -
/// j]) with the chirp c. Zeros make that convolution a cyclic one of any length from 2 n - 1 on.
template <class T>
Program<T> plan_bluestein(const Setting<T>& setting, Dimension axis, const Dimensions& batch) {
  const Index n = axis.length;
  const Index m = CostModel(setting.kernels->simd).padded_length(2 * n - 1);
  const Table<T> chirp = chirp_of<T>(n, setting.sign);
  const Table<T> spectrum(2 * m);
  for (Index j = 0; j < n; ++j) {
    spectrum[2 * j] = spectrum[2 * ((m - j) % m)] = chirp[2 * j];
    spectrum[2 * j + 1] = spectrum[2 * ((m - j) % m) + 1] = -chirp[2 * j + 1];
  }
  make_spectrum(setting, spectrum, m);

  const auto product = setting.kernels->multiply;
  const auto load = [=](const T* in, T* row, Range range, Frame<T>) {
    const Index first = range.begin;
    const Index end = std::clamp(n, first, range.end);
    std::fill(row + 2 * end, row + 2 * range.end, T{0});
    if (end == first) return;
    if (axis.input_stride != 2) {
      for (Index j = first; j < end; ++j) copy_complex(in + j * axis.input_stride, row + 2 * j);
      in = row;
    }
    product(in + 2 * first, &chirp[2 * first], row + 2 * first, end - first);
  };
  const auto multiply = [=](const T*, T* row, Range range, Frame<T>) {
    product(row + 2 * range.begin, &spectrum[2 * range.begin], row + 2 * range.begin, range.size());
  };
  const auto store = [=](const T* row, T* out, Range range, Frame<T>) {
    const Index step = axis.output_stride;
    const Index run = step == 2 ? range.size() : 1;
    for (Index k = range.begin; k < range.end; k += run) {
      product(row + 2 * k, &chirp[2 * k], out + k * step, run);
    }
  };

  return over_batch<T>(
      batch, {axis}, {chunk_for(setting, m)}, setting.threads, [&](Dimension lines, int threads) {
        const Dimension rows{lines.length, 2 * m, 2 * m};
        return convolve_between(
            setting.with_threads(threads), m, rows,
            along_lines<T>({lines.length, lines.input_stride, 2 * m}, m, threads, load),
            along_lines<T>(rows, m, threads, multiply),
            along_lines<T>({lines.length, 2 * m, lines.output_stride}, n, threads, store));
      });
}

}  // namespace

template <class T>
Program<T> plan_rough(const Setting<T>& setting, Dimension axis, const Dimensions& batch) {
  return suits_rader(axis.length) ? plan_rader(setting, axis, batch)
                                  : plan_bluestein(setting, axis, batch);
}

template Program<float> plan_rough(const Setting<float>&, Dimension, const Dimensions&);
template Program<double> plan_rough(const Setting<double>&, Dimension, const Dimensions&);

}  // namespace yoke::fft::cpu
