#include "analysis.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "yoke/error.hpp"

namespace yoke::cholmod {
namespace {

/// yoke's ordering for each of CHOLMOD's, by its number. COLAMD orders A A', as AMD does here.
constexpr std::array orderings{Ordering::natural, Ordering::given, Ordering::amd,
                               Ordering::metis,   Ordering::nd,    Ordering::amd};

/// Where CHOLMOD would try several methods, the client's own permutation is taken if it is among
/// them, and otherwise yoke chooses.
Ordering chosen_ordering(const Call& call, bool has_permutation) {
  check_common(call, CHOLMOD_OK);
  const int count = std::min(call.common.nmethods, CHOLMOD_MAXMETHODS);
  if (count <= 0) return has_permutation ? Ordering::given : Ordering::automatic;
  std::optional<Ordering> chosen;
  for (const auto& method : std::span(call.common.method, count)) {
    const Ordering ordering = orderings[method.ordering];
    if (ordering == Ordering::given && has_permutation) return ordering;
    if (ordering == Ordering::given) continue;
    chosen = chosen.value_or(ordering) == ordering ? ordering : Ordering::automatic;
  }
  require(chosen.has_value(), "the only method is CHOLMOD_GIVEN, but no permutation is given");
  return *chosen;
}

int ordering_code(Ordering used, bool postorder) {
  if (used == Ordering::natural && postorder) return CHOLMOD_POSTORDERED;
  return static_cast<int>(std::ranges::find(orderings, used) - orderings.begin());
}

Solver solver_in(const std::shared_ptr<SharedContext>& place, const Operand& a,
                 CholeskyOptions options) {
  options.form = a.form();
  options.accept_singular = true;  // as CHOLMOD does: an optimizer's last steps need it
  const std::scoped_lock lock(place->mutex);
  const auto analyzed = [&]<class T>(const SparseView<T>& view) {
    Cholesky<T> cholesky(place->context, view, options);
    return Solver{place, std::move(cholesky), a.form(), place->context.last_device().reason};
  };
  return a.matrix().xtype == CHOLMOD_COMPLEX ? analyzed(a.view<Complex>())
                                             : analyzed(a.view<double>());
}

CholeskyAnalysis analysis_of(Solver& solver) {
  return solver.visit([](const auto& cholesky) { return cholesky.analysis(); });
}

std::vector<Index> order_of(Solver& solver) {
  return solver.visit([](const auto& cholesky) { return cholesky.permutation(); });
}

bool is_on_gpu(Solver& solver) {
  return analysis_of(solver).device_bytes > 0;
}

/// As in CHOLMOD, it is not an error if a requested GPU is unavailable. The memory limit applies
/// only to the GPU, so work on the CPU uses a context without one.
Solver placed_solver(const Call& call, const Operand& a, const CholeskyOptions& options) {
  Session& session = Session::of(call);
  const GpuWish wish = gpu_wish(call.common);
  std::string problem = wish == GpuWish::yes ? session.gpu_problem() : "";
  if (wish != GpuWish::no && problem.empty()) {
    const std::size_t limit = gpu_memory_limit(call.common);
    try {
      Solver solver = solver_in(session.context(wish, limit), a, options);
      session.await_gpu();
      if (limit == 0 || is_on_gpu(solver)) return solver;
      problem = solver.reason;
    } catch (const ResourceError& error) {
      if (wish == GpuWish::unstated && limit == 0) throw;
      problem = error.what();
    }
  }
  Solver solver = solver_in(session.context(GpuWish::no, 0), a, options);
  solver.reason = wish == GpuWish::no ? "useGPU or CHOLMOD_USE_GPU is 0" : problem;
  if (wish == GpuWish::yes) {
    call.common.useGPU = 0;
    call.warn("a GPU was asked for, but the work runs on the CPU: " + problem);
  }
  return solver;
}

void attach(Solver solver, cholmod_factor& l) {
  l.useGPU = is_on_gpu(solver);
  state_of(l).entries = analysis_of(solver).factor_entries;
  state_of(l).set_solver(std::move(solver));
}

void record_size(cholmod_common& common, const CholeskyAnalysis& analysis) {
  common.fl = analysis.factor_flops;
  common.lnz = static_cast<double>(analysis.factor_entries);
  for (auto& method : common.method) {
    const auto code = static_cast<std::size_t>(method.ordering);
    const bool was_used = code < orderings.size() && orderings[code] == analysis.ordering;
    method.fl = was_used ? common.fl : -1;
    method.lnz = was_used ? common.lnz : -1;
  }
}

bool is_supernodal(const cholmod_common& common) {
  if (common.supernodal != CHOLMOD_AUTO) return common.supernodal > CHOLMOD_AUTO;
  return common.lnz > 0 && common.fl >= common.supernodal_switch * common.lnz;
}

}  // namespace

Owned<cholmod_factor> analyze(const Call& call, const cholmod_sparse* matrix, Indices permutation,
                              ColumnSet columns) {
  cholmod_common& common = call.common;
  const Operand a(call, matrix, columns);
  const Index n = rows_of(a.matrix());
  const Ordering ordering = chosen_ordering(call, static_cast<bool>(permutation));
  const std::vector<Index> given =
      chosen_indices(permutation, ordering == Ordering::given ? n : 0, n);
  Solver solver = placed_solver(call, a,
                                {.ordering = ordering,
                                 .permutation = given,
                                 .ldl = common.supernodal <= CHOLMOD_SIMPLICIAL && !common.final_ll,
                                 .postorder = common.postorder != 0});

  const CholeskyAnalysis analysis = analysis_of(solver);
  record_size(common, analysis);
  auto l = factor_with_order(call, order_of(solver));
  l->ordering = ordering_code(analysis.ordering, common.postorder != 0);
  set_form(*l, false, is_supernodal(common));
  attach(std::move(solver), *l);
  return l;
}

void analyze_again(const Call& call, const Operand& a, cholmod_factor& l) {
  const CholeskyOptions options{.ordering = Ordering::given,
                                .permutation = state_of(l).order,
                                .ldl = !l.is_ll,
                                .postorder = false};
  attach(placed_solver(call, a, options), l);
}

void amd(const Call& call, const cholmod_sparse* matrix, ColumnSet columns, Indices permutation) {
  require(static_cast<bool>(permutation), "the permutation is NULL");
  const std::shared_ptr<SharedContext> host = Session::of(call).context(GpuWish::no, 0);
  std::vector<Index> order;
  if (described(call, matrix).stype == 0) {  // only an analysis forms the pattern of A A'
    Solver solver = solver_in(host, Operand(call, matrix, columns), {.ordering = Ordering::amd});
    order = order_of(solver);
  } else {
    const auto triangle = copy(call, matrix, matrix->stype, 0);
    const SparseView<double> a = Operand(call, triangle.get()).view<double>();
    const std::scoped_lock lock(host->mutex);
    order = fill_reducing_order(host->context, {a.rows, a.column_starts, a.row_indices},
                                {.method = Ordering::amd});
  }
  for (Index k = 0; k < std::ssize(order); ++k) permutation.set(k, order[k]);
}

}  // namespace yoke::cholmod
