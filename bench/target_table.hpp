#pragma once

// A table of measurements, each beside its target, and the program that prints it.

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "device/context_state.hpp"
#include "yoke/error.hpp"

namespace yoke::bench {

class TargetTable {
 public:
  explicit TargetTable(const std::string& device)
      : context_({.device = device}), device_(context_.place({})) {
    fmt::print("{}, {} threads\n\n| case | measured | target | |\n|---|---|---|---|\n",
               device_.info().name, threads());
  }

  [[nodiscard]] bool is_host() const { return device_.info().is_host(); }
  [[nodiscard]] bool all_met() const { return all_met_; }

 protected:
  int threads() { return context_.host().info().units; }

  template <class Work>
  static double best_seconds(Work work) {
    double best = INFINITY;
    for (int k = 0; k < 3; ++k) {
      const Stopwatch clock;
      work();
      best = std::min(best, clock.seconds());
    }
    return best;
  }

  static void note(std::string_view name, double value) {
    fmt::print("| {} | {:.5g} | | |\n", name, value);
  }

  void row(std::string_view name, double value, const char* relation, double target, bool is_met) {
    fmt::print("| {} | {:.3g} | {} {:.3g} | {} |\n", name, value, relation, target,
               is_met ? "met" : "MISSED");
    std::fflush(stdout);
    all_met_ = all_met_ && is_met;
  }

  void at_most(std::string_view name, double value, double most) {
    row(name, value, "<=", most, value <= most);
  }
  void at_least(std::string_view name, double value, double least) {
    row(name, value, ">=", least, value >= least);
  }

  /// Times have targets only on a GPU.
  void timed(std::string_view name, double seconds, double most) {
    if (is_host() || most == 0) return note(name, seconds);
    at_most(name, seconds, most);
  }

  ContextState context_;
  device::Device& device_;
  bool all_met_ = true;
};

template <class Table>
using Groups = std::vector<std::pair<std::string, void (Table::*)()>>;

/// Runs `PROGRAM DEVICE [GROUP...]`, by default with all groups. The exit status is 1 if a target
/// is missed.
template <class Table>
int run_groups(std::span<char*> arguments, const Groups<Table>& groups) try {
  if (arguments.size() < 2) {
    throw InputError(fmt::format("usage: {} cpu|cuda [GROUP...]", arguments[0]));
  }
  const std::vector<std::string> names(arguments.begin() + 2, arguments.end());
  for (const std::string& name : names) {
    if (std::ranges::count(groups, name, &Groups<Table>::value_type::first) == 0) {
      throw InputError("there is no group " + name);
    }
  }
  Table table(arguments[1]);
  for (const auto& [name, group] : groups) {
    if (names.empty() || std::ranges::count(names, name) > 0) (table.*group)();
  }
  return table.all_met() ? 0 : 1;
} catch (const Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}

}  // namespace yoke::bench
