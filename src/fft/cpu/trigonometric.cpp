// Sine and cosine transforms. fft/trigonometric.hpp has the formulas. All but type 4 have a real
// signal in between, so half of its spectrum is enough.

#include "fft/cpu/planner.hpp"
#include "fft/cpu/table.hpp"

namespace yoke::fft::cpu {
namespace {

/// exp(sign 2 pi i (first + step k) / order), for each k below `count`.
template <class T>
Table<Root<T>> turns_of(Index count, Index order, int sign, Index first = 0, Index step = 1) {
  const Roots roots(order, sign);
  Table<Root<T>> turns(count);
  for (Index k = 0; k < count; ++k) turns[k] = roots.power<T>(first + step * k);
  return turns;
}

/// Some lines, each of which is packed into a row of the scratch, transformed there, and unpacked.
template <class T>
class TrigonometricLines {
 public:
  TrigonometricLines(const Setting<T>& setting, Trigonometric kind, Dimension axis, Dimension lines)
      : setting_(setting.on_one_array()),
        kind_(kind),
        axis_(axis),
        lines_(lines),
        inner_(kind.inner_length(axis.length)),
        pitch_(whole_lines(kind.type == 4 ? 2 * inner_ : inner_ + 2)) {}

  [[nodiscard]] Program<T> plan() const {
    if (kind_.type == 1) return type_1();
    if (kind_.type == 2) return type_2();
    return kind_.type == 3 ? type_3() : type_4();
  }

 private:
  [[nodiscard]] Program<T> type_1() const {
    return chain(gather(), plan_real(setting_, {{inner_, 1, 2}}, rows()),
                 unpack(axis_.length, [kind = kind_, axis = axis_](const T* row, T* out, Index k) {
                   const auto [part, factor] = kind.result(k, axis.length);
                   out[k * axis.output_stride] = static_cast<T>(factor) * row[part];
                 }));
  }

  /// X[k] - i X[n - k] = 2 V[k] exp(-pi i k / 2 n)
  [[nodiscard]] Program<T> type_2() const {
    const Index n = axis_.length;
    const auto turns = turns_of<T>(half_spectrum(n), 4 * n, -1);
    turns[0].cosine = static_cast<T>(1 / kind_.end_factor());
    const auto turn = [turns, n, kind = kind_, to = axis_.output_stride](const T* row, T* out,
                                                                         Index k) {
      const auto [cosine, sine] = turns[k];
      if (k > 0)
        out[kind.place_of_bin(n - k, n) * to] = -(row[2 * k] * sine + row[2 * k + 1] * cosine);
      out[kind.place_of_bin(k, n) * to] = row[2 * k] * cosine - row[2 * k + 1] * sine;
    };
    return chain(gather(), plan_real(doubled(), {{n, 1, 2}}, rows()),
                 unpack(half_spectrum(n), turn));
  }

  [[nodiscard]] Program<T> type_3() const {
    const Index n = axis_.length;
    const auto turns = turns_of<T>(half_spectrum(n), 4 * n, 1);
    turns[0].cosine = static_cast<T>(kind_.end_factor());
    const auto turn = [turns, n, kind = kind_, from = axis_.input_stride](const T* in, T* row,
                                                                          Index k) {
      const auto [cosine, sine] = turns[k];
      const T low = in[kind.place_of_bin(k, n) * from];
      const T high = k > 0 ? in[kind.place_of_bin(n - k, n) * from] : 0;
      row[2 * k] = low * cosine + high * sine;
      row[2 * k + 1] = low * sine - high * cosine;
    };
    const auto scatter = [n, kind = kind_, to = axis_.output_stride](const T* row, T* out,
                                                                     Index m) {
      const auto [sample, factor] = kind.term(m, n);
      out[sample * to] = static_cast<T>(factor) * row[m];
    };
    return chain(pack(half_spectrum(n), turn), plan_real(setting_, {{n, 2, 1}}, rows()),
                 unpack(n, scatter));
  }

  [[nodiscard]] Program<T> type_4() const {
    const Index n = axis_.length;
    const auto before = [turns = turns_of<T>(n, 2 * n, -1), n, kind = kind_,
                         from = axis_.input_stride](const T* in, T* row, Index m) {
      const auto [sample, factor] = kind.term(m, n);
      const T value = static_cast<T>(factor) * in[sample * from];
      row[2 * m] = value * turns[m].cosine;
      row[2 * m + 1] = value * turns[m].sine;
    };
    const auto after = [turns = turns_of<T>(n, 8 * n, -1, 1, 2), n, kind = kind_,
                        to = axis_.output_stride](const T* row, T* out, Index k) {
      out[kind.place_of_bin(k, n) * to] =
          row[2 * k] * turns[k].cosine - row[2 * k + 1] * turns[k].sine;
    };
    return chain(pack(n, before), plan_complex(doubled(), {{n, 2, 2}}, rows()), unpack(n, after));
  }

  [[nodiscard]] Program<T> gather() const {
    return pack(inner_, [kind = kind_, axis = axis_](const T* in, T* row, Index m) {
      const auto [sample, factor] = kind.term(m, axis.length);
      row[m] = static_cast<T>(factor) * in[sample * axis.input_stride];
    });
  }

  /// They call `item(from, to, k)` for each line, and each k below `count`.
  template <class Item>
  [[nodiscard]] Program<T> pack(Index count, const Item& item) const {
    return for_items({lines_.length, lines_.input_stride, pitch_}, count, item);
  }
  template <class Item>
  [[nodiscard]] Program<T> unpack(Index count, const Item& item) const {
    return for_items({lines_.length, pitch_, lines_.output_stride}, count, item);
  }
  template <class Item>
  [[nodiscard]] Program<T> for_items(Dimension lines, Index count, const Item& item) const {
    return along_lines<T>(lines, count, setting_.threads,
                          [item](const T* from, T* to, Range range, Frame<T>) {
                            for (Index k = range.begin; k < range.end; ++k) item(from, to, k);
                          });
  }

  [[nodiscard]] Program<T> chain(Program<T> packing, Program<T> fourier,
                                 Program<T> unpacking) const {
    return through(lines_.length * pitch_, then(std::move(packing), std::move(fourier)),
                   std::move(unpacking));
  }

  [[nodiscard]] Dimensions rows() const { return {{lines_.length, pitch_, pitch_}}; }
  [[nodiscard]] Setting<T> doubled() const { return setting_.with_scale(2 * setting_.scale); }

  Setting<T> setting_;
  Trigonometric kind_;
  Dimension axis_;
  Dimension lines_;
  Index inner_;  ///< the length of the Fourier transform
  Index pitch_;  ///< of the rows
};

}  // namespace

template <class T>
Program<T> plan_trigonometric(const Setting<T>& setting, Trigonometric kind, Dimensions axes,
                              const Dimensions& batch) {
  const Dimension axis = axes.back();
  axes.pop_back();
  const Index size = kind.type == 4 ? axis.length : half_spectrum(kind.inner_length(axis.length));
  Program<T> first = over_batch<T>(
      joined(axes, batch), {axis}, {chunk_for(setting, size)}, setting.threads,
      [&](Dimension lines, int threads) {
        return TrigonometricLines<T>(setting.with_threads(threads), kind, axis, lines).plan();
      });
  if (axes.empty()) return first;
  return then(std::move(first), plan_trigonometric(setting.with_scale(1), kind, on_output(axes),
                                                   on_output(joined(batch, {axis}))));
}

template Program<float> plan_trigonometric(const Setting<float>&, Trigonometric, Dimensions,
                                           const Dimensions&);
template Program<double> plan_trigonometric(const Setting<double>&, Trigonometric, Dimensions,
                                            const Dimensions&);

}  // namespace yoke::fft::cpu
