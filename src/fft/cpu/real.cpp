// Transforms of real data, and convolution.

#include "fft/cpu/planner.hpp"
#include "fft/cpu/table.hpp"

namespace yoke::fft::cpu {
namespace {

/// The strides of an axis or of some lines on the way into the scratch, and out of it.
Dimension into(Dimension dimension, Index stride) {
  return {dimension.length, dimension.input_stride, stride};
}
Dimension out_of(Dimension dimension, Index stride) {
  return {dimension.length, stride, dimension.output_stride};
}

/// Copies the first `Reals` reals of each element along `axis`.
template <int Reals, class T>
Program<T> plan_copy(Dimension axis, Dimension lines, int threads) {
  return along_lines<T>(
      lines, axis.length, threads, [=](const T* in, T* out, Range range, Frame<T>) {
        for (Index j = range.begin; j < range.end; ++j) {
          std::copy_n(in + j * axis.input_stride, Reals, out + j * axis.output_stride);
        }
      });
}

/// Bins 0 and h, which are real, from or to the first complex number.
template <class T>
void untangle_ends(const T* in, T* out, Index h, bool is_forward) {
  const T a = in[0];
  const T b = in[is_forward ? 1 : 2 * h];
  if (is_forward) {
    out[0] = 2 * (a + b);
    out[2 * h] = 2 * (a - b);
    out[1] = out[2 * h + 1] = 0;
  } else {
    out[0] = a + b;
    out[1] = a - b;
  }
}

template <class T>
Program<T> plan_untangle(const Setting<T>& setting, Index h, Dimension lines) {
  const Roots roots(4 * h, setting.sign);
  const Table<T> twiddles(2 * (h / 2 + 1));  // sign i w^k
  for (Index k = 0; k <= h / 2; ++k) roots.write(h + 2 * k, &twiddles[2 * k]);
  const auto untangle = [=, kernels = setting.kernels, is_forward = setting.sign < 0](
                            const T* in, T* out, Range range, const Frame<T>& frame) {
    kernels->untangle(in, out, h, {std::max<Index>(range.begin, 1), range.end}, twiddles.data(),
                      lines, frame.prefetcher);
    for (Index l = 0; range.begin == 0 && l < lines.length; ++l) {
      untangle_ends(in + l * lines.input_stride, out + l * lines.output_stride, h, is_forward);
    }
  };
  return over_ranges<T>(h / 2 + 1, 2 * lines.length, setting.threads, untangle);
}

/// Contiguous lines of 2 h reals are h complex numbers, whose transform holds those of the even
/// samples and of the odd ones. `Kernels::untangle` takes them apart and joins them.
template <class T>
Program<T> plan_pairs(const Setting<T>& setting, Index h, Dimension lines) {
  const Dimension results = on_output({lines}).front();
  if (setting.sign < 0) {
    return then(plan_complex(setting.with_scale(setting.scale / 2), {{h, 2, 2}}, {lines}),
                plan_untangle(setting, h, results));
  }
  return then(plan_untangle(setting, h, lines),
              plan_complex(setting.on_one_array(), {{h, 2, 2}}, {results}));
}

template <class T>
Program<T> plan_even(const Setting<T>& setting, Dimension axis, Dimension lines) {
  const Index n = axis.length;
  const bool is_forward = setting.sign < 0;
  if (axis.input_stride == (is_forward ? 1 : 2) && axis.output_stride == (is_forward ? 2 : 1)) {
    return plan_pairs(setting, n / 2, lines);
  }
  const int threads = setting.threads;
  const Index pitch = whole_lines(n + 2);
  const Dimension bins{half_spectrum(n), axis.input_stride, axis.output_stride};
  Program<T> load = is_forward ? plan_copy<1, T>(into(axis, 1), into(lines, pitch), threads)
                               : plan_copy<2, T>(into(bins, 2), into(lines, pitch), threads);
  Program<T> store = is_forward ? plan_copy<2, T>(out_of(bins, 2), out_of(lines, pitch), threads)
                                : plan_copy<1, T>(out_of(axis, 1), out_of(lines, pitch), threads);
  Program<T> transform = plan_pairs(setting.on_one_array(), n / 2, {lines.length, pitch, pitch});
  return through(lines.length * pitch, then(std::move(load), std::move(transform)),
                 std::move(store));
}

/// An odd length takes a whole complex transform.
template <class T>
Program<T> plan_odd(const Setting<T>& setting, Dimension axis, Dimension lines) {
  const Index n = axis.length;
  const Index step = axis.input_stride;
  const auto widen = [=](const T* in, T* row, Range range, Frame<T>) {
    for (Index j = range.begin; j < range.end; ++j) {
      row[2 * j] = in[j * step];
      row[2 * j + 1] = 0;
    }
  };
  const auto mirror = [=](const T* in, T* row, Range range, Frame<T>) {
    for (Index k = range.begin; k < range.end; ++k) {
      const T* const bin = in + std::min(k, n - k) * step;
      row[2 * k] = bin[0];
      row[2 * k + 1] = k == 0 ? 0 : 2 * k < n ? bin[1] : -bin[1];
    }
  };
  const int threads = setting.threads;
  const Index pitch = whole_lines(2 * n);
  const bool is_forward = setting.sign < 0;
  Program<T> load = is_forward ? along_lines<T>(into(lines, pitch), n, threads, widen)
                               : along_lines<T>(into(lines, pitch), n, threads, mirror);
  const Dimension bins{half_spectrum(n), 2, axis.output_stride};
  Program<T> store = is_forward ? plan_copy<2, T>(bins, out_of(lines, pitch), threads)
                                : plan_copy<1, T>(out_of(axis, 2), out_of(lines, pitch), threads);
  Program<T> transform =
      plan_complex(setting.on_one_array(), {{n, 2, 2}}, {{lines.length, pitch, pitch}});
  return through(lines.length * pitch, then(std::move(load), std::move(transform)),
                 std::move(store));
}

template <class T>
Program<T> plan_real_axis(const Setting<T>& setting, Dimension axis, const Dimensions& batch) {
  const Index size = half_spectrum(axis.length);
  const bool is_forward = setting.sign < 0;
  const Dimension in_pairs{size, axis.input_stride * (is_forward ? 2 : 1),
                           axis.output_stride * (is_forward ? 1 : 2)};
  return in_cached_chunks(setting, batch, in_pairs, chunk_for(setting, size),
                          [&](Dimension lines, int threads) {
                            const auto plan = axis.length % 2 == 0 ? plan_even<T> : plan_odd<T>;
                            return plan(setting.with_threads(threads), axis, lines);
                          });
}

/// The spectra of some items, side by side in the scratch, each row-major over the axes.
struct Spectra {
  Spectra(const Dimensions& axes, Dimension items, bool is_real) {
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      entering.insert(entering.begin(), into(*axis, reals_each));
      leaving.insert(leaving.begin(), out_of(*axis, reals_each));
      const bool is_halved = is_real && axis == axes.rbegin();
      reals_each *= is_halved ? half_spectrum(axis->length) : axis->length;
    }
    items_entering = into(items, reals_each);
    items_leaving = out_of(items, reals_each);
  }

  [[nodiscard]] Index reals() const { return items_entering.length * reals_each; }

  Index reals_each = 2;
  Dimensions entering;
  Dimensions leaving;
  Dimension items_entering;
  Dimension items_leaving;
};

/// All axes of a real transform but the last, which joins the batch with its n / 2 + 1 bins.
template <class T>
Program<T> plan_other_axes(const Setting<T>& setting, Dimensions axes, Dimensions batch) {
  batch.push_back(axes.back());
  batch.back().length = half_spectrum(axes.back().length);
  axes.pop_back();
  return plan_complex(setting.with_scale(1), axes, batch);
}

template <class T>
Program<T> plan_last_axis(const Setting<T>& setting, Dimensions axes, const Dimensions& batch) {
  const Dimension last = axes.back();
  axes.pop_back();
  return plan_real_axis(setting, last, joined(axes, batch));
}

}  // namespace

template <class T>
Program<T> plan_real(const Setting<T>& setting, const Dimensions& axes, const Dimensions& batch) {
  if (axes.size() == 1) return plan_real_axis(setting, axes.front(), batch);
  if (setting.sign < 0) {
    return then(plan_last_axis(setting, axes, batch),
                plan_other_axes(setting.on_one_array(), on_output(axes), on_output(batch)));
  }
  if (setting.in_place) {
    return then(plan_other_axes(setting, on_output(reversed(axes)), on_output(reversed(batch))),
                plan_last_axis(setting, axes, batch));
  }
  // The spectrum does not fit in the output, and the input must stay.
  const Index size = volume(axes);
  return over_batch<T>(
      batch, axes, {chunk_for(setting, size)}, setting.threads, [&](Dimension items, int threads) {
        const Setting<T> own = setting.with_threads(threads);
        const Spectra spectra(axes, items, true);
        return through(spectra.reals(),
                       plan_other_axes(own, spectra.entering, {spectra.items_entering}),
                       plan_last_axis(own, spectra.leaving, {spectra.items_leaving}));
      });
}

template <class T>
Program<T> plan_convolution(const Setting<T>& setting, const Dimensions& axes,
                            const Dimensions& batch, bool is_real) {
  const auto multiply = [kernels = setting.kernels](const T*, T* bins, Range range,
                                                    Frame<T> frame) {
    T* const run = bins + 2 * range.begin;
    kernels->multiply(run, frame.spectrum + 2 * range.begin, run, range.size());
  };
  const auto transform = [is_real](const Setting<T>& own, const Dimensions& its_axes,
                                   Dimension items) {
    return is_real ? plan_real(own, its_axes, {items}) : plan_complex(own, its_axes, {items});
  };
  const Index size = volume(axes);
  return over_batch<T>(
      batch, axes, {chunk_for(setting, size)}, setting.threads, [&](Dimension items, int threads) {
        const Setting<T> own = setting.with_threads(threads).on_two_arrays();
        const Spectra spectra(axes, items, is_real);
        const Dimension rows = on_output({spectra.items_entering}).front();
        return through(spectra.reals(),
                       then(transform(own.with_sign(-1).with_scale(1), spectra.entering,
                                      spectra.items_entering),
                            along_lines<T>(rows, spectra.reals_each / 2, threads, multiply)),
                       transform(own.with_sign(1), spectra.leaving, spectra.items_leaving));
      });
}

template Program<float> plan_real(const Setting<float>&, const Dimensions&, const Dimensions&);
template Program<double> plan_real(const Setting<double>&, const Dimensions&, const Dimensions&);
template Program<float> plan_convolution(const Setting<float>&, const Dimensions&,
                                         const Dimensions&, bool);
template Program<double> plan_convolution(const Setting<double>&, const Dimensions&,
                                          const Dimensions&, bool);

}  // namespace yoke::fft::cpu
