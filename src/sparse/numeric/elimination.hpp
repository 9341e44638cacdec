#pragma once

// The kinds of factorization that share one plan, one pair of schedules and one solve.
//
// Each is P M P' = C S V', where S is a diagonal of signs. V is C for a Hermitian matrix, and the
// conjugate of C for a complex symmetric one. For LU it is a second set of panels, of the same
// shape: the factor then has two sides.
//
// Without pivoting, C is triangular, and C(j, j) is the root of the magnitude of pivot j. With it,
// C is block triangular by strips, and a panel holds the inverse of each diagonal block. So the
// pivots that are chosen within a strip change nothing outside it.

#include <cstdint>

namespace yoke::sparse {

enum class Elimination : std::uint8_t {
  cholesky,
  ldl,  ///< without pivoting
  hermitian,
  complex_symmetric,
  lu,
};

constexpr bool is_pivoted(Elimination elimination) {
  return elimination != Elimination::cholesky && elimination != Elimination::ldl;
}

/// Otherwise S is the identity.
constexpr bool has_signs(Elimination elimination) {
  return elimination == Elimination::ldl || elimination == Elimination::hermitian;
}

/// Whether a product or a mirrored entry takes a conjugate.
constexpr bool conjugates(Elimination elimination) {
  return elimination != Elimination::complex_symmetric;
}

constexpr int sides_of(Elimination elimination) {
  return elimination == Elimination::lu ? 2 : 1;
}

}  // namespace yoke::sparse
