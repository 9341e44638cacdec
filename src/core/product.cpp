// The product of Goto and van de Geijn: blocks of A and B are packed into strips that stay in the
// caches, and each pair of strips makes a tile of C in registers.
//
// A complex product is the real one of [A, iA] and [Re B; Im B], in which A and C have twice the
// rows (Van Zee's 1m method). Only the packing knows of it.

#include "core/product.hpp"

// These come first, so that no instruction set is in force for them.
#include <algorithm>

#include "core/array.hpp"
#include "core/prefetch.hpp"
#include "core/simd.hpp"
#include "core/vector_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include "core/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::blas::HWY_NAMESPACE {
namespace {

/// The real product of two strips.
template <class R>
struct Tile {
  using Vector = Lanes<R>;

  static constexpr int max_vectors = Vector::count == 1 ? 2 : 3;
  static constexpr Index height = max_vectors * Vector::count;
  static constexpr int width = has_32_registers ? 8 : 4;
  static constexpr Index cache_line = 64 / sizeof(R);

  /// Its columns are contiguous, and may be read up to a whole number of vectors.
  struct Left {
    const R* data;
    Index stride;
    Index ahead;  ///< from an entry to the one to prefetch
  };

  struct Right {
    const R* data;
    Index row_step;
    Index col_step;
  };

  Index rows;
  Index cols;
  R* targets[width];  ///< for each column, where its first row belongs
  alignas(64) R sums[width][height];

  HWY_INLINE void compute(const Left& a, const Right& b, Index depth) {
    const bool is_packed = b.row_step == width && b.col_step == 1;
    if (cols > width / 2)
      return is_packed ? compute<width, true>(a, b, depth) : compute<width, false>(a, b, depth);
    compute<width / 2, false>(a, b, depth);
  }

  template <int Cols, bool IsPacked, int Vectors = max_vectors>
  HWY_INLINE void compute(const Left& a, const Right& b, Index depth) {
    if constexpr (Vectors > 1) {
      if (rows <= (Vectors - 1) * Vector::count)
        return compute<Cols, IsPacked, Vectors - 1>(a, b, depth);
    }
    compute_in_registers<Vectors, Cols, IsPacked>(a, b, depth);
  }

  template <int Vectors, int Cols, bool IsPacked>
  HWY_NOINLINE void compute_in_registers(const Left& left, const Right& right, Index depth) {
    Vector tile[Cols][Vectors];
    Index offsets[Cols];
#pragma GCC unroll 8
    for (int j = 0; j < Cols; ++j) {
      offsets[j] = IsPacked ? j : std::min<Index>(j, cols - 1) * right.col_step;
      for (Vector& sum : tile[j]) sum = Vector::zero();
    }
    const R* a = left.data;
    const R* b = right.data;
    const Index a_step = left.stride;
    const Index b_step = IsPacked ? width : right.row_step;
    const Index ahead = left.ahead;
    // C is prefetched a column at a time, so that its misses never fill the core's buffers.
    constexpr Index steps_per_prefetch = 8;
    for (Index k = 0, next = 0; k < depth; ++next) {
      const bool prefetches = next < Cols && depth >= Cols * steps_per_prefetch;
      if (prefetches) prefetch_column(std::min(next, cols - 1));
      const Index end = prefetches ? k + steps_per_prefetch : depth;
#pragma GCC unroll 2
      for (; k < end; ++k, a += a_step, b += b_step) {
        if constexpr (IsPacked) __builtin_prefetch(b + 32 * width);
        add_outer_product(tile, a, ahead, b, offsets);
      }
    }
#pragma GCC unroll 8
    for (int j = 0; j < Cols; ++j) {
      for (int v = 0; v < Vectors; ++v) tile[j][v].store(sums[j] + v * Vector::count);
    }
  }

  template <int Vectors, int Cols>
  static HWY_INLINE void add_outer_product(Vector (&tile)[Cols][Vectors], const R* a, Index ahead,
                                           const R* b, const Index (&offsets)[Cols]) {
    Vector column[Vectors];
    for (int v = 0; v < Vectors; ++v) column[v] = Vector::load(a + v * Vector::count);
    for (Index i = 0; i < Vectors * Vector::count; i += cache_line)
      __builtin_prefetch(a + ahead + i);
#pragma GCC unroll 8
    for (int j = 0; j < Cols; ++j) {
      for (int v = 0; v < Vectors; ++v) tile[j][v].add_product(column[v], b[offsets[j]]);
    }
  }

  HWY_INLINE void prefetch_column(Index j) const {
    for (Index i = 0; i < height + cache_line; i += cache_line)
      __builtin_prefetch(targets[j] + std::min(i, height - 1), 1);
  }

  /// Adds `count` rows from `first` on, at most a vector, to the rows from `place` of the targets.
  HWY_INLINE void add_run(Index first, Index count, Index place, R alpha, bool overwrites) const {
    constexpr auto tag = Vector::tag;
    const auto factor = hn::Set(tag, alpha);
    const Index columns = cols;
    if (count == Vector::count) {
      for (Index j = 0; j < columns; ++j) {
        R* const c = targets[j] + place;
        const auto old = overwrites ? hn::Zero(tag) : hn::LoadU(tag, c);
        hn::StoreU(hn::MulAdd(factor, hn::LoadU(tag, sums[j] + first), old), tag, c);
      }
    } else if constexpr (HWY_TARGET == HWY_AVX3) {
      const auto mask = hn::FirstN(tag, count);
      for (Index j = 0; j < columns; ++j) {
        R* const c = targets[j] + place;
        const auto old = overwrites ? hn::Zero(tag) : hn::MaskedLoad(mask, tag, c);
        hn::BlendedStore(hn::MulAdd(factor, hn::LoadU(tag, sums[j] + first), old), mask, tag, c);
      }
    } else {
      for (Index i = 0; i < count; ++i) add_row(first + i, place + i, alpha, overwrites);
    }
  }

  HWY_INLINE void add_row(Index row, Index place, R alpha, bool overwrites) const {
    const auto add = [&](Index j) HWY_ATTR {
      R& c = targets[j][place];
      c = (overwrites ? 0 : c) + alpha * sums[j][row];
    };
    if (cols == width) {
#pragma GCC unroll 8
      for (int j = 0; j < width; ++j) add(j);
    } else {
      for (Index j = 0; j < cols; ++j) add(j);
    }
  }
};

template <class T>
class BlockedProduct {
 public:
  using R = Real<T>;

  BlockedProduct(R alpha, const Product<T>& product, const MatrixView<T>& c, Scatter scatter,
                 void* workspace)
      : alpha_(alpha),
        product_(product),
        c_(c),
        scatter_(scatter),
        packed_a_(static_cast<R*>(workspace)),
        packed_b_(packed_a_ + block_rows * parts * depth_block) {}

  void run(R beta) {
    const Index rows = product_.a.rows;
    const Index cols = product_.b.cols;
    const Index inner = product_.a.cols;
    // A strip that is used only a few times is read where it lies.
    packs_a_ = is_complex_v<T> || product_.a.by_rows() || cols > 4 * strip_cols;
    packs_b_ = is_complex_v<T> || product_.signs != nullptr || rows > 3 * strip_rows;
    const Index col_step = cols <= block_cols
                               ? cols
                               : round_up(ceil_div(cols, ceil_div(cols, block_cols)), strip_cols);
    const Index step = depth_step<T>(inner);
    for (Index left = 0; left < cols; left += col_step) {
      const Range band{left, std::min(left + col_step, cols)};
      for (Index first = 0; first < inner; first += step) {
        depth_ = {first, std::min(first + step, inner)};
        overwrites_ = beta == 0 && first == 0;
        if (packs_b_) pack_b(band);
        const Index row_step = packs_a_ ? block_rows : strip_rows;
        for (Index top = product_.is_trapezoid ? left : 0; top < rows; top += row_step)
          multiply_block({top, std::min(top + row_step, rows)}, band);
      }
    }
  }

 private:
  static constexpr Index parts = reals_in<T>;
  static constexpr Index lanes = Lanes<R>::count;
  static constexpr Index strip_rows = Tile<R>::height / parts;
  static constexpr Index strip_cols = Tile<R>::width;

  /// A's block takes half of the smallest second-level cache that comes with these vectors.
  static constexpr Index a_block_bytes = (HWY_TARGET == HWY_AVX3 ? 480 : 144) << 10;
  static constexpr Index block_rows =
      round_down(a_block_bytes / depth_block / sizeof(T), strip_rows);
  static constexpr Index block_cols =
      round_down((packing_bytes - a_block_bytes) / depth_block / sizeof(R), strip_cols);

  /// Copies a matrix into strips of `Height` rows, each stored by columns and padded with zeros.
  /// `put(entry, k, to)` writes an entry of column k, which takes `Size` reals down its column.
  template <Index Height, Index Size, class Put>
  static HWY_INLINE void pack(ConstView<T> from, R* HWY_RESTRICT to, Put put) {
    const Index strip_size = Height * Size * parts * from.cols;
    const Index whole = round_down(from.rows, Height);
    const auto copy = [&](auto height, ConstView<T> rows, R* strips) HWY_ATTR {
      from.by_rows() ? pack_rows<Height, Size>(rows, height, strips, put)
                     : pack_columns<Height, Size>(rows, height, strips, put);
    };
    copy(std::integral_constant<Index, Height>(), from.row_block({0, whole}), to);
    if (whole == from.rows) return;
    R* const last = to + whole / Height * strip_size;
    std::fill_n(last, strip_size, R{});
    copy(from.rows - whole, from.row_block({whole, from.rows}), last);
  }

  /// For strips that each have `height` rows, which may be a constant.
  template <Index Height, Index Size, class Count, class Put>
  static HWY_INLINE void pack_rows(ConstView<T> from, Count height, R* HWY_RESTRICT to, Put put) {
    for (Index top = 0; top < from.rows; top += Height) {
      const T* const rows = from.data + top * from.stride;
      for (Index k = 0; k < from.cols; ++k, to += Height * Size * parts) {
        for (Index i = 0; i < Index{height}; ++i) put(rows[i * from.stride + k], k, to + i * Size);
      }
    }
  }

  /// Several columns go at once, as one core needs several streams to draw its bandwidth.
  template <Index Height, Index Size, class Count, class Put>
  static HWY_INLINE void pack_columns(ConstView<T> from, Count height, R* to, Put put) {
    constexpr Index streams = 8;
    const Index count = height;
    for (Index first = 0; first < from.cols; first += streams) {
      const Index end = std::min(first + streams, from.cols);
      for (Index top = 0; top < from.rows; top += Height) {
        for (Index k = first; k < end; ++k) {
          const T* HWY_RESTRICT const column = from.data + k * from.stride + top;
          R* HWY_RESTRICT const place = to + (top * from.cols + k * Height) * Size * parts;
          prefetch_entries(column + streams * from.stride, Height);
#pragma omp simd
          for (Index i = 0; i < count; ++i) put(column[i], k, place + i * Size);
        }
      }
    }
  }

  HWY_NOINLINE void pack_a(Range rows) const {
    const R im_sign = product_.conjugates_a ? -1 : 1;
    pack<strip_rows, parts>(product_.a.block(rows, depth_), packed_a_,
                            [=](T entry, Index, R* to) HWY_ATTR {
                              to[0] = std::real(entry);
                              if constexpr (is_complex_v<T>) {
                                to[1] = im_sign * entry.imag();
                                to[Tile<R>::height] = -im_sign * entry.imag();
                                to[Tile<R>::height + 1] = entry.real();
                              }
                            });
  }

  HWY_NOINLINE void pack_b(Range cols) const {
    const R im_sign = product_.conjugates_b ? -1 : 1;
    R signs[depth_block];
    std::fill_n(signs, depth_.size(), R{1});
    for (Index k = 0; product_.signs != nullptr && k < depth_.size(); ++k)
      signs[k] = std::copysign(R{1}, product_.signs[depth_.begin + k]);
    pack<strip_cols, 1>(product_.b.block(depth_, cols).transposed(), packed_b_,
                        [&signs, im_sign](T entry, Index k, R* to) HWY_ATTR {
                          to[0] = signs[k] * std::real(entry);
                          if constexpr (is_complex_v<T>)
                            to[strip_cols] = signs[k] * im_sign * entry.imag();
                        });
  }

  void multiply_block(Range rows, Range band) {
    const bool is_packed = packs_a_ || rows.size() * parts % lanes != 0;
    if (is_packed) pack_a(rows);
    const ConstView<T>& a = product_.a;
    const ConstView<T>& b = product_.b;
    const Index depth = depth_.size() * parts;
    const Index end = product_.is_trapezoid ? std::min(band.end, rows.end) : band.end;
    Tile<R> tile;  // NOLINT: written first
    for (Index left = band.begin; left < end; left += strip_cols) {
      tile.cols = std::min(strip_cols, end - left);
      using Right = Tile<R>::Right;
      const Right right = packs_b_ ? Right{packed_b_ + (left - band.begin) * depth, strip_cols, 1}
                                   : Right{reals(b.at(depth_.begin, left)),
                                           b.by_rows() ? b.stride : 1, b.by_rows() ? 1 : b.stride};
      for (Index top = rows.begin; top < rows.end; top += strip_rows) {
        const Index count = std::min(strip_rows, rows.end - top);
        if (product_.is_trapezoid && top + count <= left) continue;
        tile.rows = count * parts;
        aim(tile, top, left);
        constexpr Index height = Tile<R>::height;
        using Left = Tile<R>::Left;
        tile.compute(is_packed
                         ? Left{packed_a_ + (top - rows.begin) * parts * depth, height, 8 * height}
                         : Left{reals(a.at(top, depth_.begin)), a.stride, height},
                     right, depth);
        overwrites_ ? add_tile<true>(tile, top) : add_tile<false>(tile, top);
      }
    }
  }

  static HWY_INLINE const R* reals(const T* entries) { return reinterpret_cast<const R*>(entries); }

  HWY_INLINE void aim(Tile<R>& tile, Index top, Index left) const {
    T* const row = c_.data + (scatter_.rows != nullptr ? scatter_.rows[top] : top);
    for (Index j = 0; j < tile.cols; ++j) {
      const Index col = scatter_.cols != nullptr ? scatter_.cols[left + j] : left + j;
      tile.targets[j] = reinterpret_cast<R*>(row + col * c_.stride);
    }
  }

  template <bool Overwrites>
  HWY_INLINE void add_tile(const Tile<R>& tile, Index top) const {
    const int* const map = scatter_.rows != nullptr ? scatter_.rows + top : nullptr;
    const auto place = [&](Index i) HWY_ATTR {
      return map == nullptr ? i : (map[i / parts] - map[0]) * parts + i % parts;
    };
    for (Index first = 0; first < tile.rows; first += lanes) {
      const Index count = std::min(lanes, tile.rows - first);
      if (place(first + count - 1) - place(first) == count - 1) {
        tile.add_run(first, count, place(first), alpha_, Overwrites);
      } else {
        for (Index i = first; i < first + count; ++i) tile.add_row(i, place(i), alpha_, Overwrites);
      }
    }
  }

  R alpha_;
  const Product<T>& product_;
  const MatrixView<T>& c_;
  Scatter scatter_;
  R* packed_a_;
  R* packed_b_;
  bool packs_a_ = true;
  bool packs_b_ = true;
  Range depth_;
  bool overwrites_ = false;
};

const char* kernel_set() {
  return target_name(HWY_TARGET, Lanes<double>::count);
}

template <class T>
void multiply_blocks(Real<T> alpha, const Product<T>& product, Real<T> beta, const MatrixView<T>& c,
                     Scatter scatter, void* workspace) {
  BlockedProduct<T>(alpha, product, c, scatter, workspace).run(beta);
}

}  // namespace
}  // namespace yoke::blas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::blas {
namespace {

void* packing_space() {
  thread_local Array<std::byte> space(packing_bytes);
  return space.data();
}

}  // namespace

Identity identify() {
  return {"built in", YOKE_BEST_VERSION(kernel_set)()};
}

template <class T>
void multiply(Real<T> alpha, const Product<T>& product, Real<T> beta, const MatrixView<T>& c,
              Scatter scatter) {
  const auto& [a, b, signs, is_trapezoid, conjugates_a, conjugates_b] = product;
  if (a.rows == 0 || b.cols == 0) return;
  if (a.cols == 0) {
    for (Index j = 0; j < b.cols && beta == 0; ++j) {
      for (Index i = 0; i < a.rows; ++i)
        c(scatter.rows != nullptr ? scatter.rows[i] : i,
          scatter.cols != nullptr ? scatter.cols[j] : j) = 0;
    }
    return;
  }
  if (b.cols == 1 && scatter.rows == nullptr && scatter.cols == nullptr)
    return multiply_vector(alpha, product, beta, c);
  const auto blocked = YOKE_BEST_VERSION(multiply_blocks<T>);
  if (!c.by_rows()) return blocked(alpha, product, beta, c, scatter, packing_space());
  // C' = B' S A'
  blocked(alpha, {b.transposed(), a.transposed(), signs, false, conjugates_b, conjugates_a}, beta,
          c.transposed(), {scatter.cols, scatter.rows}, packing_space());
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) \
  template void multiply(Real<T>, const Product<T>&, Real<T>, const MatrixView<T>&, Scatter);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::blas
#endif
