#include "fft/reference.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <numbers>
#include <numeric>
#include <optional>

#include "core/random.hpp"

namespace yoke::test {
namespace {

Index count_of(const std::vector<Index>& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

/// exp(2 pi i k / n)
Exact root(Index k, Index n) {
  return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * (k % n) / n);
}

/// Without the operator's slow care for infinities.
Exact times(Exact a, Exact b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Stockham's, with a positive exponent.
Line radix_2(Line x) {
  const Index n = std::ssize(x);
  static std::map<Index, Line> known;
  Line& roots = known[n];
  while (std::ssize(roots) < n / 2) roots.push_back(root(std::ssize(roots), n));
  Line y(n);
  for (Index run = 1; run < n; run *= 2, x.swap(y)) {
    for (Index first = 0; first < n / 2; first += run) {
      for (Index j = first; j < first + run; ++j) {
        y[first + j] = x[j] + x[j + n / 2];
        y[first + j + run] = times(x[j] - x[j + n / 2], roots[first]);
      }
    }
  }
  return x;
}

struct Chirp {
  Line values;
  Line spectrum;
};

const Chirp& chirp_of(Index n) {
  static Chirp latest;
  if (std::ssize(latest.values) == n) return latest;
  const auto m = static_cast<Index>(std::bit_ceil<std::size_t>(2 * n - 1));
  latest = {Line(n), Line(m)};
  for (Index j = 0; j < n; ++j) {
    latest.values[j] = root(j * j, 2 * n);
    latest.spectrum[j] = latest.spectrum[(m - j) % m] = std::conj(latest.values[j]) / (1.0L * m);
  }
  latest.spectrum = radix_2(latest.spectrum);
  return latest;
}

Line dft(const Line& x, int sign) {
  return x.size() <= 8 ? summed_dft(x, sign) : quick_dft(x, sign);
}

Line real_parts(Line x) {
  for (Exact& value : x) value = value.real();
  return x;
}

Line real_inverse(const Line& bins, Index n) {
  Line all(n);
  for (Index k = 0; k < n; ++k) all[k] = 2 * k <= n ? bins[k] : std::conj(bins[n - k]);
  return real_parts(dft(all, 1));
}

/// X[k] = 2 sum of w[j] x[j] f(pi (j + a) (k + b) / h), where f is the cosine or the sine.
struct Sinusoids {
  static std::optional<Sinusoids> of(FftKind kind) {
    const std::map<FftKind, Sinusoids> all{
        {FftKind::dct1, {false, 0, 0, -1}}, {FftKind::dct2, {false, 1, 0, 0}},
        {FftKind::dct3, {false, 0, 1, 0}},  {FftKind::dct4, {false, 1, 1, 0}},
        {FftKind::dst1, {true, 2, 2, 1}},   {FftKind::dst2, {true, 1, 2, 0}},
        {FftKind::dst3, {true, 2, 1, 0}},   {FftKind::dst4, {true, 1, 1, 0}}};
    return all.contains(kind) ? std::optional(all.at(kind)) : std::nullopt;
  }

  /// As a part of a shifted transform of length 2 h. A point on an axis of symmetry has half the
  /// weight, which an orthogonal transform shares between the input and the output.
  [[nodiscard]] Line operator()(Line x, bool orthogonal) const {
    const Index n = std::ssize(x);
    const Index h = n + extension;
    const long double shared = orthogonal ? std::numbers::sqrt2_v<long double> : 1;
    const auto is_on_axis = [&](Index twice) { return twice % (2 * h) == 0; };
    for (Index j = 0; j < n; ++j) {
      x[j] *= (is_on_axis(2 * j + twice_a) ? shared : 2) * root(j * twice_b, 4 * h);
    }
    x.resize(2 * h);
    x = dft(x, 1);
    x.resize(n);
    for (Index k = 0; k < n; ++k) {
      const Exact sum = x[k] * root(twice_a * (2 * k + twice_b), 8 * h);
      x[k] = (is_sine ? sum.imag() : sum.real()) / (is_on_axis(2 * k + twice_b) ? shared : 1);
    }
    return x;
  }

  bool is_sine;
  Index twice_a;
  Index twice_b;
  Index extension;  ///< h - n
};

/// Replaces each line along `axis` by the first `length` elements of `change(line)`.
Tensor along(const Tensor& x, int axis, Index length, const std::function<Line(Line)>& change) {
  const Index n = x.shape[axis];
  const Index step = count_of({x.shape.begin() + axis + 1, x.shape.end()});
  Tensor y{x.shape, Line(std::ssize(x.values) / n * length)};
  y.shape[axis] = length;
  for (Index l = 0; l < std::ssize(x.values) / n; ++l) {
    Line line(n);
    for (Index j = 0; j < n; ++j) line[j] = x.values[(l / step * n + j) * step + l % step];
    line = change(line);
    for (Index k = 0; k < length; ++k)
      y.values[(l / step * length + k) * step + l % step] = line[k];
  }
  return y;
}

}  // namespace

Line summed_dft(const Line& x, int sign) {
  const Index n = std::ssize(x);
  Line roots(n);
  for (Index k = 0; k < n; ++k) roots[k] = root(sign * k, n);
  Line y(n);
  for (Index k = 0; k < n; ++k) {
    for (Index j = 0; j < n; ++j) y[k] += times(x[j], roots[j * k % n]);
  }
  return y;
}

Line quick_dft(const Line& x, int sign) {
  const Index n = std::ssize(x);
  Line y = x;
  if (std::has_single_bit(x.size())) {
    y = radix_2(y);
  } else {
    const Chirp& chirp = chirp_of(n);
    const Index m = std::ssize(chirp.spectrum);
    std::ranges::transform(y, chirp.values, y.begin(), times);
    y.resize(m);
    std::ranges::transform(radix_2(y), chirp.spectrum, y.begin(), times);
    const Line backwards = radix_2(y);
    y.resize(n);
    for (Index k = 0; k < n; ++k) y[k] = times(backwards[(m - k) % m], chirp.values[k]);
  }
  if (sign < 0) std::reverse(y.begin() + 1, y.end());
  return y;
}

Tensor Tensor::random(std::vector<Index> shape, bool is_complex, unsigned seed) {
  SplitMix bits(seed);
  const auto next = [&] { return (bits() >> 40) * 0x1p-24L - 0.5L; };
  Line values(count_of(shape));
  for (Exact& value : values) value = {next(), is_complex ? next() : 0};
  return {std::move(shape), std::move(values)};
}

Tensor transformed(Tensor x, FftKind kind, FftNorm norm, const std::vector<int>& axes,
                   const std::vector<Index>& shape) {
  const auto trigonometric = Sinusoids::of(kind);
  const bool is_inverse = kind == FftKind::inverse || kind == FftKind::real_inverse;
  long double size = 1;
  for (const int axis : axes) {
    const Index n = shape[axis];
    const bool is_last = axis == axes.back();
    size *= trigonometric ? 2 * (n + trigonometric->extension) : n;
    x = along(x, axis, kind == FftKind::real_forward && is_last ? n / 2 + 1 : n,
              [&](const Line& line) {
                if (trigonometric) return (*trigonometric)(line, norm == FftNorm::ortho);
                if (kind == FftKind::real_inverse && is_last) return real_inverse(line, n);
                return dft(line, is_inverse ? 1 : -1);
              });
  }
  long double divisor = norm == (is_inverse ? FftNorm::backward : FftNorm::forward) ? size : 1;
  if (norm == FftNorm::ortho) divisor = std::sqrt(size);
  for (Exact& value : x.values) value /= divisor;
  return x;
}

Tensor convolved(const Tensor& x, const Tensor& filter, ConvolutionMode mode,
                 const std::vector<int>& axes) {
  Tensor y{x.shape, {}};
  std::vector<Index> first(axes.size());
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const Index extra = filter.shape[a] - 1;
    if (mode == ConvolutionMode::full) y.shape[axes[a]] += extra;
    if (mode == ConvolutionMode::same) first[a] = extra / 2;
    if (mode == ConvolutionMode::valid) y.shape[axes[a]] -= first[a] = extra;
  }
  y.values.resize(count_of(y.shape));
  std::vector<Index> at;
  for (Index k = 0; k < std::ssize(y.values); ++k) {
    const std::vector<Index> here = coordinates_of(k, y.shape);
    for (Index j = 0; j < std::ssize(filter.values); ++j) {
      at = here;
      bool is_inside = true;
      for (Index a = std::ssize(axes) - 1, rest = j; a >= 0; rest /= filter.shape[a--]) {
        Index& sample = at[axes[a]] += first[a] - rest % filter.shape[a];
        if (mode == ConvolutionMode::circular && sample < 0) sample += x.shape[axes[a]];
        is_inside = is_inside && sample >= 0 && sample < x.shape[axes[a]];
      }
      Index index = 0;
      for (std::size_t d = 0; d < at.size(); ++d) index = index * x.shape[d] + at[d];
      if (is_inside) y.values[k] += times(filter.values[j], x.values[index]);
    }
  }
  return y;
}

std::vector<Index> coordinates_of(Index k, const std::vector<Index>& shape) {
  std::vector<Index> coordinates(shape.size());
  for (Index d = std::ssize(shape) - 1; d >= 0; k /= shape[d--]) coordinates[d] = k % shape[d];
  return coordinates;
}

}  // namespace yoke::test
