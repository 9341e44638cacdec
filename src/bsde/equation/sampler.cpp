#include "bsde/equation/sampler.hpp"

#include "bsde/equation/forward.hpp"
#include "bsde/equation/source.hpp"
#include "device/step_log.hpp"
#include "device/task_device.hpp"

namespace yoke::bsde {
namespace {

constexpr Index host_chunks = 512;
constexpr Index gpu_threads = Index{1} << 19;
/// On one multiprocessor, by the kernel's launch bounds.
constexpr int resident_threads = 8 * block_threads;

/// Enough chunks to keep the device busy, within half its memory. Throws if too few fit.
Index chunks_for(ContextState& context, device::Device& device, const Equation& equation,
                 Job::Kind kind) {
  const int n = equation.dimension;
  const double bytes_each = real_product(moment_count + n, sizeof(double));
  const double fixed =
      real_product(std::size_t{3} * padded(n) + 4 * equation.correlation.size(), sizeof(double));
  const bool is_host = device::runs_host_kernels(device);
  const double stacks = is_host ? 0 : stack_bytes(n, kind, device.info().units);
  context.require_memory(device, stacks + 2 * (fixed + host_chunks * bytes_each), "sampling");
  if (is_host) return host_chunks;
  const double room = std::min((context.budget(device) - stacks) / 2 - fixed, 8e6) / bytes_each;
  return std::min(gpu_threads / threads_per_chunk(n, kind),
                  std::max(static_cast<Index>(room), host_chunks));
}

}  // namespace

Sampler::Sampler(ContextState& context, device::Device& device, const Equation& equation,
                 Job::Kind kind)
    : context_(context),
      device_(device),
      queue_(device.queue(device::Priority::high)),
      max_chunks_(chunks_for(context, device, equation, kind)),
      resident_chunks_(device::runs_host_kernels(device)
                           ? 0
                           : real_product(device.info().units, resident_threads) /
                                 threads_per_chunk(equation.dimension, kind)),
      parameters_(parameters_of(equation)),
      sums_(max_chunks_ * (moment_count + equation.dimension)),
      device_parameters_(device, std::ssize(parameters_)),
      device_sums_(device, std::ssize(sums_)) {
  forward_ = forward_of(equation, device_parameters_.data());
  const Stopwatch compiling;
  program_ = make_program(device, equation, kind);
  if (!device::runs_host_kernels(device))
    context.ledger().add({"compile", "cpu", 1, compiling.seconds()});
  copy(parameters_.data(), device_parameters_.data(), std::ssize(parameters_), {"sample", 0});
}

double Sampler::seconds_for(double flops) const {
  // Paths that step through dates reach a smaller share of a GPU's peak.
  return (device::runs_host_kernels(device_) ? 1 : 4) * flops / device_.info().peak_flops;
}

double Sampler::steps_per_second() const {
  const double per_step =
      flops_per_step(forward_.dimension) +
      (forward_.correlate.columns != nullptr ? 20 * std::pow(forward_.dimension, 2) : 0);
  return device_.info().peak_flops / per_step;
}

int Sampler::run(Job job, double steps_each, const Progress& progress) {
  job.forward = forward_;
  job.chunks = static_cast<int>(std::min(job.count / job.batch(), max_chunks_));
  job.sums = device_sums_.data();
  device::StepLog steps(device_, context_.ledger());
  const double normals = real_product(job.count, steps_each, forward_.dimension);
  steps.run(queue_, {.name = "paths", .flops = 40 * normals},
            [&] { program_->launch(queue_, job); });
  context_.finish(device_, queue_, progress);
  steps.collect();
  program_->rethrow();
  return job.chunks;
}

void Sampler::extend(Tally& tally, Job job, double count, double steps_each,
                     const Progress& progress) {
  const Index n = forward_.dimension;
  // Work that has been launched on a GPU cannot be cancelled, so it is launched in batches of about
  // a second.
  const double batch =
      job.batch() * std::max(real_product(max_chunks_),
                             std::floor(steps_per_second() / steps_each / job.batch()));
  while (tally.count < count) {
    job.first = static_cast<Index>(tally.count);
    job.count = static_cast<Index>(std::min(batch, count - tally.count));
    const Index chunks = run(job, steps_each, progress);
    copy(device_sums_.data(), sums_.data(), chunks * (moment_count + n), progress);
    tally.add(std::span(sums_).first(chunks * (moment_count + n)), chunks, job.count, job.batch());
    if (!std::isfinite(tally.cubes)) report_divergence("a sample is not finite");
  }
}

/// A lane holds its share of about 32 vectors. The driver gives a stack to every thread that the
/// device could hold, and has reserved the first KiB of each already.
double stack_bytes(int dimension, Job::Kind kind, int multiprocessors) {
  if (kind == Job::Kind::evaluate) return 0;
  const int lanes = threads_per_chunk(dimension, Job::Kind::picard);
  const double each = real_product(32, ceil_div(dimension, lanes), sizeof(double));
  return std::max(each - 1024, 0.0) * 2048 * multiprocessors;
}

double round_count(double wanted) {
  const double unit = std::exp2(std::max(0, std::ilogb(std::max(wanted, 1.0)) - 3));
  return std::ceil(wanted / unit) * unit;
}

}  // namespace yoke::bsde
