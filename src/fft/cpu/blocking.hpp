#pragma once

// How neighbouring lines are grouped for the caches, whose sizes are taken as 32 to 48 KiB and 1 to
// 2 MiB. `step` is the distance between a line's elements.

#include <algorithm>

#include "fft/cpu/block_fft.hpp"
#include "fft/cpu/lengths.hpp"

namespace yoke::fft::cpu {

/// The bytes of a row that are read at each visit. If the rows fall on too few cache sets to wait
/// there for a second visit, the first must bring many cache lines.
template <class T>
Index visit_bytes(Index n, Index step) {
  if (step == 2) return line_bytes;
  if (fits_cache({n, step * Index{sizeof(T)}, line_bytes})) return 2 * line_bytes;
  constexpr Index largest_block = 4 << 20;
  return std::clamp(round_down(largest_block / n, line_bytes), 2 * line_bytes, 16 * line_bytes);
}

/// The lines that are transformed together. Short ones fill a part of the first-level cache.
template <class T>
Chunking block_lines(const Setting<T>& setting, Index n, Index step) {
  const Index bytes = std::max(round_down((8 << 10) / n, line_bytes), visit_bytes<T>(n, step));
  return {bytes / complex_bytes<T>, setting.width()};
}

/// The part of `lines` that is one task. Two tasks should fit the second-level cache, and each
/// thread get as many as the others.
template <class T>
Chunking task_lines(const Setting<T>& setting, Index n, Index step, Index lines) {
  constexpr Index unit = line_bytes / complex_bytes<T>;
  const auto in_tasks = [&](Index tasks) {
    return Chunking{round_up(ceil_div(lines, round_up(tasks, setting.threads)), unit),
                    setting.width()};
  };
  // Where the threads' caches hold all, nothing is prefetched, and small tasks balance better. But
  // if many rows are not whole cache lines, each cut makes two tasks read the same ones.
  const bool is_cached =
      setting.threads > 1 && n * lines * complex_bytes<T> <= setting.threads * resident_bytes;
  if (is_cached && n > 256 && lines % unit != 0) return in_tasks(1);
  const Index fitting = std::min<Index>((is_cached ? 32 << 10 : 128 << 10) / n, 1024);
  const Index bytes = std::max(round_down(fitting, line_bytes), visit_bytes<T>(n, step));
  return in_tasks(ceil_div(lines, bytes / complex_bytes<T>));
}

template <class T>
std::vector<int> column_radices(const Setting<T>& setting, Index n, Index step) {
  return CostModel(setting.kernels->simd, largest_radix_for(n, step * Index{sizeof(T)})).radices(n);
}

/// For that many `lines` together.
template <class T>
BlockLayout block_layout(const Setting<T>& setting, Index n, Index step, Index lines) {
  const Index vector = 2 * setting.width();
  const Index step_bytes = step * Index{sizeof(T)};
  // Blocks beyond the first-level cache share their rows, so that each leg is one stream. Odd
  // pitches spread them over the cache's sets.
  const bool is_large = n * lines * complex_bytes<T> > 32 << 10;
  return {.row = is_large ? (ceil_div(lines, setting.width()) | 1) * vector : vector,
          .pitch = is_large ? vector : (n | 1) * vector,
          .lanes = std::min(lines, setting.width()),
          .looks_ahead = step > 2 && (setting.threads > 1 || n * step_bytes > resident_bytes)};
}

}  // namespace yoke::fft::cpu
