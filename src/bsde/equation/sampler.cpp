#include "bsde/equation/sampler.hpp"

#include <fmt/format.h>

#include "bsde/equation/source.hpp"
#include "device/step_log.hpp"
#include "device/task_device.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr Index host_chunks = 512;
constexpr Index gpu_threads = Index{1} << 19;

/// Fills `root` with Cholesky's L and `hedge` with the inverse of L', by columns.
void factor_correlation(std::span<const double> matrix, Index n, double* root, double* hedge) {
  const Index stride = padded(static_cast<int>(n));
  for (Index j = 0; j < n; ++j) {
    double* const column = root + j * stride;
    for (Index i = j; i < n; ++i) {
      column[i] = matrix[j * n + i];
      if (std::abs(column[i] - (i == j ? 1 : matrix[i * n + j])) > 1e-9) {
        throw InputError("the correlation must be symmetric, with ones on its diagonal");
      }
    }
    for (Index k = 0; k < j; ++k) {
      for (Index i = j; i < n; ++i) column[i] -= root[k * stride + i] * root[k * stride + j];
    }
    if (column[j] < 1e-12) throw InputError("the correlation is not positive definite");
    const double pivot = std::sqrt(column[j]);
    for (Index i = j; i < n; ++i) column[i] /= pivot;
  }
  for (Index j = 0; j < n; ++j) {
    double* const column = hedge + j * stride;
    for (Index i = j; i >= 0; --i) {
      column[i] = i == j ? 1 : 0;
      for (Index k = i + 1; k <= j; ++k) column[i] -= root[i * stride + k] * column[k];
      column[i] /= root[i * stride + i];
    }
  }
}

/// x0, the drift, the volatility and, for a whole correlation matrix, its two factors.
std::vector<double> parameters_of(const Equation& equation) {
  const Index n = equation.dimension;
  const Index stride = padded(equation.dimension);
  std::vector<double> parameters(stride * (equation.has_matrix() ? 3 + 2 * n : 3));
  std::ranges::copy(equation.x0, parameters.begin());
  std::ranges::copy(equation.drift, parameters.begin() + stride);
  std::ranges::copy(equation.volatility, parameters.begin() + 2 * stride);
  if (equation.has_matrix()) {
    factor_correlation(equation.correlation, n, &parameters[3 * stride],
                       &parameters[(3 + n) * stride]);
  }
  return parameters;
}

Forward forward_of(const Equation& equation, const double* parameters) {
  const int n = equation.dimension;
  const Index stride = padded(n);
  Forward forward{n,          equation.is_geometric, equation.horizon,
                  parameters, parameters + stride,   parameters + 2 * stride};
  if (equation.has_matrix()) {
    forward.correlate.columns = parameters + 3 * stride;
    forward.to_hedge.columns = parameters + (3 + n) * stride;
    return forward;
  }
  // With one value for all pairs, the matrix scales (1, ..., 1) by one factor and the rest by
  // another.
  const double along = std::sqrt(1 + (n - 1) * equation.correlation.front());
  const double across = std::sqrt(1 - equation.correlation.front());
  if (!(along * across > 1e-6)) {
    throw InputError(fmt::format("the correlation is {}; it must be above {:g} and below 1",
                                 equation.correlation.front(), -1.0 / (n - 1)));
  }
  forward.correlate = {across, (along - across) / n};
  forward.to_hedge = {1 / across, (1 / along - 1 / across) / n};
  return forward;
}

/// As many as keep the device busy and fit in half its memory, after checking that some do.
Index chunks_for(ContextState& context, device::Device& device, const Equation& equation) {
  const int n = equation.dimension;
  const double bytes_each = real_product(n + 2, sizeof(double));
  const double fixed =
      real_product(std::size_t{3} * padded(n) + 4 * equation.correlation.size(), sizeof(double));
  context.require_memory(device, 2 * (fixed + host_chunks * bytes_each), "sampling");
  if (device::runs_host_kernels(device)) return host_chunks;
  const double room = std::min(context.budget(device) / 2 - fixed, 8e6) / bytes_each;
  return std::min(gpu_threads / lanes_for(n), std::max(static_cast<Index>(room), host_chunks));
}

}  // namespace

Sampler::Sampler(ContextState& context, device::Device& device, const Equation& equation,
                 Job::Kind kind)
    : context_(context),
      device_(device),
      queue_(device.queue(device::Priority::high)),
      most_chunks_(chunks_for(context, device, equation)),
      parameters_(parameters_of(equation)),
      sums_(most_chunks_ * (equation.dimension + 2)),
      device_parameters_(device, std::ssize(parameters_)),
      device_sums_(device, std::ssize(sums_)) {
  forward_ = forward_of(equation, device_parameters_.data());
  const Stopwatch compiling;
  program_ = make_program(device, equation, kind);
  if (!device::runs_host_kernels(device))
    context.ledger().add({"compile", "cpu", 1, compiling.seconds()});
  copy(parameters_.data(), device_parameters_.data(), std::ssize(parameters_), {"sample", 0});
}

double Sampler::step_budget() const {
  const double per_step =
      flops_per_step(forward_.dimension) +
      (forward_.correlate.columns != nullptr ? 20 * std::pow(forward_.dimension, 2) : 0);
  return 20 * device_.info().peak_flops / per_step;
}

int Sampler::run(Job job, double steps_each, const Progress& progress) {
  job.forward = forward_;
  job.chunks = static_cast<int>(std::min(job.count, most_chunks_));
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
  tally.z.resize(n);
  // Work that has been launched on a GPU cannot be cancelled, so it comes a second at a time.
  const double batch =
      std::max(real_product(most_chunks_), std::floor(step_budget() / 20 / steps_each));
  while (tally.count < count) {
    job.first = static_cast<Index>(tally.count);
    job.count = static_cast<Index>(std::min(batch, count - tally.count));
    const Index chunks = run(job, steps_each, progress);
    copy(device_sums_.data(), sums_.data(), chunks * (n + 2), progress);
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      const double* const sums = &sums_[chunk * (n + 2)];
      tally.sum += sums[0];
      tally.squares += sums[1];
      for (Index i = 0; i < n; ++i) tally.z[i] += sums[2 + i];
    }
    tally.count += static_cast<double>(job.count);
    if (!std::isfinite(tally.squares)) report_divergence("a sample is not finite");
  }
}

double round_count(double wanted) {
  const double unit = std::exp2(std::max(0, std::ilogb(std::max(wanted, 1.0)) - 3));
  return std::ceil(wanted / unit) * unit;
}

}  // namespace yoke::bsde
