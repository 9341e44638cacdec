#pragma once

// A plan is a tree of small programs, each from an input array to an output array. The functions
// here join them in sequence, and share loops among threads. All strides count reals.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "fft/cpu/prefetcher.hpp"
#include "fft/cpu/team.hpp"
#include "fft/layout.hpp"

namespace yoke::fft::cpu {

/// What a program gets besides its two arrays.
template <class T>
struct Frame {
  T* scratch = nullptr;
  Monitor* monitor = nullptr;  ///< null within a loop that threads share
  const T* spectrum = nullptr;
  Prefetcher* prefetcher = nullptr;
  bool is_uncached = false;  ///< the arrays are in memory, and no outer loop prefetches them
  Index chunk = 0;  ///< its number in its row, from the nearest `over_batch` that has several
};

template <class T>
struct Program {
  std::function<void(const T* in, T* out, const Frame<T>& frame)> run;
  Index scratch = 0;  ///< reals
  Index work = 0;     ///< the elements of all its passes together
};

template <class T>
inline constexpr Index complex_bytes = 2 * sizeof(T);

/// Scratch is handed out in whole cache lines.
constexpr Index whole_lines(Index reals) {
  return round_up(reals, 16);
}

/// For rows of the scratch: an odd number of cache lines, so that a column meets all the cache's
/// sets.
template <class T>
constexpr Index padded_pitch(Index reals) {
  constexpr Index line = line_bytes / sizeof(T);
  return (ceil_div(reals, line) | 1) * line;
}

/// `second` works in place on the output of `first`.
template <class T>
Program<T> then(Program<T> first, Program<T> second) {
  return {[a = std::move(first.run), b = std::move(second.run)](const T* in, T* out,
                                                                const Frame<T>& f) {
            a(in, out, f);
            b(out, out, f);
          },
          std::max(first.scratch, second.scratch), first.work + second.work};
}

/// `first` writes an array of `reals` in the scratch, and `second` reads it.
template <class T>
Program<T> through(Index reals, Program<T> first, Program<T> second) {
  const Index size = whole_lines(reals);
  return {[size, a = std::move(first.run), b = std::move(second.run)](const T* in, T* out,
                                                                      Frame<T> frame) {
            T* const between = std::exchange(frame.scratch, frame.scratch + size);
            a(in, between, frame);
            b(between, out, frame);
          },
          size + std::max(first.scratch, second.scratch), first.work + second.work};
}

/// Runs `aligned` if the output starts a cache line.
template <class T>
Program<T> by_alignment(Program<T> aligned, Program<T> other) {
  return {[a = std::move(aligned.run), b = std::move(other.run)](const T* in, T* out,
                                                                 const Frame<T>& frame) {
            (reinterpret_cast<std::intptr_t>(out) % line_bytes == 0 ? a : b)(in, out, frame);
          },
          std::max(aligned.scratch, other.scratch), other.work};
}

/// `task(k, run, in, out, frame)` for each k below `count`, with that scratch and work for each.
/// `run` is as in `share_tasks`.
template <class T, class Task>
Program<T> tasks(Index count, int threads, Index scratch, Index work, Task task) {
  if (count == 1) threads = 1;
  const Index own = whole_lines(scratch);
  const auto run = [=](const T* in, T* out, const Frame<T>& frame) {
    const Index start = frame.monitor != nullptr ? frame.monitor->done() : 0;
    const auto report = [&](Index finished) {
      if (frame.monitor != nullptr) frame.monitor->reach(start + std::min(finished, count) * work);
    };
    if (threads == 1) {
      for (Index k = 0; k < count; report(++k)) task(k, Range{0, count}, in, out, frame);
      return;
    }
    alignas(64) Index by_caller = 0;
    share_tasks(count, threads,
                [&task, &report, &by_caller, in, out, frame, own, threads](Index k, Range own_run,
                                                                           int thread) {
                  task(k, own_run, in, out,
                       Frame<T>{frame.scratch + thread * own, nullptr, frame.spectrum});
                  if (thread == 0 && frame.monitor != nullptr) report(++by_caller * threads);
                });
    report(count);
  };
  return {run, own * threads, count * work};
}

/// `body(in, out, range, frame)` for ranges that cover `count` items, each of which is that `work`.
template <class T, class Body>
Program<T> over_ranges(Index count, Index work, int threads, const Body& body) {
  const Index parts = std::max<Index>(1, count / 4096);
  return tasks<T>(parts, threads, 0, work * count / parts,
                  [=](Index part, Range, const T* in, T* out, const Frame<T>& frame) {
                    body(in, out, parts == 1 ? Range{0, count} : even_part(count, parts, part, 16),
                         frame);
                  });
}

/// The same for each of `lines`.
template <class T, class Body>
Program<T> along_lines(Dimension lines, Index count, int threads, const Body& body) {
  return over_ranges<T>(
      count, lines.length, threads, [=](const T* in, T* out, Range range, const Frame<T>& frame) {
        for (Index l = 0; l < lines.length; ++l) {
          body(in + l * lines.input_stride, out + l * lines.output_stride, range, frame);
          if (frame.prefetcher != nullptr) frame.prefetcher->advance(range.size());
        }
      });
}

}  // namespace yoke::fft::cpu
