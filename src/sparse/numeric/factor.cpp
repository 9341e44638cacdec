#include "sparse/numeric/factor.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"

namespace yoke::sparse {

template <class T>
void Factor<T>::enter_substitution(Index entries, Index columns, const Sweeps& sweeps,
                                   const std::function<void()>& work) const {
  const Stopwatch clock;
  context_.report({"solve", 0});
  work();
  const int passes = (sweeps.forward ? 1 : 0) + (sweeps.backward ? 1 : 0);
  context_.ledger().add({.name = "substitution",
                         .device = device().id(),
                         .calls = 1,
                         .seconds = clock.seconds(),
                         .flops = real_product(2, passes, entries, columns)});
}

std::vector<Index> value_starts(const CholeskySupernodes& supernodes, FactorLayout layout) {
  const auto& [first_columns, row_starts, rows] = supernodes;
  std::vector<Index> starts(first_columns.size());
  for (Index s = 0; s + 1 < std::ssize(starts); ++s) {
    starts[s + 1] = starts[s] + column_start(first_columns[s + 1] - first_columns[s],
                                             row_starts[s + 1] - row_starts[s], layout);
  }
  return starts;
}

template <class T>
void for_each_column(Factor<T>& factor, bool ldl, const ColumnVisitor<T>& visit) {
  const std::shared_ptr<const CholeskySupernodes> supernodes = factor.supernodes();
  const auto& [first_columns, row_starts, rows] = *supernodes;
  const Index entries = value_starts(*supernodes, FactorLayout::columns).back();
  factor.context().require_host_memory(real_product(entries, sizeof(T)), "a copy of the factor");
  Array<T> values(entries);
  factor.export_values(values.data(), FactorLayout::columns, ldl);

  const T* next = values.data();
  for (Index s = 0; s + 1 < std::ssize(first_columns); ++s) {
    std::span column(rows.data() + row_starts[s], rows.data() + row_starts[s + 1]);
    for (Index j = first_columns[s]; j < first_columns[s + 1]; ++j) {
      visit(static_cast<Vertex>(j), column, next);
      next += column.size();
      column = column.subspan(1);
    }
  }
}

bool RowSums::is_semidefinite() const {
  return std::ranges::equal(negative, positive,
                            [](double minus, double plus) { return minus <= negligible * plus; });
}

template <class T>
RowSums row_sums(Factor<T>& factor) {
  const Array<Real<T>> pivots = factor.pivots();
  RowSums sums{Array<double>(factor.n(), 0), Array<double>(factor.n(), 0)};
  for_each_column<T>(factor, false, [&](Vertex j, std::span<const Vertex> rows, const T* values) {
    Array<double>& part = pivots[j] > 0 ? sums.positive : sums.negative;
    for (const Vertex row : rows) part[row] += std::norm(Wide<T>{*values++});
  });
  return sums;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                 \
  template class Factor<T>;                                                 \
  template void for_each_column(Factor<T>&, bool, const ColumnVisitor<T>&); \
  template RowSums row_sums(Factor<T>&);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
