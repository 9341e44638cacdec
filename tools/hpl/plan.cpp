#include "hpl/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "device/cpu_info.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

/// As in the GPU HPL that this variable comes from, a fraction below 0.01 means none.
std::optional<double> gpu_fraction(const char* variable) {
  const char* const text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return std::nullopt;
  const double fraction = parse_real(text).value_or(-1);
  if (fraction >= 0 && fraction <= 1) return fraction < 0.01 ? 0 : fraction;
  throw InputError(
      fmt::format("{} is {}; it must be the GPU's fraction, from 0 to 1", variable, quote(text)));
}

}  // namespace

void require_sane_length(const hpl::Dat& dat, std::string_view file_name) {
  constexpr Index max_runs = 100'000;
  if (run_count(dat) <= max_runs) return;
  throw InputError(fmt::format("{}, lines 5 to 25: the lists combine into {} runs; the limit is {}",
                               file_name, run_count(dat), max_runs));
}

hpl::Dat read_shared_dat(const Ranks& ranks, const std::string& file,
                         const hpl::DatOptions& options) {
  if (!ranks.leads()) return hpl::parse_dat(ranks.all().share(std::string()), file);
  hpl::Dat dat = hpl::read_dat(file, options);
  if (const Index variants = variant_count(dat); variants > 1) {
    dat.warnings.push_back(
        fmt::format("{0}, lines 14 to 25: yoke has one algorithm, so the {1} variants are {1} "
                    "repeats of the same run, whose rates differ only by chance",
                    file, variants));
  }
  if (ranks.all().size() == 1) return dat;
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

hpl::Case case_of(const hpl::Run& run, const hpl::Dat& dat, bool inject_fault, hpl::Mode mode) {
  const bool by_rows = dat.mapping == hpl::ProcessMapping::row_major;
  return {.n = run.n,
          .nb = run.nb,
          .threshold = dat.threshold,
          .inject_fault = inject_fault,
          .grid = {run.p, run.q},
          .mapping = by_rows ? Layout::row_major : Layout::column_major,
          .mode = mode};
}

hpl::Split split_for(const ContextState& context) {
  return {.is_measured = context.request().backend == "auto",
          .update = gpu_fraction("CUDA_DGEMM_SPLIT")};
}

std::string describe_links(const comm::DeviceLinks& links, const Ranks& ranks) {
  if (ranks.all().size() == 1 || !ranks.bindings().gpu) return "";
  return fmt::format("The GPUs' data moves {} ({}).\n",
                     links.route == comm::Route::nccl ? "by NCCL" : "through the host",
                     links.reason);
}

std::string describe_host_part(const hpl::RunResult& result) {
  std::vector<std::string> parts;
  if (result.overflow_bytes > 0) {
    parts.push_back(format_bytes(result.overflow_bytes) + " of the matrix stayed on the host");
  }
  if (result.cpu_share > 0) {
    parts.push_back(fmt::format("{:.1f}% of the update ran on the CPU", 100 * result.cpu_share));
  }
  return fmt::format("{}", fmt::join(parts, ", and "));
}

std::vector<std::string> speed_warnings(ContextState& context, const device::DeviceInfo& device,
                                        const hpl::Linpack& linpack, const hpl::Dat& dat,
                                        hpl::Mode mode) {
  std::vector<std::string> warnings;
  if (device.is_host()) {
    if (context.request().backend == "auto" && context.gpu_inventory().unreachable()) {
      warnings.push_back("a GPU is present but cannot be used: " + context.gpu_inventory().problem);
    }
    if (mode.moduli > 0) {
      warnings.emplace_back(
          "the CPU has no tensor cores, so emulation is far slower than native FP64 here, and "
          "shows only its accuracy");
    }
  } else if (const hpl::Split split = split_for(context); split.update && !mode.is_mxp()) {
    const double asked = 1 - *split.update;
    const double cpu = context.host().info().peak_flops;
    if (const double fair = cpu / (cpu + device.peak_flops); asked > 2 * fair) {
      warnings.push_back(
          fmt::format("CUDA_DGEMM_SPLIT gives the CPU {:.0f}% of the work, but it has about "
                      "{:.0f}% of the FP64 peak; without it the run is likely to be faster",
                      100 * asked, 100 * fair));
    }
  }
  const Index n = std::ranges::max(dat.sizes);
  const Index nb = std::ranges::max(dat.block_sizes);
  const hpl::GridShape grid = std::ranges::max(dat.grids, {}, &hpl::GridShape::p);
  if (const Index best = linpack.best_block_size(n, grid, mode); n >= 8000 && 2 * nb < best) {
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
