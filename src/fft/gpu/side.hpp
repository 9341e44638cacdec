#pragma once

// How the butterflies of a pass read their points from an array, or write them to one.

#include <cstdint>

#include "fft/gpu/butterflies.hpp"

namespace yoke::fft::gpu {

// Offsets within a line stay in 32 bits, which take half the registers.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

/// A line on chip is one `part` of a line of the array, or all of it. The array's lines have two
/// dimensions of batch.
struct Line {
  int inner;
  int part;
  int outer;
};

/// A place that is linear in the part and in the point within it.
struct Spacing {
  int part = 0;
  int point = 1;

  [[nodiscard]] constexpr int at(Line line, int index) const {
    return line.part * part + index * point;
  }
};

/// What the array holds.
enum class Samples : char {
  complex,
  real,
  /// Bins 0 to n / 2 of a real signal. Those that are their own mirror images count half.
  half_spectrum,
  /// Bins 0 to h of a real signal of 2 h, for a transform of h. Each is combined with its mirror
  /// image, bin h - k.
  folded_spectrum,
};

enum class Factors : char {
  none,
  table,  ///< one for each point
  /// Along a part they are a geometric sequence. The table has those of the butterflies' first
  /// points, and then rows of powers of the ratio within a butterfly, as `twiddle` takes them.
  geometric,
};

/// The kernel that takes any form skips the tests that pay only if they are constants.
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
constexpr bool takes_any_form = true;
#else
constexpr bool takes_any_form = false;
#endif

/// What a kernel may be compiled for. Strides count real numbers.
struct SideForm {
  Samples samples = Samples::complex;
  int period = 0;  ///< n, for a half spectrum
  int stride = 0;

  /// Which sample a point is. Those from `length` on are zeros to a load, and are not stored.
  Spacing place;
  int length = 0;
  /// A part has at most so many points, and at least so many.
  int max_points = 0;
  int min_points = 0;
  /// For Rader's algorithm, a table says what stands for each point in `place`.
  bool has_order = false;

  /// A load conjugates and then multiplies; a store multiplies, conjugates and scales.
  bool conjugates = false;
  Factors factors = Factors::none;
  Spacing factor_place;
  bool scales = false;
};

struct SideData {
  void* array = nullptr;
  std::int64_t inner_stride = 0;
  std::int64_t outer_stride = 0;
  const int* order = nullptr;
  const void* factors = nullptr;
  const void* roots = nullptr;  ///< exp(-i pi k / h), for a folded spectrum
  double scale = 1;
};

/// The points `first`, `first` + `step` and so on of one line, where `first` is below `step`.
template <class Real>
class Points {
 public:
  YOKE_HOST_DEVICE Points(const SideForm& form, const SideData& data, Line line, int first,
                          int step)
      : form_(form),
        data_(data),
        line_(line),
        first_(first),
        step_(step),
        origin_(static_cast<Real*>(data.array) + line.outer * data.outer_stride +
                line.inner * data.inner_stride) {}

  template <int N>
  YOKE_HOST_DEVICE void load(Complex<Real> (&x)[N]) const {
    YOKE_UNROLL
    for (Complex<Real>& point : x) point = {};
    if (form_.has_order) {
      YOKE_UNROLL
      for (int k = 0; k < N; ++k) x[k] = read(sample(ordered(k)));
    } else if (form_.samples == Samples::real) {
      for_each<N>([&](int k, const Real* from, bool exists) { x[k].re = exists ? *from : 0; });
    } else {
      for_each<N>([&](int k, const Real* from, bool exists) {
        if (exists) x[k] = read(from);
      });
    }
    if (form_.conjugates) {
      YOKE_UNROLL
      for (Complex<Real>& point : x) point = conj(point);
    }
    if (form_.samples == Samples::half_spectrum) halve_real_bins(x);
    if (form_.samples == Samples::folded_spectrum) fold(x);
    multiply(x);
  }

  template <int N>
  YOKE_HOST_DEVICE void store(Complex<Real> (&x)[N]) const {
    multiply(x);
    YOKE_UNROLL
    for (Complex<Real>& point : x) point = scaled(point);
    if (form_.has_order) {
      int numbers[N];  // No load of the table could pass a store.
      YOKE_UNROLL
      for (int k = 0; k < N; ++k) numbers[k] = ordered(k);
      YOKE_UNROLL
      for (int k = 0; k < N; ++k) write(sample(numbers[k]), x[k]);
    } else if (form_.samples == Samples::real) {
      for_each<N>([&](int k, Real* to, bool exists) {
        if (exists) *to = x[k].re;
      });
    } else {
      for_each<N>([&](int k, Real* to, bool exists) {
        if (exists) write(to, x[k]);
      });
    }
  }

  /// Of any one complex point.
  [[nodiscard]] YOKE_HOST_DEVICE Complex<Real> load_first() const {
    const Complex<Real> x = read(sample(form_.has_order ? ordered(0) : number(0)));
    const Complex<Real> own = form_.conjugates ? conj(x) : x;
    return form_.factors == Factors::none ? own : own * *factors();
  }
  YOKE_HOST_DEVICE void store_first(Complex<Real> x) const {
    write(sample(form_.has_order ? ordered(0) : number(0)), scaled(x));
  }

  [[nodiscard]] YOKE_HOST_DEVICE Real* start() const { return sample(number(0)); }

 private:
  [[nodiscard]] YOKE_HOST_DEVICE int ordered(int k) const {
    return form_.place.at(line_, (data_.order + first_)[k * step_]);
  }
  [[nodiscard]] YOKE_HOST_DEVICE int number(int k) const {
    return form_.place.at(line_, first_) + k * step_ * form_.place.point;
  }
  [[nodiscard]] YOKE_HOST_DEVICE std::int64_t jump() const {
    return std::int64_t{step_ * form_.place.point} * form_.stride;
  }
  [[nodiscard]] YOKE_HOST_DEVICE Real* sample(int number) const {
    return origin_ + std::int64_t{number} * form_.stride;
  }
  [[nodiscard]] YOKE_HOST_DEVICE const Complex<Real>* factors() const {
    return static_cast<const Complex<Real>*>(data_.factors) + form_.factor_place.at(line_, first_);
  }
  [[nodiscard]] YOKE_HOST_DEVICE Complex<Real> scaled(Complex<Real> x) const {
    const Real scale = takes_any_form || form_.scales ? static_cast<Real>(data_.scale) : 1;
    return {scale * x.re, (form_.conjugates ? -scale : scale) * x.im};
  }

  /// Calls `body(k, address, exists)` for the points that may exist. Only the access should depend
  /// on that, since a branch would keep the loads from overlapping.
  template <int N, class Body>
  YOKE_HOST_DEVICE void for_each(Body body) const {
    const int end_of_part = form_.place.at(line_, form_.max_points);
    const int room = (end_of_part < form_.length ? end_of_part : form_.length) - number(0);
    Real* address = start();
    YOKE_UNROLL
    for (int k = 0; k < N; ++k, address += jump()) {
      const bool never = !takes_any_form && k * step_ >= form_.max_points;
      const bool always = !takes_any_form && (k + 1) * step_ <= form_.min_points;
      if (!never) body(k, address, always || k * step_ * form_.place.point < room);
    }
  }

  YOKE_HOST_DEVICE static Complex<Real> entry(const Complex<Real>* at, bool exists) {
    return exists ? *at : Complex<Real>{};
  }

  /// The rest of its cache line is fetched too, for the blocks that have the neighbouring lines.
  YOKE_HOST_DEVICE static Complex<Real> read(const Real* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
    Complex<Real> x;
    if constexpr (sizeof(Real) == sizeof(float)) {
      asm volatile("ld.global.L2::128B.v2.f32 {%0, %1}, [%2];"
                   : "=f"(x.re), "=f"(x.im)
                   : "l"(from));
    } else {
      asm volatile("ld.global.L2::128B.v2.f64 {%0, %1}, [%2];"
                   : "=d"(x.re), "=d"(x.im)
                   : "l"(from));
    }
    return x;
#else
    return *reinterpret_cast<const Complex<Real>*>(from);
#endif
  }

  /// Marked as the first to leave the cache, so that it keeps the sectors that blocks share.
  YOKE_HOST_DEVICE static void write(Real* to, Complex<Real> x) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(Real) == sizeof(float)) {
      __stcs(reinterpret_cast<float2*>(to), float2{x.re, x.im});
    } else {
      __stcs(reinterpret_cast<double2*>(to), double2{x.re, x.im});
    }
#else
    *reinterpret_cast<Complex<Real>*>(to) = x;
#endif
  }

  template <int N>
  YOKE_HOST_DEVICE void multiply(Complex<Real> (&x)[N]) const {
    if (form_.factors == Factors::none) return;
    const Complex<Real>* const own = factors();
    const int row = form_.factor_place.point;
    if (form_.factors == Factors::table) {
      return for_each<N>([&](int k, const Real*, bool exists) {
        x[k] = x[k] * entry(own + k * step_ * row, exists);
      });
    }
    YOKE_UNROLL
    for (Complex<Real>& point : x) point = point * *own;
    twiddle(x, own + (step_ - first_) * row, row);
  }

  template <int N>
  YOKE_HOST_DEVICE void halve_real_bins(Complex<Real> (&x)[N]) const {
    for_each<N>([&](int k, const Real*, bool) {
      const bool is_middle = form_.period % 2 == 0 && 2 * number(k) == form_.period;
      if ((k == 0 && number(0) == 0) || is_middle) x[k] = {Real{0.5} * x[k].re, 0};
    });
  }

  /// The signal's h pairs of samples have the transform Z. With a = conj(X[k]) and b = X[h - k],
  /// conj(Z[k]) = a + b - i w^k (a - b).
  template <int N>
  YOKE_HOST_DEVICE void fold(Complex<Real> (&x)[N]) const {
    const Real* const last = sample(form_.length - number(0));
    const Complex<Real>* const roots = static_cast<const Complex<Real>*>(data_.roots) + number(0);
    for_each<N>([&](int k, const Real*, bool exists) {
      Complex<Real> b = entry(reinterpret_cast<const Complex<Real>*>(last - k * jump()), exists);
      if (k == 0 && number(0) == 0) x[k].im = b.im = 0;
      x[k] =
          x[k] + b + times_minus_i(x[k] - b) * entry(roots + k * step_ * form_.place.point, exists);
    });
  }

  const SideForm& form_;
  const SideData& data_;
  Line line_;
  int first_;
  int step_;
  Real* origin_;
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace yoke::fft::gpu
