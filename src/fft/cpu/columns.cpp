// Transforms with neighbouring lines side by side in the vectors.

#include "fft/cpu/blocking.hpp"

namespace yoke::fft::cpu {
namespace {

/// A single butterfly on whole vectors needs no block.
template <class T>
Program<T> plan_one_pass(const Setting<T>& setting, Dimension axis, Index lines) {
  const Index n = axis.length;
  std::vector<Site> sites;
  for (Index l = 0; l < lines; l += setting.width()) sites.push_back({2 * l, 2 * l});
  Schedule<T> schedule;
  Pass<T> pass = make_stages(schedule, setting, {static_cast<int>(n)}).front().pass;
  pass.reads = schedule.multiples(axis.input_stride, n);
  pass.writes = schedule.multiples(axis.output_stride, n);
  schedule.add(setting.kernels->of_radix(n).last, {Place::input, Place::output}, pass, sites,
               n * setting.width());
  return std::move(schedule).program(0);
}

template <class T>
Program<T> plan_blocks(const Setting<T>& setting, Dimension axis, Dimension lines) {
  const Index step = std::max(axis.input_stride, axis.output_stride);
  const std::vector<int> radices = column_radices(setting, axis.length, step);
  const bool is_dense = lines.input_stride == 2 && lines.output_stride == 2;
  if (radices.size() == 1 && setting.scale == 1 && is_dense &&
      lines.length % setting.width() == 0) {
    return plan_one_pass(setting, axis, lines.length);
  }
  const BlockLayout layout = block_layout(setting, axis.length, step, lines.length);
  std::vector<LineVector> vectors;
  for (const Index l : vector_starts({0, lines.length}, setting.width())) {
    vectors.push_back(
        {l * lines.input_stride, std::ssize(vectors) * layout.pitch, l * lines.output_stride});
  }
  Schedule<T> schedule;
  BlockFft<T> fft(schedule, setting, radices, layout);
  fft.read(vectors, {axis.input_stride, lines.input_stride});
  fft.write(vectors, {axis.output_stride, lines.output_stride});
  return std::move(schedule).program(layout.size(axis.length, lines.length));
}

/// Nor do contiguous lines that are as short as a butterfly.
template <class T>
Program<T> plan_whole_lines(const Setting<T>& setting, Index n, Dimension lines) {
  const Index width = setting.width();
  const Index whole = round_down(lines.length, width);
  Schedule<T> schedule;
  for (const Range part : {Range{0, whole}, Range{whole, lines.length}}) {
    if (part.empty()) continue;
    std::vector<Site> sites;
    for (Index l = part.begin; l < part.end; l += width) {
      sites.push_back({l * lines.input_stride, l * lines.output_stride});
    }
    Pass<T> pass = setting.pass();
    pass.reads = schedule.lines(lines.input_stride, part.size(), width);
    pass.writes = schedule.lines(lines.output_stride, part.size(), width);
    schedule.add(setting.kernels->of_radix(n).whole_lines, {Place::input, Place::output}, pass,
                 sites, n * width);
  }
  return std::move(schedule).program(0);
}

}  // namespace

template <class T>
Program<T> plan_columns(const Setting<T>& setting, Dimension axis, const Dimensions& batch) {
  const Index n = axis.length;
  const Index step = std::max(axis.input_stride, axis.output_stride);
  const Index lines = innermost(batch).length;
  const Chunking block = block_lines(setting, n, step);
  // The threads cut a row of neighbours only if there are too few rows.
  const int threads = volume(batch) >= lines * setting.threads ? 1 : setting.threads;
  const Chunking task = step == 2
                            ? Chunking{task_length(setting, batch, n, block.length), block.least}
                            : task_lines(setting.with_threads(threads), n, step, lines);
  return over_batch<T>(batch, {axis}, task, setting.threads, [&](Dimension of_task, int) {
    if (step == 2 && setting.kernels->simd.has_whole_lines(n)) {
      return plan_whole_lines(setting, n, of_task);
    }
    return over_batch<T>({of_task}, {axis}, block, 1, [&](Dimension of_block, int) {
      return plan_blocks(setting, axis, of_block);
    });
  });
}

template Program<float> plan_columns(const Setting<float>&, Dimension, const Dimensions&);
template Program<double> plan_columns(const Setting<double>&, Dimension, const Dimensions&);

}  // namespace yoke::fft::cpu
