#pragma once

// Factoring and substitution in place, on a matrix of any scalar that is in one device's memory.

#include <optional>
#include <span>
#include <vector>

#include "dense/factorization.hpp"
#include "dense/verification.hpp"
#include "yoke/lu_options.hpp"
#include "yoke/solution.hpp"

namespace yoke::lu {

/// The interchanges as one permutation: row i of P B is row origins[i] of B. Throws `InputError`.
std::vector<double> origins_of(std::span<const Index> pivots, Index n);

/// Throws `InputError` for a value out of range.
void require_valid(const LuOptions& options);

/// The work of a factorization, for the choice of a device.
template <class T>
device::Workload factor_workload(Index n);

/// Doubles take the schedule that Linpack does. The other scalars take a blocked right-looking one
/// with the same panels, but without look-ahead.
template <class T>
class Factorizer {
 public:
  /// Takes all the memory that it needs.
  Factorizer(ContextState& context, device::Device& device, Index n, const Tuning& tuning);

  static double workspace_bytes(Index n, const Tuning& tuning);

  /// For a call that allocates `other_bytes` besides. The CPU has no tensor cores, so it never
  /// emulates.
  static Tuning tuning_for(ContextState& context, device::Device& device, Index n,
                           const LuOptions& options, double other_bytes);

  /// The order in which a matrix needs no transposition.
  static constexpr Layout layout =
      std::is_same_v<T, double> ? Layout::row_major : Layout::column_major;

  /// Queues P A = L U on the high queue.
  void factor(MatrixView<T> a, device::StepLog& steps);

  /// Waits for that queue.
  std::vector<Index> pivots();

 private:
  void factor_by_columns(MatrixView<T> a, device::StepLog& steps);

  ContextState& context_;
  device::Device& device_;
  Index n_;
  comm::Grid grid_;
  std::optional<Factorization<double>> schedule_;  ///< for doubles
  std::optional<device::Buffer<int>> pivots_;      ///< for the others
};

/// The factors of P R A = L U, for a diagonal R, with all arrays in the device's memory.
template <class T>
struct Factors {
  ConstView<T> triangles;
  const double* origins;            ///< of P for a plain solve, and of P' for any other
  const double* weights = nullptr;  ///< R, or null for the identity

  /// Queues X = inverse(op(A)) B on the high queue. B is only read if R is the identity and `op` is
  /// plain; otherwise it is scratch.
  void solve(device::Device& device, device::StepLog& steps, Operator op, MatrixView<T> b,
             MatrixView<T> x) const;
};

/// The origins of P'.
std::vector<double> inverse_of(std::span<const double> origins);

}  // namespace yoke::lu
