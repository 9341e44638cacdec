#pragma once

// A sample's variance says nothing about the regions that no sample has reached. These are searched
// for along lines through the space of the noise, far into the tails and across narrow spikes.

#include <span>
#include <vector>

#include "bsde/equation/equation.hpp"
#include "bsde/equation/tally.hpp"

namespace yoke::bsde {

/// The part of a function's mean that comes from regions of low probability.
class RareValues {
 public:
  /// A region. Its `size` is the function's mean there times its probability.
  struct Part {
    double probability = 0;  ///< of this region and all beyond it
    double size = 0;
  };

  /// If the samples are hedged, a tail counts mostly by how far it is from linear in x.
  explicit RareValues(Function function, bool is_hedged = false)
      : function_(function), is_hedged_(is_hedged) {}

  /// Adds `weight` times the function at time t, near which that `share` of the samples is taken.
  /// `parameters` are those of `parameters_of`.
  void search(const Equation& equation, std::span<const double> parameters, double t,
              double weight = 1, double share = 1);

  /// Adds what a search of another function has found.
  void add(const RareValues& other);

  /// The part of the mean that `samples` samples are likely to miss.
  [[nodiscard]] double missed_by(double samples) const;

  /// Throws the `NumericalError` for a mean that this many samples do not find.
  [[noreturn]] void refuse(double samples) const;

 private:
  Function function_;
  bool is_hedged_;
  /// The sizes within a group add up. Different groups may have found the same regions.
  std::vector<std::vector<Part>> groups_;
};

/// Doubles a tally's samples until they have reached the rare values, and enough of them contribute
/// for its standard error to be valid. Errors below `small_error` need neither. `extend(count)`
/// takes the tally to that count. Throws `NumericalError` beyond `max_count`.
template <class Extend>
void sample_rare_values(const Tally& tally, const RareValues& rare, double small_error,
                        double max_count, Extend extend) {
  constexpr double min_effective_count = 40;
  for (;;) {
    const double error = tally.standard_error();
    const double allowed = std::max(2 * error, small_error);
    const double missed = rare.missed_by(tally.count);
    if (missed <= allowed &&
        (error <= small_error || tally.effective_count() >= min_effective_count))
      return;
    const bool is_out_of_reach = rare.missed_by(max_count) > std::max(allowed, 0.2 * missed);
    if (tally.count >= max_count || is_out_of_reach) rare.refuse(std::max(tally.count, max_count));
    extend(2 * tally.count);
  }
}

}  // namespace yoke::bsde
