// A drop-in for netlib HPL 2.3's xhpl: it reads ./HPL.dat and reports in netlib's layout.

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <system_error>

#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "core/units.hpp"
#include "core/version.hpp"
#include "device/precision_overrides.hpp"
#include "hpl/netlib_report.hpp"
#include "hpl/plan.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr std::string_view usage =
    R"(Usage: xhpl

Runs the Linpack tests of ./HPL.dat, and reports them as netlib HPL 2.3 does.
It takes no arguments; `yoke hpl` has options and JSON. Under mpirun or srun, the ranks are one job.

Environment:
  YOKE_DEVICE          auto (the default), cpu, cuda or cuda:N
  OMP_NUM_THREADS      CPU threads
  YOKE_RANK_TIMEOUT    the seconds for which a rank may be silent (300)
  YOKE_TRANSPORT       between GPUs: auto (the default), nccl or host
  CUDA_DGEMM_SPLIT     the GPU's fraction of the update (default: from measured rates)
  YOKE_INJECT_FAULT=1  corrupt one entry in each run, to see the check fail

Example:
  yoke hpl --dry-run --write-dat HPL.dat && xhpl
)";

/// Scripts need netlib's code on each result line, but a reader must not take it for the method.
constexpr std::string_view unused_variant =
    "The variant in the code above did not run: yoke used its own algorithm.";

/// The stream that lines 3 and 4 of HPL.dat name. It is a log, flushed run by run.
class Log {
 public:
  Log(const hpl::Dat& dat, const Ranks& ranks) {
    if (!ranks.leads()) {
      stream_ = nullptr;
    } else if (dat.output == hpl::Output::standard_error) {
      name_ = "stderr";
      stream_ = stderr;
    } else if (dat.output == hpl::Output::file) {
      name_ = dat.output_file;
      if (std::error_code ignored; std::filesystem::equivalent(name_, "HPL.dat", ignored)) {
        throw InputError("HPL.dat, line 3: the output would overwrite HPL.dat itself");
      }
      file_.reset(std::fopen(name_.c_str(), "w"));
      stream_ = file_.get();
      if (!file_) {
        throw InputError(fmt::format("HPL.dat, line 3: cannot write to {}: {}", name_,
                                     std::generic_category().message(errno)));
      }
    }
  }

  void write(std::string_view text) const {
    if (stream_ != nullptr) write_results(stream_, name_, text);
  }

 private:
  std::string name_ = "stdout";
  std::FILE* stream_ = stdout;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

std::vector<std::string> notes(ContextState& context, const device::DeviceInfo& device,
                               const hpl::Linpack& linpack, const hpl::Dat& dat, const Ranks& ranks,
                               const comm::DeviceLinks& links) {
  std::vector<std::string> lines{
      fmt::format("The tests run on {}, {} ({} {}, {}): {}.", device.id(), device.name,
                  device.units, device.is_host() ? "threads" : "multiprocessors",
                  format_bytes(device.memory_bytes), context.last_device().reason)};
  std::istringstream table(ranks.table() + describe_links(links, ranks));
  for (std::string line; std::getline(table, line);) lines.push_back(line);
  for (const std::string& warning : ranks.bindings().warnings)
    lines.push_back("Warning: " + warning);
  for (const std::string& warning : speed_warnings(context, device, linpack, dat)) {
    lines.push_back("Warning: " + warning);
  }
  return lines;
}

Outcome run_tests(Ranks& ranks) {
  ranks.join();
  const hpl::Dat dat = read_shared_dat(ranks, "HPL.dat");
  for (const std::string& warning : dat.warnings) {
    write_diagnostic(hpl::format_note("Warning: " + warning));
  }
  require_sane_length(dat, "HPL.dat");
  require_ranks(dat, "HPL.dat", ranks.all().size());
  const char* fault = std::getenv("YOKE_INJECT_FAULT");
  const bool inject_fault = fault != nullptr && std::string_view(fault) == "1";

  ProgressDisplay progress(!ranks.leads());
  ContextOptions options{.progress = ranks.with_heartbeats(progress.callback())};
  ranks.bind_ranks(options, workload_of(dat));
  ContextState context(options);
  device::Device& device = ranks.place(context, workload_of(dat));
  const comm::DeviceLinks links =
      comm::link_devices(ranks.all(), ranks.bindings(), comm::route_asked_for());
  hpl::Linpack linpack(context, device, ranks.all(), ranks.bindings(), split_for(context));
  const Log log(dat, ranks);
  log.write(hpl::format_preamble(dat, notes(context, device.info(), linpack, dat, ranks, links)));

  hpl::NetlibReport report(dat);
  Outcome outcome;
  try {
    for (Index index = 0; index < run_count(dat); ++index) {
      const hpl::Run run = run_at(dat, index);
      const Attempt attempt = attempt_run(linpack, case_of(run, dat, inject_fault), progress);
      if (ranks.leads()) outcome.merge(attempt.outcome);
      log.write(attempt.result
                    ? report.add_run(run, *attempt.result) + hpl::format_note(unused_variant)
                    : report.add_skipped_for_memory(attempt.outcome.message));
      const std::string host_part = attempt.result ? describe_host_part(*attempt.result) : "";
      if (ranks.leads() && !host_part.empty()) write_diagnostic(hpl::format_note(host_part + '.'));
    }
    ranks.await_others(outcome);
  } catch (const Error&) {
    outcome.merge(Outcome::of_current_exception());
    progress.clear();
    log.write(report.interrupted_summary(Outcome::of_current_exception().message));
    return outcome;
  }
  log.write(report.summary());
  return outcome;
}

int run(int argc, char** argv) {
  catch_stop_signals();
  Ranks ranks;
  try {
    const std::string_view argument = argc > 1 ? argv[1] : "";
    if (argument == "--help" || argument == "-h" || argument == "--version") {
      write_results(stdout, "stdout",
                    argument == "--version" ? fmt::format("yoke {}\n", version()) : usage);
      return 0;
    }
    if (argc > 1) throw InputError("xhpl takes no arguments, and reads ./HPL.dat; see xhpl --help");
    const Outcome outcome = run_tests(ranks);
    if (outcome.exit_status != 0 && ranks.leads()) {
      write_diagnostic(hpl::format_note("Error: " + outcome.message));
    }
    return ranks.leave(outcome);
  } catch (const std::exception&) {
    const Outcome outcome = Outcome::of_current_exception();
    if (!ranks.leads()) return ranks.leave(outcome);
    write_diagnostic(hpl::format_error(outcome.message));
    if (outcome.exit_status == Outcome::bad_input && outcome.message.starts_with("HPL.dat")) {
      write_diagnostic(hpl::format_error("Illegal input in file HPL.dat. Exiting ..."));
    }
    return ranks.leave(outcome);
  }
}

}  // namespace
}  // namespace yoke::cli

int main(int argc, char** argv) {
  yoke::device::remove_precision_overrides();
  return yoke::cli::run(argc, argv);
}
