// The outermost level of the Picard iteration is run as multilevel Monte Carlo: each term is
// sampled according to its variance and cost, and terms are added until the last one shows that the
// remainder is small.

#include <numeric>

#include "bsde/equation/events.hpp"
#include "bsde/equation/methods.hpp"
#include "bsde/equation/picard_series.hpp"
#include "bsde/equation/rare_values.hpp"
#include "bsde/equation/sampler.hpp"
#include "bsde/sampling/picard.hpp"

namespace yoke::bsde {
namespace {

constexpr double max_steps_in_a_sample = 4e5;
/// The driver is searched for rare values on no more pieces of time than this.
constexpr std::size_t max_searched_pieces = 16;

double steps_of_term(int level, int branching);

/// The path steps in iterate n at one point.
double steps_of_iterate(int n, int branching) {
  double steps = 0;
  for (int l = 0; l < n; ++l) steps += std::pow(branching, n - l) * steps_of_term(l, branching);
  return steps;
}

/// The path steps in one sample of a term.
double steps_of_term(int level, int branching) {
  if (level == 0) return 1;
  return 1 + steps_of_iterate(level, branching) + steps_of_iterate(level - 1, branching);
}

class Multilevel {
 public:
  Multilevel(ContextState& context, device::Device& device, const Equation& equation,
             const BsdeOptions& options)
      : equation_(equation),
        options_(options),
        sampler_(context, device, equation, Job::Kind::picard),
        // A driver's nonlinearity turns the noise of z, which is large, into bias.
        branching_(equation.uses_z() ? 32 : 4),
        events_(find_events(equation)),
        shares_(sampling_shares(equation, events_.pieces)),
        piece_ends_(device, 2 * std::ssize(shares_)) {
    std::vector<double> table(2 * shares_.size());
    const auto sums = std::ranges::transform(events_.pieces, table.begin(), &Piece::end).out;
    sums[-1] = equation.horizon;
    std::partial_sum(shares_.begin(), shares_.end(), sums);
    sampler_.copy(table.data(), piece_ends_.data(), std::ssize(table), {"sample", 0});
  }

  BsdeSolution solve() {
    series_.baseline = sample_term(0).tally.mean();
    for (int level = 0; level < 2; ++level) series_.terms.push_back(sample_term(level));
    find_rare_values();
    reach_rare_values();
    add_level();
    for (int round = 0; round < 20 && error() > tolerance() && improve(); ++round) {
      reach_rare_values();
    }
    if (series_.bias(0) > std::max(tolerance(), 0.1 * scale())) return {.error = INFINITY};
    return {.y0 = series_.value(),
            .z0 = series_.z(),
            .error = error(),
            .tolerance = tolerance(),
            .method = "picard",
            .z0_error = series_.z_error(equation_.horizon)};
  }

 private:
  void find_rare_values() {
    rare_terminal_.search(equation_, sampler_.parameters(), equation_.horizon);
    if (!equation_.uses(Function::driver, Formula::Kind::x) &&
        !equation_.uses(Function::driver, Formula::Kind::y)) {
      return;
    }
    // The stride is odd, so that it visits both the events and the intervals between them.
    const std::size_t stride = 1 + 2 * (events_.pieces.size() / max_searched_pieces);
    for (std::size_t k = 0; k < events_.pieces.size(); k += stride) {
      const Piece& piece = events_.pieces[k];
      rare_driver_.search(equation_, sampler_.parameters(), piece.begin + 0.8 * piece.width(),
                          real_product(stride) * piece.width(), shares_[k] / 4);
    }
  }

  void reach_rare_values() {
    const auto reach = [&](Term& term, const RareValues& rare, double small_error) {
      sample_rare_values(term.tally, rare, std::max(small_error, 1e-5 * std::abs(series_.value())),
                         sampler_.search_budget() / term.steps,
                         [&](double count) { extend(term, count); });
    };
    reach(series_.terms[0], rare_terminal_, 0);
    reach(series_.terms[1], rare_driver_, series_.terms[0].standard_error());
  }

  /// Adds a level or samples, whichever the error needs. Returns whether it could.
  bool improve() {
    if (series_.bias(-2) > 0.4 * tolerance() && can_deepen()) {
      add_level();
      return true;
    }
    return series_.bias(0) <= std::max(tolerance(), scale()) && add_samples();
  }

  /// The size of the solution near x0, used as the scale for the bias.
  [[nodiscard]] double scale() const {
    return std::abs(series_.value()) + series_.terms[0].root_mean_square() +
           0.1 * series_.terms[1].root_mean_square();
  }

  [[nodiscard]] double tolerance() const {
    return sampling_tolerance(equation_, options_, series_.value(),
                              std::sqrt(series_.terms.front().tally.variance()));
  }

  [[nodiscard]] double error() const {
    const double missed = rare_terminal_.missed_by(series_.terms[0].tally.count) +
                          rare_driver_.missed_by(series_.terms[1].tally.count);
    return standard_errors * series_.standard_error() + series_.bias(1) + 2 * missed +
           events_.omitted + 1e-11 * std::abs(series_.value());
  }

  [[nodiscard]] bool can_deepen() const {
    const int level = series_.terms.back().level + 1;
    return level <= deepest_level && steps_of_term(level, branching_) <= max_steps_in_a_sample;
  }

  void add_level() {
    std::vector<Term>& terms = series_.terms;
    if (terms.back().is_jensen_gap) terms.pop_back();
    const int level = static_cast<int>(terms.size());
    terms.push_back(sample_term(level));
    terms.push_back({level, true, 1 + 2 * steps_of_iterate(level, branching_)});
    extend(terms.back(), terms[level].tally.count / 2);
  }

  /// A term with its first samples.
  Term sample_term(int level) {
    Term term{level, false, steps_of_term(level, branching_)};
    const double for_events = level == 1 ? 256 * real_product(events_.pieces.size()) : 0;
    extend(term, std::max(std::clamp(round_count(3e5 / term.steps), 32.0, 16384.0), for_events));
    return term;
  }

  /// Samples in proportion to sqrt(variance / cost) reach a given variance at the least cost. A
  /// large increase is spread over several rounds, since one may show that another term is needed.
  /// Returns whether it added any samples.
  bool add_samples() {
    const auto deviation = [](const Term& term) {
      return std::abs(PicardSeries::weight(term)) * term.standard_error() *
             std::sqrt(term.tally.count);
    };
    double weight = 0;
    double spent = 0;
    for (const Term& term : series_.terms) {
      weight += deviation(term) * std::sqrt(term.steps);
      spent += term.tally.count * term.steps;
    }
    if (weight == 0 || spent >= sampler_.step_budget()) return false;
    // Assume that the error falls with the standard error, except for the statistically significant
    // bias. Noise well below that bias is not worth removing.
    const double evident = series_.bias(-2);
    const double allowed =
        std::max({0.9 * tolerance() - evident, 0.3 * tolerance(), 0.5 * evident}) /
        (error() - evident) * series_.standard_error();
    const double steps =
        std::min({std::pow(weight / allowed, 2), 32 * spent, sampler_.step_budget()});
    bool has_sampled = false;
    for (Term& term : series_.terms) {
      const double count = round_count(steps / weight * deviation(term) / std::sqrt(term.steps));
      has_sampled = has_sampled || count > term.tally.count;
      extend(term, count);
    }
    return has_sampled;
  }

  void extend(Term& term, double count) {
    const Stream stream = Stream{options_.seed}.child(term.level);
    const Job job{.kind = Job::Kind::picard,
                  .stream = term.is_jensen_gap ? Stream{~stream.bits} : stream,
                  .baseline = series_.baseline,
                  .level = term.level,
                  .is_jensen_gap = term.is_jensen_gap,
                  .branching = branching_,
                  .pieces = static_cast<int>(events_.pieces.size()),
                  .piece_ends = piece_ends_.data()};
    // The total work is unknown, so each step reports a fixed fraction of the remaining progress.
    if (count > term.tally.count) progress_ += 0.1 * (1 - progress_);
    sampler_.extend(term.tally, job, count, term.steps, {"sample", progress_});
  }

  const Equation& equation_;
  const BsdeOptions& options_;
  Sampler sampler_;
  int branching_;
  Events events_;
  std::vector<double> shares_;  ///< of the samples in time, for each piece
  RareValues rare_terminal_{Function::terminal};
  RareValues rare_driver_{Function::driver};
  PicardSeries series_;
  double progress_ = 0;
  device::Buffer<double> piece_ends_;
};

}  // namespace

BsdeSolution solve_by_picard(ContextState& context, device::Device& device,
                             const Equation& equation, const BsdeOptions& options) {
  return Multilevel(context, device, equation, options).solve();
}

}  // namespace yoke::bsde
