#pragma once

// Repeats a program over a batch, a chunk of neighbouring items at a time.

#include <algorithm>
#include <utility>

#include "fft/cpu/program.hpp"

namespace yoke::fft::cpu {

/// A loop over less takes a thread less time than waking the others.
inline constexpr Index least_shared_bytes = 128 << 10;

/// A thread's second-level cache holds an array of this size with two others.
inline constexpr Index resident_bytes = 512 << 10;

/// How a row of items is cut. A rest of fewer than `least` joins the chunk before it.
struct Chunking {
  Index length = 1;
  Index least = 1;

  [[nodiscard]] Index count(Index items) const {
    return std::max<Index>(1, ceil_div(items - least + 1, length));
  }
  [[nodiscard]] Range chunk(Index items, Index k) const {
    return {k * length, k + 1 < count(items) ? (k + 1) * length : items};
  }
  [[nodiscard]] Index longest(Index items) const {
    return std::max(chunk(items, 0).size(), chunk(items, count(items) - 1).size());
  }
};

/// The dimension of a batch along which neighbours are taken together.
inline Dimension innermost(const Dimensions& batch) {
  const Dimensions sorted = merged(batch);
  return sorted.empty() ? Dimension{1, 0, 0} : sorted.back();
}

/// Whether the threads had better share each of `count` items of that many bytes than take whole
/// ones. Sharing one moves it between their caches, and has them wait for each other.
inline bool threads_share_items(Index count, Index bytes, int threads) {
  if (threads == 1) return false;
  const double shared =
      1.5 * real_product(bytes) / threads + real_product(least_shared_bytes * 3 / 4);
  return bytes > 16 << 20 ||
         real_product(count, shared) < real_product(ceil_div(count, threads), bytes);
}

/// The memory of the output's elements, or none if no `Region` describes it.
template <class T>
Region output_region(Dimensions dimensions) {
  dimensions = merged(on_output(dimensions));
  constexpr Index small_gap = 16;
  Index run = 2;
  for (; !dimensions.empty() && dimensions.back().output_stride <= run + small_gap;
       dimensions.pop_back()) {
    run += (dimensions.back().length - 1) * dimensions.back().output_stride;
  }
  if (dimensions.size() > 1) return {};
  const Dimension rows = dimensions.empty() ? Dimension{1, 0, 0} : dimensions.front();
  return {rows.length, rows.output_stride * Index{sizeof(T)}, run * Index{sizeof(T)}};
}

/// Whether the second-level cache can hold it. Rows that lie a large power of two apart fall on few
/// of its sets.
inline bool fits_cache(Region region) {
  const Index period = std::clamp<Index>(region.stride & -region.stride, 64, 128 << 10);
  return region.rows * period <= 2 << 20;
}

/// The chunks of a batch, numbered in the order of the output.
class Chunks {
 public:
  Chunks(const Dimensions& batch, Chunking chunking)
      : rows_(merged(batch)),
        row_(innermost(batch)),
        chunking_(chunking),
        in_row_(chunking.count(row_.length)) {
    if (!rows_.empty()) rows_.pop_back();
  }

  [[nodiscard]] Index count() const { return volume(rows_) * in_row_; }
  [[nodiscard]] Index place_in_row(Index k) const { return k % in_row_; }
  [[nodiscard]] bool ends_row(Index k) const { return place_in_row(k) + 1 == in_row_; }

  [[nodiscard]] Dimension lines(Index k) const {
    return {chunking_.chunk(row_.length, place_in_row(k)).size(), row_.input_stride,
            row_.output_stride};
  }

  /// In the input and in the output.
  [[nodiscard]] std::pair<Index, Index> offsets(Index k) const {
    const Index first = place_in_row(k) * chunking_.length;
    const auto [from, to] = offsets_of(rows_, k / in_row_);
    return {from + first * row_.input_stride, to + first * row_.output_stride};
  }

 private:
  Dimensions rows_;
  Dimension row_;
  Chunking chunking_;
  Index in_row_;
};

/// Repeats a transform along `axes` over `batch`. `make(lines, threads)` plans it for a chunk. Only
/// a chunk of one item gets several threads.
///
/// If a thread's share overflows its cache, the outermost loop whose chunks fit it prefetches them.
template <class T, class Make>
Program<T> over_batch(const Dimensions& batch, const Dimensions& axes, Chunking chunking,
                      int threads, Make make) {
  const Index bytes = volume(axes) * complex_bytes<T>;
  const Index total = volume(batch) * bytes;
  if (total < least_shared_bytes) threads = 1;
  const Chunks chunks(batch, chunking);
  const bool is_shared =
      chunking.length == 1 && threads_share_items(chunks.count(), bytes, threads);
  const Dimension lines = chunks.lines(0);
  const Dimension rest = chunks.lines(chunks.count() - 1);
  Program<T> whole = make(lines, is_shared ? threads : 1);
  if (chunks.count() == 1) return whole;
  const Program<T> last = rest == lines ? whole : make(rest, is_shared ? threads : 1);

  const bool is_large = total > 2 * resident_bytes * threads;
  const bool can_prefetch = !is_shared && lines.length * bytes <= resident_bytes / 2;
  const auto region_of = [](const Dimensions& chunk) {
    const Region region = output_region<T>(chunk);
    return fits_cache(region) ? region : Region{};
  };
  const auto run = [=, reads = region_of(reversed(joined(axes, {lines}))),
                    writes = region_of(joined(axes, {lines}))](Index k, Range own, const T* in,
                                                               T* out, Frame<T> frame) {
    const Program<T>& program = chunks.ends_row(k) ? last : whole;
    Prefetcher prefetcher(program.work);
    const bool is_uncached = is_large || frame.is_uncached;
    frame.is_uncached = is_uncached && !can_prefetch;
    if (is_uncached && can_prefetch && k + 1 < own.end) {
      const auto [from, to] = chunks.offsets(k + 1);
      prefetcher.add(in + from, reads);
      if (in != out) prefetcher.add(out + to, writes);
      if (!prefetcher.is_idle()) frame.prefetcher = &prefetcher;
    }
    frame.chunk = chunks.place_in_row(k);
    const auto [from, to] = chunks.offsets(k);
    program.run(in + from, out + to, frame);
  };
  return tasks<T>(chunks.count(), is_shared ? 1 : threads, std::max(whole.scratch, last.scratch),
                  whole.work, run);
}

}  // namespace yoke::fft::cpu
