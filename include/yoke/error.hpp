#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "yoke/export.hpp"

namespace yoke {

/// The base of everything that the library throws. `what()` says what failed and what to do.
class YOKE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or a file is not valid. Nothing was changed.
class YOKE_API InputError : public Error {
 public:
  using Error::Error;
};

/// A device, memory or disk that the job needs is not there.
class YOKE_API ResourceError : public Error {
 public:
  using Error::Error;
};

/// A device is absent, unusable, or failed during the work.
class YOKE_API DeviceError : public ResourceError {
 public:
  using ResourceError::ResourceError;
};

/// The job needs more memory than is free, or than the context's limit allows.
class YOKE_API MemoryError : public ResourceError {
 public:
  using ResourceError::ResourceError;
};

/// The input is well formed, but the mathematics failed.
class YOKE_API NumericalError : public Error {
 public:
  using Error::Error;
};

/// Elimination with pivoting found the matrix singular, exactly or to working precision.
class YOKE_API SingularMatrixError : public NumericalError {
 public:
  explicit SingularMatrixError(std::int64_t pivot_index)
      : NumericalError("the matrix is singular: pivot " + std::to_string(pivot_index) +
                       " (counted from 0) is zero"),
        pivot_index_(pivot_index) {}
  SingularMatrixError(const std::string& message, std::int64_t pivot_index)
      : NumericalError(message), pivot_index_(pivot_index) {}

  /// The first k, counted from 0, for which U(k, k) = 0, or else the index of the smallest pivot.
  [[nodiscard]] std::int64_t pivot_index() const noexcept { return pivot_index_; }

 private:
  std::int64_t pivot_index_;
};

/// Elimination without pivoting met a pivot that it cannot use: the matrix is not positive
/// definite, is numerically singular, or needs pivoting.
class YOKE_API PivotError : public NumericalError {
 public:
  PivotError(const std::string& message, std::int64_t column, std::int64_t step)
      : NumericalError(message), column_(column), step_(step) {}

  /// In the caller's numbering, counted from 0.
  [[nodiscard]] std::int64_t column() const noexcept { return column_; }

  /// Its place in the order of elimination.
  [[nodiscard]] std::int64_t step() const noexcept { return step_; }

 private:
  std::int64_t column_;
  std::int64_t step_;
};

/// The progress callback asked for the work to stop.
class YOKE_API Cancelled : public Error {
 public:
  Cancelled() : Error("the work was cancelled") {}
};

}  // namespace yoke
