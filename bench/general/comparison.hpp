#pragma once

// What the comparisons on indefinite and unsymmetric systems share. Every solver must reach a row
// backward error of 1e-14, and the right inertia if it reports one. A peer gets the fewest steps of
// its own refinement that do, and the quickest of its settings.

#include <functional>
#include <memory>
#include <optional>

#include "../cholesky/standard_set.hpp"
#include "core/norms.hpp"
#include "core/scalar.hpp"

namespace yoke::bench {

/// With 32-bit indices. A complex value is two doubles.
struct Compressed {
  std::vector<std::int32_t> starts;
  std::vector<std::int32_t> indices;
  std::vector<double> values;

  explicit Compressed(const SparseMatrix& matrix)
      : starts(matrix.starts.begin(), matrix.starts.end()),
        indices(matrix.indices.begin(), matrix.indices.end()),
        values(matrix.values) {}
};

/// A symmetric matrix is its lower triangle by columns, which is its upper one by rows. It has all
/// its diagonal entries, as PARDISO needs.
class GeneralSystem {
 public:
  explicit GeneralSystem(const std::string& input)
      : GeneralSystem(std::filesystem::path(input.substr(input.rfind(':') + 1)).stem().stem(),
                      io::read_sparse(input, {.threads = default_thread_count()})) {}

  [[nodiscard]] double row_backward_error(const std::vector<double>& x) const {
    std::vector<Complex> residual(n);
    std::vector<double> row_norms(n);
    double x_norm = 0;
    for_each_entry([&](Index row, Index col, Complex value) {
      residual[row] += value * value_at(x, is_complex, col);
      row_norms[row] += std::abs(value);
    });
    for (Index i = 0; i < n; ++i) raise_to(x_norm, std::abs(value_at(x, is_complex, i)));
    double worst = 0;
    for (Index i = 0; i < n; ++i) {
      const Complex given = value_at(b, is_complex, i);
      raise_to(worst, relative_error(std::abs(given - residual[i]),
                                     row_norms[i] * x_norm + std::abs(given)));
    }
    return worst;
  }

  std::string name;
  Index n;
  bool is_complex;
  bool is_symmetric;
  Compressed by_columns;
  Compressed by_rows;
  std::vector<double> b;  ///< the matrix times a random vector

 private:
  GeneralSystem(std::string title, const io::SparseInput& input)
      : name(std::move(title)),
        n(input.matrix.rows),
        is_complex(input.matrix.is_complex),
        is_symmetric(input.symmetry != io::Symmetry::general),
        by_columns(rearranged(input.matrix, false)),
        by_rows(rearranged(input.matrix, !is_symmetric)),
        b(n * value_width(is_complex)) {
    for_each_entry([&](Index row, Index col, Complex value) {
      b[row * value_width(is_complex)] += value.real() * probe_entry(col);
      if (is_complex) b[2 * row + 1] += value.imag() * probe_entry(col);
    });
  }

  [[nodiscard]] SparseMatrix rearranged(const SparseMatrix& a, bool transposes) const {
    Triplets entries{.rows = n, .cols = n, .is_complex = is_complex};
    for (Index col = 0; col < n; ++col) {
      if (is_symmetric) entries.add(col, col, 0);
      for (Index k = a.starts[col]; k < a.starts[col + 1]; ++k) {
        entries.add(transposes ? col : a.indices[k], transposes ? a.indices[k] : col, a.value(k));
      }
    }
    return compress(std::move(entries), default_thread_count());
  }

  void for_each_entry(const std::function<void(Index, Index, Complex)>& visit) const {
    for (Index col = 0; col < n; ++col) {
      for (Index k = by_columns.starts[col]; k < by_columns.starts[col + 1]; ++k) {
        const Complex value = value_at(by_columns.values, is_complex, k);
        visit(by_columns.indices[k], col, value);
        if (is_symmetric && by_columns.indices[k] != col) visit(col, by_columns.indices[k], value);
      }
    }
  }
};

/// A solver that has analyzed and factored a system, from arrays on the host.
class Contender {
 public:
  virtual ~Contender() = default;
  virtual void refactor() = 0;
  virtual void solve(int refinements) = 0;

  /// Brings the last solution to the host.
  virtual std::vector<double> answer() = 0;

  virtual double factor_entries() = 0;
  virtual std::optional<Index> negative_eigenvalues() { return std::nullopt; }
};

/// At its defaults.
template <class T>
class OwnSolver : public Contender {
 public:
  OwnSolver(Context& context, const GeneralSystem& system)
      : OwnSolver(
            context, system,
            {system.n, system.n, system.by_columns.starts.data(), system.by_columns.indices.data(),
             reinterpret_cast<const T*>(system.by_columns.values.data())}) {}

  void refactor() override { solver.refactor(a_); }
  void solve(int /*refinements*/) override {
    x_ = system_.b;
    solver.solve({reinterpret_cast<T*>(x_.data()), system_.n, 1});
  }
  std::vector<double> answer() override { return x_; }
  double factor_entries() override { return static_cast<double>(solver.analysis().factor_entries); }
  std::optional<Index> negative_eigenvalues() override {
    const std::optional<Inertia> inertia = solver.inertia();
    return inertia ? std::optional(inertia->negative) : std::nullopt;
  }

  SparseSolver<T> solver;

 protected:
  OwnSolver(Context& context, const GeneralSystem& system, const SparseView<T>& a)
      : solver(context, a,
               {.storage = system.is_symmetric ? SparseStorage::lower : SparseStorage::whole,
                .complex_symmetric = true}),
        system_(system),
        a_(a) {}

 private:
  const GeneralSystem& system_;
  SparseView<T> a_;
  std::vector<double> x_;
};

using MakeContender = std::function<std::unique_ptr<Contender>()>;

inline constexpr double never = std::numeric_limits<double>::infinity();

struct Timing {
  double whole = never;     ///< from the matrix to the answer
  double repeated = never;  ///< a refactorization and a solve
  double factor_entries = 0;
  std::optional<Index> negative_eigenvalues;
  std::string failure;
};

/// Returns the solve's seconds, after setting `refinements` to the fewest that are enough.
inline double solve_accurately(const GeneralSystem& system, Contender& solver, int& refinements) {
  double least_error = never;
  for (const int steps : {0, 1, 2, 3, 5, 10}) {
    if (steps < refinements) continue;
    const Stopwatch clock;
    solver.solve(refinements = steps);
    const std::vector<double> x = solver.answer();
    const double seconds = clock.seconds();
    const double error = system.row_backward_error(x);
    if (error <= 1e-14) return seconds;
    least_error = std::min(least_error, error);
  }
  throw NumericalError(fmt::format("backward error {:.0e}", least_error));
}

/// The best of up to five runs, in about a second.
inline Timing time_solver(const GeneralSystem& system, const MakeContender& make, bool repeats) {
  Timing found;
  try {
    std::unique_ptr<Contender> solver;
    int refinements = 0;
    const Stopwatch all;
    for (int run = 0; run < 5 && all.seconds() < 1; ++run) {
      solver.reset();
      const Stopwatch clock;
      solver = make();
      const double to_factor = clock.seconds();
      found.whole =
          std::min(found.whole, to_factor + solve_accurately(system, *solver, refinements));
    }
    found.factor_entries = solver->factor_entries();
    found.negative_eigenvalues = solver->negative_eigenvalues();
    if (!repeats) return found;
    found.repeated = best_seconds(10, 1, [&] {
      solver->refactor();
      solver->solve(refinements);
    });
    solve_accurately(system, *solver, refinements);
  } catch (const RankDeficientError&) {
    return {.failure = "singular"};
  } catch (const Error& error) {
    return {.failure = error.what()};
  }
  return found;
}

/// The quickest of a peer's settings that give the right answer, for each time by itself.
inline Timing time_peer(const GeneralSystem& system, const Timing& own,
                        const std::vector<MakeContender>& settings, bool repeats) {
  Timing best;
  for (const MakeContender& make : settings) {
    Timing found = time_solver(system, make, repeats);
    if (found.negative_eigenvalues && found.negative_eigenvalues != own.negative_eigenvalues) {
      found = {.failure = fmt::format("{} negative eigenvalues", *found.negative_eigenvalues)};
    }
    const double repeated = std::min(best.repeated, found.repeated);
    if (best.whole == never || found.whole < best.whole) best = std::move(found);
    best.repeated = repeated;
  }
  return best;
}

inline std::unique_ptr<Contender> own_solver(Context& context, const GeneralSystem& system) {
  if (system.is_complex) return std::make_unique<OwnSolver<Complex>>(context, system);
  return std::make_unique<OwnSolver<double>>(context, system);
}

/// The inputs on the command line, or else the files in YOKE_TEST_DATA/general and four models.
inline std::vector<std::string> general_inputs(std::span<char*> arguments) {
  if (!arguments.empty()) return {arguments.begin(), arguments.end()};
  std::vector<std::string> found;
  if (const char* data = std::getenv("YOKE_TEST_DATA")) {
    for (const auto& file :
         std::filesystem::directory_iterator(std::filesystem::path(data) / "general")) {
      if (file.path().extension() == ".gz") found.push_back(file.path());
    }
    std::ranges::sort(found);
  }
  for (const std::string model : {"stokes", "kkt", "helmholtz", "convection"})
    found.push_back("gallery:" + model);
  return found;
}

/// Two times in ms and their ratio, as cells of a table.
inline std::string ratio_cells(double own, double peer, GeometricMean& mean) {
  return fmt::format("{:.2f} | {:.2f} | {:.2f}", 1e3 * own, 1e3 * peer, mean.add(peer / own));
}

/// A table of the times from matrix to answer, beside a peer on the CPU.
inline void compare_on_cpu(
    std::span<char*> arguments, const std::string& peer_name,
    const std::function<std::vector<MakeContender>(const GeneralSystem&)>& settings) {
  Context context({.device = "cpu"});
  fmt::print(
      "{} threads, against {}. Times are in ms.\n\n"
      "| matrix | matrix to answer | peer | ratio | factor's entries, over the peer's "
      "|\n|---|--:|--:|--:|--:|\n",
      default_thread_count(), peer_name);
  GeometricMean time;
  GeometricMean entries;
  for (const std::string& name : general_inputs(arguments)) {
    const GeneralSystem system(name);
    const Timing own = time_solver(system, [&] { return own_solver(context, system); }, false);
    const Timing peer =
        own.failure.empty() ? time_peer(system, own, settings(system), false) : Timing{};
    if (!own.failure.empty()) {
      fmt::print("| {} | {} | | | |\n", system.name, own.failure);
    } else if (!peer.failure.empty()) {
      fmt::print("| {} | {:.2f} | {} | | |\n", system.name, 1e3 * own.whole, peer.failure);
    } else {
      fmt::print("| {} | {} | {:.2f} |\n", system.name, ratio_cells(own.whole, peer.whole, time),
                 entries.add(own.factor_entries / peer.factor_entries));
    }
  }
  fmt::print("| geometric mean | | | {:.2f} | {:.2f} |\n", time.value(), entries.value());
}

}  // namespace yoke::bench
