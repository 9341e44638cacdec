#include "sparse/numeric/cpu/simd_kernels.hpp"

// These come first, so that no instruction set is in force for them.
#include <algorithm>

#include "core/prefetch.hpp"
#include "core/simd.hpp"
#include "sparse/numeric/cpu/one_thread.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sparse/numeric/cpu/simd_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::sparse::dense::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

namespace hn = hwy::HWY_NAMESPACE;

constexpr int strip = SquareWork<double>::side;

template <class T>
struct Kernels {
  using Tag = hn::CappedTag<T, 8>;
  using Vec = hn::Vec<Tag>;
  using Mask = decltype(hn::FirstN(Tag(), 0));

  static constexpr Tag tag{};
  static constexpr Index lanes = hn::MaxLanes(tag);

  // A product goes in tiles of up to three vectors by four columns, which fill AVX2's registers.
  static constexpr int max_vectors = 3;
  static constexpr int tile_cols = 4;

  static HWY_INLINE Mask first(Index count) { return hn::FirstN(tag, std::min(count, lanes)); }

  /// Rows of which only the last vector may be partly filled.
  template <int Vectors>
  struct Rows {
    static constexpr int vectors = Vectors;

    Index top;
    Index count;
    Mask last;

    HWY_INLINE Vec load(const T* from, int v) const {
      return v + 1 < Vectors ? hn::LoadU(tag, from + v * lanes)
                             : hn::MaskedLoad(last, tag, from + v * lanes);
    }
    HWY_INLINE void store(Vec entries, T* to, int v) const {
      if (v + 1 < Vectors) return hn::StoreU(entries, tag, to + v * lanes);
      hn::BlendedStore(entries, last, tag, to + v * lanes);
    }
  };

  template <class Visit>
  static HWY_INLINE void for_each_rows(Index count, Visit visit) {
    for (Index top = 0; top < count; top += max_vectors * lanes) {
      const Index left = std::min(count - top, max_vectors * lanes);
      if (left <= lanes) {
        visit(Rows<1>{top, left, first(left)});
      } else if (left <= 2 * lanes) {
        visit(Rows<2>{top, left, first(left - lanes)});
      } else {
        visit(Rows<3>{top, left, first(left - 2 * lanes)});
      }
    }
  }

  /// Calls `take(j, sums)` for each column j of those rows of A S B'. `a` points to the first of
  /// them.
  template <int Vectors, class Take>
  static HWY_INLINE void multiply_rows(const Rows<Vectors>& rows, const T* a, Index a_stride,
                                       const MatrixView<T>& b, const T* signs, Index cols,
                                       Take take) {
    for (Index left = 0; left < cols; left += tile_cols) {
      Vec sums[tile_cols][Vectors];
      const T* factors[tile_cols];
#pragma GCC unroll 4
      for (int j = 0; j < tile_cols; ++j) {
        factors[j] = b.data + std::min(left + j, cols - 1);
        for (Vec& sum : sums[j]) sum = hn::Zero(tag);
      }
      for (Index k = 0; k < b.cols; ++k) {
        Vec column[Vectors];
        for (int v = 0; v < Vectors; ++v) column[v] = rows.load(a + k * a_stride, v);
        if (signs != nullptr) {
          const Vec sign = hn::And(hn::Set(tag, signs[k]), hn::SignBit(tag));
          for (Vec& entries : column) entries = hn::Xor(entries, sign);
        }
#pragma GCC unroll 4
        for (int j = 0; j < tile_cols; ++j) {
          const Vec factor = hn::Set(tag, factors[j][k * b.stride]);
          for (int v = 0; v < Vectors; ++v) sums[j][v] = hn::MulAdd(column[v], factor, sums[j][v]);
        }
      }
#pragma GCC unroll 4
      for (int j = 0; j < tile_cols; ++j) {
        if (left + j < cols) take(left + j, sums[j]);
      }
    }
  }

  template <int Vectors, class Take>
  static HWY_INLINE void multiply_rows(const Rows<Vectors>& rows, const SignedProduct<T>& product,
                                       Take take) {
    const Index cols =
        product.is_trapezoid ? std::min(product.b.rows, rows.top + rows.count) : product.b.rows;
    multiply_rows(rows, product.a.data + rows.top, product.a.stride, product.b, product.signs, cols,
                  take);
  }

  /// y = beta y + alpha sums
  template <int Vectors>
  static HWY_INLINE void combine(const Rows<Vectors>& rows, T alpha, const Vec* sums, T beta,
                                 T* y) {
    for (int v = 0; v < Vectors; ++v) {
      const Vec old = beta == 0 ? hn::Zero(tag) : rows.load(y, v);
      rows.store(hn::MulAdd(hn::Set(tag, alpha), sums[v], old), y, v);
    }
  }

  static HWY_FLATTEN void multiply(T alpha, const SignedProduct<T>& product, T beta,
                                   const MatrixView<T>& c) {
    for_each_rows(c.rows, [&](const auto& rows) HWY_ATTR {
      multiply_rows(rows, product,
                    [&, top = c.data + rows.top, stride = c.stride](Index j, const Vec* sums)
                        HWY_ATTR { combine(rows, alpha, sums, beta, top + j * stride); });
    });
  }

  static HWY_FLATTEN void subtract_scattered(const SignedProduct<T>& product,
                                             const ScatterMap<T>& map) {
    for_each_rows(product.a.rows, [&](const auto& rows) HWY_ATTR {
      int places[max_vectors * lanes];
      for (Index i = 0; i < rows.count; ++i) places[i] = map.positions[map.rows[rows.top + i]];
      const bool is_one_run = places[rows.count - 1] - places[0] == rows.count - 1;
      multiply_rows(rows, product, [&](Index j, const Vec* sums) HWY_ATTR {
        T* const column = map.target.data + (map.cols[j] - map.first) * map.target.stride;
        if (is_one_run) return combine(rows, -1, sums, 1, column + places[0]);
        HWY_ALIGN T terms[max_vectors * lanes];
        for (int v = 0; v < rows.vectors; ++v) hn::Store(sums[v], tag, terms + v * lanes);
        for (Index i = 0; i < rows.count; ++i) column[places[i]] -= terms[i];
      });
    });
  }

  static HWY_FLATTEN T multiply_by_inverse(const MatrixView<T>& block, const T* z, const T* signs) {
    const MatrixView<T> square{const_cast<T*>(z), block.cols, block.cols, block.stride};
    Vec largest = hn::Zero(tag);
    for_each_rows(block.rows, [&](const auto& rows) HWY_ATTR {
      constexpr Index stride = max_vectors * lanes;
      HWY_ALIGN T given[strip * stride];
      T* const top = block.data + rows.top;
      for (Index j = 0; j < square.cols; ++j) {
        for (int v = 0; v < rows.vectors; ++v) {
          const Vec entries = rows.load(top + j * square.stride, v);
          largest = hn::Max(largest, hn::Abs(entries));
          hn::Store(entries, tag, given + j * stride + v * lanes);
        }
      }
      multiply_rows(rows, given, stride, square, nullptr, square.cols,
                    [&](Index j, const Vec* sums) HWY_ATTR {
                      combine(rows, std::copysign(T{1}, signs[j]), sums, 0,
                              top + j * square.stride);
                    });
    });
    return hn::GetLane(hn::MaxOfLanes(tag, largest));
  }

  /// Calls `take(rows, sums)` for the parts of A x.
  template <class Take>
  static HWY_INLINE void add_columns(const MatrixView<T>& a, const T* x, Take take) {
    for_each_rows(a.rows, [&](const auto& rows) HWY_ATTR {
      Vec sums[max_vectors] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
      for (Index k = 0; k < a.cols; ++k) {
        for (int v = 0; v < rows.vectors; ++v) {
          sums[v] = hn::MulAdd(rows.load(a.data + k * a.stride + rows.top, v), hn::Set(tag, x[k]),
                               sums[v]);
        }
      }
      take(rows, sums);
    });
  }

  /// Calls `take(j, mask, sums)` for each vector of A' x, from its entry j on. The sums stay in
  /// registers, since a vector cannot be loaded from separate stores without a stall.
  template <class Take>
  static HWY_INLINE void dot_columns(const MatrixView<T>& a, const T* x, Take take) {
    const Index whole = std::max<Index>(a.rows - 1, 0) / lanes * lanes;
    const Mask last = first(a.rows - whole);
    const Vec x_last = hn::MaskedLoad(last, tag, x + whole);
    for (Index begin = 0; begin < a.cols; begin += lanes) {
      const Index count = std::min(a.cols - begin, lanes);
      Vec sums = hn::Zero(tag);
      for (Index j = 0; j < count; j += 2) {
        const T* const left = a.data + (begin + j) * a.stride;
        const T* const right = j + 1 < count ? left + a.stride : left;
        Vec of_left = hn::Mul(hn::MaskedLoad(last, tag, left + whole), x_last);
        Vec of_right = hn::Mul(hn::MaskedLoad(last, tag, right + whole), x_last);
        for (Index i = 0; i < whole; i += lanes) {
          const Vec factors = hn::LoadU(tag, x + i);
          of_left = hn::MulAdd(hn::LoadU(tag, left + i), factors, of_left);
          of_right = hn::MulAdd(hn::LoadU(tag, right + i), factors, of_right);
        }
        sums = hn::IfThenElse(hn::FirstN(tag, j), sums, sum_pair(of_left, of_right));
      }
      take(begin, first(count), sums);
    }
  }

  /// The sum of the first in each even lane, and that of the second in each odd one.
  static HWY_INLINE Vec sum_pair(Vec even, Vec odd) {
    Vec sums = hn::Add(hn::OddEven(odd, even), hn::Reverse2(tag, hn::OddEven(even, odd)));
    for (int distance = 2; distance < lanes; distance *= 2) {
      constexpr hn::RebindToSigned<Tag> integers;
      const auto partners = hn::Xor(hn::Iota(integers, 0), hn::Set(integers, distance));
      sums = hn::Add(sums, hn::TableLookupLanes(sums, hn::IndicesFromVec(tag, partners)));
    }
    return sums;
  }

  static HWY_FLATTEN void apply(T alpha, const MatrixView<T>& a, bool transposed, const T* x,
                                T beta, T* y) {
    if (transposed) {
      return dot_columns(a, x, [&](Index j, Mask mask, Vec sums) HWY_ATTR {
        combine(Rows<1>{j, lanes, mask}, alpha, &sums, beta, y + j);
      });
    }
    add_columns(a, x, [&](const auto& rows, const Vec* sums) HWY_ATTR {
      combine(rows, alpha, sums, beta, y + rows.top);
    });
  }

  static HWY_FLATTEN void forward(const MatrixView<T>& panel, T* y, T* terms) {
    const Index width = panel.cols;
    HWY_ALIGN T x[strip + max_vectors * lanes];
    add_columns({panel.data, width, width, panel.stride}, y,
                [&](const auto& rows, const Vec* sums) HWY_ATTR {
                  for (int v = 0; v < rows.vectors; ++v)
                    hn::Store(sums[v], tag, x + rows.top + v * lanes);
                });
    for (Index i = 0; i < width; i += lanes)
      hn::BlendedStore(hn::Load(tag, x + i), first(width - i), tag, y + i);
    add_columns({panel.data + width, panel.rows - width, width, panel.stride}, x,
                [&](const auto& rows, const Vec* sums) HWY_ATTR {
                  for (int v = 0; v < rows.vectors; ++v) rows.store(sums[v], terms + rows.top, v);
                });
  }

  static HWY_FLATTEN void backward(const MatrixView<T>& panel, T* y, const T* below) {
    const Index width = panel.cols;
    HWY_ALIGN T rest[strip];
    dot_columns({panel.data + width, panel.rows - width, width, panel.stride}, below,
                [&](Index j, Mask mask, Vec sums) HWY_ATTR {
                  hn::Store(hn::Sub(hn::MaskedLoad(mask, tag, y + j), sums), tag, rest + j);
                });
    dot_columns({panel.data, width, width, panel.stride}, rest,
                [&](Index j, Mask mask, Vec sums)
                    HWY_ATTR { hn::BlendedStore(sums, mask, tag, y + j); });
  }

  // A triangular panel goes in groups of columns whose unknowns stay in registers.
  static constexpr int max_group = 8;

  /// Panels follow each other in memory, so each load prefetches for a later group, or panel.
  static HWY_INLINE Index prefetch_distance(Index stride) {
    return std::max<Index>(max_group * stride, 1024);
  }

  template <int Count = max_group, class Visit>
  static HWY_INLINE void with_constant(Index count, Visit visit) {
    if constexpr (Count > 1) {
      if (count < Count) return with_constant<Count - 1>(count, visit);
    }
    visit(std::integral_constant<int, Count>());
  }

  /// Calls `visit(rows)` for each vector of `count` rows.
  template <class Visit>
  static HWY_INLINE void for_each_vector(Index count, Visit visit) {
    for (Index top = 0; top < count; top += lanes) visit(Rows<1>{top, lanes, first(count - top)});
  }

  /// Calls `take(rows, sums)` for each vector of A x.
  template <int Count, class Take>
  static HWY_INLINE void add_group(const T* a, Index stride, Index count, const T (&x)[Count],
                                   Take take) {
    const Index ahead = prefetch_distance(stride);
    for_each_vector(count, [&](const Rows<1>& rows) HWY_ATTR {
      for (int j = 0; j < Count; ++j) prefetch_line(a + j * stride + rows.top + ahead);
      Vec sums = hn::Mul(rows.load(a + rows.top, 0), hn::Set(tag, x[0]));
      for (int j = 1; j < Count; ++j)
        sums = hn::MulAdd(rows.load(a + j * stride + rows.top, 0), hn::Set(tag, x[j]), sums);
      take(rows, sums);
    });
  }

  static HWY_FLATTEN void forward_triangular(const MatrixView<T>& panel, T* y, T* terms) {
    const Index width = panel.cols;
    const Index stride = panel.stride;
    for (Index left = 0; left < width; left += max_group) {
      with_constant(width - left, [&](auto count) HWY_ATTR {
        const T* const c = panel.data + left * stride + left;
        for (int j = 0; j < count(); ++j) prefetch_line(c + j * stride + prefetch_distance(stride));
        T x[count()];
#pragma GCC unroll 8
        for (int i = 0; i < count(); ++i) {
          T rest = y[left + i];
          for (int j = 0; j < i; ++j) rest -= c[j * stride + i] * x[j];
          y[left + i] = x[i] = rest * (1 / c[i * stride + i]);
        }
        const Index end = left + count;
        add_group(c + count, stride, width - end, x, [&](const Rows<1>& rows, Vec sums) HWY_ATTR {
          combine(rows, -1, &sums, 1, y + end + rows.top);
        });
        add_group(c + width - left, stride, panel.rows - width, x,
                  [&](const Rows<1>& rows, Vec sums) HWY_ATTR {
                    if (left > 0) sums = hn::Add(sums, hn::LoadU(tag, terms + rows.top));
                    hn::StoreU(sums, tag, terms + rows.top);
                  });
      });
    }
  }

  static HWY_FLATTEN void backward_triangular(const MatrixView<T>& panel, T* y, const T* below) {
    const Index width = panel.cols;
    const Index stride = panel.stride;
    const Index ahead = prefetch_distance(stride);
    for (Index left = round_down(width - 1, max_group); left >= 0; left -= max_group) {
      with_constant(width - left, [&](auto count) HWY_ATTR {
        const T* const c = panel.data + left * stride + left;
        for (int j = 0; j < count(); ++j) prefetch_line(c + j * stride - ahead);
        Vec sums[count()];
        for (Vec& sum : sums) sum = hn::Zero(tag);
        const auto add_dot_products = [&](const T* a, const T* known, Index length) HWY_ATTR {
          for_each_vector(length, [&](const Rows<1>& rows) HWY_ATTR {
            for (int j = 0; j < count(); ++j) prefetch_line(a + j * stride + rows.top - ahead);
            const Vec factors = rows.load(known + rows.top, 0);
            for (int j = 0; j < count(); ++j)
              sums[j] = hn::MulAdd(rows.load(a + j * stride + rows.top, 0), factors, sums[j]);
          });
        };
        add_dot_products(c + width - left, below, panel.rows - width);
        add_dot_products(c + count, y + left + count, width - left - count);
        T x[count()];
#pragma GCC unroll 8
        for (int j = count() - 1; j >= 0; --j) {
          T rest = y[left + j] - hn::GetLane(hn::SumOfLanes(tag, sums[j]));
          for (int i = count() - 1; i > j; --i) rest -= c[j * stride + i] * x[i];
          y[left + j] = x[j] = rest * (1 / c[j * stride + j]);
        }
      });
    }
  }

  /// For squares of up to that order. Loops of a fixed length become whole vectors, with no branch.
  template <int Order>
  struct PaddedTeam : OneThread {
    static constexpr int step = std::min<int>(Order, lanes);
    static constexpr hn::CappedTag<T, step> part{};

    template <class F>
    static unsigned greatest(int /*n*/, F f) {
      unsigned key = 0;
#pragma omp simd reduction(max : key)
      for (int i = 0; i < Order; ++i) {
        const unsigned own = f(i);
        key = own > key ? own : key;
      }
      return key;
    }

    static void scale_column(T* l, const T* x, T a, unsigned rows, int /*n*/) {
      for (int i = 0; i < Order; i += step) {
        const std::uint8_t bits[8]{static_cast<std::uint8_t>(rows >> i)};
        const auto product = hn::Mul(hn::Load(part, x + i), hn::Set(part, a));
        hn::Store(hn::IfThenElseZero(hn::LoadMaskBits(part, bits), product), part, l + i);
      }
    }

    static void subtract_row(T (&m)[strip][strip], const T* l, int p, unsigned columns, int n) {
      hn::Vec<decltype(part)> multipliers[Order / step];
      for (int v = 0; v < Order / step; ++v) multipliers[v] = hn::Load(part, l + v * step);
      for (columns &= ~0U >> (32 - n); columns != 0; columns &= columns - 1) {
        T* const column = m[std::countr_zero(columns)];
        const auto factor = hn::Set(part, column[p]);
        for (int v = 0; v < Order / step; ++v) {
          hn::Store(hn::NegMulAdd(multipliers[v], factor, hn::Load(part, column + v * step)), part,
                    column + v * step);
        }
      }
    }
  };

  template <int Order, Elimination Kind>
  static HWY_FLATTEN HWY_NOINLINE PivotExtremes invert_padded(SquareTask<T> task) {
    Uninitialized<SquareWork<T>> room;  // NOLINT: written first
    SquareWork<T>& work = *room;
    for (int j = 0; j < (Kind == Elimination::lu ? Order : task.order); ++j) {
      std::fill_n(work.block[j], Order, T{});
      std::fill_n(work.left[j], Order, T{});
      if (Kind == Elimination::lu) std::fill_n(work.right[j], Order, T{});
    }
    std::fill_n(work.multipliers[1], Order, T{});
    task.elimination = Kind;
    if constexpr (Order <= 2) task.order = Order;
    return SquareElimination<T, PaddedTeam<Order>>(task, work).run();
  }

  template <Elimination Kind>
  static PivotExtremes invert(const SquareTask<T>& task) {
    if (task.order == 1) return invert_padded<1, Kind>(task);
    if (task.order == 2) return invert_padded<2, Kind>(task);
    if (task.order <= 4) return invert_padded<4, Kind>(task);
    if (task.order <= 8) return invert_padded<8, Kind>(task);
    if (task.order <= 16) return invert_padded<16, Kind>(task);
    return invert_padded<strip, Kind>(task);
  }

  static PivotExtremes invert_square(const SquareTask<T>& task) {
    return task.elimination == Elimination::lu ? invert<Elimination::lu>(task)
                                               : invert<Elimination::hermitian>(task);
  }
};

template <class T>
const SimdKernels<T>* table_for() {
  using K = Kernels<T>;
  static constexpr SimdKernels<T> table{
      K::multiply,      K::subtract_scattered,  K::apply,
      K::invert_square, K::multiply_by_inverse, K::forward,
      K::backward,      K::forward_triangular,  K::backward_triangular};
  return &table;
}

#else

template <class T>
const SimdKernels<T>* table_for() {
  return nullptr;
}

#endif

}  // namespace
}  // namespace yoke::sparse::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::sparse::dense {

template <class T>
std::vector<const SimdKernels<T>*> all_simd_kernels() {
  std::vector<const SimdKernels<T>*> all = YOKE_CALL_EACH_VERSION(table_for<T>);
  std::erase(all, nullptr);
  return all;
}

template std::vector<const SimdKernels<double>*> all_simd_kernels();
template std::vector<const SimdKernels<float>*> all_simd_kernels();

}  // namespace yoke::sparse::dense
#endif
