#include "burn_child.hpp"

#include <atomic>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/signals.hpp"
#include "telemetry/recorder.hpp"
#include "yoke/error.hpp"

namespace yoke::burn {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, seconds, inject_fault, reserved_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoadInfo, name, unit, detail, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ready, free_bytes, loads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PhaseStart, load, at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Window, load, end, seconds, work, steps, wrong_steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, load, at, place, wrong_words, found, expected)

}  // namespace yoke::burn

namespace yoke::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BurnOrders, device, threads, memory_limit, settings)

namespace {

using telemetry::Sample;

/// Calls `visit(name, figure)` for the numbers that a burn uses.
template <class AnySample, class Visit>
void for_each_figure(AnySample& sample, Visit visit) {
  visit("celsius", sample.celsius);
  visit("watts", sample.watts);
  visit("joules", sample.joules);
  visit("clock", sample.clock_mhz);
  visit("corrected", sample.corrected_errors);
  visit("uncorrected", sample.uncorrected_errors);
  visit("processes", sample.processes);
  visit("foreign", sample.foreign_cpu_seconds);
}

struct Encoder {
  nlohmann::json operator()(const burn::Ready& ready) const { return {{"ready", ready}}; }
  nlohmann::json operator()(const burn::PhaseStart& phase) const { return {{"phase", phase}}; }
  nlohmann::json operator()(const burn::Window& window) const { return {{"window", window}}; }
  nlohmann::json operator()(const burn::Fault& fault) const { return {{"fault", fault}}; }

  nlohmann::json operator()(const Sample& sample) const {
    nlohmann::json figures = {{"seconds", sample.seconds}};
    for_each_figure(sample, [&](const char* name, const auto& figure) {
      if (figure) figures[name] = *figure;
    });
    if (const auto& held = sample.throttles) {
      figures["throttles"] = {held->power_cap, held->thermal, held->hardware, held->clock_setting};
    }
    return {{"sample", figures}};
  }
};

Sample decode_sample(const nlohmann::json& figures) {
  Sample sample{.seconds = figures.at("seconds")};
  for_each_figure(sample, [&]<class T>(const char* name, std::optional<T>& figure) {
    if (figures.contains(name)) figure = figures[name].get<T>();
  });
  if (const nlohmann::json held = figures.value("throttles", nlohmann::json()); held.is_array()) {
    sample.throttles = {held[0], held[1], held[2], held[3]};
  }
  return sample;
}

/// Sends the burn's events to the parent. The sensors are read here, on a separate thread, since a
/// failing GPU can also hang the driver's queries.
class Reporter {
 public:
  Reporter(Parent& parent, double seconds)
      : parent_(parent), period_seconds_(std::clamp(seconds / 480, 0.25, 1.0)) {}

  /// Errors that ECC sees while the memory is filled count too.
  void watch(const device::DeviceInfo& device) {
    sensors_ = telemetry::sensors_for(device);
    Sample before = sensors_->sample();
    before.joules = before.foreign_cpu_seconds = std::nullopt;
    tell(before);
  }

  bool on_progress() {
    ticks_without_progress_ = 0;
    if (since_beat_.seconds() > 0.1) {
      since_beat_ = {};
      parent_.send("");
    }
    return stop_signal() == 0;
  }

  void tell(const burn::Note& note) {
    send(std::visit(Encoder(), note));
    if (std::holds_alternative<burn::Ready>(note)) start_sampling();
  }

  [[nodiscard]] bool is_loading() const { return ticker_.has_value(); }

  void end(burn::History::Ending ending, const std::string& failure) {
    const bool was_loading = is_loading();
    ticker_.reset();
    send({{"ending", ending}, {"failure", failure}});
    if (was_loading) sample();
  }

 private:
  void send(const nlohmann::json& line) {
    parent_.send(line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  void start_sampling() {
    clock_ = {};
    // The parent would take samples for heartbeats, so they stop soon after the work stalls.
    ticker_.emplace(period_seconds_, [this] {
      if (++ticks_without_progress_ <= 8) sample();
    });
  }

  void sample() {
    Sample now = sensors_->sample();
    now.seconds = clock_.seconds();
    tell(now);
  }

  Parent& parent_;
  double period_seconds_;
  std::unique_ptr<telemetry::Sensors> sensors_;
  Stopwatch clock_;
  Stopwatch since_beat_;
  std::atomic<int> ticks_without_progress_ = 0;
  std::optional<telemetry::Ticker> ticker_;
};

}  // namespace

std::string BurnOrders::text() const {
  return nlohmann::json(*this).dump();
}

void burn_for(Parent& parent) {
  using enum burn::History::Ending;
  const BurnOrders orders = nlohmann::json::parse(parent.orders());
  // If the host runs out of memory, the OOM killer should choose this process over others.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  Reporter reporter(parent, orders.settings.seconds);
  try {
    ContextState context({.device = orders.device,
                          .threads = orders.threads,
                          .memory_limit = orders.memory_limit,
                          .progress = [&](const Progress&) { return reporter.on_progress(); }});
    device::Device& device = context.place({.runs_on_opencl = true});
    reporter.watch(device.info());
    const std::unique_ptr<burn::Kernels> kernels = device.info().is_host()
                                                       ? burn::make_host_kernels(device)
                                                       : burn::make_gpu_kernels(context, device);
    burn::run(context, *kernels, orders.settings,
              [&](const burn::Note& note) { reporter.tell(note); });
    reporter.end(finished, "");
  } catch (const ResourceError& error) {
    reporter.end(reporter.is_loading() ? broke : refused, error.what());
  }
}

void add_line(burn::History& history, const std::string& line) {
  const nlohmann::json note = nlohmann::json::parse(line);
  if (note.contains("ready")) history.add(note["ready"].get<burn::Ready>());
  if (note.contains("phase")) history.add(note["phase"].get<burn::PhaseStart>());
  if (note.contains("window")) history.add(note["window"].get<burn::Window>());
  if (note.contains("fault")) history.add(note["fault"].get<burn::Fault>());
  if (note.contains("sample")) history.add(decode_sample(note["sample"]));
  if (note.contains("ending")) {
    history.ending = note["ending"];
    history.failure = note["failure"];
  }
}

}  // namespace yoke::cli
