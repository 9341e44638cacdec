#include "report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "core/text.hpp"
#include "io/records.hpp"
#include "yoke/error.hpp"

namespace yoke::report {
namespace {

/// Rows that agree in all of this measure the same work on the same kind of hardware.
auto likeness(const Row& row) {
  const Device& device = *row.device;
  const std::string backend = device.id.substr(0, device.id.find_first_of(": "));
  return std::tuple(row.run->command, backend, device.name, device.units, row.figure->name,
                    row.figure->variant, row.figure->unit);
}

/// The rows that have a value.
using Groups = std::map<decltype(likeness({})), std::vector<Row>>;

void add_rows(std::vector<Row>& rows, const Run& run) {
  constexpr std::array commands{"check", "bench", "hpl", "burn"};
  if (std::ranges::count(commands, run.command) == 0) {
    throw InputError(
        fmt::format("{} is a result of {}; only those of check, bench, hpl and burn compare",
                    run.file, quote(run.command)));
  }
  if (!run.has_meaningful_rates) {
    throw InputError(fmt::format("{} is a smoke test, whose rates mean nothing", run.file));
  }
  for (const Device& device : run.devices) {
    for (const Figure& figure : device.figures) rows.push_back({&run, &device, &figure});
  }
}

Groups grouped(const std::vector<Row>& rows) {
  Groups groups;
  for (const Row& row : rows) {
    if (row.figure->value) groups[likeness(row)].push_back(row);
  }
  return groups;
}

double speed_of(const Figure& figure) {
  const double value = figure.value.value_or(1);
  return figure.is_time() ? 1 / value : value;
}

/// The faster of two middle ones, so that one slow node of two is seen.
const Figure& median_of(std::vector<Row> rows) {
  const auto middle = rows.begin() + std::ssize(rows) / 2;
  std::ranges::nth_element(rows, middle, {}, [](const Row& row) { return speed_of(*row.figure); });
  return *middle->figure;
}

void hold_to(Row& row, const Figure* baseline, double tolerance) {
  const Figure& figure = *row.figure;
  if (baseline != nullptr) row.baseline = baseline->value;
  if (figure.verdict == "wrong") row.finding = Finding::wrong;
  if (baseline == nullptr || figure.verdict == "wrong") return;
  if (!figure.value) {
    row.finding = Finding::not_tested;
    return;
  }
  const double change = speed_of(figure) / speed_of(*baseline) - 1;
  row.change = change;
  row.noise = 2 * std::hypot(figure.spread.value_or(0), baseline->spread.value_or(0));
  row.finding = std::abs(change) <= std::max(row.noise, tolerance) ? Finding::same
                : change < 0                                       ? Finding::slower
                                                                   : Finding::faster;
}

/// A failed or stopped run must not pass on its remaining figures. Medians also hide a burn's late
/// drop, or a whole fleet that is slow, so each run's own verdict is repeated.
void add_problems(Comparison& comparison, const Run& run) {
  if (run.status == "slow") {
    comparison.warnings.push_back(
        fmt::format("{} is slow by its own verdict: {}", run.file, run.headline));
  }
  if (run.status != "fail" && run.status != "error") return;
  comparison.problems.push_back({run.verdict == "wrong" ? Finding::wrong : Finding::not_tested,
                                 fmt::format("{}: {}", run.file, run.headline)});
}

/// The earlier figures of one group, by their devices.
class Baselines {
 public:
  explicit Baselines(const std::vector<Row>& rows) : median_(&median_of(rows)) {
    for (const Row& row : rows) {
      const Device& device = *row.device;
      by_label_.emplace(device.label(), row.figure);
      if (device.uuid.empty()) unidentified_.emplace(device.label(), row.figure);
      if (!device.uuid.empty()) by_uuid_.emplace(device.uuid, row.figure);
    }
  }

  /// The device's own, or else the median. Cards may be renumbered, so the UUID takes precedence.
  [[nodiscard]] const Figure* of(const Device& device) const {
    if (const auto own = by_uuid_.find(device.uuid); own != by_uuid_.end()) return own->second;
    const auto& candidates = device.uuid.empty() ? by_label_ : unidentified_;
    const auto own = candidates.find(device.label());
    return own != candidates.end() ? own->second : median_;
  }

 private:
  const Figure* median_;
  std::map<std::string, const Figure*> by_uuid_;
  std::map<std::string, const Figure*> by_label_;
  std::map<std::string, const Figure*> unidentified_;  ///< by label, those without a UUID
};

void require_some_match(Comparison& comparison) {
  const auto unmatched = std::ranges::count(comparison.rows, Finding::unmatched, &Row::finding);
  if (unmatched == std::ssize(comparison.rows) && comparison.problems.empty()) {
    throw InputError(
        "there is nothing to compare: no two results have the same command, hardware and sizes");
  }
  if (unmatched == 0) return;
  comparison.warnings.push_back(
      fmt::format("{} of {} figures have no match on like hardware at the same size", unmatched,
                  comparison.rows.size()));
}

/// Whole devices that are gone are a problem. Figures may have been left out on purpose.
void note_losses(Comparison& comparison, const Run& before, const Run& after,
                 const Groups& earlier) {
  std::map<std::string, int> lost;
  for (const Device& device : before.devices) ++lost[device.name];
  for (const Device& device : after.devices) --lost[device.name];
  for (const auto& [name, count] : lost) {
    if (count <= 0) continue;
    comparison.problems.push_back(
        {Finding::not_tested,
         fmt::format("{} has {} fewer of {} than {}", after.file, count, name, before.file)});
  }
  const Groups later = grouped(comparison.rows);
  const auto gone = std::ranges::count_if(
      earlier, [&](const auto& group) { return !later.contains(group.first); });
  if (gone == 0) return;
  comparison.warnings.push_back(
      fmt::format("{} of the figures in {} have no value in {}", gone, before.file, after.file));
}

}  // namespace

const char* name_of(Finding finding) {
  constexpr const char* names[] = {"unmatched", "same", "faster", "slower", "not tested", "wrong"};
  return names[static_cast<int>(finding)];
}

Comparison compare_with(const Run& before, const Run& after, double tolerance) {
  std::vector<Row> rows_before;
  add_rows(rows_before, before);
  const Groups earlier = grouped(rows_before);
  Comparison comparison;
  add_rows(comparison.rows, after);
  std::map<Groups::key_type, Baselines> baselines;
  for (const auto& [key, rows] : earlier) baselines.emplace(key, rows);
  for (Row& row : comparison.rows) {
    const auto group = baselines.find(likeness(row));
    hold_to(row, group != baselines.end() ? group->second.of(*row.device) : nullptr, tolerance);
  }
  add_problems(comparison, after);
  require_some_match(comparison);
  note_losses(comparison, before, after, earlier);
  return comparison;
}

Comparison compare_fleet(std::span<const Run> runs, double tolerance) {
  Comparison comparison;
  for (const Run& run : runs) {
    add_rows(comparison.rows, run);
    add_problems(comparison, run);
  }
  struct Median {
    const Figure* figure;
    std::size_t count;
  };
  std::map<Groups::key_type, Median> medians;
  for (const auto& [key, rows] : grouped(comparison.rows)) {
    medians[key] = {&median_of(rows), rows.size()};
  }
  for (Row& row : comparison.rows) {
    const auto median = medians.find(likeness(row));
    const bool has_others =
        median != medians.end() && (median->second.count > 1 || !row.figure->value);
    hold_to(row, has_others ? median->second.figure : nullptr, tolerance);
  }
  require_some_match(comparison);
  return comparison;
}

std::string to_csv(const Comparison& comparison) {
  const auto cell = [](std::optional<double> number, double scale = 1) {
    return number ? fmt::format("{:.6g}", scale * *number) : "";
  };
  std::string text =
      "file,command,host,device,hardware,uuid,figure,variant,unit,value,baseline,change_percent,"
      "noise_percent,finding\n";
  for (const Row& row : comparison.rows) {
    const Device& device = *row.device;
    const Figure& figure = *row.figure;
    const std::vector<std::string> cells{row.run->file,
                                         row.run->command,
                                         device.host,
                                         device.id,
                                         device.name,
                                         device.uuid,
                                         figure.name,
                                         figure.variant,
                                         figure.unit,
                                         cell(figure.value),
                                         cell(row.baseline),
                                         cell(row.change, 100),
                                         row.change ? cell(row.noise, 100) : "",
                                         name_of(row.finding)};
    io::append_record(text, cells, ',');
  }
  return text;
}

}  // namespace yoke::report
