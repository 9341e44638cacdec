#include "factor.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "checks.hpp"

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
}

void lay_out_simplicial(cholmod_factor& l, cholmod_sparse& columns) {
  l.nz = allocate_array(l.n, index_bytes(l.itype));
  for (Index j = 0; j < cols_of(columns); ++j) {
    Indices(l.nz, l.itype).set(j, column_of(columns, j).size());
  }
  l.nzmax = columns.nzmax;
  std::swap(l.p, columns.p);
  std::swap(l.i, columns.i);
  std::swap(l.x, columns.x);
}

/// The runs of columns in which each has the rows of the one before, less that one's diagonal.
std::vector<Range> find_supernodes(const cholmod_sparse& columns) {
  const Indices rows(columns.i, columns.itype);
  std::vector<Range> supernodes;
  for (Index j = 0; j < cols_of(columns); ++j) {
    const Range own = column_of(columns, j);
    bool continues = j > 0 && column_of(columns, j - 1).size() == own.size() + 1;
    for (Index k = own.begin; continues && k < own.end; ++k) {
      continues = rows[k] == rows[k - own.size()];
    }
    if (!continues) supernodes.push_back({j, j});
    ++supernodes.back().end;
  }
  return supernodes;
}

void lay_out_supernodal(const Call& call, cholmod_factor& l, const cholmod_sparse& columns) {
  const std::vector<Range> supernodes = find_supernodes(columns);
  l.nsuper = supernodes.size();
  for (void** array : {&l.super, &l.pi, &l.px}) {
    *array = allocate_array(l.nsuper + 1, index_bytes(l.itype));
  }
  const Indices pi(l.pi, l.itype);
  const Indices px(l.px, l.itype);
  for (Index s = 0; s < std::ssize(supernodes); ++s) {
    const Index height = column_of(columns, supernodes[s].begin).size();
    Indices(l.super, l.itype).set(s + 1, supernodes[s].end);
    pi.set(s + 1, static_cast<Index>(l.ssize += height));
    px.set(s + 1, static_cast<Index>(l.xsize += height * supernodes[s].size()));
  }
  require_countable(call, l.xsize);
  l.s = allocate_array(l.ssize, index_bytes(l.itype));
  l.x = allocate_array(l.xsize, value_bytes(l.xtype));

  for (Index s = 0; s < std::ssize(supernodes); ++s) {
    const Range first = column_of(columns, supernodes[s].begin);
    for (Index i = 0; i < first.size(); ++i) {
      Indices(l.s, l.itype).set(pi[s] + i, Indices(columns.i, l.itype)[first.begin + i]);
    }
    for (Index j = 0, k = first.begin; j < supernodes[s].size(); ++j) {
      for (Index i = j; i < first.size(); ++i) {
        Values(l).set(px[s] + j * first.size() + i, Values(columns)[k++]);
      }
    }
  }
}

/// If the arrays cannot be made, the factor is left with no values rather than with half of them.
void lay_out(const Call& call, cholmod_factor& l, Owned<cholmod_sparse> columns) {
  drop_arrays(l);
  try {
    l.is_super ? lay_out_supernodal(call, l, *columns) : lay_out_simplicial(l, *columns);
  } catch (...) {
    show_nothing(l);
    throw;
  }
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
  const int xtype = state_of(l).solver->xtype();
  if (std::exchange(l.xtype, xtype) != xtype || l.x == nullptr || state_of(l).is_whole) {
    lay_out(call, l, speye(call, l.n, l.n, xtype));
  }
  const std::vector<double> diagonal = diagonal_of(l);
  const Values values(l);
  for (Index j = 0; j < std::ssize(diagonal); ++j) values.set(j, diagonal[j]);
}

void show_whole(const Call& call, cholmod_factor& l) {
  lay_out(call, l, columns_of(call, l));
  state_of(l).is_whole = true;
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
