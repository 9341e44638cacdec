// The C functions. This file is compiled once for each prefix (cholmod_ and cholmod_l_), and the
// rest only once.

#include <type_traits>
#include <utility>

#include "analysis.hpp"
#include "arithmetic.hpp"
#include "checks.hpp"
#include "conversions.hpp"
#include "factorization.hpp"
#include "printing.hpp"
#include "reading.hpp"
#include "solves.hpp"
#include "statistics.hpp"
#include "writing.hpp"

#ifdef YOKE_CHOLMOD_LONG
#define YOKE_CHOLMOD(name) yoke_cholmod_l_##name
using Int = std::int64_t;
#else
#define YOKE_CHOLMOD(name) yoke_cholmod_##name
using Int = std::int32_t;
#endif

namespace yoke::cholmod {
namespace {

constexpr int itype = sizeof(Int) == sizeof(std::int64_t) ? CHOLMOD_LONG : CHOLMOD_INT;

struct Entrance {
  Entrance(cholmod_common* settings, const char* name = __builtin_FUNCTION())
      : common(settings), function(name + std::string_view("yoke_").size()) {}

  cholmod_common* common;
  const char* function;
  bool resets_status = true;
};

/// For functions that a client calls after a failure and before it reads the status.
Entrance quietly(Entrance entrance) {
  entrance.resets_status = false;
  return entrance;
}

/// Runs `work`, and returns whether it ended with no more than a warning. The client's handler runs
/// when no C++ object is left, so it may leave by `longjmp` or by an exception of its own.
template <class Work>
bool guarded(Entrance entrance, Work work) {
  if (entrance.common == nullptr) return false;
  const Call call{*entrance.common, entrance.function};
  Outcome outcome;
  try {
    require(call.itype() == itype,
            "the common was not started in this spelling: do not mix cholmod_ and cholmod_l_");
    if (entrance.resets_status) call.common.status = CHOLMOD_OK;
    work(call);
    return true;
  } catch (...) {
    outcome = Outcome::of_current_exception();
  }
  outcome.report(call);
  return outcome.status > CHOLMOD_OK;
}

/// Calls `function`, and returns what C expects: whether it succeeded, or else its number or -1, or
/// its object or null.
template <class Function, class... Arguments>
auto enter(Entrance entrance, Function function, Arguments... arguments) {
  using Result = std::invoke_result_t<Function, const Call&, Arguments...>;
  if constexpr (std::is_void_v<Result>) {
    return static_cast<int>(
        guarded(entrance, [&](const Call& call) { function(call, arguments...); }));
  } else if constexpr (std::is_arithmetic_v<Result>) {
    Result number = -1;
    guarded(entrance, [&](const Call& call) { number = function(call, arguments...); });
    return number;
  } else {
    typename Result::pointer object = nullptr;
    guarded(entrance, [&](const Call& call) { object = function(call, arguments...).release(); });
    return object;
  }
}

template <class Object>
void release(const Call& /*call*/, Object** object) {
  if (object != nullptr) Owned<Object>(std::exchange(*object, nullptr)).reset();
}

}  // namespace
}  // namespace yoke::cholmod

using namespace yoke::cholmod;  // NOLINT(google-build-using-namespace)

// The header fixes these signatures.
// NOLINTBEGIN(readability-non-const-parameter)

int YOKE_CHOLMOD(start)(cholmod_common* common) {
  if (common == nullptr) return 0;
  *common = {};
  common->itype = itype;
  return enter(common, set_defaults);
}

int YOKE_CHOLMOD(defaults)(cholmod_common* common) {
  return enter(common, set_defaults);
}

int YOKE_CHOLMOD(finish)(cholmod_common* common) {
  return enter(quietly(common), finish);
}

int YOKE_CHOLMOD(gpu_stats)(cholmod_common* common) {
  return enter(quietly(common), gpu_stats);
}

int YOKE_CHOLMOD(allocate_work)(size_t /*nrow*/, size_t /*iworksize*/, size_t /*xworksize*/,
                                cholmod_common* common) {
  return enter(common, [](const Call&) {});
}

int YOKE_CHOLMOD(free_work)(cholmod_common* common) {
  return enter(quietly(common), [](const Call&) {});
}

cholmod_factor* YOKE_CHOLMOD(analyze)(cholmod_sparse* a, cholmod_common* common) {
  return enter(common, analyze, a, Indices(), ColumnSet());
}

cholmod_factor* YOKE_CHOLMOD(analyze_p)(cholmod_sparse* a, Int* perm, Int* fset, size_t fsize,
                                        cholmod_common* common) {
  return enter(common, analyze, a, perm, ColumnSet{fset, fsize});
}

int YOKE_CHOLMOD(amd)(cholmod_sparse* a, Int* fset, size_t fsize, Int* perm,
                      cholmod_common* common) {
  return enter(common, amd, a, ColumnSet{fset, fsize}, perm);
}

int YOKE_CHOLMOD(factorize)(cholmod_sparse* a, cholmod_factor* l, cholmod_common* common) {
  return enter(common, factorize, a, nullptr, ColumnSet(), l);
}

int YOKE_CHOLMOD(factorize_p)(cholmod_sparse* a, double beta[2], Int* fset, size_t fsize,
                              cholmod_factor* l, cholmod_common* common) {
  return enter(common, factorize, a, beta, ColumnSet{fset, fsize}, l);
}

int YOKE_CHOLMOD(updown)(int update, cholmod_sparse* c, cholmod_factor* l, cholmod_common* common) {
  return enter(common, updown, update, c, l);
}

double YOKE_CHOLMOD(rcond)(cholmod_factor* l, cholmod_common* common) {
  return enter(common, rcond, l);
}

cholmod_dense* YOKE_CHOLMOD(solve)(int system, cholmod_factor* l, cholmod_dense* b,
                                   cholmod_common* common) {
  return enter(common, solve, system, l, b);
}

int YOKE_CHOLMOD(solve2)(int system, cholmod_factor* l, cholmod_dense* b, cholmod_sparse* bset,
                         cholmod_dense** x, cholmod_sparse** xset, cholmod_dense** /*y*/,
                         cholmod_dense** /*e*/, cholmod_common* common) {
  return enter(common, solve2, system, l, b, bset, x, xset);
}

cholmod_sparse* YOKE_CHOLMOD(spsolve)(int system, cholmod_factor* l, cholmod_sparse* b,
                                      cholmod_common* common) {
  return enter(common, spsolve, system, l, b);
}

cholmod_factor* YOKE_CHOLMOD(allocate_factor)(size_t n, cholmod_common* common) {
  return enter(common, allocate_factor, n);
}

cholmod_factor* YOKE_CHOLMOD(copy_factor)(cholmod_factor* l, cholmod_common* common) {
  return enter(common, copy_factor, l);
}

int YOKE_CHOLMOD(change_factor)(int to_xtype, int to_ll, int to_super, int /*to_packed*/,
                                int /*to_monotonic*/, cholmod_factor* l, cholmod_common* common) {
  return enter(common, change_factor, to_xtype, to_ll, to_super, l);
}

cholmod_sparse* YOKE_CHOLMOD(factor_to_sparse)(cholmod_factor* l, cholmod_common* common) {
  return enter(common, factor_to_sparse, l);
}

int YOKE_CHOLMOD(free_factor)(cholmod_factor** l, cholmod_common* common) {
  return enter(quietly(common), release<cholmod_factor>, l);
}

cholmod_sparse* YOKE_CHOLMOD(allocate_sparse)(size_t nrow, size_t ncol, size_t nzmax, int sorted,
                                              int packed, int stype, int xtype,
                                              cholmod_common* common) {
  return enter(common, allocate_sparse, nrow, ncol, nzmax, sorted, packed, stype, xtype);
}

int YOKE_CHOLMOD(reallocate_sparse)(size_t nzmax, cholmod_sparse* a, cholmod_common* common) {
  return enter(common, reallocate_sparse, nzmax, a);
}

cholmod_sparse* YOKE_CHOLMOD(spzeros)(size_t nrow, size_t ncol, size_t nzmax, int xtype,
                                      cholmod_common* common) {
  return enter(common, spzeros, nrow, ncol, nzmax, xtype);
}

cholmod_sparse* YOKE_CHOLMOD(speye)(size_t nrow, size_t ncol, int xtype, cholmod_common* common) {
  return enter(common, speye, nrow, ncol, xtype);
}

cholmod_sparse* YOKE_CHOLMOD(copy_sparse)(cholmod_sparse* a, cholmod_common* common) {
  return enter(common, copy_sparse, a);
}

cholmod_sparse* YOKE_CHOLMOD(copy)(cholmod_sparse* a, int stype, int mode, cholmod_common* common) {
  return enter(common, copy, a, stype, mode);
}

cholmod_sparse* YOKE_CHOLMOD(transpose)(cholmod_sparse* a, int mode, cholmod_common* common) {
  return enter(common, transposed, a, mode);
}

cholmod_sparse* YOKE_CHOLMOD(submatrix)(cholmod_sparse* a, Int* rset, int64_t rsize, Int* cset,
                                        int64_t csize, int mode, int /*sorted*/,
                                        cholmod_common* common) {
  return enter(common, submatrix, a, rset, rsize, cset, csize, mode);
}

int64_t YOKE_CHOLMOD(nnz)(cholmod_sparse* a, cholmod_common* common) {
  return enter(common, nnz, a);
}

int YOKE_CHOLMOD(free_sparse)(cholmod_sparse** a, cholmod_common* common) {
  return enter(quietly(common), release<cholmod_sparse>, a);
}

cholmod_dense* YOKE_CHOLMOD(allocate_dense)(size_t nrow, size_t ncol, size_t d, int xtype,
                                            cholmod_common* common) {
  return enter(common, allocate_dense, nrow, ncol, d, xtype);
}

cholmod_dense* YOKE_CHOLMOD(zeros)(size_t nrow, size_t ncol, int xtype, cholmod_common* common) {
  return enter(common, zeros, nrow, ncol, xtype);
}

cholmod_dense* YOKE_CHOLMOD(ones)(size_t nrow, size_t ncol, int xtype, cholmod_common* common) {
  return enter(common, ones, nrow, ncol, xtype);
}

cholmod_dense* YOKE_CHOLMOD(eye)(size_t nrow, size_t ncol, int xtype, cholmod_common* common) {
  return enter(common, eye, nrow, ncol, xtype);
}

cholmod_dense* YOKE_CHOLMOD(copy_dense)(cholmod_dense* x, cholmod_common* common) {
  return enter(common, copy_dense, x);
}

int YOKE_CHOLMOD(copy_dense2)(cholmod_dense* from, cholmod_dense* to, cholmod_common* common) {
  return enter(common, copy_dense2, from, to);
}

cholmod_dense* YOKE_CHOLMOD(sparse_to_dense)(cholmod_sparse* a, cholmod_common* common) {
  return enter(common, sparse_to_dense, a);
}

cholmod_sparse* YOKE_CHOLMOD(dense_to_sparse)(cholmod_dense* x, int mode, cholmod_common* common) {
  return enter(common, dense_to_sparse, x, mode);
}

int YOKE_CHOLMOD(free_dense)(cholmod_dense** x, cholmod_common* common) {
  return enter(quietly(common), release<cholmod_dense>, x);
}

cholmod_triplet* YOKE_CHOLMOD(allocate_triplet)(size_t nrow, size_t ncol, size_t nzmax, int stype,
                                                int xtype, cholmod_common* common) {
  return enter(common, allocate_triplet, nrow, ncol, nzmax, stype, xtype);
}

int YOKE_CHOLMOD(reallocate_triplet)(size_t nzmax, cholmod_triplet* t, cholmod_common* common) {
  return enter(common, reallocate_triplet, nzmax, t);
}

cholmod_triplet* YOKE_CHOLMOD(copy_triplet)(cholmod_triplet* t, cholmod_common* common) {
  return enter(common, copy_triplet, t);
}

cholmod_sparse* YOKE_CHOLMOD(triplet_to_sparse)(cholmod_triplet* t, size_t nzmax,
                                                cholmod_common* common) {
  return enter(common, triplet_to_sparse, t, nzmax);
}

cholmod_triplet* YOKE_CHOLMOD(sparse_to_triplet)(cholmod_sparse* a, cholmod_common* common) {
  return enter(common, sparse_to_triplet, a);
}

int YOKE_CHOLMOD(free_triplet)(cholmod_triplet** t, cholmod_common* common) {
  return enter(quietly(common), release<cholmod_triplet>, t);
}

int YOKE_CHOLMOD(sdmult)(cholmod_sparse* a, int transpose, double alpha[2], double beta[2],
                         cholmod_dense* x, cholmod_dense* y, cholmod_common* common) {
  return enter(common, sdmult, a, transpose, alpha, beta, x, y);
}

double YOKE_CHOLMOD(norm_sparse)(cholmod_sparse* a, int norm, cholmod_common* common) {
  return enter(common, norm_sparse, a, norm);
}

double YOKE_CHOLMOD(norm_dense)(cholmod_dense* x, int norm, cholmod_common* common) {
  return enter(common, norm_dense, x, norm);
}

cholmod_sparse* YOKE_CHOLMOD(read_sparse)(FILE* file, cholmod_common* common) {
  return enter(common, read_sparse, file);
}

cholmod_triplet* YOKE_CHOLMOD(read_triplet)(FILE* file, cholmod_common* common) {
  return enter(common, read_triplet, file);
}

cholmod_dense* YOKE_CHOLMOD(read_dense)(FILE* file, cholmod_common* common) {
  return enter(common, read_dense, file);
}

int YOKE_CHOLMOD(write_sparse)(FILE* file, cholmod_sparse* a, cholmod_sparse* zeros,
                               const char* comments, cholmod_common* common) {
  return enter(common, write_sparse, file, a, zeros, comments);
}

int YOKE_CHOLMOD(write_dense)(FILE* file, cholmod_dense* x, const char* comments,
                              cholmod_common* common) {
  return enter(common, write_dense, file, x, comments);
}

int YOKE_CHOLMOD(check_common)(cholmod_common* common) {
  return enter(quietly(common), [](const Call& call) { check_common(call, call.common.status); });
}

int YOKE_CHOLMOD(check_sparse)(cholmod_sparse* a, cholmod_common* common) {
  return enter(common, check_sparse, a);
}

int YOKE_CHOLMOD(check_dense)(cholmod_dense* x, cholmod_common* common) {
  return enter(common, check_dense, x);
}

int YOKE_CHOLMOD(check_triplet)(cholmod_triplet* t, cholmod_common* common) {
  return enter(common, check_triplet, t);
}

int YOKE_CHOLMOD(check_factor)(cholmod_factor* l, cholmod_common* common) {
  return enter(common, check_factor, l);
}

int YOKE_CHOLMOD(check_perm)(Int* perm, size_t length, size_t n, cholmod_common* common) {
  return enter(common, check_perm, Indices(perm, itype), length, n);
}

int YOKE_CHOLMOD(print_common)(const char* name, cholmod_common* common) {
  return enter(quietly(common), print_common, name);
}

int YOKE_CHOLMOD(print_sparse)(cholmod_sparse* a, const char* name, cholmod_common* common) {
  return enter(common, print_sparse, a, name);
}

int YOKE_CHOLMOD(print_dense)(cholmod_dense* x, const char* name, cholmod_common* common) {
  return enter(common, print_dense, x, name);
}

int YOKE_CHOLMOD(print_triplet)(cholmod_triplet* t, const char* name, cholmod_common* common) {
  return enter(common, print_triplet, t, name);
}

int YOKE_CHOLMOD(print_factor)(cholmod_factor* l, const char* name, cholmod_common* common) {
  return enter(common, print_factor, l, name);
}

// NOLINTEND(readability-non-const-parameter)
