#include "dense/dense.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "dense/factorization.hpp"
#include "dense/verification.hpp"
#include "device/operand.hpp"
#include "yoke/error.hpp"

namespace yoke::lu {
namespace {

using device::Copy;
using device::Operand;

void require_square(const Operand& matrix, std::string_view name) {
  if (matrix.rows() == matrix.cols()) return;
  throw InputError(
      fmt::format("{} is {} x {}; it must be square", name, matrix.rows(), matrix.cols()));
}

/// The interchanges as one permutation: row i of P B is row origins[i] of B.
std::vector<double> origins_of(std::span<const Index> pivots, Index n) {
  if (std::ssize(pivots) != n) {
    throw InputError(fmt::format("there are {} pivots for a matrix of order {}", pivots.size(), n));
  }
  std::vector<double> origins(n);
  std::iota(origins.begin(), origins.end(), 0.0);
  for (Index k = 0; k < n; ++k) {
    if (pivots[k] < k || pivots[k] >= n) {
      throw InputError(fmt::format("pivot {} is {}; it must be from {} to {} (pivots count from 0)",
                                   k, pivots[k], k, n - 1));
    }
    std::swap(origins[k], origins[pivots[k]]);
  }
  return origins;
}

}  // namespace

std::vector<Index> factor(ContextState& context, MatrixView<double> a) {
  Operand operand(a, "the matrix");
  require_square(operand, "the matrix");
  const Index n = a.rows;
  device::Device& device = Operand::place(context, {&operand},
                                          {.flops = real_product(2.0 / 3, n, n, n),
                                           .serial_steps = static_cast<double>(n),
                                           .transfer_bytes = 2 * operand.bytes(),
                                           .device_bytes = 1.1 * operand.bytes()});
  if (n == 0) return {};

  Kernels& kernels = kernels_for(device);
  const Tuning tuning = Tuning::for_device(device.info(), n);
  const Problem problem{.n = n, .block = tuning.panel_width(n)};
  context.require_memory(device,
                         operand.staging_bytes(device) +
                             Factorization::workspace_bytes(problem, tuning) +
                             Verification::workspace_bytes(n),
                         fmt::format("LU of order {}", n));
  std::vector<int> pivots(n);
  const comm::Grid grid;
  Factorization factorization(context, device, grid, problem, tuning);

  device::StepLog steps(device, context.ledger());
  device::Queue& queue = device.queue(device::Priority::high);
  const Matrix matrix = operand.bring_to(device, steps);
  Verification verification(context, device, matrix);
  // The schedule works by rows. A matrix stored by columns is transposed in place, and later back.
  const auto switch_order = [&] {
    if (matrix.by_rows()) return;
    steps.run(queue, {.name = "transpose", .bytes = 2 * matrix.bytes()},
              [&] { kernels.transpose_in_place(queue, matrix); });
  };
  switch_order();
  factorization.factor({matrix.by_rows() ? matrix : matrix.transposed()});
  switch_order();
  operand.send_back(device, steps);
  queue.copy(Copy::array(factorization.pivots(), pivots.data(), n));
  context.finish(device, queue, {"factor", 1});
  steps.collect();

  std::vector<Index> interchanges(pivots.begin(), pivots.end());
  verification.check(origins_of(interchanges, n));
  return interchanges;
}

void solve(ContextState& context, MatrixView<const double> factors, std::span<const Index> pivots,
           MatrixView<double> b) {
  Operand lu(factors, "the matrix of factors");
  Operand rhs(b, "the right-hand side");
  require_square(lu, "the matrix of factors");
  const Index n = factors.rows;
  if (b.rows != n) {
    throw InputError(
        fmt::format("the right-hand side has {} rows, but the matrix has {}", b.rows, n));
  }
  const std::vector<double> origins = origins_of(pivots, n);
  const double flops = real_product(2, n, n, b.cols);
  device::Device& device = Operand::place(context, {&lu, &rhs},
                                          {.flops = flops,
                                           .transfer_bytes = lu.bytes() + 2 * rhs.bytes(),
                                           .device_bytes = lu.bytes() + 2 * rhs.bytes()});
  if (n == 0 || b.cols == 0) return;

  Kernels& kernels = kernels_for(device);
  context.require_memory(device,
                         lu.staging_bytes(device) + rhs.staging_bytes(device) +
                             device::MatrixBuffer::bytes(n, b.cols + 1, Layout::column_major) +
                             Measurer::workspace_bytes(n, std::max(n, b.cols)),
                         fmt::format("solving for {} x {} unknowns", n, b.cols));
  const device::MatrixBuffer workspace(device, n, b.cols + 1, Layout::column_major);
  const Matrix x = workspace.view().col_block({0, b.cols});
  double* const device_origins = workspace.view().at(0, b.cols);
  Measurer measurer(context, device, n, std::max(n, b.cols), {"solve", 0});

  device::StepLog steps(device, context.ledger());
  device::Queue& queue = device.queue(device::Priority::high);
  const Matrix triangles = lu.bring_to(device, steps);
  const Matrix given = rhs.bring_to(device, steps);
  nonzero_diagonal(context, device, triangles, {"solve", 0});
  queue.copy(Copy::array(origins.data(), device_origins, n));
  // X = inverse(U) inverse(L) P B
  steps.run(queue, {.name = "substitution", .flops = flops}, [&] {
    kernels.gather_rows(queue, given, device_origins, x);
    kernels.solve_triangular(queue, Triangle::unit_lower, triangles, x);
    kernels.solve_triangular(queue, Triangle::upper, triangles, x);
  });
  if (!measurer.is_finite(x)) {
    measurer.require_finite(given, "the right-hand side");
    measurer.require_finite(triangles, "the matrix of factors");
    throw NumericalError("the solution overflows; scale the right-hand side down");
  }
  kernels.copy(queue, x, given);
  rhs.send_back(device, steps);
  context.finish(device, queue, {"solve", 0});
  steps.collect();
}

}  // namespace yoke::lu
