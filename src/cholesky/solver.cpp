#include "cholesky/solver.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cholesky/accuracy.hpp"
#include "core/stopwatch.hpp"
#include "device/operand.hpp"
#include "yoke/error.hpp"

namespace yoke::cholesky {
namespace {

/// Engines hold C, with C S C' = L D L'. For LDL', L is C with its columns divided by sqrt|D|.
Sweeps sweeps_for(CholeskySystem system, bool ldl) {
  const auto if_ldl = [&](Scaling scaling) { return ldl ? scaling : Scaling::one; };
  switch (system) {
    case CholeskySystem::l:
      return {.forward = true, .scaling = if_ldl(Scaling::root)};
    case CholeskySystem::l_transpose:
      return {.scaling = if_ldl(Scaling::root), .backward = true};
    case CholeskySystem::d:
      return {.scaling = if_ldl(Scaling::reciprocal)};
    case CholeskySystem::p:
      return {.permute = true};
    case CholeskySystem::p_transpose:
      return {.unpermute = true};
    default:
      return {true, true, if_ldl(Scaling::sign), true, true};
  }
}

}  // namespace

template <class T>
Solver<T>::Solver(ContextState& context, const SparseView<T>& a, const CholeskyOptions& options)
    : context_(context),
      analysis_(context, a, a.memory, options,
                {sizeof(T), real_product(sizeof(T), sizeof(T)) / 64}),
      ldl_(options.ldl),
      summary_(analysis_.summary()) {
  const Stopwatch clock;
  const Job job{context, analysis_.device(), analysis_.system(), symbolic(), ldl_};
  engine_ = job.device.info().is_host() ? make_cpu_engine<T>(job) : make_gpu_engine<T>(job);
  context.ledger().add({.name = "symbolic", .device = "cpu", .seconds = clock.seconds()});
  const Footprint footprint = engine_->footprint();
  summary_.host_bytes = footprint.host_bytes;
  summary_.device_bytes = footprint.device_bytes;
  summary_.spills = footprint.spills;
}

template <class T>
void Solver<T>::factor(const SparseView<T>& a, double shift) {
  if (!std::isfinite(shift)) throw InputError("the shift is not a finite number");
  admit_matrix(a);
  std::vector<T> storage;
  const bool as_given = analysis_.normal() == nullptr;
  const T* const values = as_given ? a.values : host_values(a, storage);

  has_factor_ = false;
  const Vertex failed = engine_->factor(values, as_given ? a.memory : Memory::host, shift);
  if (failed < summary_.n) {
    const Index column = symbolic().order[failed];
    throw PivotError(
        fmt::format("{} at column {} (counted from 0)",
                    ldl_ ? "LDL' without pivoting meets a pivot that is zero or not finite"
                         : "the matrix is not positive definite: elimination fails",
                    column),
        column, failed);
  }
  has_factor_ = true;
  shift_ = shift;
}

template <class T>
void Solver<T>::solve(MatrixView<T> b, CholeskySystem system) {
  run_solve(admit_right_hand_side(b), b.memory, system);
}

template <class T>
Accuracy Solver<T>::solve_refined(const SparseView<T>& a, MatrixView<T> b) {
  const BasicMatrix<T> given = admit_right_hand_side(b);
  admit_matrix(a);
  if (given.empty()) return {};
  std::vector<T> values;
  const Hermitian<T> matrix{analysis_.system(), host_values(a, values), analysis_.upper(), shift_};
  const Solve<T> solve = [&](BasicMatrix<T> x) {
    run_solve(x, Memory::host, CholeskySystem::full);
  };
  if (b.memory == Memory::host) return solve_and_refine(matrix, solve, given);

  std::vector<T> storage(given.rows * given.cols);
  const BasicMatrix<T> copy{storage.data(), given.rows, given.cols, given.line_length(),
                            given.order};
  transfer(device::Copy::matrix(given, copy));
  const Accuracy accuracy = solve_and_refine(matrix, solve, copy);
  transfer(device::Copy::matrix(copy, given));
  return accuracy;
}

template <class T>
Condition Solver<T>::estimate_condition(const SparseView<T>& a) {
  require_factor();
  admit_matrix(a);
  std::vector<T> values;
  return cholesky::estimate_condition<T>(
      {analysis_.system(), host_values(a, values), analysis_.upper(), shift_},
      [&](BasicMatrix<T> x) { run_solve(x, Memory::host, CholeskySystem::full); });
}

template <class T>
std::vector<double> Solver<T>::pivots() {
  require_factor();
  const std::vector<Real<T>> found = engine_->pivots();
  return {found.begin(), found.end()};
}

template <class T>
double Solver<T>::log_determinant() {
  long double sum = 0;
  for (const double pivot : pivots()) sum += std::log(std::abs(pivot));
  return static_cast<double>(sum);
}

template <class T>
CholeskyFactor<T> Solver<T>::export_factor() {
  require_factor();
  const Symbolic& plan = symbolic();
  context_.require_host_memory(real_product(plan.stored_entries, 2 * sizeof(T) + sizeof(Index)),
                               "exporting the factor");
  std::vector<T> storage;
  const T* const values = engine_->panels(storage);
  CholeskyFactor<T> l{.column_starts = {0}};
  l.row_indices.reserve(plan.stored_entries);
  l.values.reserve(plan.stored_entries);
  for (const Supernode& node : plan.supernodes) {
    const BasicMatrix<const T> panel = node.panel(values);
    for (Vertex j = 0; j < node.width; ++j) {
      const Real<T> divisor = ldl_ ? std::real(panel(j, j)) : 1;
      for (Vertex i = j; i < node.height(); ++i) {
        l.row_indices.push_back(i < node.width ? node.first + i
                                               : plan.rows_below(node)[i - node.width]);
        l.values.push_back(panel(i, j) / divisor);
      }
      l.column_starts.push_back(std::ssize(l.values));
    }
  }
  return l;
}

template <class T>
void Solver<T>::require_factor() const {
  if (!has_factor_) throw InputError("there is no factor: `factor` has not run, or has failed");
}

/// Checks that an array is within the solver's reach, and orders the work after the caller's
/// stream.
template <class T>
void Solver<T>::admit(const void* array, Memory memory) {
  device::Device& device = analysis_.device();
  if (memory == Memory::device &&
      (device.info().is_host() || &context_.place_with(array) != &device)) {
    throw InputError(
        fmt::format("an array is in the memory of a GPU that the solver, on {}, cannot reach",
                    device.info().id()));
  }
  context_.use(device.info(), analysis_.reason());
}

template <class T>
void Solver<T>::admit_matrix(const SparseView<T>& a) {
  const Pattern& known = analysis_.given();
  check_shape(a);
  admit(a.column_starts.data(), a.memory);
  if (a.values == nullptr && known.entries() > 0) throw InputError("the matrix's values are null");
  const auto has_known_pattern = [&] {
    if (a.memory == Memory::host) return has_pattern(a, known, context_.host().info().units);
    if (analysis_.normal() == nullptr) return engine_->has_device_pattern(a);
    const Pattern found = download_pattern(context_, analysis_.device(), a);
    return found.starts == known.starts && found.indices == known.indices;
  };
  if (a.rows != known.rows || a.cols != known.cols() || !has_known_pattern()) {
    throw InputError("the matrix's pattern is not the one that was analyzed; analyze it afresh");
  }
}

template <class T>
BasicMatrix<T> Solver<T>::admit_right_hand_side(MatrixView<T> b) {
  require_factor();
  const BasicMatrix<T> matrix = device::checked_matrix(b, "the right-hand side");
  if (b.rows != summary_.n) {
    throw InputError(
        fmt::format("the right-hand side has {} rows, but the matrix has {}", b.rows, summary_.n));
  }
  admit(b.data, matrix.empty() ? Memory::host : b.memory);
  return matrix;
}

template <class T>
const T* Solver<T>::host_values(const SparseView<T>& a, std::vector<T>& storage) {
  const T* values = a.values;
  if (a.memory == Memory::device) {
    storage.resize(analysis_.given().entries());
    transfer(device::Copy::array(values, storage.data(), std::ssize(storage)));
    values = storage.data();
  }
  if (analysis_.normal() == nullptr) return values;
  storage = analysis_.normal()->values(values);
  return storage.data();
}

template <class T>
void Solver<T>::transfer(const device::Copy& copy) {
  device::Queue& queue = analysis_.device().queue(device::Priority::high);
  queue.copy(copy);
  context_.finish(analysis_.device(), queue, {"copy", 0});
}

template <class T>
void Solver<T>::run_solve(BasicMatrix<T> b, Memory memory, CholeskySystem system) {
  if (b.empty()) return;
  const Sweeps sweeps = sweeps_for(system, ldl_);
  const Stopwatch clock;
  context_.report({"solve", 0});
  engine_->solve(b, memory, sweeps);
  const int passes = (sweeps.forward ? 1 : 0) + (sweeps.backward ? 1 : 0);
  context_.ledger().add({.name = "substitution",
                         .device = analysis_.device().info().id(),
                         .calls = 1,
                         .seconds = clock.seconds(),
                         .flops = real_product(2, passes, summary_.factor_entries, b.cols)});
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class Solver<T>;
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::cholesky
