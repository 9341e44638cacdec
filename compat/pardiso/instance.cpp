#include "instance.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::pardiso {
namespace {

std::vector<int> counted_from_zero(const int* indices, std::size_t count) {
  std::vector<int> shifted(count);
  std::transform(indices, indices + count, shifted.begin(), [](int index) {
    if (index < 1) throw InputError("ia and ja must count from 1");
    return index - 1;
  });
  return shifted;
}

}  // namespace

Instance::Instance(int n, const int* row_starts, const int* columns) {
  if (n < 1) throw InputError(fmt::format("n is {}; it must be positive", n));
  starts_ = counted_from_zero(row_starts, static_cast<std::size_t>(n) + 1);
  if (starts_.front() != 0 || !std::ranges::is_sorted(starts_))
    throw InputError("ia must start at 1, and may not decrease");
  indices_ = counted_from_zero(columns, starts_.back());
  for (int row = 0; row < n; ++row) {
    if (std::any_of(indices_.begin() + starts_[row], indices_.begin() + starts_[row + 1],
                    [&](int col) { return col < row || col >= n; })) {
      throw InputError(fmt::format("row {} has an entry outside the upper triangle", row + 1));
    }
  }
}

/// The upper triangle by rows is the lower one by columns. The inertia needs full precision.
Inertia Instance::factor(const double* values) {
  const SparseView<double> a{n(), n(), starts_.data(), indices_.data(), values};
  if (solver_) {
    solver_->refactor(a);
  } else {
    solver_.emplace(context_, a,
                    SparseSolverOptions{.method = SparseMethod::ldl,
                                        .storage = SparseStorage::lower,
                                        .precision = SparsePrecision::full});
  }
  return solver_->inertia().value();
}

void Instance::solve(double* b, int count) {
  if (!solver_) throw InputError("there is no factor: phase 22 must come first");
  solver_->solve({b, n(), count});
}

std::string Instance::describe_factor() const {
  const DeviceChoice device = context_.last_device();
  return fmt::format("yoke: factored {} rows on {}, {} ({})\n", n(), device.id, device.name,
                     device.reason);
}

std::string Instance::describe_steps() const {
  std::string text;
  for (const Step& step : context_.ledger()) {
    text += fmt::format("yoke: {:<20} {:<7} {:6} calls {:9.3f} s\n", step.name, step.device,
                        step.calls, step.seconds);
  }
  return text;
}

}  // namespace yoke::pardiso
