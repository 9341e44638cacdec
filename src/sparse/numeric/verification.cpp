#include "sparse/numeric/verification.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ranges>

#include "core/norms.hpp"
#include "sparse/numeric/breakdown.hpp"

namespace yoke::sparse {
namespace {

using Kind = Breakdown::Kind;

/// The relative error that growth may leave in a result that cannot be refined.
template <class T>
constexpr double growth_tolerance = std::is_same_v<T, float> ? 1e-3 : 1e-6;

/// Rounding errors up to this many times those of a definite factorization count as no growth.
constexpr double harmless_growth = 16;

/// A pivot of at most this fraction of its diagonal entry has no correct digit.
template <class T>
constexpr double null_pivot = 8 * epsilon<T>;

/// The factor by which pivots may shrink before the condition is estimated again. Pivots understate
/// the condition, so this is only the cube root of the remaining margin, limit / condition.
double allowed_decline(double condition, double limit) {
  return std::max(std::cbrt(limit / std::max(condition, 1.0)), 1.5);
}

/// 1 / sqrt|m| for magnitudes that are in the order of elimination.
template <class T, class Magnitudes>
Weights scaling_from(const Factor<T>& factor, const Magnitudes& magnitudes) {
  const std::span<const Vertex> order = factor.order();
  Weights scaling(order.size());
  for_each_index(factor.n(), factor.threads(), [&](Index k) {
    scaling[order[k]] = 1 / std::sqrt(std::abs(double{magnitudes[k]}));
  });
  return scaling;
}

/// An extreme value in the scaled matrix, and the unknown at which it occurs.
struct Extreme {
  double value = 0;
  Vertex unknown = 0;
};

template <class Magnitudes, class Compare>
Extreme scaled_extreme(std::span<const Vertex> order, const Magnitudes& magnitudes,
                       const Weights& scaling, Compare is_better) {
  Extreme best;
  for (Index k = 0; k < std::ssize(order); ++k) {
    const double value = std::abs(magnitudes[k]) * scaling[order[k]] * scaling[order[k]];
    if (k == 0 || is_better(value, best.value)) best = {value, order[k]};
  }
  return best;
}

template <class T>
Extreme smallest_pivot(Factor<T>& factor, const Weights& scaling) {
  return scaled_extreme(factor.order(), factor.pivots(), scaling, std::less());
}

/// The greatest entry of |L| |D| |L'| for the scaled matrix, whose own entries are at most about 1.
template <class T>
Extreme growth_of(Factor<T>& factor, const Weights& scaling) {
  auto [sums, negative] = row_sums(factor);
  std::ranges::transform(sums, negative, sums.begin(), std::plus());
  return scaled_extreme(factor.order(), sums, scaling, std::greater());
}

Breakdown singular(std::string_view evidence, Vertex unknown, std::span<const Vertex> order) {
  return {
      Kind::singular,
      fmt::format("the matrix is numerically singular: {}. The smallest pivot is in row", evidence),
      unknown, order};
}

std::string ill_conditioned(double condition) {
  return fmt::format("its condition number is about {:.0e} even after scaling", condition);
}

constexpr std::string_view has_null_pivot = "a pivot is zero to within rounding";

/// Without the matrix. Its norm is then taken as 4, which is typical of a unit diagonal.
template <class T>
double require_regular(Factor<T>& factor, const Weights& scaling, std::span<const Vertex> order) {
  constexpr double norm = 4;
  constexpr double limit = 1 / epsilon<T>;
  const double condition =
      norm * screen_inverse_norm<T>(factor.inverse(), scaling, limit / norm, factor.threads());
  if (condition <= limit) return condition;
  throw singular(ill_conditioned(condition), smallest_pivot(factor, scaling).unknown, order);
}

/// Checks a factor against its matrix.
template <class T>
struct Assessment {
  Assessment(const SystemMatrix<T>& matrix, const Solve<T>& inverse, bool is_definite)
      : equilibration(equilibrate<T>(matrix, inverse, is_definite)) {
    if (is_definite && equilibration.condition * epsilon<T> < 1e-3) return;
    error = measure_factor_error(matrix, inverse, equilibration.scaling);
  }

  [[nodiscard]] bool is_well_conditioned() const {
    return equilibration.condition * epsilon<T> <= 1;
  }
  [[nodiscard]] bool converges() const { return error.contraction <= 0.5; }
  [[nodiscard]] bool is_right() const { return is_well_conditioned() && converges(); }
  [[nodiscard]] bool is_stable() const {
    return error.backward_error <= 4 * harmless_growth * epsilon<T>;
  }

  [[nodiscard]] bool spoils_determinant(const Array<Real<T>>& pivots) const {
    const double size = std::max(std::abs(log_determinant_of(pivots)), 1.0);
    return !is_stable() && !(error.log_determinant <= growth_tolerance<T> * size);
  }

  Equilibration equilibration;
  FactorError error;
};

template <class T>
class Verifier {
 public:
  explicit Verifier(const Attempt<T>& attempt)
      : attempt_(attempt),
        factor_(*attempt.factor),
        pivots_(factor_.pivots()),
        diagonal_(factor_.engine().diagonal()) {}

  VerifiedFactor<T> run() {
    if (attempt_.screen.failed < factor_.n()) return after_failed_pivot();
    const bool is_definite = have_one_sign(pivots_);
    if (attempt_.accepts_singular && (is_definite || is_semidefinite())) return {attempt_.factor};
    return is_definite ? definite() : indefinite();
  }

 private:
  VerifiedFactor<T> definite() {
    const Weights scaling = scaling_from(factor_, diagonal_);
    const auto share = [&](Index k) { return double{pivots_[k]} / diagonal_[k]; };
    std::atomic<bool> has_null = false;
    for_each_index(factor_.n(), factor_.threads(), [&](Index k) {
      if (share(k) <= null_pivot<T>) has_null = true;
    });
    if (has_null) {
      throw singular(has_null_pivot, smallest_pivot(factor_, scaling).unknown,
                     attempt_.callers_order);
    }
    double condition = rough_inverse_norm(factor_.inverse(), scaling, factor_.threads());
    if (!(condition * epsilon<T> < 1e-6)) {
      const Assessment<T> found(attempt_.matrix(), factor_.inverse(), true);
      if (!found.is_right()) reject_singular(found, factor_);
      condition = found.equilibration.condition;
    }
    const double decline = allowed_decline(condition, 1 / epsilon<T>);
    Array<Real<T>> floors(factor_.n());
    for_each_index(factor_.n(), factor_.threads(),
                   [&](Index k) { floors[k] = static_cast<Real<T>>(share(k) / decline); });
    factor_.set_pivot_floors(floors);
    return {attempt_.factor, nullptr, true};
  }

  VerifiedFactor<T> indefinite() {
    const SystemMatrix<T> matrix = attempt_.matrix();
    Assessment<T> found(matrix, factor_.inverse(), false);
    if (!found.is_right()) {
      const Extreme growth = growth_of(factor_, found.equilibration.scaling);
      if (growth.value <= harmless_growth) reject_singular(found, factor_);
      if (flops() > max_repair_flops) reject_unstable(growth);
      return repaired(matrix);
    }
    if (found.is_stable()) return {attempt_.factor, nullptr, true};

    const bool spoils_determinant = found.spoils_determinant(pivots_);
    const bool converges_slowly = found.error.contraction > 1.0 / 16;
    if ((spoils_determinant && flops() <= quick_repair_flops) ||
        (converges_slowly && flops() <= max_repair_flops)) {
      return repaired(matrix);
    }
    const std::shared_ptr<Correction<T>> correction = correction_for(matrix);
    correction->scaling = std::move(found.equilibration.scaling);
    correction->spoils_determinant = spoils_determinant;
    return {attempt_.factor, correction, true};
  }

  VerifiedFactor<T> repaired(const SystemMatrix<T>& matrix) {
    const std::shared_ptr<Correction<T>> correction = correction_for(matrix);
    const ExtendedFactor<T>& extended =
        correction->extended.emplace(matrix, factor_, attempt_.analysis.factor_entries);
    if (extended.failed() < factor_.n()) reject_pivot(extended.failed());

    const std::shared_ptr<Factor<T>> rounded = extended.rounded_factor();
    Assessment<T> found(matrix, extended.inverse(), false);
    if (!found.is_right() || found.spoils_determinant(rounded->pivots())) {
      if (found.is_stable()) reject_singular(found, *rounded);
      reject_unstable(growth_of(*rounded, found.equilibration.scaling));
    }
    correction->scaling = std::move(found.equilibration.scaling);
    return {rounded, correction, true};
  }

  VerifiedFactor<T> after_failed_pivot() {
    const Vertex k = attempt_.screen.failed;
    if (have_one_sign(std::span(pivots_).first(k)) || has_negligible_negatives(k)) {
      reject_if_null(k);
    } else if (pivots_[k] == 0 && flops() <= max_repair_flops) {
      return repaired(attempt_.matrix());  // After growth, rounding alone can make it zero.
    }
    reject_pivot(k);
  }

  /// For a pivot with no growth before it. One that is zero proves the matrix singular only if its
  /// column has no other entry.
  void reject_if_null(Vertex k) const {
    const Vertex unknown = factor_.order()[k];
    const double share = relative_error(std::abs(pivots_[k]), std::abs(diagonal_[k]));
    if (!(share <= std::sqrt(epsilon<T>))) return;
    if (share <= factor_.n() * null_pivot<T> && factor_.is_root(k)) {
      throw singular(has_null_pivot, unknown, attempt_.callers_order);
    }
    if (factor_.is_ldl() || diagonal_[k] <= 0) return;
    throw Breakdown(Kind::singular,
                    "the matrix is not positive definite, and may be singular: elimination fails "
                    "with a pivot that is nearly zero at column",
                    unknown, attempt_.callers_order);
  }

  [[noreturn]] void reject_pivot(Vertex k) const {
    throw Breakdown::at_pivot(factor_.is_ldl(), factor_.order()[k], attempt_.callers_order);
  }

  [[noreturn]] void reject_singular(const Assessment<T>& found, Factor<T>& factor) const {
    throw singular(found.is_well_conditioned() ? "an eigenvalue is zero to within rounding"
                                               : ill_conditioned(found.equilibration.condition),
                   smallest_pivot(factor, found.equilibration.scaling).unknown,
                   attempt_.callers_order);
  }

  [[noreturn]] void reject_unstable(Extreme growth) const {
    throw Breakdown(
        Kind::unstable,
        fmt::format("LDL' without pivoting is unstable on this matrix: the factor has a "
                    "growth of {:.0e}, too much to repair, in row",
                    growth.value),
        growth.unknown, attempt_.callers_order);
  }

  /// Of the first `count` pivots.
  [[nodiscard]] bool has_negligible_negatives(Vertex count) const {
    return std::ranges::all_of(std::views::iota(0, count), [&](Vertex k) {
      return pivots_[k] >= -RowSums::negligible * diagonal_[k];
    });
  }

  /// The pivots come first, since they settle most matrices without a pass over the factor.
  [[nodiscard]] bool is_semidefinite() const {
    return has_negligible_negatives(factor_.n()) && row_sums(factor_).is_semidefinite();
  }

  [[nodiscard]] std::shared_ptr<Correction<T>> correction_for(const SystemMatrix<T>& matrix) const {
    const Index entries = matrix.stored_entries();
    factor_.context().require_host_memory(real_product(entries, sizeof(T)), "a copy of the matrix");
    return std::make_shared<Correction<T>>(
        Correction<T>{.values = Array<T>(matrix.rows.values, matrix.rows.values + entries)});
  }

  [[nodiscard]] double flops() const { return attempt_.analysis.factor_flops; }

  const Attempt<T>& attempt_;
  SupernodalFactor<T>& factor_;
  Array<Real<T>> pivots_;
  Array<Real<T>> diagonal_;
};

}  // namespace

template <class T>
VerifiedFactor<T> verify(const Attempt<T>& attempt) {
  const Vertex n = attempt.factor->n();
  if (n == 0) return {attempt.factor, nullptr, true};
  if (attempt.screen.failed == n && !attempt.screen.is_suspect) return {attempt.factor};
  return Verifier<T>(attempt).run();
}

template <class T>
void verify_condition(SupernodalFactor<T>& factor, std::span<const Vertex> callers_order) {
  require_regular(factor, scaling_from(factor, factor.engine().diagonal()), callers_order);
}

/// With S the inverse roots of the rows' magnitudes, the rounding errors in S M S are about
/// epsilon. So epsilon |inverse(S M S)| bounds the relative error of a solve, and that of the
/// determinant.
template <class T>
void verify_update(SimplicialFactor<T>& factor, bool accepts_singular) {
  constexpr double harmless_cancellation = 1e4;
  const std::span<FactorColumn<T>> columns = factor.columns();
  const RowSums sums = row_sums(factor);
  if (accepts_singular && sums.is_semidefinite()) {
    for (FactorColumn<T>& column : columns) column.floor = 0;
    return;
  }
  Array<double> magnitudes(columns.size());
  bool is_stable = have_one_sign(factor.pivots());
  for (Index k = 0; k < std::ssize(columns); ++k) {
    const double present = sums.positive[k] + sums.negative[k];
    magnitudes[k] = std::max(columns[k].magnitude, present);
    is_stable = is_stable && magnitudes[k] <= harmless_cancellation * present;
  }
  const Weights scaling = scaling_from(factor, magnitudes);
  const double limit = (is_stable ? 1 : growth_tolerance<T>) / epsilon<T>;
  const double condition =
      is_stable ? require_regular(factor, scaling, factor.order())
                : screen_inverse_norm<T>(factor.inverse(), scaling, limit, factor.threads());
  if (!(condition <= limit)) {
    throw Breakdown(Kind::unstable,
                    "cancellation or growth would spoil the changed factor, so factor the changed "
                    "matrix instead. The smallest pivot is in row",
                    smallest_pivot(factor, scaling).unknown, factor.order());
  }
  const double decline = allowed_decline(condition, limit);
  for (Index k = 0; k < std::ssize(columns); ++k) {
    columns[k].magnitude = magnitudes[k];
    columns[k].floor = std::abs(columns[k].pivot()) / magnitudes[k] / decline;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                      \
  template VerifiedFactor<T> verify(const Attempt<T>&);                          \
  template void verify_condition(SupernodalFactor<T>&, std::span<const Vertex>); \
  template void verify_update(SimplicialFactor<T>&, bool);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
