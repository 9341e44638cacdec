#include "sparse/transpose/host_arrays.hpp"

#include "core/parallel.hpp"
#include "sparse/transpose/checks.hpp"
#include "sparse/transpose/fibers.hpp"
#include "sparse/transpose/gpu/staged.hpp"
#include "sparse/transpose/hybrid.hpp"
#include "sparse/transpose/matrix.hpp"
#include "sparse/transpose/opencl/staged.hpp"
#include "sparse/transpose/parts.hpp"
#include "sparse/transpose/tensor.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose::host_arrays {
namespace {

void check_contents(const MatrixJob& job, int threads) {
  check_indices(job.pattern, threads);
}

void check_contents(const TensorJob& job, int threads) {
  check_coordinates(job.pattern, threads);
}

void sort_on_cpu(const Call& call, const MatrixJob& job) {
  const MatrixTransposer transposer(job.pattern, call.threads());
  if (!transposer.has_valid_indices()) check_contents(job, call.threads());
  call.require_cpu_memory(transposer.scratch_bytes(index_bytes(job.output.indices) +
                                                   static_cast<Index>(job.values.bytes)));
  transposer.run(job.output, job.values, call.poll());
}

void sort_on_cpu(const Call& call, const TensorJob& job) {
  check_contents(job, call.threads());
  call.require_cpu_memory(bytes_to_permute_modes(job.pattern.entries));
  permute_modes(job.pattern, job.modes, job.output, job.values, call.threads(), call.poll());
}

template <class Job>
[[noreturn]] void name_fault(const Call& call, const Job& job) {
  check_contents(job, call.threads());
  throw InputError("the pattern changed while it was being transposed");
}

/// Returns false, having done nothing, if the job does not fit.
template <class Job>
bool sort_whole_on_gpu(const Call& call, device::Device& gpu, const Job& job) {
  gpu::Sorter sorter = call.sorter(gpu);
  const Index bytes = gpu::staged_bytes(sorter, job);
  if (std::cmp_greater(bytes, gpu.workspace_bytes()) &&
      static_cast<double>(bytes) > call.context().budget(gpu))
    return false;
  call.report(0);
  if (!gpu::sort_staged(sorter, job, gpu.workspace(bytes), call.threads())) name_fault(call, job);
  return true;
}

template <class Job>
void place_and_run(const Call& call, const Job& job, const Load& load, bool can_go_whole = true) {
  const Placement placement = place(call.context(), load);
  Rates& rates = Rates::of(call.context());
  if (placement.gpu == nullptr) {
    return rates.observe_cpu(load, call.threads(), call.cpu_step("transpose", load.bytes, [&] {
      sort_on_cpu(call, job);
      conjugate_output(job.values, entries_of(job), call.threads());
    }));
  }
  if (placement.gpu->info().backend == "opencl") {
    check_contents(job, call.threads());
    return opencl::run(call, *placement.gpu, job);
  }
  const Stopwatch clock;
  if (placement.gpu_share == 1 && !placement.packs && can_go_whole &&
      sort_whole_on_gpu(call, *placement.gpu, job)) {
    return rates.observe_gpu(load, clock.seconds());
  }
  if (!sort_in_parts(call, placement, job, load)) name_fault(call, job);
}

}  // namespace

void run(Call& call, const MatrixJob& job) {
  place_and_run(call, job,
                {has_locality(job.pattern.indices, job.entries) ? Route::band : Route::scattered,
                 job.bytes()},
                std::max(job.pattern.lines, job.pattern.length) < gpu::max_lines);
}

void run(Call& call, const TensorJob& job) {
  place_and_run(call, job, {Route::tensor, job.bytes(), packed_bytes(job)});
}

void run(Call& call, const FiberJob& job) {
  const int threads = call.threads();
  check_tree(job.pattern, threads);
  call.hold(FiberCoordinates::bytes(job));
  const FiberCoordinates coordinates(job);
  call.cpu_step("expand", 0, [&] { coordinates.expand(threads); });
  run(call, coordinates.sort());
  call.cpu_step("compress", 0, [&] { coordinates.compress(threads); });
}

void gather(const Call& call, IndexArray sources, Index entries, const MovedValues& values) {
  ContextState& context = call.context();
  device::Device& device =
      context.request().backend == "auto"
          ? context.use(context.host().info(), "a gather takes less than its copies to a GPU would")
          : context.place({.runs_on_opencl = true});
  call.report(0);
  if (device.info().is_host()) {
    call.cpu_step("transpose", gather_bytes(sources, entries, values), [&] {
      for_each_range(entries, call.threads(), [&](Range targets) {
        with_indices(sources, [&](const auto* typed) {
          gather_values(values, targets, [typed](Index k) { return typed[k]; });
        });
      });
      conjugate_output(values, entries, call.threads());
    });
    return;
  }
  if (device.info().backend == "opencl")
    return opencl::gather(call, device, sources, entries, values);
  gpu::Sorter sorter = call.sorter(device);
  constexpr Index padding = 1024;  // for the alignment of three arrays
  gpu::StagingBuffers staging(
      call.workspace(device)(static_cast<Index>(gather_bytes(sources, entries, values)) + padding));
  const IndexArray sources_there = staging.of(sources, entries);
  const MovedValues values_there = staging.of(values, entries);
  staging.upload(sorter, call.threads());
  sorter.gather(sources_there, entries, values_there);
  staging.download(sorter, call.threads());
}

}  // namespace yoke::transpose::host_arrays
