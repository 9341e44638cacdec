#pragma once

// The work of `yoke price`, in one process or on several ranks.

#include "cli/invocation.hpp"
#include "io/formats/book.hpp"
#include "pricing/cross_check.hpp"
#include "pricing/pricer.hpp"

namespace yoke::cli {

struct Valuation {
  std::vector<Quote> quotes;  ///< one for each row, which is empty beside a fault
  std::vector<pricing::ResultColumn> more;
  std::vector<Index> valid_rows;  ///< that had no fault when they were read
  pricing::CrossCheck check;      ///< which counts by rows
};

/// Null for NaN.
inline Json json_of(double value) {
  return std::isnan(value) ? Json() : Json(value);
}

/// Rank 0's side of the run.
class PricingRun {
 public:
  /// Call it before the files are read, so that a device that is missing is reported at once.
  PricingRun(Invocation& invocation, const PricingOptions& options);

  /// The other ranks' side. They price their shares of each book that rank 0 has, until it
  /// finishes.
  static void follow(Invocation& invocation);

  /// Implies the volatilities, prices the rows and checks a sample. A row that fails gets a fault,
  /// and one without a volatility gets the implied one. The book will be priced again for so many
  /// `scenarios`.
  Valuation value(pricing::Book& book, double scenarios);

  /// After `value`.
  [[nodiscard]] const pricing::Pricer& pricer() const { return pricer_; }
  [[nodiscard]] const PricingOptions& options() const { return options_; }

  void finish();

 private:
  void imply_volatilities(pricing::Book& book, Valuation& found) const;

  Invocation& invocation_;
  PricingOptions options_;
  bool is_alone_;
  pricing::Pricer pricer_;
};

}  // namespace yoke::cli
