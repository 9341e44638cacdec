#include "factor.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "checks.hpp"
#include "threads.hpp"

namespace yoke::cholmod {
namespace {

std::vector<double> diagonal_of(const cholmod_factor& l) {
  if (!is_usable(l)) return std::vector<double>(l.n, std::numeric_limits<double>::quiet_NaN());
  std::vector<double> diagonal =
      state_of(l).solver->visit([](auto& solver) { return solver.pivots(); });
  if (l.is_ll) {
    for (double& entry : diagonal) entry = std::sqrt(entry);
  }
  return diagonal;
}

void drop_arrays(cholmod_factor& l) {
  for (void** array : {&l.p, &l.i, &l.x, &l.nz, &l.super, &l.pi, &l.px, &l.s}) {
    free(std::exchange(*array, nullptr));
  }
  l.nzmax = l.nsuper = l.ssize = l.xsize = 0;
  state_of(l).is_whole = false;
  state_of(l).pattern.reset();
}

Indices allocate_indices(void*& array, const cholmod_factor& l, std::size_t count) {
  array = allocate_array(count, index_bytes(l.itype));
  return {array, l.itype};
}

void lay_out_simplicial(const Call& call, cholmod_factor& l, const CholeskySupernodes& pattern) {
  const auto& [first_columns, row_starts, rows] = pattern;
  const Indices starts = allocate_indices(l.p, l, l.n + 1);
  const Indices counts = allocate_indices(l.nz, l, l.n);
  for (Index s = 0; s + 1 < std::ssize(first_columns); ++s) {
    Index count = row_starts[s + 1] - row_starts[s];
    for (Index j = first_columns[s]; j < first_columns[s + 1]; ++j, --count) {
      counts.set(j, count);
      starts.set(j + 1, static_cast<Index>(l.nzmax += count));
    }
  }
  require_countable(call, l.nzmax);
  const Indices indices = allocate_indices(l.i, l, l.nzmax);
  const int threads = threads_for(static_cast<Index>(l.nzmax));
  for_each_task(parts_for(threads), threads, [&](Index part, int) {
    const Range supernodes = balanced_part(row_starts, parts_for(threads), part);
    for (Index s = supernodes.begin; s < supernodes.end; ++s) {
      for (Index j = first_columns[s]; j < first_columns[s + 1]; ++j) {
        const std::int32_t* row = &rows[row_starts[s] + j - first_columns[s]];
        for (Index k = starts[j], end = starts[j + 1]; k < end; ++k) indices.set(k, *row++);
      }
    }
  });
  l.x = allocate_array(l.nzmax, value_bytes(l.xtype));
}

void lay_out_supernodal(const Call& call, cholmod_factor& l, const CholeskySupernodes& pattern) {
  const auto& [first_columns, row_starts, rows] = pattern;
  l.nsuper = first_columns.size() - 1;
  l.ssize = rows.size();
  const Indices super = allocate_indices(l.super, l, l.nsuper + 1);
  const Indices pi = allocate_indices(l.pi, l, l.nsuper + 1);
  const Indices px = allocate_indices(l.px, l, l.nsuper + 1);
  for (Index s = 1; s < std::ssize(first_columns); ++s) {
    l.xsize += (first_columns[s] - first_columns[s - 1]) * (row_starts[s] - row_starts[s - 1]);
    super.set(s, first_columns[s]);
    pi.set(s, row_starts[s]);
    px.set(s, static_cast<Index>(l.xsize));
  }
  require_countable(call, l.xsize);
  const Indices indices = allocate_indices(l.s, l, l.ssize);
  for (Index k = 0; k < std::ssize(rows); ++k) indices.set(k, rows[k]);
  l.x = allocate_array(l.xsize, value_bytes(l.xtype));
}

/// Makes the arrays for a pattern, with the solver's xtype. If they cannot be made, the factor is
/// left with no values rather than with half of them.
void lay_out(const Call& call, cholmod_factor& l, const CholeskySupernodes& pattern) {
  drop_arrays(l);
  l.xtype = state_of(l).solver->xtype();
  try {
    (l.is_super ? lay_out_supernodal : lay_out_simplicial)(call, l, pattern);
  } catch (...) {
    show_nothing(l);
    throw;
  }
}

CholeskySupernodes diagonal_pattern(Index n) {
  CholeskySupernodes pattern{std::vector<Index>(n + 1), {}, std::vector<std::int32_t>(n)};
  std::iota(pattern.first_columns.begin(), pattern.first_columns.end(), 0);
  std::iota(pattern.rows.begin(), pattern.rows.end(), 0);
  pattern.row_starts = pattern.first_columns;
  return pattern;
}

template <class T>
Owned<cholmod_sparse> to_columns(const Call& call, const CholeskyFactor<T>& factor, int xtype) {
  const Index n = std::ssize(factor.column_starts) - 1;
  auto columns = spzeros(call, n, n, factor.values.size(), xtype);
  for (Index j = 0; j <= n; ++j) Indices(columns->p, call.itype()).set(j, factor.column_starts[j]);
  for (Index k = 0; k < std::ssize(factor.values); ++k) {
    Indices(columns->i, call.itype()).set(k, factor.row_indices[k]);
    Values(*columns).set(k, factor.values[k]);
  }
  return columns;
}

}  // namespace

void FactorState::set_solver(std::optional<Solver> fresh) {
  if (solver) {
    const std::shared_ptr<SharedContext> place = solver->place;
    const std::scoped_lock lock(place->mutex);
    solver.reset();
  }
  solver = std::move(fresh);
}

void Free::operator()(cholmod_factor* l) const {
  if (l->yoke_state != nullptr) {
    drop_arrays(*l);
    state_of(*l).set_solver(std::nullopt);
    delete &state_of(*l);
  }
  free(l->Perm);
  free(l);
}

Owned<cholmod_factor> factor_with_order(const Call& call, std::vector<Index> order) {
  Owned<cholmod_factor> l(static_cast<cholmod_factor*>(allocate_array(1, sizeof(cholmod_factor))));
  l->n = l->minor = order.size();
  l->is_monotonic = 1;
  l->itype = call.itype();
  l->Perm = allocate_array(l->n, index_bytes(l->itype));
  for (Index k = 0; k < std::ssize(order); ++k) Indices(l->Perm, l->itype).set(k, order[k]);
  l->yoke_state = new FactorState{.order = std::move(order)};
  return l;
}

cholmod_factor& numeric(const Call& call, cholmod_factor* factor) {
  cholmod_factor& l = checked(call, factor);
  require(l.xtype != CHOLMOD_PATTERN, "the factor has no values; call factorize first");
  return l;
}

void set_form(cholmod_factor& l, bool is_ll, bool is_super) {
  if (is_super != static_cast<bool>(l.is_super)) drop_arrays(l);
  l.is_super = is_super;
  l.is_ll = is_ll || is_super;
}

void show_nothing(cholmod_factor& l) {
  drop_arrays(l);
  l.xtype = CHOLMOD_PATTERN;
}

void show_diagonal(const Call& call, cholmod_factor& l) {
  if (l.xtype != state_of(l).solver->xtype() || l.x == nullptr || state_of(l).is_whole) {
    lay_out(call, l, diagonal_pattern(static_cast<Index>(l.n)));
  }
  const std::vector<double> diagonal = diagonal_of(l);
  const Values values(l);
  for (Index j = 0; j < std::ssize(diagonal); ++j) values.set(j, diagonal[j]);
}

/// A refactorization reuses the arrays, and writes only the values.
void show_whole(const Call& call, cholmod_factor& l) {
  if (l.minor < l.n) return show_diagonal(call, l);
  FactorState& state = state_of(l);
  const auto pattern = state.solver->visit([](auto& cholesky) { return cholesky.supernodes(); });
  if (pattern != state.pattern) lay_out(call, l, *pattern);
  state.pattern = pattern;
  state.is_whole = true;
  state.solver->visit([&]<class T>(Cholesky<T>& cholesky) {
    cholesky.export_values({static_cast<T*>(l.x), l.is_super ? l.xsize : l.nzmax},
                           l.is_super ? FactorLayout::panels : FactorLayout::columns);
  });
  if (l.is_ll) return;
  const std::vector<double> d = diagonal_of(l);
  const Indices starts(l.p, l.itype);
  const Values values(l);
  for (Index j = 0; j < std::ssize(d); ++j) values.set(starts[j], d[j]);
}

void show_values(const Call& call, cholmod_factor& l) {
  (call.common.diagonal_only ? show_diagonal : show_whole)(call, l);
}

Owned<cholmod_sparse> columns_of(const Call& call, const cholmod_factor& l) {
  auto columns =
      !is_usable(l) ? speye(call, l.n, l.n, l.xtype) : state_of(l).solver->visit([&](auto& solver) {
        return to_columns(call, solver.export_factor(), l.xtype);
      });
  const std::vector<double> diagonal = diagonal_of(l);
  for (Index j = 0; j < std::ssize(diagonal); ++j) {
    Values(*columns).set(column_of(*columns, j).begin, diagonal[j]);
  }
  return columns;
}

}  // namespace yoke::cholmod
