#include "fft/gpu/phases.hpp"

#include <utility>

#include "fft/gpu/roots.hpp"

namespace yoke::fft::gpu {

/// A line has `count` tasks. Neighbouring threads take `run` of them, and then the next line's.
template <class TaskOf>
void Phases::add(Phase phase, int count, int run, TaskOf task_of) {
  phase.first_task = static_cast<int>(tasks.size());
  phase.tasks = count * tile_.lines;
  list.push_back(phase);
  for (int first = 0; first < count; first += run) {
    for (int line = 0; line < tile_.lines; ++line) {
      const int start = line * tile_.line_pitch;
      for (int k = first; k < std::min(first + run, count); ++k) {
        const Task task = task_of(k);
        tasks.emplace_back(line, task.index(), start + task.offset(), start + task.mirror());
      }
    }
  }
}

Phases::Phases(const Tile& tile, Pairs pairs, int pair_length)
    : tile_(tile), points_(static_cast<int>(tile.problem.points)), rows_(tile.radices[0]) {
  const int last = static_cast<int>(tile.radices.size()) - 1;
  const bool is_convolution = tile.problem.work == Work::convolution;
  const bool ends_in_pairs = pairs == Pairs::in_result;
  std::vector<Phase> stages;
  for (int stage = 0; stage < last; ++stage) {
    Phase phase = stages.emplace_back(twiddled_stage(stage));
    phase.reads_input = stage == 0;
    phase.twiddles_after = true;
    add_stage(phase, stage);
  }
  const bool ends_here = !ends_in_pairs && (last == 0 || !is_convolution);
  if (pairs == Pairs::in_spectrum) {
    add_last_stage({.reads_input = last == 0});
    add_pairs(points_, true, false);
    add_last_stage({.writes_output = ends_here});
  } else {
    add_last_stage(
        {.reads_input = last == 0, .filters = is_convolution, .writes_output = ends_here});
  }
  for (int stage = is_convolution ? last : 0; stage-- > 0;) {
    stages[stage].twiddles_before = true;
    stages[stage].writes_output = stage == 0 && !ends_in_pairs;
    add_stage(stages[stage], stage);
  }
  if (ends_in_pairs) add_pairs(pair_length, !is_convolution, true);
  tasks.resize(tasks.size() + tile.threads);
}

/// Where the forward stages leave it.
int Phases::position_of_bin(int bin) const {
  int position = 0;
  for (const int radix : tile_.radices)
    position = position * radix + std::exchange(bin, bin / radix) % radix;
  return position;
}

int Phases::offset_of(int position) const {
  const int row = points_ / rows_;
  return position / row * tile_.row_pitch + position % row;
}

/// A phase that meets an array follows its layout.
int Phases::run_for(const Phase& phase, int count, int otherwise) const {
  if (!phase.reads_input && !phase.writes_output)
    return tile_.has_lines_side_by_side() ? 1 : otherwise;
  const Access& access = phase.reads_input ? tile_.problem.input : tile_.problem.output;
  return access.side_by_side > 1 ? 1 : count;
}

Phase Phases::twiddled_stage(int stage) {
  int span = points_;
  for (int earlier = 0; earlier < stage; ++earlier) span /= tile_.radices[earlier];
  const int radix = tile_.radices[stage];
  const int stride = span / radix;
  const Phase phase{.radix = radix,
                    .offset_step = offset_of(stride),
                    .index_step = stride,
                    .first_twiddle = static_cast<int>(twiddles.size())};
  const RootsOfUnity w(span);
  for (int row = 0; row < twiddle_rows(radix); ++row) {
    for (Index k = 0; k < stride; ++k) twiddles.push_back(w(k * twiddle_power(row)));
  }
  return phase;
}

void Phases::add_stage(Phase phase, int stage) {
  const int count = points_ / phase.radix;
  const int stride = phase.index_step;
  if (stage == 0)
    return add(phase, count, run_for(phase, count, count), [](int k) { return Task(0, k, k, 0); });
  add(phase, count, run_for(phase, count, rows_), [&](int k) {
    const int index = k / rows_ % stride;
    const int group = k / rows_ / stride;
    return Task(0, index, k % rows_ * tile_.row_pitch + group * stride * phase.radix + index, 0);
  });
}

/// A butterfly's index is its first bin.
void Phases::add_last_stage(Phase phase) {
  phase.radix = tile_.radices.back();
  phase.offset_step = 1;
  const int count = phase.index_step = points_ / phase.radix;
  add(phase, count, run_for(phase, count, rows_),
      [&](int bin) { return Task(0, bin, offset_of(position_of_bin(bin)), 0); });
}

void Phases::add_pairs(int length, bool is_digit_reversed, bool writes_output) {
  const Phase phase{.writes_output = writes_output};
  const auto offset = [&](int k) { return offset_of(is_digit_reversed ? position_of_bin(k) : k); };
  const int count = length / 2 + 1;
  add(phase, count, run_for(phase, count, count),
      [&](int k) { return Task(0, k, offset(k), offset((length - k) % length)); });
}

}  // namespace yoke::fft::gpu
