#pragma once

// What the comparisons of the sparse solver share.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/host_limits.hpp"
#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "gallery/named_input.hpp"
#include "sparse/matrix/triplets.hpp"
#include "yoke/yoke.hpp"

namespace yoke::bench {

/// The lower triangle, with 32-bit indices, which every peer takes and prefers.
struct Problem {
  std::string name;
  Index n = 0;
  std::vector<std::int32_t> starts;
  std::vector<std::int32_t> rows;
  std::vector<double> values;

  Problem(std::string title, SparseMatrix matrix)
      : name(std::move(title)),
        n(matrix.rows),
        starts(matrix.starts.begin(), matrix.starts.end()),
        rows(matrix.indices.begin(), matrix.indices.end()),
        values(std::move(matrix.values)) {}

  /// `input` is a file or "gallery:...".
  explicit Problem(const std::string& input)
      : Problem(std::filesystem::path(input.substr(input.rfind(':') + 1)).stem().stem(),
                io::read_hermitian(input, {.threads = default_thread_count()},
                                   {.pattern = io::PatternValues::laplacian})
                    .matrix) {}

  /// The same system with its unknowns in a random order.
  [[nodiscard]] Problem renumbered() const {
    std::vector<Index> number(n);
    std::iota(number.begin(), number.end(), 0);
    SplitMix(1).shuffle(number);
    Triplets entries{.rows = n, .cols = n};
    for (Index j = 0; j < n; ++j) {
      for (Index entry = starts[j]; entry < starts[j + 1]; ++entry) {
        const auto [col, row] = std::minmax(number[j], number[rows[entry]]);
        entries.add(row, col, values[entry]);
      }
    }
    return {name, compress(std::move(entries), default_thread_count())};
  }

  [[nodiscard]] SparseView<double> view() const {
    return {n, n, starts.data(), rows.data(), values.data()};
  }

  /// Of `x`, for a right-hand side of ones. Throws if it is too large for the answer to be timed.
  double verify(const double* x) const {
    std::vector<double> residual(n, 1);
    std::vector<double> row_norms(n);
    for (Index j = 0; j < n; ++j) {
      for (Index entry = starts[j]; entry < starts[j + 1]; ++entry) {
        const Index i = rows[entry];
        for (const auto& [row, col] : {std::pair(i, j), std::pair(j, i)}) {
          residual[row] -= values[entry] * x[col];
          row_norms[row] += std::abs(values[entry]);
          if (i == j) break;
        }
      }
    }
    const auto norm = [&](const double* v) {
      double largest = 0;
      for (Index i = 0; i < n; ++i) largest = std::abs(v[i]) <= largest ? largest : std::abs(v[i]);
      return largest;
    };
    const double error = norm(residual.data()) / (norm(row_norms.data()) * norm(x) + 1);
    if (!std::ranges::all_of(residual, [](double r) { return std::isfinite(r); }) ||
        error > 1e-12) {
      throw NumericalError("a solver gave a wrong answer for " + name);
    }
    return error;
  }
};

/// Says whether the first argument is `flag`, and if so drops it.
inline bool take_flag(std::span<char*>& arguments, std::string_view flag) {
  if (arguments.empty() || arguments.front() != flag) return false;
  arguments = arguments.subspan(1);
  return true;
}

/// The inputs on the command line or else the standard set: six grids, two unstructured meshes, two
/// thin bands, and five files of the SuiteSparse Collection if YOKE_TEST_DATA/matrices has them.
inline std::vector<std::string> inputs(std::span<char*> arguments) {
  if (!arguments.empty()) return {arguments.begin(), arguments.end()};
  std::vector<std::string> found;
  for (const std::string model :
       {"ball26", "ball42", "shell", "plane", "cube", "solid", "cloud2,n=150000,dof=2",
        "cloud3,n=60000,dof=3", "plane,grid=50000x4,r2=2", "cube,grid=2000x4x4,r2=3,dof=3"}) {
    found.push_back("gallery:" + model);
  }
  const char* data = std::getenv("YOKE_TEST_DATA");
  for (const char* name : {"mdual_lap", "apache1", "Trefethen_20000", "cvxbqp1", "bcsstk38"}) {
    const std::string file =
        fmt::format("{}/matrices/{}.mtx.gz", data != nullptr ? data : ".", name);
    if (std::filesystem::exists(file)) {
      found.push_back(file);
    } else {
      fmt::print(stderr, "{} is left out: there is no {}\n", name, file);
    }
  }
  return found;
}

inline std::vector<std::string> irregular_set() {
  return {"gallery:cloud2", "gallery:cloud3", "gallery:web", "gallery:arrow"};
}

/// The least time of up to `tries` calls of `work`, within about `budget` seconds.
template <class Work>
double best_seconds(int tries, double budget, Work work) {
  double best = std::numeric_limits<double>::infinity();
  for (const Stopwatch all; tries > 0 && all.seconds() < budget; --tries) {
    const Stopwatch one;
    work();
    best = std::min(best, one.seconds());
  }
  return best;
}

class GeometricMean {
 public:
  double add(double ratio) {
    log_sum_ += std::log(ratio);
    ++count_;
    return ratio;
  }
  [[nodiscard]] double value() const { return std::exp(log_sum_ / count_); }

 private:
  double log_sum_ = 0;
  int count_ = 0;
};

inline const char* name_of(Ordering ordering) {
  return ordering == Ordering::amd ? "amd" : "nd";
}

/// The phases of one solve from scratch, in seconds.
struct OneOff {
  double analyze = 0;
  double factor = 0;
  double solve = 0;

  [[nodiscard]] double total() const { return analyze + factor + solve; }
};

/// The quickest of up to `tries` runs, within about `budget` seconds.
template <class Run>
OneOff best_one_off(int tries, double budget, Run run) {
  const Stopwatch all;
  OneOff best = run();
  while (--tries > 0 && all.seconds() < budget)
    best = std::ranges::min(best, run(), {}, &OneOff::total);
  return best;
}

/// From a matrix on the host to its answer there, with all options as they are by default.
inline OneOff solve_once(Context& context, const Problem& problem) {
  std::vector<double> x(problem.n, 1);
  Stopwatch clock;
  Cholesky<double> solver(context, problem.view());
  OneOff times{.analyze = std::exchange(clock, {}).seconds()};
  solver.factor(problem.view());
  times.factor = std::exchange(clock, {}).seconds();
  solver.solve({x.data(), problem.n, 1});
  times.solve = clock.seconds();
  problem.verify(x.data());
  return times;
}

/// A table of whole solves, ours beside `peer(problem)`'s, as the inputs are and renumbered.
template <class Own, class Peer>
void compare_one_off(const std::vector<std::string>& names, std::string_view peer_name, Own own,
                     Peer peer) {
  fmt::print(
      "| matrix | analyze | factor | solve | total | {0} | ratio | renumbered | {0} | ratio |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n",
      peer_name);
  const auto totals = [](const OneOff& ours, const OneOff& theirs, GeometricMean& mean) {
    return fmt::format("{:.1f} | {:.1f} | {:.2f}", 1e3 * ours.total(), 1e3 * theirs.total(),
                       mean.add(theirs.total() / ours.total()));
  };
  GeometricMean as_given;
  GeometricMean renumbered;
  for (const std::string& name : names) {
    const Problem problem(name);
    const OneOff ours = own(problem);
    const std::string first = totals(ours, peer(problem), as_given);
    const Problem shuffled = problem.renumbered();
    const OneOff ours_shuffled = own(shuffled);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {} | {} |\n", problem.name, 1e3 * ours.analyze,
               1e3 * ours.factor, 1e3 * ours.solve, first,
               totals(ours_shuffled, peer(shuffled), renumbered));
  }
  fmt::print("| geometric mean | | | | | | {:.2f} | | | {:.2f} |\n", as_given.value(),
             renumbered.value());
}

template <class Body>
int guarded(Body body) {
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
  }
}

}  // namespace yoke::bench
