#pragma once

#include "../mkl.hpp"

namespace yoke::bench {

/// One system in PARDISO. Its options are numbered from 1 in the manual, and from 0 here.
class MklPardiso {
 public:
  /// By rows, and for a symmetric type the upper triangle.
  struct Matrix {
    int type;
    int n;
    const int* starts;
    const int* indices;
    const double* values;
  };

  explicit MklPardiso(const Matrix& a) : a_(a) {
    mkl_function<void(void*, const int*, int*)>("pardisoinit")(handle_.data(), &a_.type,
                                                               options.data());
    options[1] = 3;   // parallel nested dissection
    options[34] = 1;  // indices count from 0
  }
  ~MklPardiso() { call(-1, nullptr, nullptr, 1); }
  MklPardiso(const MklPardiso&) = delete;
  MklPardiso& operator=(const MklPardiso&) = delete;

  void run(int phase, double* b = nullptr, double* x = nullptr, int columns = 1) {
    if (const int error = call(phase, b, x, columns); error != 0)
      throw NumericalError(fmt::format("error {}", error));
  }

  std::array<int, 64> options{};

 private:
  int call(int phase, double* b, double* x, int columns) {
    using Ints = const int*;
    using Signature = void(void*, Ints, Ints, Ints, Ints, Ints, const void*, Ints, Ints, int*, Ints,
                           int*, Ints, void*, void*, int*);
    const int one = 1;
    const int silent = 0;
    int error = 0;
    mkl_function<Signature>("pardiso")(handle_.data(), &one, &one, &a_.type, &phase, &a_.n,
                                       a_.values, a_.starts, a_.indices, nullptr, &columns,
                                       options.data(), &silent, b, x, &error);
    return error;
  }

  Matrix a_;
  std::array<void*, 64> handle_{};
};

}  // namespace yoke::bench
