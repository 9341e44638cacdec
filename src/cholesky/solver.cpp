#include "cholesky/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "cholesky/accuracy.hpp"
#include "cholesky/updown.hpp"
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

constexpr std::string_view not_definite = "the matrix is not positive definite: elimination fails";

std::string_view failure_of(bool ldl) {
  return ldl ? "LDL' without pivoting meets a pivot that is zero or not finite" : not_definite;
}

/// The order that the caller chose, if it must be kept and the plan has another; or else nothing.
std::vector<Vertex> order_to_keep(const CholeskyOptions& options, const Symbolic& plan) {
  const bool is_given = !options.permutation.empty();
  if (options.postorder || !(is_given || options.ordering == Ordering::natural)) return {};
  std::vector<Vertex> order(options.permutation.begin(), options.permutation.end());
  order.resize(plan.n());
  if (!is_given) std::iota(order.begin(), order.end(), 0);
  if (std::ranges::equal(order, plan.order)) return {};
  return order;
}

/// L from an engine's panels, in the plan's order.
template <class T>
CholeskyFactor<T> compressed(const Symbolic& plan, const T* panels, bool ldl) {
  CholeskyFactor<T> l{.column_starts = {0}};
  l.row_indices.reserve(plan.stored_entries);
  l.values.reserve(plan.stored_entries);
  for (const Supernode& node : plan.supernodes) {
    const BasicMatrix<const T> panel = node.panel(panels);
    for (Vertex j = 0; j < node.width; ++j) {
      const Real<T> divisor = ldl ? std::real(panel(j, j)) : 1;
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

}  // namespace

template <class T>
Solver<T>::Solver(ContextState& context, const SparseView<T>& a, const CholeskyOptions& options)
    : context_(context),
      analysis_(std::make_shared<Analysis>(
          context, a, a.memory, options,
          Analysis::Scalar{sizeof(T), real_product(sizeof(T), sizeof(T)) / 64})),
      summary_(analysis_->summary()),
      kept_order_(order_to_keep(options, symbolic())),
      ldl_(options.ldl) {
  prepare_engine();
}

template <class T>
Solver<T>::Solver(const Solver* original)
    : context_(original->context_),
      analysis_(original->analysis_),
      summary_(original->summary_),
      kept_order_(original->kept_order_),
      ldl_(original->ldl_),
      shift_(original->shift_) {}

template <class T>
Solver<T>::~Solver() = default;

template <class T>
std::span<const Vertex> Solver<T>::order() const {
  if (kept_order_.empty()) return symbolic().order;
  return kept_order_;
}

template <class T>
void Solver<T>::factor(const SparseView<T>& a, double shift) {
  if (!std::isfinite(shift)) throw InputError("the shift is not a finite number");
  admit_matrix(a);
  const T* values = a.values;
  std::vector<T> storage;
  const NormalProduct* const normal = analysis_->normal();
  if (normal != nullptr) {
    storage = normal->values(host_values(a, analysis_->given().entries(), storage));
    values = storage.data();
  }

  has_factor_ = false;
  simplicial_.reset();
  prepare_engine();
  const Vertex failed = engine_->factor(values, normal ? Memory::host : a.memory, shift);
  if (failed < summary_.n) reject_pivot(failure_of(ldl_), symbolic().order[failed]);
  has_factor_ = true;
  shift_ = shift;
}

/// Both forms are scalings of what an engine holds, so a present factor needs no arithmetic.
template <class T>
void Solver<T>::set_ldl(bool ldl) {
  if (has_factor_ && ldl_ && !ldl) {
    const std::vector<double> d = pivots();
    const auto negative = std::ranges::find_if(d, [](double pivot) { return pivot < 0; });
    if (negative != d.end()) reject_pivot(not_definite, order()[negative - d.begin()]);
  }
  ldl_ = ldl;
}

template <class T>
std::unique_ptr<Solver<T>> Solver<T>::clone() {
  std::unique_ptr<Solver> copy(new Solver(this));
  if (has_factor_) copy->simplicial_ = simplicial_copy();
  copy->has_factor_ = has_factor_;
  return copy;
}

template <class T>
void Solver<T>::modify(const SparseView<T>& w, double sign) {
  require_factor();
  const Pattern pattern = host_pattern(w);
  std::vector<T> storage;
  const T* const values = host_values(w, pattern.entries(), storage);
  if (pattern.entries() == 0) return;

  std::unique_ptr<SimplicialFactor<T>> first = simplicial_ ? nullptr : simplicial_copy();
  context_.use(context_.host().info(), "updates change the factor's pattern, so they run here");
  const Vertex failed =
      (first ? first : simplicial_)->modify(context_, {pattern, values, sign}, ldl_);
  if (failed < summary_.n) reject_pivot(failure_of(ldl_), order()[failed]);
  if (first) simplicial_ = std::move(first);
}

template <class T>
void Solver<T>::solve(MatrixView<T> b, CholeskySystem system) {
  run_solve(admit_right_hand_side(b), b.memory, system);
}

template <class T>
template <class Use>
auto Solver<T>::with_matrix(const SparseView<T>& a, Use use) {
  std::optional<Pattern> own;
  std::optional<NormalProduct> own_product;
  const NormalProduct* normal = analysis_->normal();
  if (simplicial_) {
    own = host_pattern(a);
    if (normal != nullptr) {
      normal = &own_product.emplace(*own, context_.host().available_bytes());
    } else if (a.cols != a.rows) {
      throw InputError(fmt::format("the matrix is {} x {}; it must be square", a.rows, a.cols));
    }
  } else {
    admit_matrix(a);
  }
  const Pattern& given = own ? *own : analysis_->given();
  std::vector<T> storage;
  const T* const values = host_values(a, given.entries(), storage);
  if (normal == nullptr) return use(Hermitian<T>{given, values, analysis_->upper(), shift_});
  storage = normal->values(values);
  return use(Hermitian<T>{normal->pattern(), storage.data(), false, shift_});
}

template <class T>
Accuracy Solver<T>::solve_refined(const SparseView<T>& a, MatrixView<T> b) {
  const BasicMatrix<T> given = admit_right_hand_side(b);
  const Solve<T> solve = [&](BasicMatrix<T> x) {
    run_solve(x, Memory::host, CholeskySystem::full);
  };
  return with_matrix(a, [&](const Hermitian<T>& matrix) {
    Accuracy accuracy;
    if (given.empty()) return accuracy;
    on_host(given, b.memory, [&](auto x) { accuracy = solve_and_refine(matrix, solve, x); });
    return accuracy;
  });
}

template <class T>
Condition Solver<T>::estimate_condition(const SparseView<T>& a) {
  require_factor();
  return with_matrix(a, [&](const Hermitian<T>& matrix) {
    return cholesky::estimate_condition<T>(
        matrix, [&](BasicMatrix<T> x) { run_solve(x, Memory::host, CholeskySystem::full); });
  });
}

template <class T>
std::vector<double> Solver<T>::pivots() {
  require_factor();
  const std::vector<Real<T>> found = simplicial_ ? simplicial_->pivots() : engine_->pivots();
  if (simplicial_ || kept_order_.empty()) return {found.begin(), found.end()};
  std::vector<double> of_unknown(found.size());
  for (Index k = 0; k < summary_.n; ++k) of_unknown[symbolic().order[k]] = found[k];
  std::vector<double> in_order(found.size());
  for (Index k = 0; k < summary_.n; ++k) in_order[k] = of_unknown[kept_order_[k]];
  return in_order;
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
  const Index entries = simplicial_ ? simplicial_->entries() : symbolic().stored_entries;
  context_.require_host_memory(real_product(entries, 2 * sizeof(T) + 2 * sizeof(Index)),
                               "exporting the factor");
  if (simplicial_) return simplicial_->exported(ldl_);
  if (!kept_order_.empty()) return simplicial_copy()->exported(ldl_);
  std::vector<T> storage;
  return compressed(symbolic(), engine_->panels(storage), ldl_);
}

template <class T>
void Solver<T>::prepare_engine() {
  if (engine_ && engine_ldl_ == ldl_) return;
  const Stopwatch clock;
  engine_.reset();  // so that its memory counts as free
  const Job job{context_, analysis_->device(), analysis_->system(), symbolic(), ldl_};
  engine_ = job.device.info().is_host() ? make_cpu_engine<T>(job) : make_gpu_engine<T>(job);
  engine_ldl_ = ldl_;
  context_.ledger().add({.name = "symbolic", .device = "cpu", .seconds = clock.seconds()});
  const Footprint footprint = engine_->footprint();
  summary_.host_bytes = footprint.host_bytes;
  summary_.device_bytes = footprint.device_bytes;
  summary_.spills = footprint.spills;
}

template <class T>
void Solver<T>::require_factor() const {
  if (!has_factor_) throw InputError("there is no factor: `factor` has not run, or has failed");
}

template <class T>
void Solver<T>::reject_pivot(std::string_view cause, Vertex unknown) const {
  throw PivotError(fmt::format("{} at column {} (counted from 0)", cause, unknown), unknown,
                   std::ranges::find(order(), unknown) - order().begin());
}

/// Checks that an array is within the solver's reach, and orders the work after the caller's
/// stream.
template <class T>
void Solver<T>::admit(const void* array, Memory memory) {
  device::Device& device = analysis_->device();
  if (memory == Memory::device &&
      (device.info().is_host() || &context_.place_with(array) != &device)) {
    throw InputError(
        fmt::format("an array is in the memory of a GPU that the solver, on {}, cannot reach",
                    device.info().id()));
  }
  context_.use(device.info(), analysis_->reason());
}

template <class T>
void Solver<T>::admit_matrix(const SparseView<T>& a) {
  const Pattern& known = analysis_->given();
  check_shape(a);
  admit(a.column_starts.data(), a.memory);
  if (a.values == nullptr && known.entries() > 0) throw InputError("the matrix's values are null");
  const auto has_known_pattern = [&] {
    if (a.memory == Memory::host) return has_pattern(a, known, context_.host().info().units);
    if (engine_ && analysis_->normal() == nullptr) return engine_->has_device_pattern(a);
    const Pattern found = download_pattern(context_, analysis_->device(), a);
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

/// Of a matrix that has the factor's rows, but need not have the analyzed pattern.
template <class T>
Pattern Solver<T>::host_pattern(const SparseView<T>& a) {
  check_shape(a);
  if (a.rows != summary_.n) {
    throw InputError(
        fmt::format("the matrix has {} rows, but the factor has {}", a.rows, summary_.n));
  }
  admit(a.column_starts.data(), a.memory);
  return a.memory == Memory::host ? checked_pattern(a)
                                  : download_pattern(context_, analysis_->device(), a);
}

template <class T>
const T* Solver<T>::host_values(const SparseView<T>& a, Index entries, std::vector<T>& storage) {
  if (a.values == nullptr && entries > 0) throw InputError("the matrix's values are null");
  if (a.memory == Memory::host) return a.values;
  storage.resize(entries);
  transfer(device::Copy::array(a.values, storage.data(), entries));
  return storage.data();
}

template <class T>
template <class Work>
void Solver<T>::on_host(BasicMatrix<T> b, Memory memory, Work work) {
  if (memory == Memory::host) return work(b);
  std::vector<T> storage(b.rows * b.cols);
  const BasicMatrix<T> copy{storage.data(), b.rows, b.cols, b.line_length(), b.order};
  transfer(device::Copy::matrix(b, copy));
  work(copy);
  transfer(device::Copy::matrix(copy, b));
}

template <class T>
void Solver<T>::transfer(const device::Copy& copy) {
  device::Queue& queue = analysis_->device().queue(device::Priority::high);
  queue.copy(copy);
  context_.finish(analysis_->device(), queue, {"copy", 0});
}

template <class T>
std::unique_ptr<SimplicialFactor<T>> Solver<T>::simplicial_copy() {
  using Simplicial = SimplicialFactor<T>;
  const Index entries = simplicial_ ? simplicial_->entries() : symbolic().stored_entries;
  const bool downloads = !simplicial_ && !analysis_->device().info().is_host();
  context_.require_host_memory(
      Simplicial::bytes(summary_.n, entries) + (downloads ? real_product(entries, sizeof(T)) : 0),
      "a copy of the factor");
  if (simplicial_) return std::make_unique<Simplicial>(*simplicial_);
  std::vector<T> storage;
  return std::make_unique<Simplicial>(symbolic(), engine_->panels(storage), engine_->pivots(),
                                      order());
}

template <class T>
void Solver<T>::run_solve(BasicMatrix<T> b, Memory memory, CholeskySystem system) {
  if (b.empty()) return;
  const Sweeps sweeps = sweeps_for(system, ldl_);
  const Stopwatch clock;
  context_.report({"solve", 0});
  if (simplicial_) {
    context_.use(context_.host().info(), "a factor that was updated or cloned is on the host");
    on_host(b, memory, [&](BasicMatrix<T> x) { simplicial_->solve(x, sweeps); });
  } else if (kept_order_.empty() || system == CholeskySystem::full) {
    engine_->solve(b, memory, sweeps);
  } else {
    on_host(b, memory, [&](BasicMatrix<T> x) { solve_in_kept_order(x, sweeps); });
  }
  const int passes = (sweeps.forward ? 1 : 0) + (sweeps.backward ? 1 : 0);
  const Index entries = simplicial_ ? simplicial_->entries() : summary_.factor_entries;
  context_.ledger().add({.name = "substitution",
                         .device = simplicial_ ? "cpu" : analysis_->device().info().id(),
                         .calls = 1,
                         .seconds = clock.seconds(),
                         .flops = real_product(2, passes, entries, b.cols)});
}

/// The two orders give the same factor, with its rows and columns renumbered. So the engine can
/// work in the numbering of the unknowns, which both know.
template <class T>
void Solver<T>::solve_in_kept_order(BasicMatrix<T> b, Sweeps sweeps) {
  const bool gathers = std::exchange(sweeps.permute, true);
  const bool scatters = std::exchange(sweeps.unpermute, true);
  std::vector<T> storage(b.rows * b.cols);
  const BasicMatrix<T> y{storage.data(), b.rows, b.cols, b.rows};
  for (Index r = 0; r < b.cols; ++r) {
    for (Index k = 0; k < b.rows; ++k) y(gathers ? k : kept_order_[k], r) = b(k, r);
  }
  engine_->solve(y, Memory::host, sweeps);
  for (Index r = 0; r < b.cols; ++r) {
    for (Index k = 0; k < b.rows; ++k) b(k, r) = y(scatters ? k : kept_order_[k], r);
  }
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class Solver<T>;
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::cholesky
