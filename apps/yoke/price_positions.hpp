#pragma once

#include "command.hpp"
#include "price_run.hpp"

namespace yoke::cli {

/// The positions' values, their totals by underlying, and the ladder of shocks with its picture.
class PositionReports {
 public:
  void declare(Options& options);

  /// Reads the shocks and opens the files. Throws `InputError`.
  void prepare();

  [[nodiscard]] bool is_asked_for() const { return totals_.path || has_ladder(); }
  [[nodiscard]] double scenarios() const;

  /// Adds the column of values to `found`. The contracts of rows with a fault are lost.
  void add_up(Invocation& invocation, pricing::Book& book, const PricingRun& run, Valuation& found);

  /// Fills the JSON and writes the files. Prints the totals too, if `may_print`.
  void report(Invocation& invocation, const pricing::Book& book, bool may_print);

 private:
  struct File {
    std::optional<std::string> path;
    std::optional<io::OutputFile> output;
  };

  [[nodiscard]] bool has_ladder() const {
    return ladder_.path || plot_.path || spot_shocks_ || volatility_shocks_;
  }

  File totals_;
  File ladder_;
  File plot_;
  std::optional<std::string> spot_shocks_;
  std::optional<std::string> volatility_shocks_;
  Shocks shocks_;
  bool has_greeks_ = false;
  std::vector<Total> sums_;
  std::vector<Scenario> scenarios_;
};

}  // namespace yoke::cli
