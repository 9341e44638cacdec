// The top of the Picard iteration is run as multilevel Monte Carlo: each term gets the samples that
// its variance and its cost call for, and terms are added until the last shows that few are left.

#include <fmt/format.h>

#include "bsde/equation/methods.hpp"
#include "bsde/equation/sampler.hpp"
#include "bsde/sampling/picard.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr double standard_errors = 3;
constexpr double most_steps_in_a_sample = 4e5;

/// The path steps in one sample of a term.
double steps_of_term(int level, int branching) {
  const auto steps_of_iterate = [&](int n) {
    double steps = 0;
    for (int l = 0; l < n; ++l) steps += std::pow(branching, n - l) * steps_of_term(l, branching);
    return steps;
  };
  return level == 0 ? 1 : 1 + steps_of_iterate(level) + steps_of_iterate(level - 1);
}

struct Term {
  double steps = 0;
  Tally tally;

  [[nodiscard]] double standard_error() const { return std::sqrt(tally.variance() / tally.count); }

  /// The part of its size that chance does not explain.
  [[nodiscard]] double evident_size() const {
    return std::max(0.0, std::abs(tally.mean()) - 2 * standard_error());
  }
};

class Multilevel {
 public:
  Multilevel(ContextState& context, device::Device& device, const Equation& equation,
             const BsdeOptions& options)
      : options_(options),
        sampler_(context, device, equation, Job::Kind::picard),
        // A driver's nonlinearity turns the noise of z, which is large, into bias.
        branching_(equation.uses_z() ? 32 : 4),
        varies_(equation.terminal.uses(Formula::Kind::x)) {}

  BsdeSolution solve() {
    add_term();
    baseline_ = terms_.front().tally.mean();
    terms_.clear();
    while (terms_.size() < 3) add_term();
    if (varies_) seek_rare_payoff();
    for (int round = 0; round < 20 && error() > tolerance(); ++round) {
      if (!can_deepen()) require_convergence();
      if (bias(&Term::evident_size) > 0.4 * tolerance() && can_deepen()) {
        add_term();
      } else if (!add_samples()) {
        if (bias() <= 0.4 * tolerance() || !can_deepen() || is_spent_) break;
        add_term();
      }
    }
    require_convergence();
    std::vector<double> z(terms_.front().tally.z.size());
    for (const Term& term : terms_) {
      for (std::size_t i = 0; i < z.size(); ++i) z[i] += term.tally.z[i] / term.tally.count;
    }
    return {value(), z, error(), tolerance(), false, "picard"};
  }

 private:
  /// Samples that are all alike would claim an error of 0.
  void seek_rare_payoff() {
    const Tally& tally = terms_.front().tally;
    const double most = std::min(0x1p22, sampler_.step_budget() / 20);
    while (tally.variance() == 0 && 4 * tally.count <= most) extend(0, 4 * tally.count);
  }

  void require_convergence() const {
    const Term& before = terms_[terms_.size() - 2];
    const double size_before = std::abs(before.tally.mean()) + 2 * before.standard_error();
    const double scale =
        std::abs(value()) + std::abs(baseline_) + std::sqrt(terms_.front().tally.variance());
    const bool creeps = before.evident_size() > terms_.back().evident_size() &&
                        bias(&Term::evident_size) > std::max(tolerance(), 0.25 * scale);
    if (creeps || terms_.back().evident_size() > std::max(tolerance(), size_before) ||
        error() > std::max(tolerance(), scale)) {
      throw NumericalError(fmt::format(
          "Picard's iteration diverges: its last corrections are {:.3g} and {:.3g}. Either the "
          "solution does, or the driver is too strong for this horizon",
          before.tally.mean(), terms_.back().tally.mean()));
    }
  }

  [[nodiscard]] double value() const {
    double sum = baseline_;
    for (const Term& term : terms_) sum += term.tally.mean();
    return sum;
  }

  [[nodiscard]] double tolerance() const {
    return sampling_tolerance(options_, value(), std::sqrt(terms_.front().tally.variance()));
  }

  /// What the missing terms may add up to: the tail of a geometric series, and no less than half
  /// the last term, or than a share of the one before, in case the last is small by accident.
  template <class Size>
  [[nodiscard]] double bias(Size size) const {
    const double last = std::invoke(size, terms_.back());
    const double before = std::invoke(size, terms_[terms_.size() - 2]);
    const double ratio = std::clamp(terms_.back().evident_size() / (before + 1e-300), 1.0 / 3, 0.9);
    return std::max(last * ratio / (1 - ratio), before / 32);
  }

  [[nodiscard]] double bias() const {
    return bias([](const Term& term) { return std::abs(term.tally.mean()); });
  }

  [[nodiscard]] double error() const {
    double variance = 0;
    for (const Term& term : terms_) variance += std::pow(term.standard_error(), 2);
    return standard_errors * std::sqrt(variance) + bias();
  }

  [[nodiscard]] bool can_deepen() const {
    const int level = static_cast<int>(terms_.size());
    return level <= deepest_level && steps_of_term(level, branching_) <= most_steps_in_a_sample;
  }

  void add_term() {
    const int level = static_cast<int>(terms_.size());
    const double steps = terms_.emplace_back(Term{steps_of_term(level, branching_)}).steps;
    extend(level, std::clamp(round_count(3e5 / steps), 32.0, 16384.0));
  }

  /// Samples in proportion to sqrt(variance / cost) reach a given variance at the least cost. Each
  /// round goes only part of a long way, since it may show that another term is needed.
  /// Returns whether it took any.
  bool add_samples() {
    double weight = 0;
    double spent = 0;
    for (const Term& term : terms_) {
      weight += std::sqrt(term.tally.variance() * term.steps);
      spent += term.tally.count * term.steps;
    }
    // Noise that is well below a bias which is there to stay is not worth removing.
    const double share =
        std::clamp(0.9 * tolerance() - bias(), 0.3 * tolerance(), 0.6 * tolerance());
    const double allowed = std::max(share, 0.5 * bias(&Term::evident_size)) / standard_errors;
    const double steps =
        std::min({std::pow(weight / allowed, 2), 32 * spent, sampler_.step_budget()});
    is_spent_ = spent >= sampler_.step_budget();
    bool has_sampled = false;
    for (int level = 0; level < std::ssize(terms_) && weight > 0 && !is_spent_; ++level) {
      const Term& term = terms_[level];
      const double count =
          round_count(steps / weight * std::sqrt(term.tally.variance() / term.steps));
      has_sampled = has_sampled || count > term.tally.count;
      extend(level, count);
    }
    return has_sampled;
  }

  void extend(int level, double count) {
    const Job job{.kind = Job::Kind::picard,
                  .stream = Stream{options_.seed}.child(level),
                  .baseline = baseline_,
                  .level = level,
                  .branching = branching_};
    Term& term = terms_[level];
    // The end is not known, so each step goes a share of the way that is left.
    if (count > term.tally.count) progress_ += 0.1 * (1 - progress_);
    sampler_.extend(term.tally, job, count, term.steps, {"sample", progress_});
  }

  const BsdeOptions& options_;
  Sampler sampler_;
  int branching_;
  bool varies_;  ///< whether the terminal value depends on x
  double baseline_ = 0;
  std::vector<Term> terms_;
  bool is_spent_ = false;
  double progress_ = 0;
};

}  // namespace

BsdeSolution solve_by_picard(ContextState& context, device::Device& device,
                             const Equation& equation, const BsdeOptions& options) {
  return Multilevel(context, device, equation, options).solve();
}

}  // namespace yoke::bsde
