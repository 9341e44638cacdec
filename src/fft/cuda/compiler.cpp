#include "fft/cuda/compiler.hpp"

#include <fmt/format.h>

#include <span>

#include "device/cuda/nvrtc.hpp"

namespace yoke::fft::cuda {
namespace {

const std::vector<yoke::cuda::Header> headers = {
    yoke::cuda::cstdint_header,
#include "kernel_headers.inc"
};

std::string initializer_of(const gpu::SideForm& side) {
  return fmt::format(
      "{{Samples{{{}}}, {}, {}, {{{}, {}}}, {}, {}, {}, {}, {}, Factors{{{}}}, {{{}, {}}}, {}}}",
      static_cast<int>(side.samples), side.period, side.stride, side.place.part, side.place.point,
      side.length, side.max_points, side.min_points, side.has_order, side.conjugates,
      static_cast<int>(side.factors), side.factor_place.part, side.factor_place.point, side.scales);
}

std::string call_of(const gpu::Phase& phase) {
  return fmt::format(
      "  block.run<{0}>({{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}}});\n",
      phase.radix, phase.first_task, phase.tasks, phase.offset_step, phase.index_step,
      phase.first_twiddle, phase.reads_input, phase.twiddles_before, phase.filters,
      phase.twiddles_after, phase.writes_output);
}

}  // namespace

std::string source_of(const gpu::Pass& pass) {
  const gpu::PassForm& form = pass.form;
  std::string calls;
  for (const gpu::Phase& phase : std::span(form.phases, form.phase_count)) calls += call_of(phase);
  return fmt::format(
      R"(#include "fft/cuda/block.cuh"
using namespace yoke::fft::gpu;
extern "C" __global__ void __launch_bounds__({}, {}) run(const PassData data) {{
  constexpr PassForm form{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}}};
  const yoke::fft::cuda::Block<{}> block(form, data);
{}}}
)",
      form.threads, pass.resident_blocks, initializer_of(form.input), initializer_of(form.output),
      form.inners, form.parts, form.points, form.filter_pitch, form.pair_length, form.tile_lines,
      form.threads, form.lines_ahead, pass.real_bytes == sizeof(float) ? "float" : "double", calls);
}

std::string compile(const std::string& source, const std::string& architecture) {
  return yoke::cuda::NvrtcProgram("a transform", source, headers).compile(architecture);
}

}  // namespace yoke::fft::cuda
