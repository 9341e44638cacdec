#include <fmt/format.h>

#include <map>

#include "core/numbers.hpp"
#include "core/units.hpp"
#include "io/json.hpp"
#include "io/text_file.hpp"
#include "report/member.hpp"
#include "report/redactor.hpp"
#include "report/run.hpp"
#include "suite/result.hpp"

namespace yoke::report {
namespace {

constexpr int known_schema = 1;
constexpr std::size_t max_bytes = std::size_t{256} << 20;
constexpr io::JsonRules saved_rules{.max_depth = 32, .max_values = 1 << 24};

/// Each of a chart's curves, loads and labels is compared with all the others.
void require_room_in_chart(std::size_t count, const char* items) {
  constexpr std::size_t max_items = 256;
  if (count < max_items) return;
  throw InputError(fmt::format("a device has more than the limit of {} {}", max_items, items));
}

/// The series that has this name, which is added if there is none.
Series& named(std::vector<Series>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Series::name);
  if (found != all.end()) return *found;
  require_room_in_chart(all.size(), "curves in a chart");
  return all.emplace_back(Series{name});
}

void add_fact(std::vector<Fact>& facts, std::string name, std::string text) {
  if (!text.empty()) facts.emplace_back(std::move(name), std::move(text));
}

std::vector<Step> read_steps(const Member& list) {
  std::vector<Step> steps;
  for (const Member& step : list.items()) {
    steps.push_back({.name = step["name"].text(),
                     .device = step["device"].text(),
                     .seconds = step["seconds"].positive().value_or(0),
                     .flops = step["flops"].number_or_zero()});
  }
  return steps;
}

Device read_device(const Member& entry) {
  Device device{.host = entry["host"].text(),
                .id = entry["id"].text(),
                .name = entry["name"].text(),
                .uuid = entry["uuid"].text(),
                .units = entry["units"].number_or_zero(),
                .same_as = entry["same_as"].text(),
                .verdict = entry["verdict"].text(),
                .notes = entry["reasons"].texts(),
                .power_limit_watts = entry["power_limit_watts"].positive(),
                .warnings = entry["warnings"].texts()};
  for (const auto& [name, reading] : entry["health"].entries()) {
    if (const auto number = reading.as_number()) device.health[name] = *number;
  }
  device.most_celsius = entry["health"]["celsius"].number();
  for (const std::string& note : entry["notes"].texts()) device.notes.push_back(note);
  if (entry["rank"].exists()) device.id += fmt::format(" (rank {})", entry["rank"].shown());

  std::vector<Fact>& facts = device.hardware;
  add_fact(facts, "architecture", entry["architecture"].text());
  add_fact(facts, device.id == "cpu" ? "threads" : "units", entry["units"].shown());
  for (const auto& [name, key] : {Fact("memory", "memory_bytes"), {"filled", "filled_bytes"}}) {
    if (const auto bytes = entry[key].positive()) add_fact(facts, name, format_bytes(*bytes));
  }
  if (device.power_limit_watts) {
    add_fact(facts, "power limit", fmt::format("{:.0f} W", *device.power_limit_watts));
  }
  add_fact(facts, "link", entry["link"].text());
  add_fact(facts, "PCI", entry["pci_address"].text());
  add_fact(facts, "serial", entry["serial"].text());
  add_fact(facts, "UUID", device.uuid);
  for (const auto& [name, version] : entry["software"].entries()) {
    add_fact(device.software, name, version.shown());
  }
  add_fact(device.software, "firmware", entry["firmware"].text());
  return device;
}

/// The members that the result rows of check, bench and burn have in common.
Figure read_figure(const Member& line, std::string name, std::string variant) {
  Figure figure{.name = std::move(name),
                .variant = std::move(variant),
                .unit = line["unit"].text(),
                .verdict = line["verdict"].text(),
                .detail = line["detail"].text(),
                .value = line["value"].positive(),
                .spread = line["spread"].number(),
                .share = line["share"].number(),
                .ceiling = line["ceiling"].text(),
                .per_watt = line["work_per_joule"].positive()};
  const bool is_verified = line["verified"].flag().value_or(false);
  if (figure.verdict.empty()) figure.verdict = is_verified ? "pass" : "wrong";
  if (!is_verified || figure.verdict == "wrong") {
    figure.value = figure.share = figure.per_watt = std::nullopt;
  }
  return figure;
}

bool is_fault_throttle(std::string_view reason) {
  return reason == "thermal" || reason == "hardware brake";
}

void read_telemetry(const Member& telemetry, Device& device) {
  device.most_celsius = std::max(device.most_celsius, telemetry["celsius"].number());
  device.new_corrected_errors += telemetry["corrected_errors"].as_number().value_or(0);
  device.was_throttled |= std::ranges::any_of(telemetry["throttles"].texts(), is_fault_throttle);
}

/// The bytes of a suite's attribute such as "64kB" or "Block:00064KB".
std::optional<double> size_in(std::string_view attribute) {
  if (!attribute.ends_with("kB") && !attribute.ends_with("KB")) return std::nullopt;
  attribute.remove_suffix(2);
  const auto kibibytes = parse_integer(attribute.substr(attribute.find(':') + 1));
  return kibibytes > 0 ? std::optional(real_product(kibibytes.value_or(0), 1024)) : std::nullopt;
}

Timeline read_timeline(const Member& entry) {
  Timeline timeline;
  const Member saved = entry["timeline"];
  for (const Member& phase : saved["phases"].items()) {
    timeline.phases.push_back(
        {phase["phase"].text(), phase["begin"].number_or_zero(), phase["end"].number_or_zero()});
  }
  for (const Member& fault : entry["faults"].items()) {
    const std::string found = fault["found"].text();
    timeline.faults.push_back(
        {fault["seconds"].number_or_zero(), fault["phase"].text(), fault["place"].text(),
         found.empty() ? "" : fmt::format("{} for {}", found, fault["expected"].text())});
  }
  for (const Member& rate : saved["rates"].items()) {
    named(timeline.rates, rate["phase"].text())
        .points.push_back({rate["seconds"].number_or_zero(), rate["value"].number_or_zero()});
  }
  for (const Member& sample : saved["samples"].items()) {
    const double seconds = sample["seconds"].number_or_zero();
    const auto add = [&](std::vector<Point>& points, const char* key, double more = 0) {
      if (const auto value = sample[key].number()) points.push_back({seconds, *value + more});
    };
    add(timeline.watts, "watts");
    add(timeline.celsius, "celsius");
    add(timeline.clock_mhz, "clock_mhz");
    add(timeline.ecc_errors, "corrected_errors", sample["uncorrected_errors"].number_or_zero());
    for (const std::string& reason : sample["throttles"].texts()) {
      named(timeline.throttles, reason).points.push_back({seconds, 1});
    }
  }
  return timeline;
}

class Reader {
 public:
  explicit Reader(const Member& root) : root_(root), result_(root["result"]) {}

  Run read() {
    read_envelope();
    if (run_.command == "check") read_check();
    if (run_.command == "bench") read_bench();
    if (run_.command == "burn") read_burn();
    if (run_.command == "devices") read_devices();
    if (run_.devices.empty() && root_["device"].exists()) {
      run_.devices.push_back(read_device(root_["device"]));
    }
    if (run_.command == "hpl" && !run_.devices.empty()) read_hpl(run_.devices.front());
    if (run_.nodes.empty()) derive_nodes();
    return std::move(run_);
  }

 private:
  void derive_nodes() {
    std::map<std::string, double> gpus;
    for (const Device& device : run_.devices) gpus[device.host] += device.is_cuda() ? 1 : 0;
    for (const auto& [host, count] : gpus) {
      run_.nodes.push_back(
          {.host = host, .gpus = host.empty() ? std::nullopt : std::optional(count)});
    }
    if (run_.nodes.empty()) run_.nodes.emplace_back();
  }

  void read_envelope() {
    run_.command = root_["command"].text();
    run_.status = root_["status"].text();
    run_.warnings = root_["warnings"].texts();
    if (result_["injected_fault"].flag().value_or(false)) {
      run_.warnings.insert(run_.warnings.begin(),
                           "bits were flipped on purpose, by --inject-fault");
    }
    run_.steps = read_steps(root_["steps"]);
    for (const auto& [name, seconds] : root_["seconds"].entries()) {
      if (name != "total")
        run_.stages.push_back({.name = name, .seconds = seconds.number_or_zero()});
    }
    run_.seconds = root_["seconds"]["total"].number_or_zero();
    for (auto& [name, member] : result_.entries()) {
      std::ranges::replace(name, '_', ' ');
      const std::string text = member.shown();
      if (name != "verdict" && name != "headline" && text != "no") add_fact(run_.facts, name, text);
    }

    const std::string error = root_["error"]["message"].text();
    run_.verdict = result_["verdict"].text();
    run_.headline = result_["headline"].text();
    // A stopped run does not pass, even if all its tests so far did.
    if (run_.verdict.empty() || (run_.verdict == "pass" && run_.status != "pass")) {
      run_.verdict = run_.status == "fail"    ? "wrong"
                     : run_.status == "error" ? "not tested"
                                              : run_.status;
      run_.headline = error;
    }
    if (run_.status == "error" && error != run_.headline) run_.warnings.push_back(error);
  }

  void read_devices() {
    for (const Member& entry : result_["devices"].items()) {
      places_.emplace(key_of(entry, "id"), run_.devices.size());
      run_.devices.push_back(read_device(entry));
    }
  }

  static std::string key_of(const Member& entry, const char* id) {
    return fmt::format("{}\n{}\n{}", entry["host"].text(), entry[id].text(), entry["rank"].shown());
  }

  Device& device_of(const Member& line) {
    const auto found = places_.find(key_of(line, "device"));
    if (found != places_.end()) return run_.devices[found->second];
    throw InputError(fmt::format("a result is for {}, which is not in result.devices",
                                 quote(line["device"].text())));
  }

  void read_check() {
    read_devices();
    run_.mode = result_["mode"].text();
    for (const Member& entry : result_["nodes"].items()) {
      const Node& node = run_.nodes.emplace_back(
          Node{entry["host"].text(), entry["cpu"].text(), entry["gpus"].number(),
               entry["verdict"].text(), entry["problems"].texts()});
      add_fact(run_.facts, "CPU of " + node.host, node.cpu);
      for (const char* const list : {"problems", "warnings"}) {
        for (const std::string& text : entry[list].texts()) {
          run_.warnings.push_back(fmt::format("{}: {}", node.host, text));
        }
      }
    }
    for (const Member& line : result_["checks"].items()) {
      Figure figure = read_figure(line, line["name"].text(), run_.mode);
      figure.kind = line["kind"].text();
      figure.reason = line["reason"].text();
      if (const std::string cause = line["cause"].text(); !cause.empty()) {
        figure.reason += "; likely cause: " + cause;
      }
      figure.expected = line["expected"].positive();
      figure.watts = line["telemetry"]["watts"].number();
      figure.flops = line["flops"].positive().value_or(0);
      figure.bytes = line["bytes"].positive().value_or(0);
      figure.steps = read_steps(line["steps"]);
      figure.was_disturbed = line["telemetry"]["foreign_cpu_share"].number() > 0.05;
      if (figure.kind == "health" && figure.verdict == "pass") figure.detail = figure.reason;
      Device& device = device_of(line);
      read_telemetry(line["telemetry"], device);
      require_room_in_chart(device.figures.size(), "checks");
      for (const Member& point : line["sweep"].items()) {
        named(device.sweeps, figure.name)
            .points.push_back(
                {point["bytes"].number_or_zero(), point["gigabytes_per_second"].number_or_zero()});
      }
      device.figures.push_back(std::move(figure));
    }
  }

  void read_bench() {
    read_devices();
    run_.has_meaningful_rates = !result_["smoke"].flag().value_or(false);
    for (const Member& line : result_["benchmarks"].items()) {
      if (line["unit"].text() == "N") continue;  // SHOC's parity: a ratio of two other results
      const std::string attribute = line["attribute"].text();
      Figure figure =
          read_figure(line, fmt::format("{}: {}", line["name"].text(), line["metric"].text()),
                      fmt::format("{}, {} cache", attribute, result_["cache"].text()));
      figure.detail = fmt::format("{}, {}", attribute, line["route"].text());
      figure.reason = line["failure"].text();
      Device& device = device_of(line);
      if (const auto bytes = size_in(attribute);
          bytes && figure.value && figure.unit.starts_with("GB/s")) {
        named(device.sweeps, line["metric"].text()).points.push_back({*bytes, *figure.value});
      }
      device.figures.push_back(std::move(figure));
    }
  }

  void read_burn() {
    for (const Member& entry : result_["devices"].items()) {
      Device& device = run_.devices.emplace_back(read_device(entry));
      device.timeline = read_timeline(entry);
      if (const std::vector<Point>& errors = device.timeline.ecc_errors; !errors.empty()) {
        device.new_corrected_errors = std::max(errors.back().y - errors.front().y, 0.0);
      }
      for (const Member& phase : entry["phases"].items()) {
        require_room_in_chart(device.figures.size(), "loads");
        // The patterns' size depends on the free memory, and does not affect their rate.
        const std::string name = phase["name"].text();
        Figure figure = read_figure(phase, name, name == "memory" ? "" : phase["detail"].text());
        device.most_celsius = std::max(device.most_celsius, phase["most_celsius"].number());
        figure.watts = phase["median_watts"].number();
        figure.share = phase["share_of_power_limit"].number();
        figure.ceiling = "the power limit";
        device.figures.push_back(std::move(figure));
      }
    }
  }

  /// Runs of one shape are its trials. HPL-MxP's and emulated ones have another name, and their
  /// precision as the variant, so they compare only with their like. A result that names no
  /// benchmark is HPL's.
  void read_hpl(Device& device) {
    const std::string benchmark = result_["benchmark"].text();
    if (benchmark != "HPL") run_.mode = benchmark;
    std::map<std::string, std::size_t> places;
    std::vector<std::vector<double>> rates;
    for (const Member& run : result_["runs"].items()) {
      if (!run["seconds"].exists()) continue;  // a dry run
      const std::string name =
          fmt::format("{}, N = {}, NB = {}, {} x {}", run_.mode.empty() ? "Linpack" : run_.mode,
                      run["n"].shown(), run["nb"].shown(), run["p"].shown(), run["q"].shown());
      const std::size_t place = places.emplace(name, places.size()).first->second;
      device.figures.resize(places.size());
      rates.resize(places.size());
      Figure& figure = device.figures[place];
      const std::optional<bool> passed = run["passed"].flag();
      if (figure.verdict == "wrong") continue;
      figure = {.name = name,
                .variant = run["precision"].text(),
                .unit = "GFLOP/s",
                .verdict = !passed   ? "unchecked"
                           : *passed ? "pass"
                                     : "wrong",
                .detail = passed ? "residual " + run["residual"].shown() : ""};
      if (figure.verdict == "wrong") continue;
      figure.value = run["gflops"].positive();
      if (!figure.value) continue;
      rates[place].push_back(*figure.value);
      figure.per_watt = run["gflops_per_watt"].positive();
    }
    for (std::size_t k = 0; k < rates.size(); ++k) {
      Figure& figure = device.figures[k];
      if (!figure.value) continue;
      const suite::Statistics trials = suite::Statistics::of(rates[k]);
      figure.value = trials.median;
      if (rates[k].size() > 1) figure.spread = trials.spread();
    }
  }

  Member root_;
  Member result_;
  Run run_;
  std::map<std::string, std::size_t> places_;  ///< in `run_.devices`
};

}  // namespace

Run parse_run(std::string_view json, Redactor* redactor) {
  nlohmann::json whole = io::parse_json(json, saved_rules);
  if (redactor != nullptr) redactor->redact(whole);
  const Member root(whole);
  if (!root["schema"].exists() || !root["command"].is_text() || !root["status"].is_text() ||
      !root["result"].exists()) {
    throw InputError("it is JSON, but not yoke's, which has schema, command, status and result");
  }
  if (root["schema"].number() != known_schema) {
    throw InputError(fmt::format("its schema is {}, and this yoke reads {}; use a later release",
                                 root["schema"].shown(), known_schema));
  }
  return Reader(root).read();
}

Run missing_run(std::string file, std::string host, std::string why) {
  return {.file = std::move(file),
          .status = "error",
          .verdict = "not tested",
          .headline = std::move(why),
          .nodes = {{.host = std::move(host)}}};
}

Run read_run(const std::filesystem::path& file, const ReadOptions& options) {
  const std::string text = io::read_text(file, max_bytes, options.encoding);
  const std::string name = printable(file.string());
  if (options.allows_empty && text.find_first_not_of(" \t\r\n") == std::string::npos) {
    return missing_run(name, "", "the file is empty");
  }
  try {
    Run run = parse_run(text, options.redactor);
    run.file = name;
    return run;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace yoke::report
