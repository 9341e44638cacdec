// Chooses the method for each axis of a complex transform, and the order of the axes.

#include "fft/cpu/lengths.hpp"
#include "fft/cpu/planner.hpp"

namespace yoke::fft::cpu {
namespace {

/// Longer lines never go side by side: even one vector of them would overflow the cache.
constexpr Index longest_column = 1 << 15;

template <class T>
Program<T> plan_axis(const Setting<T>& setting, Dimension axis, const Dimensions& batch) {
  const Index n = axis.length;
  if (!is_smooth(n, largest_prime_radix)) return plan_rough(setting, axis, batch);

  // Large powers of two make rows whose legs conflict, as in `largest_radix_for`.
  const bool has_conflicts = n % 1024 == 0 && n >= 1 << 15;
  CostModel model(setting.kernels->simd, has_conflicts ? 16 : largest_unrolled_radix);
  const Index lines = innermost(batch).length;
  const bool is_contiguous = axis.input_stride == 2 && axis.output_stride == 2;
  const bool is_short = is_contiguous && n <= setting.longest_unblocked &&
                        !threads_share_items(volume(batch), n * complex_bytes<T>, setting.threads);
  if (is_short && setting.kernels->simd.fits_registers(n)) {
    return plan_short_lines(setting, n, rows_in_registers(n), batch);
  }
  const CostModel::Split split = model.four_step(n, !is_short);
  const double side_by_side = model.side_by_side(n, lines);

  // A large prime radix pays only if the other factors, or the batch, fill its vectors.
  if (!is_smooth(n, largest_unrolled_prime) && n <= longest_column &&
      model.rough(n) * 1.2 < std::min(split.cost, side_by_side)) {
    return plan_rough(setting, axis, batch);
  }
  const bool has_columns = is_contiguous ? side_by_side < split.cost : 2 * lines > setting.width();
  if (split.n1 == 0 || (n <= longest_column && has_columns) || (!is_contiguous && n < 256)) {
    return plan_columns(setting, axis, batch);
  }
  if (is_short) return plan_short_lines(setting, n, split.n1, batch);
  return over_batch<T>(batch, {axis}, {1}, setting.threads, [&](Dimension, int threads) {
    return plan_long_line(setting.with_threads(threads), axis, split.n1);
  });
}

/// The `inner` axes first, and then the `outer` one in place.
template <class T>
Program<T> plan_inner_first(const Setting<T>& setting, Dimension outer, const Dimensions& inner,
                            const Dimensions& batch) {
  return then(plan_complex(setting, inner, joined(batch, {outer})),
              plan_axis(setting.with_scale(1).on_one_array(), on_output({outer}).front(),
                        on_output(joined(batch, inner))));
}

/// For one item: the `outer` axis first, into aligned slices of the scratch. No two threads then
/// write to one cache line, and the arrays themselves do not move between their caches.
template <class T>
Program<T> plan_outer_first(const Setting<T>& setting, Dimension outer, Dimensions inner) {
  Dimensions entering = inner;
  Index reals = 2;
  for (Index d = std::ssize(inner) - 1; d >= 0; reals *= inner[d--].length) {
    entering[d].output_stride = inner[d].input_stride = reals;
  }
  const Index pitch = padded_pitch<T>(reals);
  const Setting<T> own = setting.on_two_arrays();
  return through(
      outer.length * pitch, plan_axis(own, {outer.length, outer.input_stride, pitch}, entering),
      plan_complex(own.with_scale(1), inner, {{outer.length, pitch, outer.output_stride}}));
}

}  // namespace

template <class T>
Program<T> plan_complex(const Setting<T>& setting, Dimensions axes, const Dimensions& batch) {
  if (axes.size() == 1) return plan_axis(setting, axes.front(), batch);

  sort_by_output_stride(axes);
  const Dimension outer = axes.front();
  const Dimensions inner(axes.begin() + 1, axes.end());
  if (volume(batch) > 1 && innermost(batch).output_stride < outer.output_stride) {
    return plan_inner_first(setting, outer, inner, batch);
  }
  // Items that lie apart are finished one by one, while they are in the cache.
  const Index size = volume(axes);
  const auto plan_items = [&](Dimension items, int threads) {
    const Setting<T> own = setting.with_threads(threads);
    if (threads == 1 || size * complex_bytes<T> > threads * resident_bytes) {
      return plan_inner_first(own, outer, inner, {items});
    }
    if (outer.output_stride * sizeof(T) % line_bytes != 0)
      return plan_outer_first(own, outer, inner);
    return by_alignment(plan_inner_first(own, outer, inner, {}),
                        plan_outer_first(own, outer, inner));
  };
  return over_batch<T>(batch, axes, {chunk_for(setting, size)}, setting.threads, plan_items);
}

template Program<float> plan_complex(const Setting<float>&, Dimensions, const Dimensions&);
template Program<double> plan_complex(const Setting<double>&, Dimensions, const Dimensions&);

}  // namespace yoke::fft::cpu
