#include "burn_report.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/units.hpp"

namespace yoke::cli {
namespace {

using burn::History;

constexpr Index max_samples = 1000;

template <class T>
Json or_null(const std::optional<T>& figure) {
  return figure ? Json(*figure) : Json();
}

/// Rounds to three decimals: timelines are most of the file, and more digits would mean nothing.
Json rounded(std::optional<double> figure) {
  return figure ? Json(std::round(*figure * 1e3) / 1e3) : Json();
}

std::optional<double> ratio(std::optional<double> a, std::optional<double> b) {
  return a && b && *b > 0 ? std::optional(*a / *b) : std::nullopt;
}

double filled_bytes(const std::vector<burn::Summary>& summaries) {
  double bytes = 0;
  for (const burn::Summary& summary : summaries) bytes += summary.load.bytes;
  return bytes;
}

burn::Verdict verdict_on(const burn::Summary& summary, const burn::Findings& findings) {
  using enum burn::Verdict;
  if (summary.is_wrong) return wrong;
  if (summary.steps == 0) return not_tested;
  return std::ranges::count(findings.slow_loads, summary.load.name) > 0 ? slow : pass;
}

Json entry_json(const burn::Summary& summary, const History& history,
                const burn::Findings& findings) {
  return {{"name", summary.load.name},
          {"detail", summary.load.detail},
          {"verdict", name_of(verdict_on(summary, findings))},
          {"verified", !summary.is_wrong && summary.steps > 0},
          {"value", or_null(ratio(summary.rate, 1e9))},
          {"unit", 'G' + summary.load.unit},
          {"spread", or_null(summary.noise)},
          {"seconds", summary.seconds},
          {"steps", summary.steps},
          {"wrong_steps", summary.wrong_steps},
          {"memory_bytes", static_cast<Index>(summary.load.bytes)},
          {"median_watts", rounded(summary.median_watts)},
          {"share_of_power_limit",
           rounded(ratio(summary.median_watts, history.nameplate.power_limit_watts))},
          {"median_clock_mhz", rounded(summary.median_clock_mhz)},
          {"most_celsius", rounded(summary.most_celsius)}};
}

Json entry_json(const burn::Fault& fault) {
  return {{"phase", fault.load},  {"seconds", rounded(fault.at)},
          {"place", fault.place}, {"wrong_words", fault.wrong_words},
          {"found", fault.found}, {"expected", fault.expected}};
}

Json entry_json(const burn::Drop& drop) {
  return {{"phase", drop.load},
          {"seconds", rounded(drop.at)},
          {"from", drop.best_rate / 1e9},
          {"to", drop.lowest_rate / 1e9},
          {"cause", drop.cause}};
}

Json entry_json(const telemetry::Sample& sample) {
  return {{"seconds", rounded(sample.seconds)},
          {"celsius", rounded(sample.celsius)},
          {"watts", rounded(sample.watts)},
          {"clock_mhz", rounded(sample.clock_mhz)},
          {"throttles", sample.throttles ? Json(sample.throttles->names()) : Json()},
          {"corrected_errors", or_null(sample.corrected_errors)},
          {"uncorrected_errors", or_null(sample.uncorrected_errors)}};
}

template <class Item, class... Others>
Json list_of(const std::vector<Item>& items, const Others&... others) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(entry_json(item, others...));
  return list;
}

Json timeline_of(const History& history, const std::vector<burn::Summary>& summaries) {
  Json phases = Json::array();
  for (std::size_t k = 0; k < history.phases.size(); ++k) {
    phases.push_back({{"phase", history.phases[k].load},
                      {"begin", rounded(history.phases[k].at)},
                      {"end", rounded(history.phase_end(k))}});
  }
  Json rates = Json::array();
  for (const burn::Window& window : history.windows) {
    const auto is_refuted = [&](const burn::Summary& summary) {
      return summary.is_wrong && summary.load.name == window.load;
    };
    if (std::ranges::any_of(summaries, is_refuted)) continue;
    rates.push_back({{"seconds", rounded(window.end)},
                     {"phase", window.load},
                     {"value", rounded(window.rate() / 1e9)}});
  }
  return {{"phases", phases},
          {"rates", rates},
          {"samples", list_of(burn::thinned(history.samples, max_samples))}};
}

std::string format_figure(std::optional<double> figure, std::string_view unit) {
  return figure ? fmt::format("{:.0f}{}", *figure, unit) : "";
}

std::string format_line(const burn::Summary& summary, const History& history) {
  const auto share = ratio(summary.median_watts, history.nameplate.power_limit_watts);
  const std::string rate = summary.is_wrong ? "WRONG"
                           : summary.rate   ? format_rate(*summary.rate, summary.load.unit)
                                            : "-";
  const std::string line = fmt::format(
      "  {:<7}{:>13}{:>8} steps  {:<38}{:>7}{:>5}{:>10}{:>6}", summary.load.name, rate,
      summary.steps, summary.load.detail, format_figure(summary.median_watts, " W"),
      format_figure(ratio(share, 0.01), "%"), format_figure(summary.median_clock_mhz, " MHz"),
      format_figure(summary.most_celsius, " C"));
  return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace

Json to_json(const History& history, const burn::Findings& findings) {
  const std::vector<burn::Summary> summaries = summarize(history);
  const device::DeviceInfo& device = history.device;
  const telemetry::Nameplate& nameplate = history.nameplate;
  return {
      {"id", device.id()},
      {"backend", device.backend},
      {"name", device.name},
      {"architecture", device.architecture},
      {"units", device.units},
      {"memory_bytes", static_cast<Index>(device.memory_bytes)},
      {"uuid", device.uuid},
      {"pci_address", device.pci_address},
      {"serial", nameplate.serial},
      {"firmware", nameplate.firmware},
      {"power_limit_watts", or_null(nameplate.power_limit_watts)},
      {"default_power_limit_watts", or_null(nameplate.default_power_limit_watts)},
      {"verdict", name_of(findings.verdict)},
      {"reasons", findings.reasons},
      {"notes", findings.notes},
      {"seconds", history.seconds()},
      {"free_bytes", history.ready ? Json(static_cast<Index>(history.ready->free_bytes)) : Json()},
      {"filled_bytes", static_cast<Index>(filled_bytes(summaries))},
      {"phases", list_of(summaries, history, findings)},
      {"faults", list_of(history.faults)},
      {"drops", list_of(findings.drops)},
      {"timeline", timeline_of(history, summaries)}};
}

std::string format_burn(const History& history, const burn::Findings& findings) {
  const std::vector<burn::Summary> summaries = summarize(history);
  std::string text = fmt::format("\n{}  {}: {}", history.device.id(), history.device.name,
                                 name_of(findings.verdict));
  if (history.ready) {
    text += fmt::format("; filled {} of {} free", format_bytes(filled_bytes(summaries)),
                        format_bytes(history.ready->free_bytes));
  }
  text += '\n';
  for (const burn::Summary& summary : summaries) text += format_line(summary, history);
  for (const std::string& reason : findings.reasons) text += fmt::format("  {}\n", reason);
  for (const std::string& note : findings.notes) text += fmt::format("  note: {}\n", note);
  return text;
}

}  // namespace yoke::cli
