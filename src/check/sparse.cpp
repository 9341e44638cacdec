#include "check/sparse.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cholesky/solver.hpp"
#include "core/stopwatch.hpp"
#include "device/buffer.hpp"
#include "io/gallery.hpp"
#include "yoke/error.hpp"

namespace yoke::check {
namespace {

constexpr Index unknowns_per_node = 3;

/// A cube with the 27-point stencil. Dissected, a side of s nodes with d unknowns each has about
/// 23 d^3 s^6 flops, and 8 d^2 s^4 entries in its factor.
io::Model largest_model(SparseSize most, double bytes) {
  const auto fits = [&](Index side) {
    const double n = real_product(side, side, side, unknowns_per_node);
    const double entries = real_product(8, unknowns_per_node, side, n);
    // Twice the factor covers its workspace, and each unknown brings 40 entries of the matrix.
    return n <= most.unknowns && real_product(23, unknowns_per_node, n, n) <= most.flops &&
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

/// A copy in the device's memory. The original must stay until the high queue has taken it.
template <class Item>
struct Uploaded : device::Buffer<Item> {
  Uploaded(device::Device& device, const std::vector<Item>& items)
      : device::Buffer<Item>(device, std::ssize(items)) {
    device.queue(device::Priority::high)
        .copy(device::Copy::array(items.data(), this->data(), std::ssize(items)));
  }
};

/// The matrix lies in the device's own memory, which keeps the solver on a GPU even under `auto`.
SparseRun factor_and_solve(ContextState& context, device::Device& device, const io::Model& model,
                           bool inject_fault) {
  const SparseMatrix lower = io::generate(model, {.threads = context.host().info().units});
  std::vector<double> factored = lower.values;
  if (inject_fault) factored[lower.starts[lower.cols / 2]] *= 1.001;
  const Uploaded starts(device, lower.starts);
  const Uploaded indices(device, lower.indices);
  const Uploaded values(device, factored);
  context.finish(device, device.queue(device::Priority::high), {"upload", 0});
  const Memory memory = device.info().is_host() ? Memory::host : Memory::device;
  const SparseView<double> a{lower.rows,     lower.cols,    starts.data(),
                             indices.data(), values.data(), memory};

  const Range side{0, model.grid[0]};
  std::vector<Index> order;
  dissect({side, side, side}, side.size(), order);
  cholesky::Solver<double> solver(context, a, {.permutation = order});
  SparseRun run{.n = lower.rows, .flops = solver.analysis().factor_flops};
  try {
    // The first one allocates, and on a GPU the second one records what the third replays.
    for (int round = 0; round < 3; ++round) {
      const Stopwatch clock;
      solver.factor(a);
      run.seconds = clock.seconds();
    }
  } catch (const PivotError&) {
    run.backward_error = std::numeric_limits<double>::quiet_NaN();
    return run;
  }

  std::vector<double> b(run.n);
  for (Index i = 0; i < run.n; ++i) b[i] = 1 + std::sin(i);
  std::vector<double> x = b;
  solver.solve({x.data(), run.n, 1});
  run.backward_error = backward_error(lower, x, b);
  return run;
}

}  // namespace

SparseRun run_sparse(ContextState& context, device::Device& device, SparseSize most,
                     bool inject_fault) {
  const double budget = context.budget(device);
  const io::Model model = largest_model(most, std::min(budget, context.host().available_bytes()));
  if (!device.info().is_host()) return factor_and_solve(context, device, model, inject_fault);

  // Only a context that names the CPU keeps the solver there.
  const auto forward = [&](const Progress& progress) {
    context.report(progress);
    return true;
  };
  ContextState cpu({.device = "cpu",
                    .threads = device.info().units,
                    .memory_limit = static_cast<std::size_t>(budget),
                    .progress = forward});
  const SparseRun run = factor_and_solve(cpu, cpu.host(), model, inject_fault);
  for (const Step& step : cpu.ledger().steps()) context.ledger().add(step);
  return run;
}

}  // namespace yoke::check
