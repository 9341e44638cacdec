#pragma once

#include "dense/factorization.hpp"
#include "hpl/mxp/kernels.hpp"
#include "hpl/mxp/refinement.hpp"

namespace yoke::hpl {

/// HPL-MxP's method on a grid: LU in low precision without pivoting, and then GMRES in FP64 with
/// the factors as its preconditioner. All processes make the same calls, and hold whole vectors.
class MxpSolver {
 public:
  /// Allocates this process's part of the matrix, and generates it and b.
  MxpSolver(ContextState& context, device::Device& device, const comm::Grid& grid,
            const lu::Problem& problem, const lu::Tuning& tuning);

  /// What it takes on the process with the most.
  static double bytes(const device::DeviceInfo& device, const lu::Problem& problem,
                      const lu::Tuning& tuning, comm::GridShape grid);

  [[nodiscard]] const char* precision() const { return kernels_.precision(); }

  void factor() { lu_.factor(storage_.view()); }

  /// After `factor`. It aims at a scaled residual below `threshold`, and does not say whether it
  /// got there: that is for the check.
  [[nodiscard]] Refined solve(double threshold);

 private:
  [[nodiscard]] std::vector<double> multiply(std::span<const double> x);
  [[nodiscard]] std::vector<double> precondition(std::span<const double> v);

  /// Queues a step, and waits for it.
  void run(const device::Cost& cost, const std::function<void(device::Queue&)>& enqueue);

  ContextState& context_;
  device::Device& device_;
  const comm::Grid& grid_;
  comm::BlockCyclic rows_;
  MxpKernels& kernels_;
  lu::Extent extent_;
  lu::LocalStorage<float> storage_;
  lu::Factorization<float> lu_;
  std::vector<double> b_;
  device::Buffer<double> product_;  ///< x, and then this process's part of A x
};

}  // namespace yoke::hpl
