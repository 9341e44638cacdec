#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "check/uploaded.hpp"
#include "check/workloads.hpp"
#include "core/stopwatch.hpp"
#include "device/bit_flip.hpp"
#include "gallery/gallery.hpp"
#include "sparse/numeric/solver.hpp"
#include "yoke/error.hpp"

namespace yoke::check {
namespace {

constexpr Index unknowns_per_node = 3;

/// A cube with the 27-point stencil. Dissected, a side of s nodes with d unknowns each has about
/// 23 d^3 s^6 flops, and 8 d^2 s^4 entries in its factor.
io::Model largest_model(double max_flops, double max_unknowns, double bytes) {
  const auto fits = [&](Index side) {
    const double n = real_product(side, side, side, unknowns_per_node);
    const double entries = real_product(8, unknowns_per_node, side, n);
    // Twice the factor covers its workspace, and each unknown adds 40 entries of the matrix.
    return n <= max_unknowns && real_product(23, unknowns_per_node, n, n) <= max_flops &&
           2 * entries * sizeof(double) + 4000 * n <= bytes;
  };
  Index side = 2;
  while (fits(side + 1)) ++side;
  return {.grid = {side, side, side}, .r2 = 3, .dof = unknowns_per_node};
}

using Box = std::array<Range, 3>;

/// Nested dissection by planes: both halves of the box, and then the plane between them. A general
/// ordering would take many times as long as a GPU takes to factor.
void dissect(const Box& box, Index side, std::vector<Index>& order) {
  const auto axis = std::ranges::max_element(box, {}, &Range::size) - box.begin();
  const auto [begin, end] = box[axis];
  if (end - begin == 1) {
    const Index node = (box[2].begin * side + box[1].begin) * side + box[0].begin;
    for (Index k = 0; k < unknowns_per_node; ++k) order.push_back(node * unknowns_per_node + k);
    return;
  }
  const Index middle = (begin + end) / 2;
  for (const Range part :
       {Range{begin, middle}, Range{middle + 1, end}, Range{middle, middle + 1}}) {
    Box smaller = box;
    smaller[axis] = part;
    if (!part.empty()) dissect(smaller, side, order);
  }
}

std::vector<double> product(const SparseMatrix& lower, const std::vector<double>& x) {
  std::vector<double> y(x.size());
  for (Index j = 0; j < lower.cols; ++j) {
    for (Index entry = lower.starts[j]; entry < lower.starts[j + 1]; ++entry) {
      const Index i = lower.indices[entry];
      y[i] += lower.values[entry] * x[j];
      if (i != j) y[j] += lower.values[entry] * x[i];
    }
  }
  return y;
}

/// |A x - b| / (|A| |x| + |b|), in infinity norms.
double backward_error(const SparseMatrix& lower, const std::vector<double>& x,
                      const std::vector<double>& b) {
  const auto norm = [](const std::vector<double>& v) {
    double largest = 0;
    for (const double entry : v) {
      if (std::isnan(entry)) return entry;
      largest = std::max(largest, std::abs(entry));
    }
    return largest;
  };
  std::vector<double> residual = product(lower, x);
  std::ranges::transform(residual, b, residual.begin(), std::minus());
  // A row's other entries add up to its diagonal, or very nearly.
  return norm(residual) / (2 * norm(lower.values) * norm(x) + norm(b));
}

}  // namespace

Measurement run_sparse(const CheckContext& check) {
  ContextState& context = check.context;
  device::Device& device = check.device;
  // For a GPU the limit is the unknowns, which the host must analyze.
  const io::Model model = largest_model(
      0.25 * check.settings.scale * device.info().peak_flops, 150'000 * check.settings.scale,
      std::min(context.budget(device), context.host().available_bytes()));
  const SparseMatrix lower = io::generate(model, {.threads = context.host().info().units});
  const Index n = lower.rows;
  const Uploaded starts(check, lower.starts);
  const Uploaded indices(check, lower.indices);
  const Uploaded values(check, lower.values);
  if (check.settings.inject_fault) {
    device::flip_bit(context, device, values.data() + lower.starts[n / 2]);
  }
  const SparseView<double> a{n, n, starts.data(), indices.data(), values.data(), memory_of(check)};

  const Range side{0, model.grid[0]};
  std::vector<Index> order;
  dissect({side, side, side}, side.size(), order);
  sparse::Solver<double> solver(context, a, {.permutation = order});
  const double flops = solver.analysis().factor_flops;
  Measurement measurement{.unit = "FLOP/s",
                          .work = flops,
                          .flops = flops,
                          .bytes = real_product(solver.analysis().factor_entries, sizeof(double))};
  const auto factor = [&] {
    const Stopwatch clock;
    solver.factor(a);
    return clock.seconds();
  };
  try {
    // Warm up: the first factorization allocates, and on a GPU the second records the launches that
    // later ones replay.
    factor();
    factor();
    check.repeat("sparse", measurement, factor);
  } catch (const PivotError& error) {
    return {.detail = fmt::format("n = {}, pivot {} failed", n, error.step()),
            .unit = measurement.unit};
  }

  std::vector<double> b(n);
  for (Index i = 0; i < n; ++i) b[i] = 1 + std::sin(i);
  std::vector<double> x = b;
  solver.solve({x.data(), n, 1});
  const double error = backward_error(lower, x, b);
  measurement.detail = fmt::format("n = {}, error {:.2g}", n, error);
  measurement.verified = error < 1e-13;
  return measurement;
}

}  // namespace yoke::check
