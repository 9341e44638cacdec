// The part of Panua PARDISO's interface that Ipopt uses. MKL's functions of the same names take
// other arguments.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <new>
#include <utility>

#include "instance.hpp"

namespace yoke::pardiso {
namespace {

constexpr int array_length = 64;  // of pt, iparm and dparm
constexpr int real_symmetric_indefinite = -2;

/// Places in iparm, counted from 0.
enum Parameter : std::uint8_t {
  overwrites_b = 5,
  refinement_steps = 6,
  perturbed_pivots = 13,
  positive_eigenvalues = 21,
  negative_eigenvalues = 22,
  single_precision = 28,
};

enum Status : std::int8_t {
  success = 0,
  inconsistent_input = -1,
  out_of_memory = -2,
  zero_pivot = -4,
  internal_error = -5,
};

/// The digits of a phase are its first and its last stage.
enum Stage : std::uint8_t { analysis = 1, factorization = 2, solution = 3 };

struct Arguments {
  void*& handle;
  int n;
  const double* a;
  const int* ia;
  const int* ja;
  int nrhs;
  int* iparm;
  bool is_verbose;
  double* b;
  double* x;
};

void require_supported(int mtype) {
  if (mtype == real_symmetric_indefinite) return;
  throw InputError(fmt::format("mtype is {}; only -2 (real symmetric) is supported", mtype));
}

void release(void*& handle, bool is_verbose) {
  const std::unique_ptr<Instance> instance(static_cast<Instance*>(std::exchange(handle, nullptr)));
  if (instance && is_verbose) fputs(instance->describe_steps().c_str(), stdout);
}

void analyze(const Arguments& call) {
  if (call.iparm[single_precision] != 0) throw InputError("only double precision is supported");
  auto fresh = std::make_unique<Instance>(call.n, call.ia, call.ja);
  release(call.handle, call.is_verbose);
  call.handle = fresh.release();
}

/// Ipopt does not notice a count of negative eigenvalues that is too low. The count is therefore
/// taken only from a verified factor; where there is none, the matrix is reported as singular.
void factor(Instance& instance, const Arguments& call) {
  const Inertia inertia = instance.factor(call.a);
  call.iparm[positive_eigenvalues] = static_cast<int>(inertia.positive);
  call.iparm[negative_eigenvalues] = static_cast<int>(inertia.negative);
  call.iparm[perturbed_pivots] = 0;
  if (call.is_verbose) fputs(instance.describe_factor().c_str(), stdout);
}

void solve(Instance& instance, const Arguments& call) {
  if (call.nrhs < 0) throw InputError("nrhs is negative");
  const bool in_place = call.iparm[overwrites_b] != 0;
  if (!in_place) std::copy_n(call.b, std::int64_t{call.n} * call.nrhs, call.x);
  instance.solve(in_place ? call.b : call.x, call.nrhs);
  call.iparm[refinement_steps] = 0;
}

void run_phase(int phase, const Arguments& call) {
  if (phase == 0 || phase == -1) return release(call.handle, call.is_verbose);
  const int first = phase / 10;
  const int last = phase % 10;
  if (first < analysis || last < first || last > solution)
    throw InputError(fmt::format("phase {} is not supported", phase));
  if (first == analysis) analyze(call);
  auto* const instance = static_cast<Instance*>(call.handle);
  if (instance == nullptr || instance->n() != call.n)
    throw InputError("no matrix of this size has been analyzed: phase 11 must come first");
  if (first <= factorization && last >= factorization) factor(*instance, call);
  if (last == solution) solve(*instance, call);
}

/// A status has no room for its cause, so that goes to stderr.
template <class Work>
Status status_of(bool is_singularity_routine, Work work) noexcept {
  const auto explain = [](Status status, const std::exception& error) {
    fprintf(stderr, "yoke: %s\n", error.what());
    return status;
  };
  try {
    work();
    return success;
  } catch (const NumericalError& error) {
    return is_singularity_routine ? zero_pivot : explain(zero_pivot, error);
  } catch (const InputError& error) {
    return explain(inconsistent_input, error);
  } catch (const MemoryError& error) {
    return explain(out_of_memory, error);
  } catch (const std::bad_alloc& error) {
    return explain(out_of_memory, error);
  } catch (const std::exception& error) {
    return explain(internal_error, error);
  }
}

}  // namespace

extern "C" {

/// Ipopt only looks for this name and the next. Without the second it warns of OMP_NUM_THREADS.
YOKE_API void pardiso_ipopt_newinterface() {}
YOKE_API void pardiso_exist_parallel() {}

YOKE_API void pardisoinit(void** pt, const int* mtype, const int* /*solver*/, int* iparm,
                          double* dparm, int* error) {
  std::fill_n(pt, array_length, nullptr);
  std::fill_n(iparm, array_length, 0);
  std::fill_n(dparm, array_length, 0);
  *error = status_of(false, [&] { require_supported(*mtype); });
}

YOKE_API void pardiso(void** pt, const int* maxfct, const int* /*mnum*/, const int* mtype,
                      const int* phase, const int* n, const double* a, const int* ia, const int* ja,
                      const int* /*perm*/, const int* nrhs, int* iparm, const int* msglvl,
                      double* b, double* x, int* error, double* /*dparm*/) {
  const bool is_verbose = *msglvl > 0;
  // Ipopt regularizes a singular matrix and tries again, but a failed solve ends its run.
  *error = status_of(!is_verbose && *phase % 10 == factorization, [&] {
    require_supported(*mtype);
    if (*maxfct != 1) throw InputError("maxfct must be 1: use a handle for each factor");
    run_phase(*phase, {pt[0], *n, a, ia, ja, *nrhs, iparm, is_verbose, b, x});
  });
}

}  // extern "C"
}  // namespace yoke::pardiso
