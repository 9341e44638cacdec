#include <algorithm>
#include <bit>

#include "core/stopwatch.hpp"
#include "sparse/numeric/system/pivot_plan.hpp"
#include "sparse/ordering/matching.hpp"

namespace yoke::sparse {
namespace {

/// A diagonal entry counts as 16 times its size, since any other pivot adds fill.
constexpr int diagonal_preference = 4;

constexpr int exponent_bias = std::numeric_limits<double>::max_exponent - 1;
constexpr int fraction_bits = std::numeric_limits<double>::digits - 1;

/// `ilogb` of a positive number, without the call.
int exponent_of(double size) {
  const auto biased = static_cast<int>(std::bit_cast<Index>(size) >> fraction_bits);
  return biased > 0 ? biased - exponent_bias : std::ilogb(size);
}

template <class T>
ordering::Magnitudes magnitudes_of(const SystemMatrix<T>& matrix) {
  const SystemMatrix<T> columns = matrix.adjoint();
  ordering::Magnitudes found{{.rows = matrix.n()}};
  found.pattern.starts = columns.template reduce_rows<Index>(
      [](Index count, Vertex, Vertex, Wide<T> value) { return count + (value != 0.0 ? 1 : 0); });
  found.pattern.starts.push_back(0);
  sizes_to_starts(found.pattern.starts, matrix.threads);
  found.pattern.indices.resize(found.pattern.entries());
  found.exponents.resize(found.pattern.entries());
  columns.for_each_part([&](Range cols, Index) {
    Index entry = found.pattern.starts[cols.begin];
    for (auto col = static_cast<Vertex>(cols.begin); col < cols.end; ++col) {
      columns.rows.for_each_in(col, [&](Vertex row, Wide<T> value) {
        if (value == 0.0) return;
        const double size = std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
        found.pattern.indices[entry] = row;
        found.exponents[entry++] = exponent_of(size) + (row == col ? diagonal_preference : 0);
      });
    }
  });
  return found;
}

/// Any amount can move from the rows to the columns. A symmetric matrix takes the mean of the two.
/// The entries that were matched end up between 1/4 and 8.
void center(ordering::Matching& matching, bool is_symmetric) {
  std::vector<Index>& rows = matching.row_exponents;
  std::vector<Index>& cols = matching.col_exponents;
  const auto [min_row, max_row] = std::ranges::minmax(rows);
  const auto [min_col, max_col] = std::ranges::minmax(cols);
  const Index moved = (min_row + max_row - min_col - max_col) / 4;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (is_symmetric) {
      rows[k] = cols[k] = ((rows[k] + cols[k]) >> 1) + diagonal_preference / 4;
    } else {
      rows[k] += diagonal_preference / 4 - moved;
      cols[k] += diagonal_preference / 4 + moved;
    }
  }
}

/// Empty if a power would leave too little of T's range for the vectors.
template <class T>
Weights powers_of_two(const std::vector<Index>& exponents) {
  constexpr Index limit = std::numeric_limits<Real<T>>::max_exponent / 2 - 4;
  if (std::ranges::any_of(exponents, [](Index exponent) { return std::abs(exponent) > limit; }))
    return {};
  Weights powers(exponents.size());
  std::ranges::transform(exponents, powers.begin(), [](Index exponent) {
    return std::bit_cast<double>((exponent + exponent_bias) << fraction_bits);
  });
  return powers;
}

}  // namespace

template <class T>
Matched match_pivots(ContextState& context, const SystemMatrix<T>& matrix, bool is_symmetric) {
  const Stopwatch clock;
  context.require_host_memory(real_product(16, matrix.stored_entries()), "the matching");
  ordering::Matching matching =
      ordering::match_maximum_product(magnitudes_of(matrix), [&] { context.report({"match", 0}); });
  center(matching, is_symmetric);
  Matched found{powers_of_two<T>(matching.row_exponents),
                powers_of_two<T>(matching.col_exponents),
                {},
                std::move(matching.unmatched_rows)};

  // The duals of a long chain grow exponentially, and those of an incomplete matching mean nothing.
  if (found.row_scaling.empty() || found.col_scaling.empty() || !found.unmatched_rows.empty()) {
    found.row_scaling = found.col_scaling = Weights(matrix.n(), 1);
    balance(matrix, found.row_scaling, is_symmetric ? found.row_scaling : found.col_scaling);
    if (is_symmetric) found.col_scaling = found.row_scaling;
  }
  if (is_symmetric) {
    Weights diagonal(matrix.n());
    std::ranges::transform(
        matrix.diagonal(), found.row_scaling, diagonal.begin(),
        [](Wide<T> entry, double weight) { return scalar::abs(entry) * weight * weight; });
    found.plan.partners = ordering::pair_along_cycles(matching.row_of, diagonal);
  } else {
    found.plan.row_of = std::move(matching.row_of);
  }
  context.ledger().add(
      {.name = "matching", .device = "cpu", .calls = 1, .seconds = clock.seconds()});
  return found;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) \
  template Matched match_pivots(ContextState&, const SystemMatrix<T>&, bool);
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
