#pragma once

// Statistics across ranks.

#include <span>
#include <string>
#include <vector>

#include "suite/runner.hpp"

namespace yoke::suite {

/// By SHOC's rule, a rank whose mean is over 1.5 interquartile ranges outside the quartiles.
struct Outlier {
  int rank = 0;
  double mean = 0;
  bool is_extreme = false;  ///< over 3 ranges

  [[nodiscard]] const char* kind() const { return is_extreme ? "extreme" : "mild"; }
};

/// One metric at one size, on all the ranks that have it.
struct Summary {
  struct Entry {
    int rank = 0;
    Statistics trials;
  };

  std::string metric;
  std::string attribute;
  std::string unit;
  bool is_time = false;
  bool is_derived = false;
  std::vector<Entry> entries;
  std::vector<int> wrong_ranks;  ///< which have no entry

  [[nodiscard]] bool verified() const { return wrong_ranks.empty(); }

  /// Of one statistic of each rank's trials. There must be an entry.
  [[nodiscard]] Statistics across(double Statistics::* within) const;

  [[nodiscard]] std::vector<Outlier> outliers() const;
};

/// `reports` has one for each rank.
std::vector<Summary> summarize(std::span<const Report> reports);

}  // namespace yoke::suite
