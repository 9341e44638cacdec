#include "bench_ranks.hpp"

#include <fmt/format.h>

#include "bench_report.hpp"
#include "rank_report.hpp"
#include "suite/outcome.hpp"
#include "suite/ranks/reports.hpp"

namespace yoke::cli {
namespace {

device::Device& bind_rank(Invocation& invocation) {
  if (invocation.take_all_devices()) {
    throw InputError("--device all is for one process; under a launcher each rank has one device");
  }
  device::Device& device =
      invocation.bind_rank({.pays_for_start_up = false, .runs_on_opencl = true});
  ContextState& context = invocation.context();
  if (context.request().backend != "auto" || !device.info().is_host()) return device;
  if (const device::Inventory& gpus = context.gpu_inventory();
      gpus.unreachable() || !gpus.devices.empty()) {
    throw DeviceError(
        fmt::format("an NVIDIA GPU is present but cannot be used: {}. To measure another device, "
                    "name it with --device",
                    gpus.devices.empty() ? gpus.problem : gpus.devices.front().problem));
  }
  return device;
}

/// A launcher can give each rank arguments of its own.
void require_same_plan(const comm::Group& ranks, const suite::Catalog& benchmarks,
                       const suite::Settings& settings) {
  std::string plan = fmt::format("{} {}", settings.size_class, settings.smoke);
  for (const suite::Benchmark& benchmark : benchmarks) plan += fmt::format(" {}", benchmark.name);
  if (ranks.share(plan) != plan) {
    throw InputError("every rank must be given the same benchmarks and the same size");
  }
}

}  // namespace

BenchOnRanks::BenchOnRanks(Invocation& invocation, suite::Catalog benchmarks)
    : invocation_(invocation),
      benchmarks_(std::move(benchmarks)),
      device_(bind_rank(invocation)),
      team_(invocation.ranks().all(), invocation.ranks().bindings().ranks),
      runner_(invocation.context(), device_, &team_) {}

bool BenchOnRanks::run(const suite::Settings& settings, bool every_row) {
  require_same_plan(team_.ranks(), benchmarks_, settings);
  report_bindings();
  invocation_.result()["across_ranks"] = Json::array();
  bool has_passed = true;
  for (const suite::Benchmark& benchmark : benchmarks_) {
    invocation_.progress().begin(device_.info().id());
    const std::vector<suite::Report> reports = run_on_ranks(team_, runner_, benchmark, settings);
    if (!invocation_.ranks().leads()) continue;
    record(benchmark, reports);
    invocation_.print(format_results(benchmark.name, reports, team_, every_row));
    for (const Outcome& failure : failures_on_ranks(reports, benchmark, team_)) {
      invocation_.warn(failure.message);
      invocation_.conclude(failure);
      has_passed = false;
    }
    invocation_.checkpoint();
  }
  report_ranks(invocation_);
  return has_passed;
}

void BenchOnRanks::report_bindings() {
  const std::vector<std::string> names = team_.ranks().gather(device_.info().name);
  for (int rank = 0; rank < std::ssize(names); ++rank) {
    const comm::RankBinding& binding = team_.binding(rank);
    invocation_.print(fmt::format("{}: {}, {} thread{} on CPUs {}\n", team_.name_of(rank),
                                  names[rank], binding.threads, binding.threads > 1 ? "s" : "",
                                  binding.cpus));
    invocation_.result()["devices"].push_back(
        {{"id", binding.device}, {"name", names[rank]}, {"rank", rank}, {"host", binding.host}});
  }
}

void BenchOnRanks::record(const suite::Benchmark& benchmark,
                          std::span<const suite::Report> reports) {
  Json& result = invocation_.result();
  double seconds = 0;
  for (int rank = 0; rank < std::ssize(reports); ++rank) {
    const comm::RankBinding& binding = team_.binding(rank);
    const auto add = [&](const char* list, Json entry) {
      entry.update({{"rank", rank}, {"host", binding.host}});
      result[list].push_back(std::move(entry));
    };
    for (const suite::Result& each : reports[rank].results) {
      add("benchmarks", to_json(each, benchmark.name, binding.device));
    }
    for (const std::string& reason : reports[rank].omissions) {
      add("omitted", {{"name", benchmark.name}, {"device", binding.device}, {"reason", reason}});
    }
    seconds = std::max(seconds, reports[rank].seconds);
  }
  for (const suite::Summary& summary : summarize(reports)) {
    result["across_ranks"].push_back(to_json(summary, benchmark.name, team_));
  }
  invocation_.add_seconds(std::string(benchmark.name), seconds);
}

}  // namespace yoke::cli
