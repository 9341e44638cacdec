// A drop-in for SHOC 1.1.5's driver: its flags, its `result for` lines, its logs and results.csv.

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/signals.hpp"
#include "cli/suite_outcome.hpp"
#include "cli/terminal.hpp"
#include "core/version.hpp"
#include "flags.hpp"
#include "io/output_file.hpp"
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
  -d N             the device, counted from 0
  -p N             the OpenCL platform, counted from 0
  -benchmark NAME  only this one
  -read-only       run nothing, and read the logs that are there

Environment:
  YOKE_INJECT_FAULT=1  corrupt every answer, to see the checks fail

Example:
  shocdriver -s 1 -d 0 -cuda
)";

/// SHOC numbers an OpenCL device within its platform.
std::string device_id(const DriverFlags& flags) {
  if (flags.backend == "cuda") return fmt::format("cuda:{}", flags.device);
  const device::Inventory found = device::opencl_backend().inventory();
  if (found.devices.empty()) throw DeviceError("cannot use OpenCL: " + found.problem);
  for (int place = 0; const device::DeviceInfo& device : found.devices) {
    if (device.platform_index == flags.platform && place++ == flags.device) return device.id();
  }
  throw DeviceError(fmt::format("OpenCL has no device {} on platform {} (see `yoke devices`)",
                                flags.device, flags.platform));
}

std::vector<shoc::Program> chosen_programs(const DriverFlags& flags) {
  std::vector<shoc::Program> chosen = shoc::programs();
  if (!flags.benchmark) {
    std::erase_if(chosen, [&](const auto& p) { return p.needs_opencl && flags.backend == "cuda"; });
    return chosen;
  }
  const std::string_view name = suite::find_benchmark(*flags.benchmark).name;
  std::erase_if(chosen, [&](const shoc::Program& program) { return program.name != name; });
  if (chosen.empty()) throw InputError(fmt::format("SHOC has no {0}; run `yoke bench {0}`", name));
  return chosen;
}

class Driver {
 public:
  explicit Driver(DriverFlags flags) : flags_(std::move(flags)) {}

  Outcome run() {
    const std::vector<shoc::Program> programs = chosen_programs(flags_);
    if (!flags_.reads_only) start_device();
    std::error_code ignored;  // the file says what is wrong
    std::filesystem::create_directory("Logs", ignored);
    io::OutputFile screen_log(fmt::format("Logs/shoc{}.log", flags_.device));

    for (const shoc::Program& program : programs) {
      print(fmt::format("Running benchmark {}\n", program.name));
      const std::vector<shoc::Row> rows =
          shoc::parse_table(flags_.reads_only ? read_log(program) : run_program(program));
      if (stop_signal() != 0) throw Cancelled();
      for (const shoc::Key& key : program.keys) {
        const shoc::Value value = shoc::value_of(key, rows);
        print(value.line);
        values_[key.name] = value.text;
        if (value.text == "NoResult")
          outcome_.merge({Outcome::wrong_answer, key.name + " has no result"});
      }
      csv_.write(shoc::format_csv(values_));
      screen_log.write(screen_);
    }
    return outcome_;
  }

 private:
  void start_device() {
    context_.emplace(ContextOptions{.device = device_id(flags_), .progress = [](const Progress&) {
                                      return stop_signal() == 0;
                                    }});
    runner_.emplace(*context_, context_->place({.runs_on_opencl = true}));
    print(fmt::format("--- yoke {}, as SHOC's driver ---\nDevice {}: '{}'\nSize class: {}\n\n",
                      version(), runner_->device().id(), runner_->device().name,
                      flags_.size_class));
  }

  [[nodiscard]] std::string log_name(const shoc::Program& program, std::string_view kind) const {
    return fmt::format("Logs/dev{}_{}.{}", flags_.device, program.name, kind);
  }

  std::string run_program(const shoc::Program& program) {
    const char* const fault = std::getenv("YOKE_INJECT_FAULT");
    const bool injects = fault != nullptr && std::string_view(fault) == "1";
    const suite::Report report =
        runner_->run(suite::find_benchmark(program.name),
                     {.size_class = flags_.size_class,
                      .flushes = false,
                      .fault = injects ? suite::Fault::shift : suite::Fault::none});
    const Outcome outcome = outcome_of(report, program.name, runner_->device());
    outcome_.merge(outcome);
    if (stop_signal() != 0) return "";

    std::string complaints = outcome.message.empty() ? "" : outcome.message + '\n';
    for (const std::string& omission : report.omissions)
      complaints += "left out: " + omission + '\n';
    write_diagnostic(complaints);
    io::OutputFile(log_name(program, "err")).write(complaints);
    std::string table = shoc::format_table(report.results);
    io::OutputFile(log_name(program, "log")).write(table);
    return table;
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
  io::OutputFile csv_{"results.csv"};
  std::optional<ContextState> context_;
  std::optional<suite::Runner> runner_;
  std::map<std::string, std::string> values_;
  std::string screen_;
  Outcome outcome_;
};

Outcome run(std::span<char*> arguments) {
  try {
    const DriverFlags flags = DriverFlags::parse(arguments);
    if (!flags.wants_help && !flags.wants_version) return Driver(flags).run();
    write_results(stdout, "stdout", flags.wants_help ? usage : fmt::format("yoke {}\n", version()));
    return {};
  } catch (const std::exception&) {
    return Outcome::of_current_exception();
  }
}

}  // namespace
}  // namespace yoke::cli

int main(int argc, char** argv) {
  yoke::cli::catch_stop_signals();
  const yoke::cli::Outcome outcome = yoke::cli::run(std::span(argv, argc).subspan(1));
  if (outcome.exit_status != 0) {
    yoke::cli::write_diagnostic("shocdriver: error: " + outcome.message + '\n');
  }
  return outcome.exit_status;
}
