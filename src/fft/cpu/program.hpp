#pragma once

// A plan is a tree of small programs, each from an input array to an output array. The functions
// here join them in sequence, and repeat them over a batch. All strides count reals.

#include <algorithm>
#include <functional>
#include <utility>

#include "fft/cpu/team.hpp"
#include "fft/layout.hpp"

namespace yoke::fft::cpu {

/// What a program gets besides its two arrays.
template <class T>
struct Frame {
  T* scratch = nullptr;
  const T* spectrum = nullptr;
  Monitor* monitor = nullptr;  ///< null within a loop that threads share
};

template <class T>
struct Program {
  std::function<void(const T* in, T* out, Frame<T> frame)> run;
  Index scratch = 0;  ///< reals
  Index work = 0;     ///< about the elements that it passes over
};

/// Scratch is handed out in whole cache lines.
constexpr Index whole_lines(Index reals) {
  return round_up(reals, 16);
}

/// `second` works in place on the output of `first`.
template <class T>
Program<T> then(Program<T> first, Program<T> second) {
  return {[a = std::move(first.run), b = std::move(second.run)](const T* in, T* out, Frame<T> f) {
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

/// `task(k, in, out, frame)` for each k below `count`, with that scratch and work for each.
template <class T, class Task>
Program<T> tasks(Index count, int threads, Index scratch, Index work, Task task) {
  if (count == 1) threads = 1;
  const Index own = whole_lines(scratch);
  const auto run = [=](const T* in, T* out, Frame<T> frame) {
    const Index start = frame.monitor != nullptr ? frame.monitor->done() : 0;
    const auto report = [&](Index finished) {
      if (frame.monitor != nullptr) frame.monitor->reach(start + std::min(finished, count) * work);
    };
    if (threads == 1) {
      for (Index k = 0; k < count; report(++k)) task(k, in, out, frame);
      return;
    }
    Index by_caller = 0;
    share_tasks(count, threads, [&](Index k, int thread) {
      task(k, in, out, Frame<T>{frame.scratch + thread * own, frame.spectrum});
      if (thread == 0) report(++by_caller * threads);
    });
    report(count);
  };
  return {run, own * threads, count * work};
}

/// `body(in, out, range, frame)` for each of `lines`, and for ranges that cover `count` items.
template <class T, class Body>
Program<T> along_lines(Dimension lines, Index count, int threads, const Body& body) {
  const Index parts = std::max<Index>(1, count / 4096);
  return tasks<T>(parts, threads, 0, lines.length * count / parts,
                  [=](Index part, const T* in, T* out, Frame<T> frame) {
                    const Range range = even_part(count, parts, part, 16);
                    for (Index l = 0; l < lines.length; ++l) {
                      body(in + l * lines.input_stride, out + l * lines.output_stride, range,
                           frame);
                    }
                  });
}

/// The dimension of a batch along which neighbours are taken together.
inline Dimension innermost(const Dimensions& batch) {
  const Dimensions sorted = merged(batch);
  return sorted.empty() ? Dimension{1, 0, 0} : sorted.back();
}

/// Whether the threads had better share each of `count` items of that size than take whole ones.
inline bool threads_share_items(Index count, Index size, int threads) {
  if (threads == 1 || size < Index{1} << 15) return false;
  return size > Index{1} << 20 || (count < Index{4} * threads && count % threads != 0);
}

/// Repeats a transform of `size` elements over `batch`. `make(lines, threads)` plans it for up to
/// `chunk` neighbours.
template <class T, class Make>
Program<T> over_batch(Dimensions batch, Index size, Index chunk, int threads, Make make) {
  if (volume(batch) * size < Index{1} << 14) threads = 1;  // waking them would take longer
  const Dimension inner = innermost(batch);
  batch = merged(batch);
  if (!batch.empty()) batch.pop_back();

  const Index chunks = ceil_div(inner.length, chunk);
  const Index count = volume(batch) * chunks;
  const bool shared = threads_share_items(count, size, threads);
  const auto plan = [&](Index lines) -> Program<T> {
    return make(Dimension{lines, inner.input_stride, inner.output_stride}, shared ? threads : 1);
  };
  Program<T> whole = plan(std::min(chunk, inner.length));
  if (count == 1) return whole;
  const Index rest = inner.length - (chunks - 1) * chunk;
  const Program<T> last = chunks == 1 || rest == chunk ? whole : plan(rest);

  return tasks<T>(count, shared ? 1 : threads, std::max(whole.scratch, last.scratch), whole.work,
                  [=](Index k, const T* in, T* out, Frame<T> frame) {
                    const Index first = k % chunks * chunk;
                    const auto [from, to] = offsets_of(batch, k / chunks);
                    (first + chunk < inner.length ? whole : last)
                        .run(in + from + first * inner.input_stride,
                             out + to + first * inner.output_stride, frame);
                  });
}

}  // namespace yoke::fft::cpu
