#include "suite/harness.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "core/stopwatch.hpp"
#include "core/units.hpp"
#include "suite/flush.cl.hpp"
#include "suite/ranks/team.hpp"
#include "suite/trials.hpp"
#include "telemetry/sensors.hpp"
#include "yoke/error.hpp"

namespace yoke::suite {
namespace {

constexpr Index bus_piece_bytes = Index{64} << 20;

double median_of(const Trials& trials) {
  return Statistics::of(trials.values).median;
}

/// OpenCL gives the size of a GPU's L1 cache only.
double cache_bytes(const Harness& harness) {
  return std::max(harness.device().info().cache_bytes,
                  (harness.on_accelerator() ? 128 : 32) * mebibyte);
}

}  // namespace

Harness::Harness(ContextState& context, device::Device& device, Team* team)
    : context_(context),
      device_(device),
      team_(team),
      threads_(context.host().info().units),
      budget_(context.budget(device) / (team != nullptr ? team->ranks_on_device() : 1)) {}

void Harness::run(std::string_view name, const Settings& settings,
                  const std::function<void(Harness&)>& benchmark, Findings& findings) {
  name_ = name;
  settings_ = &settings;
  findings_ = &findings;
  outputs_.clear();
  device_.drop_workspace();
  benchmark(*this);
}

bool Harness::on_accelerator() const {
  return !on_cpu() && device_.info().architecture != "CPU";
}

Index Harness::large_bytes() const {
  const double wanted = (on_accelerator() ? 8 : 4) * cache_bytes(*this);
  const int neighbours = team_ != nullptr ? team_->ranks_on_host() : 1;
  const double room =
      on_cpu() ? budget_ : std::min(budget_, context_.host().available_bytes() / neighbours);
  return static_cast<Index>(std::min(std::bit_ceil(static_cast<std::uint64_t>(wanted)),
                                     std::bit_floor(static_cast<std::uint64_t>(room / 7))));
}

bool Harness::exceeds_cache(double bytes) const {
  return bytes > cache_bytes(*this);
}

device::Grid Harness::full_grid() const {
  return {settings().smoke ? 3 : Index{8} * device_.info().units};
}

std::shared_ptr<Storage> Harness::allocate(Index bytes) {
  context_.report({name_, 0});
  if (const double all = held_bytes_ + static_cast<double>(bytes);
      team_ != nullptr && all > budget_) {
    throw MemoryError(fmt::format("it needs {} or more, but this rank's part of the memory is {}",
                                  format_bytes(all), format_bytes(budget_)));
  }
  return std::make_shared<Storage>(context_, device_, bytes, held_bytes_);
}

void Harness::upload(Storage& array) {
  if (on_cpu()) return;
  queue().upload(device::Copy::array(array.on_host(), array.on_device(), array.bytes()), threads_);
  finish();
}

void Harness::download(Storage& array) {
  if (on_cpu()) return;
  queue().download(device::Copy::array(array.on_device(), array.on_host(), array.bytes()),
                   threads_);
  finish();
}

void Harness::copy(const Storage& from, const Storage& to) {
  if (!on_cpu()) {
    return queue().copy(device::Copy::array(from.on_device(), to.on_device(), from.bytes()));
  }
  for_each_range(from.bytes(), threads_, [&](Range part) {
    std::memcpy(to.on_device() + part.begin, from.on_device() + part.begin, part.size());
  });
}

void Harness::fill(const Storage& array, unsigned char byte) {
  if (!on_cpu()) return queue().fill(array.on_device(), byte, array.bytes());
  for_each_range(array.bytes(), threads_, [&](Range part) {
    std::memset(array.on_device() + part.begin, byte, part.size());
  });
}

void Harness::finish() {
  if (on_cpu()) return context_.report({name_, 0});
  context_.finish(device_, queue(), {name_, 0});
}

void Harness::flush_cache() {
  if (!flushed_) {
    const auto packs = static_cast<Index>(std::min(2 * cache_bytes(*this), budget_ / 8) / 16);
    fill(flushed_.emplace(scratch<float>(4 * packs)).storage(), 0);
  }
  float* const zeros = flushed_->data();
  const Index packs = flushed_->size() / 4;
  if (!on_cpu()) {
    device::Program& program = runtime().program({"flush", embedded::suite_flush});
    return program.kernel("read_zeros")(queue(), device::Grid::covering(packs), zeros, packs);
  }
  constexpr Index line = 64 / sizeof(float);
  for_each_index(flushed_->size() / line, threads_, [&](Index k) {
    [[maybe_unused]] const float read = static_cast<volatile float*>(zeros)[k * line];
  });
}

double Harness::time_runs(const Route& route, int runs) {
  if (route.reset) route.reset();
  if (settings().flushes && !settings().smoke && !route.keeps_cache) flush_cache();

  const bool by_host = on_cpu() || route.by_wall_clock;
  if (by_host) finish();
  const device::EventPtr start = by_host ? nullptr : queue().record();
  const Stopwatch clock;
  for (int k = 0; k < runs; ++k) route.run();
  if (on_cpu()) return clock.seconds() / runs;
  const device::EventPtr end = queue().record();
  context_.await(device_, *end, {name_, 0});
  return (by_host ? clock.seconds() : end->seconds_since(*start)) / runs;
}

/// Trials are too short for an energy counter, so the route is run again, back to back.
std::optional<double> Harness::joules_of_a_run(Route route, double seconds_of_a_run) {
  if (settings().metered_seconds == 0) return std::nullopt;
  const std::unique_ptr<telemetry::Sensors> sensors = telemetry::sensors_for(device_.info());
  if (!sensors->joules()) return std::nullopt;
  route.keeps_cache = true;
  const int batch = route.reset ? 1 : runs_per_trial(seconds_of_a_run / 20);
  const telemetry::EnergyMeter meter(*sensors);
  double runs = 0;
  for (const Stopwatch clock; clock.seconds() < settings().metered_seconds; runs += batch) {
    time_runs(route, batch);
  }
  const std::optional<double> joules = meter.joules();
  return joules ? std::optional(*joules / runs) : std::nullopt;
}

Trials Harness::measure(const Route& route, const Check& check) {
  std::erase_if(outputs_, [](const auto& output) { return output.expired(); });
  for (const auto& output : outputs_) fill(*output.lock(), 0xff);

  if (team_ != nullptr) team_->start_together(context_, name_ + " (" + route.name + ')');

  // The first run loads the code, and counts as a trial only if loading is negligible.
  const double first = time_runs(route, 1);
  Trials trials{route.name};
  int runs = 1;
  if (settings().smoke || (on_cpu() && first > 1)) {
    trials.values = {first};
  } else {
    const Stopwatch clock;
    trials.values = {time_runs(route, 1)};
    const bool is_cold = settings().flushes && !route.keeps_cache;
    if (!route.reset && !is_cold) runs = runs_per_trial(trials.values[0]);
    if (runs > 1) trials.values.clear();
    while (!are_enough(trials.values, clock.seconds())) {
      trials.values.push_back(time_runs(route, runs));
    }
  }
  const Index calls = std::ssize(trials.values) * runs;
  context_.ledger().add(
      {.name = name_ + " (" + route.name + ')',
       .device = device_.info().id(),
       .calls = calls,
       .seconds = Statistics::of(trials.values).mean * static_cast<double>(calls)});

  const std::optional<double> joules = joules_of_a_run(route, median_of(trials));
  trials.failure = check();
  if (trials.verified()) {
    trials.joules = joules;
  } else {
    trials.values.clear();
  }
  return trials;
}

/// Copies as many bytes, in pieces, between pinned memory and the device.
double Harness::transfer_seconds(const Transfers& transfers) {
  const Index most = settings().smoke ? 4096 : std::min(bus_piece_bytes, large_bytes() / 4);
  const auto one_way = [&](double bytes, bool to_device) {
    const auto [known, is_new] = transfer_seconds_.try_emplace({bytes, to_device}, 0);
    if (!is_new || bytes == 0) return known->second;
    if (!pinned_) pinned_ = runtime().pinned(bus_piece_bytes);
    const Data<std::byte> target = scratch<std::byte>(most);
    fill(target.storage(), 0);
    const auto copy_all = [&] {
      for (auto left = static_cast<Index>(bytes); left > 0; left -= most) {
        const Index piece = std::min(left, most);
        queue().copy(to_device ? device::Copy::array(pinned_.get(), target.data(), piece)
                               : device::Copy::array(target.data(), pinned_.get(), piece));
      }
    };
    std::array<double, 3> seconds{};
    for (double& each : seconds) each = time_runs({.run = copy_all, .keeps_cache = true}, 1);
    return known->second = Statistics::of(seconds).median;
  };
  return one_way(transfers.to_device, true) + one_way(transfers.to_host, false);
}

void Harness::add_result(const Metric& metric, std::vector<Trials> routes) {
  const double seconds = routes.front().verified() ? median_of(routes.front()) : 0;
  for (Trials& route : routes) {
    for (double& value : route.values) {
      value = metric.is_time ? metric.amount * value : metric.amount / std::max(value, 1e-9);
    }
  }
  findings_->results.push_back({metric.name, metric.attribute, metric.unit, metric.is_time,
                                metric.is_derived, std::move(routes), metric.demand, seconds});
  Result& result = findings_->results.back();
  if (const auto joules = result.headline().joules;
      joules && !metric.is_time && !metric.is_derived) {
    result.per_joule = metric.amount / *joules;
  }
}

void Harness::report(const Metric& metric, std::vector<Trials> routes) {
  std::ranges::stable_sort(
      routes, {}, [](const Trials& route) { return route.verified() ? median_of(route) : -1; });
  add_result(metric, routes);
  if (!metric.transfers || on_cpu()) return;

  const double on_bus = transfer_seconds(*metric.transfers);
  Metric derived = metric;
  derived.name = metric.name + "_PCIe";
  derived.is_derived = true;
  derived.demand.bus_bytes = metric.transfers->to_device + metric.transfers->to_host;
  Trials with_bus = routes.front();
  for (double& seconds : with_bus.values) seconds += on_bus;
  add_result(derived, {with_bus});
  if (!metric.transfers->has_parity) return;
  add_result({metric.name + "_Parity", metric.attribute, "N", on_bus, false, true},
             {routes.front()});
}

void Harness::report_count(const Metric& metric, const Trials& run) {
  Trials count = run;
  std::ranges::fill(count.values, 1);
  count.joules.reset();
  add_result(metric, {count});
}

}  // namespace yoke::suite
