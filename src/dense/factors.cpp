#include "dense/factors.hpp"

#include <fmt/format.h>

#include <numeric>

#include "dense/panel_recursion.hpp"
#include "dense/precision.hpp"
#include "yoke/error.hpp"

namespace yoke::lu {
namespace {

Problem whole_problem(Index n, const Tuning& tuning) {
  return {.n = n, .block = tuning.panel_width(n)};
}

}  // namespace

void require_valid(const LuOptions& options) {
  const int moduli = options.emulation_moduli;
  if (moduli == 0 || (moduli >= LuOptions::fewest_moduli && moduli <= LuOptions::most_moduli))
    return;
  throw InputError(fmt::format("emulation takes {} to {} moduli, or 0 for none, and not {}",
                               LuOptions::fewest_moduli, LuOptions::most_moduli, moduli));
}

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

std::vector<double> inverse_of(std::span<const double> origins) {
  std::vector<double> inverse(origins.size());
  for (std::size_t i = 0; i < origins.size(); ++i)
    inverse[static_cast<Index>(origins[i])] = static_cast<double>(i);
  return inverse;
}

template <class T>
device::Workload factor_workload(Index n) {
  const double bytes = real_product(n, n, sizeof(T));
  return {.flops = real_product(flops_factor<T> * (is_single<T> ? 1.0 : 2.0) / 3, n, n, n),
          .serial_steps = static_cast<double>(n),
          .transfer_bytes = 2 * bytes,
          .device_bytes = 1.1 * bytes};
}

template <class T>
Factorizer<T>::Factorizer(ContextState& context, device::Device& device, Index n,
                          const Tuning& tuning)
    : context_(context), device_(device), n_(n) {
  if constexpr (std::is_same_v<T, double>) {
    schedule_.emplace(context, device, grid_, whole_problem(n, tuning), tuning);
  } else {
    pivots_.emplace(device, n);
  }
}

template <class T>
Tuning Factorizer<T>::tuning_for(ContextState& context, device::Device& device, Index n,
                                 const LuOptions& options, double other_bytes) {
  const bool emulates = std::is_same_v<T, double> && !device.info().is_host();
  Tuning tuning = Tuning::for_device(device.info(), n, 1, emulates ? options.emulation_moduli : 0);
  if (tuning.emulation.moduli == 0) return tuning;
  const double room = context.budget(device) - other_bytes;
  while (workspace_bytes(n, tuning) > room && tuning.shrink_emulation()) continue;
  return tuning;
}

template <class T>
double Factorizer<T>::workspace_bytes(Index n, const Tuning& tuning) {
  if (!std::is_same_v<T, double>) return real_product(n, sizeof(int));
  return Factorization<double>::workspace_bytes(whole_problem(n, tuning), tuning);
}

template <class T>
void Factorizer<T>::factor(MatrixView<T> a, device::StepLog& steps) {
  device::Queue& queue = device_.queue(device::Priority::high);
  // A matrix in the other order is transposed in place, and later back.
  const auto switch_order = [&] {
    if (a.layout == layout) return;
    steps.run(queue, {.name = "transpose", .bytes = 2 * a.bytes()},
              [&] { kernels_for<T>(device_).transpose_in_place(queue, a); });
  };
  const MatrixView<T> ordered = a.layout == layout ? a : a.transposed();
  switch_order();
  if constexpr (std::is_same_v<T, double>) {
    schedule_.value().factor({ordered});
  } else {
    factor_by_columns(ordered, steps);
  }
  switch_order();
}

template <class T>
void Factorizer<T>::factor_by_columns(MatrixView<T> a, device::StepLog& steps) {
  BasicKernels<T>& kernels = kernels_for<T>(device_);
  device::Queue& queue = device_.queue(device::Priority::high);
  int* const pivots = pivots_.value().data();
  const std::function leaf = [&](const BasicStrip<T>& strip) {
    kernels.factor_strip(queue, strip);
  };
  const Index width = device_.info().is_host() ? 256 : 512;
  for (Index first = 0; first < n_; first += width) {
    const Range cols{first, std::min(first + width, n_)};
    const Range rest{cols.end, n_};
    const double flops = real_product(flops_factor<T>, cols.size(), rest.size());
    const BasicStrip<T> panel{
        .panel = a.block({first, n_}, cols), .pivots = pivots + first, .first_row = first};
    const double panel_flops =
        real_product(flops_factor<T>, cols.size(), cols.size(), n_ - first - cols.size() / 3);
    const device::EventPtr factored =
        steps.run(queue, {.name = "panel", .flops = panel_flops}, [&] {
          PanelRecursion<T>(kernels, queue, panel, kernels.strip_width(n_ - first), leaf)
              .factor({0, cols.size()});
        });
    // U12 = inverse(L11) A12, and A22 -= L21 U12
    steps.run(queue,
              {.name = "update", .flops = real_product(flops, cols.size() + 2 * rest.size())}, [&] {
                kernels.interchange_rows(queue, a.col_block({0, first}), pivots, cols);
                kernels.interchange_rows(queue, a.col_block(rest), pivots, cols);
                kernels.solve_triangular(queue, Triangle::unit_lower, a.block(cols, cols),
                                         a.block(cols, rest));
                kernels.subtract_product(queue, a.block(rest, cols), a.block(cols, rest),
                                         a.block(rest, rest));
              });
    const double left = static_cast<double>(n_ - first) / static_cast<double>(n_);
    context_.await(device_, *factored, {"factor", 1 - std::pow(left, 3)});
  }
}

template <class T>
std::vector<Index> Factorizer<T>::pivots() {
  std::vector<int> found(n_);
  device::Queue& queue = device_.queue(device::Priority::high);
  const int* const there = schedule_ ? schedule_->pivots() : pivots_.value().data();
  queue.copy(device::Copy::array(there, found.data(), n_));
  context_.finish(device_, queue, {"factor", 1});
  return {found.begin(), found.end()};
}

template <class T>
void Factors<T>::solve(device::Device& device, device::StepLog& steps, Operator op, MatrixView<T> b,
                       MatrixView<T> x) const {
  BasicKernels<T>& kernels = kernels_for<T>(device);
  device::Queue& queue = device.queue(device::Priority::high);
  const bool conjugates = is_complex_v<T> && op == Operator::adjoint;
  const double flops = real_product(2 * flops_factor<T>, b.rows, b.rows, b.cols);
  steps.run(queue, {.name = "substitution", .flops = flops}, [&] {
    if (op == Operator::plain) {
      // X = inverse(U) inverse(L) P R B
      if (weights != nullptr) kernels.scale_rows(queue, b, weights, false);
      kernels.gather_rows(queue, b, origins, x);
      kernels.solve_triangular(queue, Triangle::unit_lower, triangles, x);
      kernels.solve_triangular(queue, Triangle::upper, triangles, x);
      return;
    }
    // X = R P' inverse(L') inverse(U') B. For the adjoint, B and X are both conjugated.
    if (conjugates) kernels.scale_rows(queue, b, nullptr, true);
    for (const TriangularPart part : {Triangle::upper, Triangle::unit_lower}) {
      kernels.solve_triangular(queue, part.transposed(), triangles.transposed(), b);
    }
    kernels.gather_rows(queue, b, origins, x);
    if (conjugates || weights != nullptr) kernels.scale_rows(queue, x, weights, conjugates);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                            \
  template device::Workload factor_workload<T>(Index); \
  template class Factorizer<T>;                        \
  template struct Factors<T>;
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu
