// compare-cudss [INPUT...]: refactorization and solve on the GPU beside cuDSS, as a Markdown table.
// Both have the matrix and the right-hand side in device memory.
// compare-cudss --one-off [INPUT...]: analysis, factorization and solve, from the host and back.
//
// Both choose their own ordering, and do not refine. Every answer is verified.

#include "../cudss.hpp"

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

void compare(std::span<char*> arguments) {
  Context context({.device = "cuda"});
  device::Device& gpu = context.state().place({});
  const CudssHandle handle;
  fmt::print("{} and {} threads, against cuDSS {}.{}.{}. Times are in ms.\n\n", gpu.info().name,
             context.state().host().info().units, CUDSS_VERSION_MAJOR, CUDSS_VERSION_MINOR,
             CUDSS_VERSION_PATCH);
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
