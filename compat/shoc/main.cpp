// A drop-in for SHOC 1.1.5's driver: its flags, its `result for` lines, its logs and results.csv.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/ranks.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "core/version.hpp"
#include "device/precision_overrides.hpp"
#include "flags.hpp"
#include "io/output_file.hpp"
#include "launch.hpp"
#include "suite/outcome.hpp"
#include "suite/ranks/reports.hpp"
#include "suite/shoc/keys.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

namespace shoc = suite::shoc;

constexpr std::string_view usage =
    R"(Usage: shocdriver -cuda|-opencl [OPTIONS]

Runs SHOC's benchmarks, checks their answers, and reports them as SHOC 1.1.5's driver does: on the
screen, in ./results.csv and under ./Logs. `yoke bench` has more benchmarks, the CPU and JSON.

Options:
  -s N             the problem size, from 1 (the default) to 4
  -d N[,N...]      the devices of each node, counted from 0
  -n N             the nodes; with more than one device in all, it starts itself under mpirun
  -hostfile FILE   for mpirun
  -p N             the OpenCL platform, counted from 0
  -benchmark NAME  only this one
  -read-only       run nothing, and read the logs that are there

Environment:
  YOKE_INJECT_FAULT=1  corrupt every answer, to see the checks fail

Example:
  shocdriver -s 1 -d 0 -cuda
)";

/// SHOC numbers an OpenCL device within its platform.
std::string device_id(const DriverFlags& flags, int number) {
  if (flags.backend == "cuda") return fmt::format("cuda:{}", number);
  const device::Inventory found = device::opencl_backend().inventory();
  if (found.devices.empty()) throw DeviceError("cannot use OpenCL: " + found.problem);
  for (int place = 0; const device::DeviceInfo& device : found.devices) {
    if (device.platform_index == flags.platform && place++ == number) return device.id();
  }
  throw DeviceError(fmt::format("OpenCL has no device {} on platform {} (see `yoke devices`)",
                                number, flags.platform));
}

std::vector<shoc::Program> chosen_programs(const DriverFlags& flags, bool is_parallel) {
  std::vector<shoc::Program> chosen = shoc::programs();
  if (!flags.benchmark) {
    std::erase_if(chosen, [&](const shoc::Program& program) {
      return (program.needs_opencl && flags.backend == "cuda") ||
             (is_parallel && program.on_ranks.empty());
    });
    return chosen;
  }
  const std::string_view name = suite::find_benchmark(*flags.benchmark).name;
  std::erase_if(chosen, [&](const shoc::Program& program) { return program.name != name; });
  if (chosen.empty()) {
    throw InputError(fmt::format("SHOC's driver has no {0}; run `yoke bench {0}`", name));
  }
  if (is_parallel && chosen.front().on_ranks.empty()) {
    throw InputError(
        fmt::format("SHOC's driver has no parallel {0}; run `yoke bench {0}` under mpirun", name));
  }
  return chosen;
}

class Driver {
 public:
  Driver(DriverFlags flags, Ranks& ranks) : flags_(std::move(flags)), ranks_(ranks) {}

  Outcome run() {
    const std::vector<shoc::Program> programs =
        chosen_programs(flags_, flags_.ranks() > 1 || ranks_.all().size() > 1);
    if (ranks_.leads()) {
      report(programs);
    } else if (!flags_.reads_only) {
      start_device();
      for (const shoc::Program& program : programs) run_on_ranks(program);
    }
    return outcome_;
  }

 private:
  /// What a program leaves in Logs.
  struct Log {
    std::string table;
    std::string complaints;
  };

  void report(std::span<const shoc::Program> programs) {
    io::OutputFile csv("results.csv");
    if (!flags_.reads_only) print(start_device());
    std::error_code ignored;  // opening the file reports the error
    std::filesystem::create_directory("Logs", ignored);
    io::OutputFile screen_log(fmt::format("Logs/shoc{}.log", fmt::join(flags_.devices, ",")));

    std::map<std::string, std::string> values;
    for (const shoc::Program& program : programs) {
      print(fmt::format("Running benchmark {}\n", program.name));
      const std::vector<shoc::Row> rows =
          shoc::parse_table(flags_.reads_only ? read_log(program) : run_program(program));
      for (const shoc::Key& key : program.keys) {
        const shoc::Value value =
            shoc::value_of(key, rows, static_cast<int>(flags_.devices.size()));
        print(value.line);
        values[key.name] = value.text;
        if (value.text == "NoResult")
          outcome_.merge({Outcome::wrong_answer, key.name + " has no result"});
      }
      csv.write(shoc::format_csv(values));
      screen_log.write(screen_);
    }
  }

  /// The k-th rank of a node takes the k-th device of the list. Returns the report's heading.
  std::string start_device() {
    const int number = flags_.devices[place_on_node(ranks_.all()) % flags_.devices.size()];
    ContextOptions options{
        .device = device_id(flags_, number),
        .progress = ranks_.with_heartbeats([](const Progress&) { return stop_signal() == 0; })};
    const device::Workload work{.runs_on_opencl = true};
    if (ranks_.all().size() > 1) {
      ranks_.bind_ranks(options, work);
      for (const std::string& warning : ranks_.bindings().warnings) {
        if (ranks_.leads()) write_diagnostic("shocdriver: warning: " + warning + '\n');
      }
      team_.emplace(ranks_.all(), ranks_.bindings().ranks);
    }
    context_.emplace(std::move(options));
    runner_.emplace(*context_, ranks_.place(*context_, work), team_ ? &*team_ : nullptr);
    return fmt::format("--- yoke {}, as SHOC's driver ---\nDevice {}: '{}'\n{}Size class: {}\n\n",
                       version(), runner_->device().id(), runner_->device().name, ranks_.table(),
                       flags_.size_class);
  }

  [[nodiscard]] std::string log_name(const shoc::Program& program, std::string_view kind) const {
    return fmt::format("Logs/dev{}_{}.{}", fmt::join(flags_.devices, ","), program.name, kind);
  }

  [[nodiscard]] suite::Settings settings() const {
    const char* const fault = std::getenv("YOKE_INJECT_FAULT");
    const bool injects = fault != nullptr && std::string_view(fault) == "1";
    return {.size_class = flags_.size_class,
            .flushes = false,
            .fault = injects ? suite::Fault::shift : suite::Fault::none};
  }

  std::string run_program(const shoc::Program& program) {
    const Log log = team_ ? run_on_ranks(program) : run_alone(program);
    if (stop_signal() != 0) throw Cancelled();
    write_diagnostic(log.complaints);
    io::OutputFile(log_name(program, "err")).write(log.complaints);
    io::OutputFile(log_name(program, "log")).write(log.table);
    return log.table;
  }

  Log run_alone(const shoc::Program& program) {
    const suite::Report report = runner_->run(suite::find_benchmark(program.name), settings());
    Log log{shoc::format_table(report.results)};
    note(outcome_of(report, program.name, runner_->device().id()), log);
    for (const std::string& omission : report.omissions) {
      log.complaints += fmt::format("left out: {}\n", omission);
    }
    return log;
  }

  /// Only rank 0's log has the results.
  Log run_on_ranks(const shoc::Program& program) {
    const suite::Benchmark& benchmark = suite::find_benchmark(program.on_ranks);
    const std::vector<suite::Report> reports =
        suite::run_on_ranks(*team_, *runner_, benchmark, settings());
    Log log;
    for (const Outcome& failure : failures_on_ranks(reports, benchmark, *team_)) note(failure, log);
    std::vector<std::string> names;
    for (int rank = 0; const suite::Report& report : reports) {
      names.push_back(team_->name_of(rank++));
      for (const std::string& omission : report.omissions) {
        log.complaints += fmt::format("left out on {}: {}\n", names.back(), omission);
      }
    }
    log.table = shoc::format_table(reports, names);
    return log;
  }

  void note(const Outcome& outcome, Log& log) {
    outcome_.merge(outcome);
    if (!outcome.message.empty()) log.complaints += outcome.message + '\n';
  }

  std::string read_log(const shoc::Program& program) {
    std::ostringstream text;
    if (!(text << std::ifstream(log_name(program, "log")).rdbuf())) {
      outcome_.merge({Outcome::bad_input, log_name(program, "log") + " is missing or empty"});
    }
    return text.str();
  }

  void print(const std::string& text) {
    screen_ += text;
    write_results(stdout, "stdout", text);
  }

  DriverFlags flags_;
  Ranks& ranks_;
  std::optional<suite::Team> team_;
  std::optional<ContextState> context_;
  std::optional<suite::Runner> runner_;
  std::string screen_;
  Outcome outcome_;
};

Outcome run(std::span<char*> arguments, Ranks& ranks) {
  try {
    ranks.join();
    const DriverFlags flags = DriverFlags::parse(arguments);
    Outcome outcome;
    if (!flags.wants_help && !flags.wants_version) {
      if (!flags.reads_only) {
        static_cast<void>(chosen_programs(flags, flags.ranks() > 1));  // fails before launching
        launch_if_needed(flags, arguments, ranks.all().size());
      }
      outcome = Driver(flags, ranks).run();
    } else if (ranks.leads()) {
      write_results(stdout, "stdout",
                    flags.wants_help ? usage : fmt::format("yoke {}\n", version()));
    }
    ranks.await_others(outcome);
    return outcome;
  } catch (const std::exception&) {
    return Outcome::of_current_exception();
  }
}

}  // namespace
}  // namespace yoke::cli

int main(int argc, char** argv) {
  yoke::device::remove_precision_overrides();
  yoke::cli::catch_stop_signals();
  yoke::cli::Ranks ranks;
  const yoke::cli::Outcome outcome = yoke::cli::run(std::span(argv, argc).subspan(1), ranks);
  if (outcome.exit_status != 0 && ranks.leads()) {
    yoke::cli::write_diagnostic("shocdriver: error: " + outcome.message + '\n');
  }
  return ranks.leave(outcome);
}
