#pragma once

#include <vector>

#include "bsde/equation/tally.hpp"

namespace yoke::bsde {

struct Term {
  /// It is larger if few samples carry the sum, since their variance is then in doubt too.
  [[nodiscard]] double standard_error() const {
    return tally.standard_error() * std::sqrt(1 + 8 / tally.effective_count());
  }
  [[nodiscard]] double root_mean_square() const { return std::sqrt(tally.squares / tally.count); }

  int level = 0;
  bool is_jensen_gap = false;
  double steps = 0;  ///< of paths, in one sample
  Tally tally;
};

/// The sampled terms of Picard's iteration at today's point, and what they say of its limit.
///
/// The sum up to term n has the error e(n) = J + r e(n - 1). J is the bias that a nonlinear driver
/// makes of the noise in its arguments, and r is the factor by which the iteration contracts. Term
/// n is e(n) - e(n - 1), so e(n) = (J - r term(n)) / (1 - r).
struct PicardSeries {
  /// Beyond this the iteration does not count as converging.
  static constexpr double max_contraction = 0.8;

  [[nodiscard]] double value() const;
  [[nodiscard]] double standard_error() const;

  /// r, from the sizes of the last terms' samples, which are known far better than their means.
  [[nodiscard]] double contraction() const;

  /// A bound on the error of the expected value, or infinity. Each mean is moved that many of its
  /// standard errors away from 0.
  [[nodiscard]] double bias(double margin) const;

  [[nodiscard]] std::vector<double> z() const;
  [[nodiscard]] std::vector<double> z_error(double horizon) const;

  /// What a term is multiplied by in `value`.
  static double weight(const Term& term);

  /// The terms by level, and last the Jensen gap at the deepest level.
  std::vector<Term> terms;
  double baseline = 0;  ///< what term 0 leaves out

 private:
  [[nodiscard]] int depth() const { return terms.back().level; }
};

}  // namespace yoke::bsde
