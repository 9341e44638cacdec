#pragma once

// A cholmod_factor: the solver behind it, and the fields that expose it to the client.

#include <optional>
#include <variant>
#include <vector>

#include "session.hpp"
#include "storage.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::cholmod {

/// An analysis, and perhaps a factor.
struct Solver {
  std::shared_ptr<SharedContext> place;
  std::variant<Cholesky<double>, Cholesky<Complex>> cholesky;
  MatrixForm form;
  std::string reason;  ///< for its device

  [[nodiscard]] int xtype() const { return cholesky.index() == 0 ? CHOLMOD_REAL : CHOLMOD_COMPLEX; }

  /// Calls `work` with the `Cholesky`, holding its context's lock.
  template <class Work>
  auto visit(Work work) {
    const std::scoped_lock lock(place->mutex);
    return std::visit(work, cholesky);
  }
};

/// What `yoke_state` points to. `order` outlives the solver: a factor that is given a matrix of
/// another pattern or xtype is analyzed again, and its Perm stays.
struct FactorState {
  std::vector<Index> order;
  std::optional<Solver> solver;
  Index entries = 0;      ///< of L, by the analysis
  bool is_whole = false;  ///< whether the fields hold more than the diagonal
  std::shared_ptr<const CholeskySupernodes> pattern;  ///< that the fields hold, if any

  void set_solver(std::optional<Solver> fresh);
};

inline FactorState& state_of(const cholmod_factor& l) {
  return *static_cast<FactorState*>(l.yoke_state);
}

/// Whether it has values, and no pivot has failed.
inline bool is_usable(const cholmod_factor& l) {
  return l.xtype != CHOLMOD_PATTERN && l.minor == l.n;
}

/// A simplicial one, with no solver and no values.
Owned<cholmod_factor> factor_with_order(const Call& call, std::vector<Index> order);

/// Also checks that it has values.
cholmod_factor& numeric(const Call& call, cholmod_factor* factor);

/// Gives the fields the form that they are to have next. A supernodal factor is always LL'.
void set_form(cholmod_factor& l, bool is_ll, bool is_super);

// These set the factor's public fields. An unusable factor has a diagonal of NaN.
void show_nothing(cholmod_factor& l);
void show_diagonal(const Call& call, cholmod_factor& l);
void show_whole(const Call& call, cholmod_factor& l);

/// One of those two, as the common's `diagonal_only` says.
void show_values(const Call& call, cholmod_factor& l);

/// L, with D on its diagonal for LDL'.
Owned<cholmod_sparse> columns_of(const Call& call, const cholmod_factor& l);

}  // namespace yoke::cholmod
