#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace yoke::hpl {

/// The unit roundoff in the scaled residual: 2^-53, half of DBL_EPSILON.
inline constexpr double unit_roundoff = 0x1p-53;

/// Which rules a run follows.
enum class Benchmark : std::uint8_t {
  hpl,  ///< TOP500's: all in FP64
  mxp   ///< HPL-MxP's: LU in low precision, refined in FP64, of another matrix
};

/// How a run computes.
struct Mode {
  Benchmark benchmark = Benchmark::hpl;
  int moduli = 0;  ///< with which HPL's update is emulated; 0 for native FP64

  [[nodiscard]] bool is_mxp() const { return benchmark == Benchmark::mxp; }
  friend bool operator==(const Mode&, const Mode&) = default;
};

/// The largest scaled residual that either benchmark's rules accept.
inline constexpr double official_threshold = 16;

/// The operations that Linpack rules credit a run with: 2/3 N^3 + 3/2 N^2.
constexpr double credited_flops(std::int64_t n) {
  const auto order = static_cast<double>(n);
  return (2.0 / 3.0 * order + 1.5) * order * order;
}

/// The comparison of a solution with a freshly generated [A | b].
struct Verification {
  double residual_norm = 0;  ///< ||Ax - b||_oo
  double a_norm = 0;         ///< ||A||_oo
  double a_one_norm = 0;
  double x_one_norm = 0;
  double b_norm = 0;           ///< ||b||_oo
  double scaled_residual = 0;  ///< ||Ax - b|| / (eps (||A|| ||x|| + ||b||) N)
  bool passed = false;         ///< strictly below the threshold; never for a NaN
};

/// What a run of HPL-MxP measures besides.
struct MxpPhases {
  std::string precision;  ///< the lowest in the factorization
  double lu_seconds = 0;
  double lu_gflops = 0;
  int iterations = 0;  ///< of GMRES
};

/// What a run that was asked to emulate did.
struct Emulated {
  int moduli = 0;
  double share = 0;  ///< of the flops, over all ranks
};

/// What one run measured.
struct RunResult {
  double seconds = 0;  ///< factorization, and back substitution or refinement
  double gflops = 0;
  double x_norm = 0;             ///< ||x||_oo
  double overflow_bytes = 0;     ///< of the matrix in the host's memory, on this rank
  double cpu_share = 0;          ///< of a GPU's update
  std::optional<double> joules;  ///< of all devices that took part, in those `seconds`
  std::chrono::system_clock::time_point started;
  std::chrono::system_clock::time_point ended;
  std::optional<Verification> verification;  ///< absent when checking is off
  std::optional<MxpPhases> mxp;
  std::optional<Emulated> emulated;
};

}  // namespace yoke::hpl
