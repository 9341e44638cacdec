#pragma once

// The Fortran interface is the one that every BLAS shares, and it needs no vendor's header.

#include <cstddef>

#include "core/arithmetic.hpp"
#include "core/scalar.hpp"

namespace yoke::blas {

// The trailing arguments are the lengths of the character arguments.
template <class T>
using Gemm = void(const char*, const char*, const int*, const int*, const int*, const T*, const T*,
                  const int*, const T*, const int*, const T*, T*, const int*, std::size_t,
                  std::size_t);
template <class T>
using Gemv = void(const char*, const int*, const int*, const T*, const T*, const int*, const T*,
                  const int*, const T*, T*, const int*, std::size_t);
template <class T>
using Herk = void(const char*, const char*, const int*, const int*, const Real<T>*, const T*,
                  const int*, const Real<T>*, T*, const int*, std::size_t, std::size_t);
template <class T>
using Trsm = void(const char*, const char*, const char*, const char*, const int*, const int*,
                  const T*, const T*, const int*, T*, const int*, std::size_t, std::size_t,
                  std::size_t, std::size_t);
template <class T>
using Scal = void(const int*, const T*, T*, const int*);
template <class T>
using Iamax = int(const int*, const T*, const int*);

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Gemm<float> sgemm_;
Gemm<double> dgemm_;
Gemm<ComplexFloat> cgemm_;
Gemm<Complex> zgemm_;
Gemv<float> sgemv_;
Gemv<double> dgemv_;
Gemv<ComplexFloat> cgemv_;
Gemv<Complex> zgemv_;
Herk<float> ssyrk_;
Herk<double> dsyrk_;
Herk<ComplexFloat> cherk_;
Herk<Complex> zherk_;
Trsm<float> strsm_;
Trsm<double> dtrsm_;
Trsm<ComplexFloat> ctrsm_;
Trsm<Complex> ztrsm_;
Scal<float> sscal_;
Scal<double> dscal_;
Scal<ComplexFloat> cscal_;
Scal<Complex> zscal_;
Iamax<float> isamax_;
Iamax<double> idamax_;
Iamax<ComplexFloat> icamax_;
Iamax<Complex> izamax_;
}
// NOLINTEND(readability-identifier-naming)

/// The BLAS routines for one scalar type. The real ones read "C" as a plain transpose.
template <class T>
struct Routines {
  Gemm<T>* gemm;
  Gemv<T>* gemv;
  Herk<T>* herk;
  Trsm<T>* trsm;
  Scal<T>* scal;
  Iamax<T>* iamax;
};

template <class T>
constexpr Routines<T> routines_for() {
  if constexpr (std::is_same_v<T, ComplexFloat>) {
    return {cgemm_, cgemv_, cherk_, ctrsm_, cscal_, icamax_};
  } else if constexpr (std::is_same_v<T, Complex>) {
    return {zgemm_, zgemv_, zherk_, ztrsm_, zscal_, izamax_};
  } else if constexpr (std::is_same_v<T, float>) {
    return {sgemm_, sgemv_, ssyrk_, strsm_, sscal_, isamax_};
  } else {
    return {dgemm_, dgemv_, dsyrk_, dtrsm_, dscal_, idamax_};
  }
}

/// A dimension as Fortran takes it: 32 bits, by address.
class Dimension {
 public:
  explicit Dimension(Index value) : value_(static_cast<int>(value)) {}
  operator const int*() const { return &value_; }

 private:
  int value_;
};

}  // namespace yoke::blas
