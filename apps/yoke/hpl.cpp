#include <fmt/format.h>

#include <charconv>
#include <limits>

#include "command.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "hpl/mxp/report.hpp"
#include "hpl/plan.hpp"
#include "rank_report.hpp"
#include "yoke/error.hpp"
#include "yoke/lu_options.hpp"

namespace yoke::cli {
namespace {

hpl::GridShape parse_grid(const std::string& text) {
  hpl::GridShape grid{0, 0};
  const char* const last = text.data() + text.size();
  const char* const cross = std::from_chars(text.data(), last, grid.p).ptr;
  if (cross != last && *cross == 'x' && std::from_chars(cross + 1, last, grid.q).ptr == last &&
      grid.p > 0 && grid.q > 0) {
    return grid;
  }
  throw InputError(fmt::format("--grid is {}; it must be like 2x4", quote(text)));
}

Json identity_of(const hpl::Run& run) {
  return {{"n", run.n}, {"nb", run.nb}, {"p", run.p}, {"q", run.q}, {"code", run.code}};
}

std::string leading_columns(const hpl::Run& run) {
  return fmt::format("{:>9} {:>6} {:>3} {:>3}", run.n, run.nb, run.p, run.q);
}

std::string heading(std::string_view other_columns) {
  return fmt::format("\n{:>9}{:>7}{:>4}{:>4}{}\n", "N", "NB", "P", "Q", other_columns);
}

void list_runs(Invocation& invocation, const device::DeviceInfo& device,
               const hpl::Linpack& linpack, const hpl::Dat& dat, hpl::Mode mode) {
  invocation.print(heading(fmt::format("  {:<11}{:>10}", "T/V", "memory")));
  for (Index index = 0; index < run_count(dat); ++index) {
    const hpl::Run run = run_at(dat, index);
    const hpl::GridShape grid{run.p, run.q};
    const hpl::Shape shape{run.n, run.nb, grid, mode};
    const hpl::Memory room = linpack.room(grid);
    const hpl::Memory needed = memory_needed(device, shape, linpack.plan(shape, room));
    std::string remark;
    if (grid.processes() > invocation.ranks().all().size()) {
      remark = fmt::format("  each; needs {} processes", grid.processes());
    } else if (!needed.fits_in(room)) {
      remark = fmt::format("  does not fit; the largest N is {}",
                           hpl::largest_order(device, run.nb, room, grid, mode));
    }
    Json entry = identity_of(run);
    entry.update({{"memory_bytes", needed.device},
                  {"host_memory_bytes", needed.host},
                  {"runnable", remark.empty()}});
    invocation.result()["runs"].push_back(std::move(entry));
    if (needed.host > 0)
      remark.insert(0, fmt::format(", and {} on the host", format_bytes(needed.host)));
    invocation.print(fmt::format("{}  {:<10} {:>10}{}\n", leading_columns(run), run.code,
                                 format_bytes(needed.device), remark));
  }
}

void report_skipped(Invocation& invocation, const hpl::Run& run, const std::string& reason) {
  Json entry = identity_of(run);
  entry["reason"] = reason;
  invocation.result()["skipped"].push_back(std::move(entry));
  invocation.print(fmt::format("{}  skipped: {}\n", leading_columns(run), reason));
}

bool has_failed(const hpl::RunResult& result) {
  return result.verification && !result.verification->passed;
}

/// In flops a joule, if the energy is known and the answer is not wrong.
std::optional<double> efficiency_of(const hpl::Run& run, const hpl::RunResult& result) {
  if (!(result.joules > 0) || has_failed(result)) return std::nullopt;
  return hpl::credited_flops(run.n) / result.joules.value_or(1);
}

/// A wrong answer gets no rate.
Json entry_of(const hpl::Run& run, const hpl::RunResult& result) {
  const auto& check = result.verification;
  const auto rate = [&](double gflops) { return has_failed(result) ? Json() : Json(gflops); };
  Json entry = identity_of(run);
  entry.update({{"seconds", result.seconds},
                {"gflops", rate(result.gflops)},
                {"residual", check ? Json(check->scaled_residual) : Json()},
                {"passed", check ? Json(check->passed) : Json()},
                {"x_norm", result.x_norm},
                {"overflow_bytes", result.overflow_bytes},
                {"cpu_share", result.cpu_share}});
  if (const auto per_joule = efficiency_of(run, result)) {
    entry.update({{"joules", result.joules.value_or(0)}, {"gflops_per_watt", *per_joule / 1e9}});
  }
  if (const auto& mxp = result.mxp) {
    entry.update({{"precision", mxp->precision},
                  {"lu_seconds", mxp->lu_seconds},
                  {"lu_gflops", rate(mxp->lu_gflops)},
                  {"iterations", mxp->iterations}});
  }
  if (const auto& emulated = result.emulated) {
    entry.update({{"precision", fmt::format("{} moduli", emulated->moduli)},
                  {"moduli", emulated->moduli},
                  {"emulated_share", emulated->share}});
  }
  return entry;
}

void print_row(Invocation& invocation, const hpl::Run& run, const hpl::RunResult& result) {
  const auto& check = result.verification;
  const bool failed = has_failed(result);
  const std::string columns =
      fmt::format("{}{:>12}{:>15}{:>11}  ", leading_columns(run), format_seconds(result.seconds),
                  failed ? "-" : format_rate(result.gflops * 1e9, "FLOP/s"),
                  check ? fmt::format("{:.3g}", check->scaled_residual) : "-");
  if (check) {
    invocation.print_verdict(columns, failed ? "FAILED" : "PASSED", !failed);
  } else {
    invocation.print(columns + "unchecked\n");
  }
}

void report_run(Invocation& invocation, const hpl::Run& run, const hpl::RunResult& result,
                double threshold) {
  invocation.result()["runs"].push_back(entry_of(run, result));
  invocation.add_seconds("solve", result.seconds);
  if (result.mxp) {
    invocation.print(format_mxp_result(run, result, threshold));
  } else {
    print_row(invocation, run, result);
  }
  const auto per_joule = efficiency_of(run, result);
  const std::string energy = per_joule
                                 ? fmt::format("{:.0f} J, {} per watt", result.joules.value_or(0),
                                               format_rate(*per_joule, "FLOP/s"))
                                 : "";
  const std::string emulation =
      result.emulated ? fmt::format("emulated with {} moduli: {:.0f}% of the flops",
                                    result.emulated->moduli, 100 * result.emulated->share)
                      : "";
  for (const std::string& remark : {emulation, describe_host_part(result), energy}) {
    if (!remark.empty()) invocation.print(fmt::format("{:28}{}\n", "", remark));
  }
}

void print_ledger(Invocation& invocation) {
  const std::vector<Step>& steps = invocation.context().ledger().steps();
  if (steps.empty()) return;
  constexpr std::string_view columns = "{:<19}{:<8}{:>8}{:>12}{:>12}\n";
  invocation.print('\n' +
                   fmt::format(columns, "step (they overlap)", " device", "calls", "time", "work"));
  for (const Step& step : steps) {
    invocation.print(
        fmt::format(columns, step.name, ' ' + step.device, step.calls, format_seconds(step.seconds),
                    step.flops > 0 ? format_rate(step.flops, "FLOP") : format_bytes(step.bytes)));
  }
}

class HplCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {.name = "hpl",
            .summary = "Run Linpack: solve a dense system by LU, time it, and check the answer",
            .example = "yoke hpl --n 4000",
            .runs_on_ranks = true};
  }

  [[nodiscard]] bool fills_memory_limit() const override { return true; }

  void declare(Options& options) override {
    constexpr Index most = std::numeric_limits<int>::max();
    options.input("file", "HPL.dat", file_, "netlib HPL's input file");
    options.flag("--mxp", mxp_, "Run HPL-MxP: LU in FP16 (FP32 on a CPU), refined to FP64");
    options.integer_or_flag(
        "--emulate", "[MODULI]", LuOptions::fewest_moduli, LuOptions::most_moduli,
        LuOptions::fp64_grade_moduli, [this](Index moduli) { moduli_ = static_cast<int>(moduli); },
        "Emulate FP64 products on INT8 tensor cores (default: 14, as accurate)");
    options.flag("--as-netlib", as_netlib_,
                 "Read a value such as 10,000 as netlib's HPL does: as 10");
    options.integer(
        "--n", 0, most, [this](Index n) { n_ = n; }, "Order of the matrix (default: fill memory)");
    options.integer(
        "--nb", 1, most, [this](Index nb) { nb_ = nb; }, "Block size (default: the fastest)");
    options.text("--grid", "PxQ", grid_,
                 "The grid of ranks under mpirun (default: one of them all)");
    options.text("--transport", "auto|nccl|host", transport_,
                 "Between the ranks' GPUs (default: NCCL, if each has its own)");
    options.rendering("--write-dat", ".dat", write_dat_, "Save these runs as an HPL.dat");
    options.flag("--dry-run", dry_run_, "List the runs and their memory, and run nothing");
    options.flag("--inject-fault", inject_fault_,
                 "Corrupt one entry in each run, to see the check fail");
  }

  void run(Invocation& invocation) override {
    if (mxp_ && moduli_ > 0) throw InputError("give either --mxp or --emulate, not both");
    std::optional<io::OutputFile> dat_output;
    const Ranks& ranks = invocation.ranks();
    const comm::Route route = comm::route_asked_for(transport_);
    if (write_dat_ && ranks.leads()) dat_output.emplace(*write_dat_);
    hpl::Dat dat =
        file_ ? read_file(invocation, *file_) : hpl::Dat{.sizes = {n_.value_or(any_large_n)}};

    device::Device& device = invocation.bind_rank(workload_of(dat));
    ContextState& context = invocation.context();
    const comm::DeviceLinks links = comm::link_devices(ranks.all(), ranks.bindings(), route);
    if (links.is_fallback) invocation.warn(links.reason);
    hpl::Linpack linpack(context, device, ranks.all(), ranks.bindings(), split_for(context));
    if (!file_) choose_run(dat, ranks.all(), linpack, device.info());
    if (dat_output) dat_output->write(format_dat(dat));
    for (const auto& warning : speed_warnings(context, device.info(), linpack, dat, mode()))
      invocation.warn(warning);

    invocation.print(
        fmt::format("{} on {}, {} ({})\n", mode() == hpl::Mode{} ? "Linpack" : benchmark_name(),
                    device.info().id(), device.info().name, context.last_device().reason));
    invocation.print(ranks.table() + describe_links(links, ranks));
    invocation.result()["benchmark"] = benchmark_name();
    if (dry_run_) return list_runs(invocation, device.info(), linpack, dat, mode());
    run_all(invocation, linpack, dat);
    print_ledger(invocation);
    report_ranks(invocation);
    if (ranks.all().size() > 1) invocation.result()["transport"] = links.name();
  }

 private:
  /// The N by which a device is chosen, when the real N is to fill that device's memory.
  static constexpr Index any_large_n = 50'000;

  /// An emulated run of this order takes a CPU some seconds, where one that fills memory takes
  /// days.
  static constexpr Index emulated_on_cpu_n = 1000;

  [[nodiscard]] hpl::Mode mode() const {
    return {mxp_ ? hpl::Benchmark::mxp : hpl::Benchmark::hpl, moduli_};
  }

  [[nodiscard]] const char* benchmark_name() const {
    if (mxp_) return "HPL-MxP";
    return moduli_ > 0 ? "Emulated HPL" : "HPL";
  }

  [[nodiscard]] std::string introduction() const {
    if (mxp_) return "The matrix is netlib HPL's, with sqrt(N) added to its diagonal.\n";
    return (moduli_ > 0 ? "FP64 products are emulated in INT8, so this is no TOP500 result.\n"
                        : "") +
           heading(fmt::format("{:>12}{:>15}{:>11}", "time", "rate", "residual"));
  }

  hpl::Dat read_file(Invocation& invocation, const std::string& file) const {
    if (n_ || nb_ || grid_)
      throw InputError("give either an HPL.dat or --n, --nb and --grid, not both");
    hpl::Dat dat = read_shared_dat(invocation.ranks(), file,
                                   {.is_strict = !as_netlib_, .encoding = invocation.encoding()});
    for (const std::string& warning : dat.warnings) invocation.warn(warning);
    if (mxp_ && dat.threshold > hpl::official_threshold) {
      dat.threshold = hpl::official_threshold;
      invocation.warn(fmt::format("{}: the threshold is lowered to {}, which HPL-MxP's rules set",
                                  file, dat.threshold));
    }
    require_sane_length(dat, file);
    if (!dry_run_) require_ranks(dat, file, invocation.ranks().all().size());
    return dat;
  }

  /// Rank 0 chooses whatever the options leave unset, since the ranks' devices may differ.
  void choose_run(hpl::Dat& dat, const comm::Group& ranks, const hpl::Linpack& linpack,
                  const device::DeviceInfo& device) const {
    dat.grids =
        ranks.share(std::vector{grid_ ? parse_grid(*grid_) : hpl::best_grid(device, ranks.size())});
    const bool emulates_on_cpu = ranks.max(moduli_ > 0 && device.is_host() ? 1 : 0) > 0;
    const std::optional<Index> n = !n_ && emulates_on_cpu ? emulated_on_cpu_n : n_;
    const hpl::GridShape grid = dat.grids.front();
    const hpl::Case filling = n ? hpl::Case{} : linpack.largest_case(nb_.value_or(0), grid, mode());
    dat.sizes = ranks.share(std::vector{n.value_or(filling.n)});
    dat.block_sizes = ranks.share(
        std::vector{nb_.value_or(n ? linpack.best_block_size(*n, grid, mode()) : filling.nb)});
  }

  void run_all(Invocation& invocation, hpl::Linpack& linpack, const hpl::Dat& dat) const {
    if (!dat.checks_residual()) {
      invocation.warn("the threshold is not positive, so the answers are not checked");
    }
    invocation.result().update({{"runs", Json::array()}, {"skipped", Json::array()}});
    invocation.print(introduction());
    for (Index index = 0; index < run_count(dat); ++index) {
      const hpl::Run run = run_at(dat, index);
      const Attempt attempt =
          attempt_run(linpack, case_of(run, dat, inject_fault_, mode()), invocation.progress());
      invocation.conclude(attempt.outcome);
      if (attempt.result) {
        report_run(invocation, run, *attempt.result, dat.threshold);
      } else {
        report_skipped(invocation, run, attempt.outcome.message);
      }
      invocation.checkpoint();
    }
  }

  std::optional<std::string> file_;
  std::optional<Index> n_;
  std::optional<Index> nb_;
  std::optional<std::string> grid_;
  std::optional<std::string> transport_;
  std::optional<std::string> write_dat_;
  int moduli_ = 0;
  bool mxp_ = false;
  bool as_netlib_ = false;
  bool dry_run_ = false;
  bool inject_fault_ = false;
};

}  // namespace

std::unique_ptr<Command> make_hpl_command() {
  return std::make_unique<HplCommand>();
}

}  // namespace yoke::cli
