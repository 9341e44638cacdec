// The four-step method for one long line: two passes over memory, each in tasks that fit the cache.

#include "fft/cpu/first_half.hpp"

namespace yoke::fft::cpu {
namespace {

/// `rows` rows of `count` numbers, with w^(j unit k) as number k of row j.
template <class T>
Table<T> powers(const Roots& roots, Index rows, Index unit, Index count) {
  Table<T> table(2 * rows * count);
  for (Index j = 0; j < rows; ++j) {
    for (Index k = 0; k < count; ++k) roots.write(j * unit * k, &table[2 * (j * count + k)]);
  }
  return table;
}

/// Writes the results of column j as row j of the output.
///
/// A table of all the twiddles would be as large as the data. So each is the product of three: for
/// the column's place in its task, for the task's in its group, and for the group.
template <class T>
Program<T> plan_first_half(const Setting<T>& setting, Index n1, Index n2, Index step, Index pitch) {
  const Kernels<T>* const kernels = setting.kernels;
  const Chunking chunking = task_lines(setting, n1, n2 * step, n2);
  const Index tasks = chunking.count(n2);
  const Index group = std::min<Index>(tasks, 16);
  const Roots roots(n1 * n2, setting.sign);
  const Table<T> in_group = powers<T>(roots, group, chunking.length, n1);
  const Table<T> of_group = powers<T>(roots, ceil_div(tasks, group), group * chunking.length, n1);

  const auto plan_task = [&](Dimension columns, int) {
    Schedule<T> schedule;
    FirstHalf<T> half(schedule, setting, roots, n1, columns.length, n2 * step);
    half.add(0, {n2 * step, step}, {Place::output, 0, pitch}, kernels->transpose_twiddled_twice);
    const Index blocks = half.scratch();
    Program<T> program = std::move(schedule).program(blocks + 2 * n1);
    program.run = [=, rest = program.run](const T* in, T* out, const Frame<T>& frame) {
      const Index task = tasks == 1 ? 0 : frame.chunk;
      kernels->multiply(&in_group[task % group * 2 * n1], &of_group[task / group * 2 * n1],
                        frame.scratch + blocks, n1);
      rest(in, out, frame);
    };
    return program;
  };
  return over_batch<T>({{n2, step, pitch}}, {{n1, n2 * step, 2}}, chunking, setting.threads,
                       plan_task);
}

}  // namespace

template <class T>
Program<T> plan_long_line(const Setting<T>& setting, Dimension axis, Index n1) {
  const Index n2 = axis.length / n1;
  const Index step = axis.output_stride;
  const auto halves = [&](Index pitch) {
    return std::pair(plan_first_half(setting, n1, n2, axis.input_stride, pitch),
                     plan_columns(setting.with_scale(1), {n2, pitch, n1 * step}, {{n1, 2, step}}));
  };
  // In the cache, padded rows of the scratch are quicker; beyond it, using the output saves a pass
  // over memory.
  const Index bytes = axis.length * complex_bytes<T>;
  if (step == 2 && !setting.in_place && bytes > setting.threads * resident_bytes / 2) {
    const auto [first, second] = halves(2 * n1);
    return then(first, second);
  }
  const Index pitch = padded_pitch<T>(2 * n1);
  const auto [first, second] = halves(pitch);
  return through(n2 * pitch, first, second);
}

template Program<float> plan_long_line(const Setting<float>&, Dimension, Index);
template Program<double> plan_long_line(const Setting<double>&, Dimension, Index);

}  // namespace yoke::fft::cpu
