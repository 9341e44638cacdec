#include <fmt/format.h>
#include <fmt/ranges.h>

#include <list>

#include "bench_ranks.hpp"
#include "bench_report.hpp"
#include "cli/noisy_figures.hpp"
#include "cli/signals.hpp"
#include "command.hpp"
#include "core/text.hpp"
#include "entry_options.hpp"
#include "gallery/named_input.hpp"
#include "suite/outcome.hpp"
#include "telemetry/sensors.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

/// The devices to measure. The first has the command's own context, and each other one its own.
class DeviceList {
 public:
  explicit DeviceList(Invocation& invocation)
      : wants_all_(invocation.take_all_devices()), context_(invocation.context()) {
    runners_.emplace_back(context_, first_device());
    if (!wants_all_) return;
    std::vector<device::DeviceInfo> others = context_.gpu_inventory().devices;
    const device::Inventory opencl = device::opencl_backend().inventory();
    others.insert(others.end(), opencl.devices.begin(), opencl.devices.end());
    others.push_back(context_.host().info());
    for (const device::DeviceInfo& device : others) {
      if (device.id() == runners_.front().device().id()) continue;
      try {
        add(device, invocation.progress().callback());
      } catch (const ResourceError& error) {
        invocation.warn(error.what());
        invocation.conclude(Outcome::of_current_exception());
      }
    }
  }

  [[nodiscard]] std::list<suite::Runner>& runners() { return runners_; }

  void gather_ledgers() {
    for (ContextState& other : others_) {
      for (const Step& step : other.ledger().steps()) context_.ledger().add(step);
      other.ledger().clear();
    }
  }

 private:
  device::Device& first_device() {
    if (context_.request().backend != "auto") return context_.place({.runs_on_opencl = true});
    const device::Inventory& gpus = context_.gpu_inventory();
    if (gpus.unreachable()) {
      throw DeviceError("an NVIDIA GPU is present but cannot be used: " + gpus.problem +
                        ". To measure another device, name it with --device");
    }
    if (gpus.devices.empty()) return context_.use(context_.host().info(), gpus.problem);
    return context_.use(gpus.devices.front(), "the first GPU");
  }

  void add(const device::DeviceInfo& device, ProgressCallback progress) {
    const double limit = context_.memory_limit();
    ContextState& own = others_.emplace_back(
        ContextOptions{.device = device.id(),
                       .threads = context_.host().info().units,
                       .memory_limit = std::isfinite(limit) ? static_cast<std::size_t>(limit) : 0,
                       .progress = std::move(progress)});
    runners_.emplace_back(own, own.place({.runs_on_opencl = true}));
  }

  bool wants_all_;
  ContextState& context_;
  std::list<ContextState> others_;
  std::list<suite::Runner> runners_;
};

suite::Catalog with_joint_benchmarks() {
  suite::Catalog all = suite::catalog();
  all.insert(all.end(), suite::joint::catalog().begin(), suite::joint::catalog().end());
  return all;
}

void list_benchmarks(Invocation& invocation) {
  for (const suite::Benchmark& benchmark : with_joint_benchmarks()) {
    const bool needs_ranks = suite::joint::needs_ranks(benchmark);
    std::vector<std::string> backends;
    for (const char* const backend : {"cuda", "opencl", "cpu"}) {
      if (benchmark.runs_on({.backend = backend})) backends.emplace_back(backend);
    }
    invocation.print(fmt::format("{:<18}level {}  {:<19}{}{}\n", benchmark.name, benchmark.level,
                                 fmt::format("{}", fmt::join(backends, ", ")), benchmark.summary,
                                 needs_ranks ? " (under mpirun)" : ""));
    invocation.result()["catalog"].push_back({{"name", benchmark.name},
                                              {"level", benchmark.level},
                                              {"backends", backends},
                                              {"in_shoc", benchmark.is_shocs},
                                              {"needs_ranks", needs_ranks},
                                              {"summary", benchmark.summary}});
  }
}

class BenchCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {.name = "bench",
            .summary = "Run the benchmark suite: all of SHOC and more, with every answer checked",
            .example = "yoke bench Reduction Scan -s 1 --device all",
            .runs_on_ranks = true};
  }

  [[nodiscard]] bool fills_memory_limit() const override { return true; }

  void declare(Options& options) override {
    options.texts("names", "NAME", names_, "The benchmarks to run (default: all)");
    options.integer(
        "-s,--size", 1, 4, [this](Index size) { settings_.size_class = static_cast<int>(size); },
        "SHOC's problem size, from 1 to 4 (default: sizes well beyond the device's cache)");
    options.flag("--list", lists_, "List the benchmarks, and run none");
    options.text("--cache", "cold|warm", cache_,
                 "Whether each trial starts with a flushed cache (default: cold, or warm with -s)");
    options.input("--matrix", "FILE", matrix_, "Your own matrix, for Spmv and BFS");
    entry_options_.declare(options);
    options.input("--mechanism", "FILE", settings_.mechanism,
                  "A mechanism in Cantera's YAML, for S3D");
    options.text("--mnist", "FOLDER", settings_.mnist, "MNIST's four files, for NeuralNet");
    options.flag("--every-row", every_row_,
                 "Print each size of a sweep, and the _PCIe forms, as the JSON does");
    options.flag("--energy", meters_,
                 "Repeat each route for a second on the energy counter, for its work per joule");
    options.flag("--smoke", settings_.smoke, "One trial of tiny problems, for the checks alone");
    options.flag("--inject-fault", injects_fault_, "Corrupt every answer, to see the checks fail");
  }

  void run(Invocation& invocation) override {
    if (lists_) return list_benchmarks(invocation);
    const Ranks& ranks = invocation.ranks();
    const bool is_alone = ranks.all().size() == 1;
    const suite::Catalog benchmarks = chosen_benchmarks(is_alone);
    if (meters_ && !is_alone) throw InputError("--energy is for one process: ranks share counters");
    if (is_alone) {
      run_alone(invocation, benchmarks);
    } else {
      BenchOnRanks bench(invocation, benchmarks);
      begin_report(invocation, benchmarks);
      has_passed_ = bench.run(settings_, every_row_);
    }
    if (!ranks.leads()) return;

    const std::size_t results = invocation.result()["benchmarks"].size();
    if (results == 0 && has_passed_) {
      throw DeviceError("no benchmark that was asked for runs on this device");
    }
    if (const auto noise = noisy_figures_warning(invocation.result()["benchmarks"])) {
      invocation.warn(*noise);
    }
    if (settings_.smoke) invocation.print("\nThe problems were tiny, so the rates mean nothing.");
    const bool is_right =
        std::ranges::all_of(invocation.result()["benchmarks"],
                            [](const Json& result) { return result["verified"] == true; });
    const char* const failure = is_right ? "incomplete" : "FAILED";
    invocation.print_verdict(fmt::format("\n{} results. Verdict: ", results),
                             has_passed_ ? "all verified" : failure, has_passed_);
  }

 private:
  [[nodiscard]] suite::Catalog chosen_benchmarks(bool is_alone) const {
    if (names_.empty()) return is_alone ? suite::catalog() : with_joint_benchmarks();
    suite::Catalog chosen;
    for (const std::string& name : names_) {
      const suite::Benchmark& benchmark = suite::find_benchmark(name);
      if (std::ranges::count(chosen, benchmark.name, &suite::Benchmark::name) == 0) {
        chosen.push_back(benchmark);
      }
      if (is_alone && suite::joint::needs_ranks(benchmark)) {
        throw InputError(fmt::format(
            "{0} needs two ranks or more, as in `mpirun -np 2 yoke bench {0}`", benchmark.name));
      }
    }
    return chosen;
  }

  void run_alone(Invocation& invocation, const suite::Catalog& benchmarks) {
    DeviceList lineup(invocation);
    begin_report(invocation, benchmarks);
    for (const suite::Runner& runner : lineup.runners()) {
      const device::DeviceInfo& device = runner.device();
      invocation.print(fmt::format("{:<10}{}\n", device.id(), device.name));
      invocation.result()["devices"].push_back({{"id", device.id()}, {"name", device.name}});
      if (meters_ && !telemetry::sensors_for(device)->joules()) {
        invocation.warn(fmt::format("{} has no energy counter that can be read", device.id()));
      }
    }
    for (const suite::Benchmark& benchmark : benchmarks) run_one(invocation, lineup, benchmark);
  }

  void begin_report(Invocation& invocation, const suite::Catalog& benchmarks) {
    complete_settings(invocation, benchmarks);
    invocation.result() = {{"size", settings_.size_class > 0 ? Json(settings_.size_class) : Json()},
                           {"cache", settings_.flushes ? "cold" : "warm"},
                           {"smoke", settings_.smoke},
                           {"devices", Json::array()},
                           {"benchmarks", Json::array()},
                           {"omitted", Json::array()},
                           {"energy", Json::array()}};
  }

  void complete_settings(Invocation& invocation, const suite::Catalog& benchmarks) {
    if (cache_ && cache_ != "cold" && cache_ != "warm") {
      throw InputError(fmt::format("--cache is {}; it must be cold or warm", quote(*cache_)));
    }
    settings_.flushes = cache_ ? cache_ == "cold" : settings_.size_class == 0;
    if (settings_.smoke && settings_.size_class > 0)
      throw InputError("give -s or --smoke, not both");
    if (injects_fault_) settings_.fault = suite::Fault::shift;
    if (meters_) settings_.metered_seconds = 1;
    if (matrix_) {
      io::EntryHints hints = entry_options_.hints();
      // The rates do not depend on the values.
      if (hints.pattern == io::PatternValues::none) hints.pattern = io::PatternValues::ones;
      io::SparseInput input = io::read_general(*matrix_, invocation.file_options(), hints);
      for (const std::string& warning : input.warnings) invocation.warn(warning);
      settings_.matrix = std::make_shared<SparseMatrix>(std::move(input.matrix));
    }
    for (const suite::Benchmark& benchmark : benchmarks) {
      if (benchmark.check_inputs != nullptr) benchmark.check_inputs(settings_);
    }
  }

  void run_one(Invocation& invocation, DeviceList& lineup, const suite::Benchmark& benchmark) {
    std::vector<Column> columns;
    std::vector<std::string> failures;
    for (suite::Runner& runner : lineup.runners()) {
      const std::string id = runner.device().id();
      invocation.progress().begin(id);
      const auto sensors = telemetry::sensors_for(runner.device());
      const telemetry::EnergyMeter meter(*sensors);
      const Column& column =
          columns.emplace_back(Column{id, runner.run(benchmark, settings_), meter.joules()});
      const suite::Report& report = column.report;
      if (column.joules) {
        invocation.result()["energy"].push_back({{"name", benchmark.name},
                                                 {"device", id},
                                                 {"seconds", report.seconds},
                                                 {"joules", *column.joules}});
      }
      for (const suite::Result& result : report.results) {
        invocation.result()["benchmarks"].push_back(to_json(result, benchmark.name, id));
      }
      for (const std::string& omission : report.omissions) {
        invocation.result()["omitted"].push_back(
            {{"name", benchmark.name}, {"device", id}, {"reason", omission}});
      }
      invocation.add_seconds(std::string(benchmark.name), report.seconds);
      if (stop_signal() != 0) break;
      const Outcome outcome = outcome_of(report, benchmark.name, id);
      if (outcome.exit_status != 0) failures.push_back(outcome.message);
      invocation.conclude(outcome);
    }
    lineup.gather_ledgers();
    invocation.print(format_results(benchmark.name, columns, every_row_));
    for (const std::string& failure : failures) invocation.warn(failure);
    has_passed_ = has_passed_ && failures.empty();
    if (stop_signal() != 0) throw Cancelled();
    invocation.checkpoint();
  }

  std::vector<std::string> names_;
  suite::Settings settings_;
  std::optional<std::string> cache_;
  std::optional<std::string> matrix_;
  EntryOptions entry_options_;
  bool lists_ = false;
  bool every_row_ = false;
  bool meters_ = false;
  bool injects_fault_ = false;
  bool has_passed_ = true;
};

}  // namespace

std::unique_ptr<Command> make_bench_command() {
  return std::make_unique<BenchCommand>();
}

}  // namespace yoke::cli
