#include "cli/hpl_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/cpu_info.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {

void require_sane_length(const hpl::Dat& dat, std::string_view file_name) {
  constexpr Index most_runs = 100'000;
  if (run_count(dat) <= most_runs) return;
  throw InputError(fmt::format("{}, lines 5 to 25: the lists combine into {} runs; the limit is {}",
                               file_name, run_count(dat), most_runs));
}

hpl::Dat read_shared_dat(const Ranks& ranks, const std::string& file) {
  if (ranks.all().size() == 1) return hpl::read_dat(file);
  if (!ranks.leads()) return hpl::parse_dat(ranks.all().share(std::string()), file);
  hpl::Dat dat = hpl::read_dat(file);
  hpl::Dat settings = dat;
  settings.output_file = hpl::Dat().output_file;  // they write nothing, and any name may be here
  static_cast<void>(ranks.all().share(format_dat(settings)));
  return dat;
}

void require_ranks(const hpl::Dat& dat, std::string_view file_name, int ranks) {
  const hpl::GridShape largest = std::ranges::max(dat.grids, {}, &hpl::GridShape::processes);
  if (largest.processes() <= ranks) return;
  throw InputError(fmt::format(
      "{0}, line {1}: Need at least {2} processes for these tests (the grid {3} x {4}), but there "
      "{5}. Start it with `mpirun -np {2}`, or list smaller grids: 1 x 1 uses a whole GPU, or all "
      "of the CPU's cores",
      file_name, dat.grids_line, largest.processes(), largest.p, largest.q,
      ranks == 1 ? "is one" : fmt::format("are {}", ranks)));
}

device::Workload workload_of(const hpl::Dat& dat) {
  return hpl::workload(std::ranges::max(dat.sizes));
}

hpl::Case case_of(const hpl::Run& run, const hpl::Dat& dat, bool inject_fault) {
  const bool by_rows = dat.mapping == hpl::ProcessMapping::row_major;
  return {.n = run.n,
          .nb = run.nb,
          .threshold = dat.threshold,
          .inject_fault = inject_fault,
          .grid = {run.p, run.q},
          .mapping = by_rows ? Order::by_rows : Order::by_columns};
}

std::vector<std::string> speed_warnings(ContextState& context, const device::DeviceInfo& device,
                                        const hpl::Dat& dat) {
  std::vector<std::string> warnings;
  if (device.is_host()) {
    if (auto outdated = outdated_blas_warning(blas::identify(), device::this_cpu().simd)) {
      warnings.push_back(std::move(*outdated));
    }
    if (context.request().backend == "auto" && context.gpu_inventory().unreachable()) {
      warnings.push_back("a GPU is present but cannot be used: " + context.gpu_inventory().problem);
    }
  }
  const Index n = std::ranges::max(dat.sizes);
  const Index nb = std::ranges::max(dat.block_sizes);
  if (const Index best = lu::best_block_size(device, n); n >= 8000 && 2 * nb < best) {
    warnings.push_back(fmt::format("NB = {} is small for {}; at N = {}, NB = {} is faster", nb,
                                   device.id(), n, best));
  }
  return warnings;
}

Attempt attempt_run(hpl::Linpack& linpack, const hpl::Case& problem, ProgressDisplay& progress) {
  progress.begin(fmt::format("N = {}", problem.n));
  Attempt attempt;
  try {
    const auto& check = attempt.result.emplace(linpack.run(problem)).verification;
    attempt.outcome.checked = check.has_value();
    if (check && !check->passed) {
      attempt.outcome = {
          Outcome::wrong_answer,
          fmt::format("N = {}, NB = {}: the scaled residual is {:.3g}, not below {:g}", problem.n,
                      problem.nb, check->scaled_residual, problem.threshold)};
    }
  } catch (const MemoryError& error) {
    attempt.outcome = {Outcome::missing_resource, error.what()};
  }
  progress.clear();
  return attempt;
}

}  // namespace yoke::cli
