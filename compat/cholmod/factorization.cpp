#include "factorization.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis.hpp"
#include "core/stopwatch.hpp"
#include "statistics.hpp"
#include "yoke/error.hpp"

namespace yoke::cholmod {
namespace {

/// Runs `work`, and exports the resulting factor to the fields. A `PivotError` propagates, as the
/// call's warning. Some clients check only `minor`, so a memory or device failure sets it too.
template <class Work>
void change_values(const Call& call, cholmod_factor& l, Work work) {
  try {
    work();
    l.minor = l.n;
    show_values(call, l);
  } catch (const PivotError& error) {
    l.minor = error.step();
    show_diagonal(call, l);
    throw;
  } catch (const InputError&) {
    throw;  // Nothing has changed.
  } catch (...) {
    l.minor = 0;
    show_nothing(l);
    throw;
  }
}

/// CHOLMOD applies `dbound` only to a simplicial factor: to D, or to the diagonal of an LL'.
void require_pivots_above_bound(const Call& call, cholmod_factor& l) {
  const double bound = call.common.dbound;
  if (!(bound > 0) || l.is_super) return;
  for (const double pivot : state_of(l).solver->visit([](auto& own) { return own.pivots(); })) {
    const double entry = l.is_ll ? std::sqrt(pivot) : pivot;
    if (std::abs(entry) >= bound) continue;
    l.minor = 0;
    show_nothing(l);
    throw Failure(CHOLMOD_NOT_INSTALLED,
                  fmt::format("the factor's diagonal has {:.1e}, and yoke cannot raise that to "
                              "dbound. Set dbound to 0, or add a shift with factorize_p",
                              entry));
  }
}

bool suits(const Call& call, const cholmod_factor& l, const Operand& a) {
  const std::optional<Solver>& solver = state_of(l).solver;
  return solver && solver->xtype() == a.matrix().xtype && solver->form == a.form() &&
         gpu_wish(call.common) != (l.useGPU ? GpuWish::no : GpuWish::yes);
}

void run_solver(const Call& call, const Operand& a, double shift, const cholmod_factor& l) {
  Solver& solver = *state_of(l).solver;
  Context& context = solver.place->context;
  solver.visit([&]<class T>(Cholesky<T>& cholesky) {
    const Stopwatch clock;
    const auto record = [&] {
      FactorizationRecord& latest = Session::of(call).latest;
      latest = {context.last_device(), clock.seconds()};
      latest.device.reason = solver.reason;
      fill_counters(call.common, context.ledger(), cholesky.analysis());
    };
    context.clear_ledger();
    try {
      cholesky.factor(a.view<T>(), shift);
    } catch (const PivotError&) {
      record();
      throw;
    }
    record();
  });
}

/// False if the solver's present factor is indefinite, and the form is to be LL'.
bool try_form(const cholmod_factor& l) {
  try {
    state_of(l).solver->visit([&](auto& cholesky) { cholesky.set_ldl(!l.is_ll); });
    return true;
  } catch (const PivotError&) {
    return false;
  }
}

/// CHOLMOD accepts any matrix of the right order. A solver accepts only the pattern that it
/// analyzed, and throws for any other.
void factor_in_present_form(const Call& call, const Operand& a, double shift, cholmod_factor& l) {
  change_values(call, l, [&] {
    try {
      if (suits(call, l, a) && try_form(l)) return run_solver(call, a, shift, l);
    } catch (const InputError&) {  // If the matrix is malformed, the analysis says how.
    }
    analyze_again(call, a, l);
    try {
      run_solver(call, a, shift, l);
    } catch (const InputError& error) {  // of the values, and the earlier factor is gone
      throw Failure(CHOLMOD_INVALID, error.what());
    }
  });
}

/// As in CHOLMOD, a factor that has no values and needs some becomes that of the identity.
void factor_identity(const Call& call, int xtype, cholmod_factor& l) {
  const auto identity = speye(call, l.n, l.n, xtype);
  identity->stype = -1;
  factor_in_present_form(call, Operand(call, identity.get()), 0, l);
}

void drop_values(cholmod_factor& l) {
  show_nothing(l);
  l.minor = l.n;
  state_of(l).set_solver(std::nullopt);
}

void convert(const Call& call, bool to_ll, bool to_super, cholmod_factor& l) {
  set_form(l, to_ll, to_super);
  if (!is_usable(l)) return show_diagonal(call, l);
  change_values(call, l, [&] {
    state_of(l).solver->visit([&](auto& cholesky) { cholesky.set_ldl(!l.is_ll); });
  });
}

}  // namespace

Owned<cholmod_factor> allocate_factor(const Call& call, size_t n) {
  require_countable(call, n);
  return factor_with_order(call, chosen_indices({}, -1, static_cast<Index>(n)));
}

Owned<cholmod_factor> copy_factor(const Call& call, cholmod_factor* factor) {
  const cholmod_factor& l = checked(call, factor);
  FactorState& state = state_of(l);
  auto copy = factor_with_order(call, state.order);
  copy->minor = l.minor;
  copy->ordering = l.ordering;
  copy->useGPU = l.useGPU;
  set_form(*copy, l.is_ll, l.is_super);
  state_of(*copy).entries = state.entries;
  if (!state.solver) return copy;

  state_of(*copy).set_solver(state.solver->visit([&](auto& cholesky) {
    return Solver{state.solver->place, cholesky.clone(), state.solver->form, state.solver->reason};
  }));
  copy->xtype = l.xtype;
  if (l.xtype != CHOLMOD_PATTERN) (state.is_whole ? show_whole : show_diagonal)(call, *copy);
  return copy;
}

void factorize(const Call& call, const cholmod_sparse* matrix, const double* shift,
               ColumnSet columns, cholmod_factor* factor) {
  const cholmod_common& common = call.common;
  cholmod_factor& l = checked(call, factor);
  const Operand a(call, matrix, columns);
  require(a.matrix().xtype != CHOLMOD_PATTERN, "the matrix has no values");
  require(a.matrix().nrow == l.n, "the matrix and the factor differ in their number of rows");
  require(shift == nullptr || std::isfinite(*shift), "beta is not a finite number");

  const bool was_ll = l.is_ll;
  try {
    set_form(l, common.final_ll, l.is_super);
    factor_in_present_form(call, a, shift == nullptr ? 0 : *shift, l);
  } catch (const InputError&) {
    set_form(l, was_ll, l.is_super);
    if (is_usable(l)) try_form(l);
    throw;
  }
  require_pivots_above_bound(call, l);
  if (l.is_super && !common.final_asis && !common.final_super) {
    convert(call, common.final_ll, false, l);
  }
}

void updown(const Call& call, bool update, const cholmod_sparse* matrix, cholmod_factor* factor) {
  cholmod_factor& l = checked(call, factor);
  const cholmod_sparse& c = checked(call, matrix);
  require(c.nrow == l.n, "C and the factor differ in their number of rows");
  require(c.xtype != CHOLMOD_PATTERN, "C has no values");
  require(l.xtype == CHOLMOD_PATTERN || c.xtype <= l.xtype, "C is complex, but the factor is real");
  if (l.xtype == CHOLMOD_PATTERN) factor_identity(call, c.xtype, l);
  if (!is_usable(l)) throw Failure(CHOLMOD_NOT_POSDEF, "the factor is of a failed factorization");

  // The library takes W = P' C.
  Triplets entries = triplets_like(c);
  entries.is_complex = l.xtype == CHOLMOD_COMPLEX;
  for_each_entry(c, [&](Index row, Index col, Complex value) {
    entries.add(state_of(l).order[row], col, value);
  });
  const auto w = to_sparse(call, std::move(entries), 0, true);
  set_form(l, false, false);
  change_values(call, l, [&] {
    state_of(l).solver->visit([&]<class T>(Cholesky<T>& cholesky) {
      const SparseView<T> view = Operand(call, w.get()).view<T>();
      cholesky.set_ldl(true);
      update ? cholesky.update(view) : cholesky.downdate(view);
    });
  });
  require_pivots_above_bound(call, l);
}

void change_factor(const Call& call, int to_xtype, bool to_ll, bool to_super,
                   cholmod_factor* factor) {
  cholmod_factor& l = checked(call, factor);
  check_types(to_xtype, CHOLMOD_DOUBLE);
  if (to_xtype == CHOLMOD_PATTERN) {
    if (l.xtype != CHOLMOD_PATTERN) drop_values(l);
    return set_form(l, to_ll, to_super);
  }
  require(l.is_super || !to_super,
          "a simplicial factor cannot become a supernodal one with values");
  if (l.xtype == CHOLMOD_PATTERN) factor_identity(call, to_xtype, l);
  const bool has_form = to_super == (l.is_super != 0) && (to_ll || to_super) == (l.is_ll != 0);
  if (!has_form) convert(call, to_ll, to_super, l);
  if (!state_of(l).is_whole) show_whole(call, l);
}

Owned<cholmod_sparse> factor_to_sparse(const Call& call, cholmod_factor* factor) {
  cholmod_factor& l = numeric(call, factor);
  auto columns = columns_of(call, l);
  drop_values(l);
  set_form(l, false, false);
  return columns;
}

double rcond(const Call& call, cholmod_factor* factor) {
  const cholmod_factor& l = numeric(call, factor);
  if (l.n == 0) return 1;
  if (!is_usable(l)) return 0;
  const auto magnitude = [](double pivot) { return std::abs(pivot); };
  const auto [least, greatest] = std::ranges::minmax(
      state_of(l).solver->visit([](auto& cholesky) { return cholesky.pivots(); }), {}, magnitude);
  return magnitude(least / greatest);
}

}  // namespace yoke::cholmod
