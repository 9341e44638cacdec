#include "bsde/equation/picard_series.hpp"

namespace yoke::bsde {
namespace {

// The Jensen gap is the part of J that disappears when the noise's variance is halved. J is twice
// that for a quadratic driver, 3.4 times at a kink, and no more than the gap if the kink is far
// away.
constexpr double bias_per_gap = 2.2;
constexpr double doubt_per_gap = 1.2;
/// A smaller ratio among the first terms can be a coincidence.
constexpr double min_contraction = 1.0 / 3;

double size_of(const Term& term, double margin) {
  return std::max(0.0, std::abs(term.tally.mean()) + margin * term.standard_error());
}

}  // namespace

double PicardSeries::weight(const Term& term) {
  return term.is_jensen_gap ? -bias_per_gap : 1;
}

double PicardSeries::value() const {
  double sum = baseline;
  for (const Term& term : terms) sum += weight(term) * term.tally.mean();
  return sum;
}

double PicardSeries::standard_error() const {
  double variance = 0;
  for (const Term& term : terms) variance += std::pow(weight(term) * term.standard_error(), 2);
  return std::sqrt(variance);
}

double PicardSeries::contraction() const {
  const double last = terms[depth()].root_mean_square();
  // What is left of a linear driver is rounding.
  if (last <= 1e-12 * (std::abs(baseline) + terms[0].root_mean_square())) return 0;
  // Deep terms have few samples, so their ratio is taken over two levels. The ratio of terms that
  // are nearly 0 is noise.
  const int span = depth() >= 4 ? 2 : 1;
  const double before =
      terms[depth() - span].root_mean_square() + 1e-3 * terms[1].root_mean_square();
  return std::pow(last / before, 1.0 / span);
}

double PicardSeries::bias(double margin) const {
  const double r = std::max(contraction(), min_contraction);
  if (r > max_contraction) return INFINITY;
  // A mean can be small by chance. With three terms, the last term's root mean square is used
  // instead; with more, its size is predicted from the term before.
  const double last = depth() == 2 ? terms[2].root_mean_square()
                                   : std::max(size_of(terms[depth()], margin),
                                              r * r * size_of(terms[depth() - 1], 0));
  const double gap = size_of(terms.back(), std::min(margin, 0.0));
  return (doubt_per_gap * gap + r * (bias_per_gap * gap + last)) / (1 - r);
}

std::vector<double> PicardSeries::z() const {
  std::vector<double> sums(terms.front().tally.z.size());
  for (const Term& term : terms) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] += weight(term) * term.tally.z[i] / term.tally.count;
    }
  }
  return sums;
}

/// The terms that are left out are taken to be no larger than in y, or than the last one in z.
std::vector<double> PicardSeries::z_error(double horizon) const {
  const Tally& last = terms[depth()].tally;
  const double r = std::max(contraction(), min_contraction);
  std::vector<double> errors(last.z.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    double variance = 0;
    for (const Term& term : terms) {
      variance += std::pow(weight(term) / term.tally.count, 2) * term.tally.z_variance[i];
    }
    errors[i] =
        standard_errors_of_z(static_cast<int>(errors.size())) * std::sqrt(variance) +
        std::max(bias(1) / std::sqrt(horizon), std::abs(last.z[i]) / last.count * r / (1 - r));
  }
  return errors;
}

}  // namespace yoke::bsde
