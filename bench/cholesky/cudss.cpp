// compare-cudss [INPUT...]: refactorization and solve on the GPU beside cuDSS, as a Markdown table.
// Both have the matrix and the right-hand side in device memory.
// compare-cudss --one-off [INPUT...]: analysis, factorization and solve, from the host and back.
// compare-cudss --columns [INPUT...]: solves with 2 to 1024 right-hand sides in device memory.
//
// Both choose their own ordering, and do not refine. Every answer is verified.

#include "../cudss.hpp"

#include <fmt/ranges.h>

#include <array>

#include "core/units.hpp"
#include "device/context_state.hpp"
#include "standard_set.hpp"

namespace yoke::bench {
namespace {

struct System : SystemOnGpu {
  System(device::Device& gpu, const Problem& host)
      : SystemOnGpu(gpu, host.starts, host.rows, host.values, std::vector<double>(host.n, 1)),
        problem(host) {}

  const Problem& problem;
};

struct Times {
  double refactor = 0;
  double solve = 0;
  double backward_error = 0;
};

double seconds_of(Cudss& cudss, int phase, int tries = 1) {
  return best_seconds(tries, 2, [&] { cudss.run(phase); });
}

/// The lower triangle by columns is the upper one by rows.
Times time_cudss(const CudssHandle& handle, const System& system) {
  Cudss cudss(handle, system, CUDSS_MTYPE_SPD);
  cudss.run(CUDSS_PHASE_ANALYSIS);
  Times times{.refactor = seconds_of(cudss, CUDSS_PHASE_FACTORIZATION, 3)};
  times.refactor = std::min(times.refactor, seconds_of(cudss, CUDSS_PHASE_REFACTORIZATION, 7));
  times.solve = seconds_of(cudss, CUDSS_PHASE_SOLVE, 10);
  times.backward_error = system.problem.verify(system.x.download().data());
  return times;
}

OneOff solve_once_with_cudss(const CudssHandle& handle, device::Device& gpu,
                             const Problem& problem) {
  Stopwatch clock;
  const System system(gpu, problem);
  Cudss cudss(handle, system, CUDSS_MTYPE_SPD);
  cudss.run(CUDSS_PHASE_ANALYSIS);
  OneOff times{.analyze = clock.seconds(), .factor = seconds_of(cudss, CUDSS_PHASE_FACTORIZATION)};
  clock = {};
  cudss.run(CUDSS_PHASE_SOLVE);
  const std::vector<double> x = system.x.download();
  times.solve = clock.seconds();
  problem.verify(x.data());
  return times;
}

struct OwnRun {
  Times times;
  CholeskyAnalysis analysis;
  double bytes_taken = 0;  ///< as the device reports it
};

OwnRun time_yoke(Context& context, device::Device& gpu, const System& system) {
  const Index n = system.problem.n;
  const SparseView<double> a{
      n, n, system.starts.data(), system.indices.data(), system.values.data(), Memory::device};
  const double free_before = gpu.available_bytes();
  Cholesky<double> solver(context, a);
  OwnRun run{.analysis = solver.analysis()};
  run.times.refactor = best_seconds(10, 4, [&] { solver.factor(a); });
  run.times.solve = best_seconds(10, 2, [&] {
    system.copy_b_to_x();
    solver.solve({.data = system.x.data(), .rows = n, .cols = 1, .memory = Memory::device});
  });
  run.times.backward_error = system.problem.verify(system.x.download().data());
  run.bytes_taken = free_before - gpu.available_bytes();
  return run;
}

void compare_refactoring(Context& context, device::Device& gpu, const CudssHandle& handle,
                         const std::vector<std::string>& names) {
  fmt::print(
      "| matrix | ordering | flops | refactor | cuDSS | ratio | solve | cuDSS | ratio "
      "| backward error | factor's values | device memory |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  GeometricMean refactor;
  GeometricMean solve;
  for (const std::string& name : names) {
    const Problem problem(name);
    const System system(gpu, problem);
    const Times peer = time_cudss(handle, system);
    const auto [own, analysis, bytes] = time_yoke(context, gpu, system);
    fmt::print(
        "| {} | {} | {:.1e} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | "
        "{:.0e} | {} | {} |\n",
        problem.name, name_of(analysis.ordering), analysis.factor_flops, 1e3 * own.refactor,
        1e3 * peer.refactor, refactor.add(peer.refactor / own.refactor), 1e3 * own.solve,
        1e3 * peer.solve, solve.add(peer.solve / own.solve), own.backward_error,
        format_bytes(real_product(8, analysis.factor_entries)), format_bytes(bytes));
  }
  fmt::print("| geometric mean | | | | | {:.2f} | | | {:.2f} | | | |\n", refactor.value(),
             solve.value());
}

/// Seconds for yoke and for cuDSS, whose solves are checked by their last columns.
std::pair<double, double> time_columns(device::Device& gpu, const System& system,
                                       Cholesky<double>& solver, Cudss& cudss, Index columns) {
  const Index n = system.n();
  const OnGpu<double> b(gpu, n * columns);
  const OnGpu<double> x(gpu, n * columns);
  const auto copy = [](const double* from, double* to, Index count) {
    cuda::check(cudaMemcpyAsync(to, from, count * sizeof(double), cudaMemcpyDefault), "copy");
  };
  for (Index j = 0; j < columns; ++j) copy(system.b.data(), b.data() + j * n, n);
  const auto verified_seconds = [&](auto solve) {
    cuda::check(cudaMemset(x.data(), 0, x.bytes()), "fill");
    synchronize();
    const double first = best_seconds(1, 1, solve);
    const double seconds = std::min(first, best_seconds(10, 0.2, solve));
    copy(x.data() + (columns - 1) * n, system.x.data(), n);
    system.problem.verify(system.x.download().data());
    return seconds;
  };
  cudss.set_vectors(b.data(), x.data(), n, columns);
  const double own = verified_seconds([&] {
    copy(b.data(), x.data(), n * columns);
    solver.solve({.data = x.data(), .rows = n, .cols = columns, .memory = Memory::device});
  });
  return {own, verified_seconds([&] { cudss.run(CUDSS_PHASE_SOLVE); })};
}

void compare_columns(Context& context, device::Device& gpu, const CudssHandle& handle,
                     const std::vector<std::string>& names) {
  constexpr std::array counts{1, 2, 3, 4, 8, 16, 64, 256, 1024};
  fmt::print("| matrix | {} |\n|---|", fmt::join(counts, " | "));
  for ([[maybe_unused]] const int count : counts) fmt::print("--:|");
  std::array<GeometricMean, counts.size()> means;
  for (const std::string& name : names) {
    const Problem problem(name);
    const System system(gpu, problem);
    Cholesky<double> solver(context, problem.view());
    solver.factor(problem.view());
    Cudss cudss(handle, system, CUDSS_MTYPE_SPD);
    cudss.run(CUDSS_PHASE_ANALYSIS);
    cudss.run(CUDSS_PHASE_FACTORIZATION);
    fmt::print("\n| {} |", problem.name);
    for (std::size_t k = 0; k < counts.size(); ++k) {
      const auto [own, peer] = time_columns(gpu, system, solver, cudss, counts[k]);
      fmt::print(" {:.2f} ({:.2f}) |", 1e3 * own, means[k].add(peer / own));
    }
  }
  fmt::print("\n| geometric mean |");
  for (const GeometricMean& mean : means) fmt::print(" ({:.2f}) |", mean.value());
  fmt::print("\n");
}

void compare(std::span<char*> arguments) {
  Context context({.device = "cuda"});
  device::Device& gpu = context.state().place({});
  const CudssHandle handle;
  fmt::print("{} and {} threads, against cuDSS {}.{}.{}. Times are in ms.\n\n", gpu.info().name,
             context.state().host().info().units, CUDSS_VERSION_MAJOR, CUDSS_VERSION_MINOR,
             CUDSS_VERSION_PATCH);
  if (take_flag(arguments, "--columns"))
    return compare_columns(context, gpu, handle, inputs(arguments));
  if (!take_flag(arguments, "--one-off"))
    return compare_refactoring(context, gpu, handle, inputs(arguments));

  const auto own = [&](const Problem& problem) {
    return best_one_off(3, 3, [&] { return solve_once(context, problem); });
  };
  const auto peer = [&](const Problem& problem) {
    return best_one_off(3, 3, [&] { return solve_once_with_cudss(handle, gpu, problem); });
  };
  const Problem warm_up("gallery:cube,grid=50");
  own(warm_up);
  peer(warm_up);
  compare_one_off(inputs(arguments), "cuDSS", own, peer);
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  namespace bench = yoke::bench;
  return bench::guarded([&] { bench::compare(std::span(argv, argc).subspan(1)); });
}
