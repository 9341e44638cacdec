#pragma once

// One block of a pass. NVRTC compiles this too.

#include "device/cuda/prefetch.cuh"
#include "fft/gpu/pass.hpp"

namespace yoke::fft::cuda {

template <class Real>
class Block {
 public:
  /// Few blocks fit on the chip, and they spend most of their time not loading. So each asks for
  /// the lines of a later one.
  __device__ __forceinline__ Block(const gpu::PassForm& form, const gpu::PassData& data)
      : form_(form), data_(data), first_line_(static_cast<int>(blockIdx.x) * form.tile_lines) {
    const int line = first_line_ + thread();
    if (form.lines_ahead == 0 || thread() >= form.tile_lines ||
        line >= data.lines - form.lines_ahead)
      return;
    const gpu::Points<Real> points(form.input, data.input,
                                   gpu::line_of(form, line + form.lines_ahead), 0, 1);
    yoke::cuda::prefetch(points.start(),
                         std::int64_t{form.input.max_points} * form.input.stride * sizeof(Real));
  }

  /// A phase whose fields are constants.
  template <int Radix>
  __device__ __forceinline__ void run(const gpu::Phase& phase) const {
    gpu::Task task = task_of(phase, thread());
    if (!phase.reads_input) __syncthreads();
#pragma unroll(Radix == gpu::Phase::pairs ? 4 : (Radix <= 8 ? 2 : 1))
    for (int first = 0; first < phase.tasks; first += form_.threads) {
      if (first + form_.threads > phase.tasks && first + thread() >= phase.tasks) break;
      const gpu::TaskRunner<Real> own = runner(phase, task);
      if (first + form_.threads < phase.tasks)
        task = task_of(phase, first + form_.threads + thread());
      own.template run<Radix>();
    }
  }

  /// All phases, in one loop. Out of a loop for each, the compiler would hoist more offsets than
  /// there are registers.
  __device__ __forceinline__ void run_any() const {
    for (int k = 0, first = 0; k < form_.phase_count;) {
      const gpu::Phase& phase = form_.phases[k];
      if (first + thread() < phase.tasks)
        runner(phase, task_of(phase, first + thread()))
            .template run_up_to<gpu::max_general_radix>();
      first += form_.threads;
      if (first < phase.tasks) continue;
      __syncthreads();
      first = 0;
      ++k;
    }
  }

 private:
  __device__ static int thread() { return static_cast<int>(threadIdx.x); }

  [[nodiscard]] __device__ __forceinline__ gpu::Task task_of(const gpu::Phase& phase, int k) const {
    return (data_.tasks + phase.first_task)[k];
  }

  [[nodiscard]] __device__ __forceinline__ gpu::TaskRunner<Real> runner(const gpu::Phase& phase,
                                                                        gpu::Task task) const {
    extern __shared__ double2 memory[];
    return {form_, data_, phase, task, first_line_, reinterpret_cast<gpu::Complex<Real>*>(memory)};
  }

  const gpu::PassForm& form_;
  const gpu::PassData& data_;
  int first_line_;
};

}  // namespace yoke::fft::cuda
