// compare-pardiso-definite [--alone] [INPUT...]: definite systems on the CPU beside MKL's PARDISO,
// as a Markdown table. --alone leaves PARDISO out.
//
// Both choose their own ordering, and do not refine. PARDISO has the better of its two
// factorizations for each figure. Every answer is verified.

#include <functional>
#include <optional>

#include "../general/mkl_pardiso.hpp"
#include "standard_set.hpp"

namespace yoke::bench {
namespace {

constexpr int many = 32;

/// In seconds: from the matrix to the answer, a refactorization, a solve, and `many` solves.
using Times = std::array<double, 4>;

class OwnSolver {
 public:
  OwnSolver(const Problem& problem, Context& context)
      : problem_(problem), solver_(context, problem.view()) {}

  void factor() { solver_.factor(problem_.view()); }
  void solve(std::span<double> b, std::span<double> x) {
    std::ranges::copy(b, x.begin());
    solver_.solve({x.data(), problem_.n, std::ssize(x) / problem_.n});
  }

 private:
  const Problem& problem_;
  Cholesky<double> solver_;
};

class PeerSolver {
 public:
  PeerSolver(const Problem& problem, bool has_two_levels)
      : n_(problem.n),
        peer_({2, static_cast<int>(problem.n), problem.starts.data(), problem.rows.data(),
               problem.values.data()}) {
    peer_.options[7] = 0;  // refinements
    peer_.options[23] = has_two_levels ? 1 : 0;
    peer_.run(11);
  }

  void factor() { peer_.run(22); }
  void solve(std::span<double> b, std::span<double> x) {
    peer_.run(33, b.data(), x.data(), static_cast<int>(std::ssize(x) / n_));
  }

 private:
  Index n_;
  MklPardiso peer_;
};

template <class Solver, class Setting>
Times measure(const Problem& problem, Setting setting) {
  std::vector<double> b(problem.n * many, 1);
  std::vector<double> x(b.size());
  std::optional<Solver> solver;
  const auto solve = [&](Index columns) {
    solver->solve(std::span(b).first(problem.n * columns), std::span(x).first(problem.n * columns));
  };
  Times times;
  times[0] = best_one_off(3, 0.5, [&] {
               solver.reset();
               const Stopwatch clock;
               solver.emplace(problem, setting).factor();
               solve(1);
               return OneOff{clock.seconds()};
             }).total();
  times[1] = best_seconds(10, 0.4, [&] { solver->factor(); });
  times[2] = best_seconds(30, 0.15, [&] { solve(1); });
  problem.verify(x.data());
  times[3] = best_seconds(5, 0.15, [&] { solve(many); });
  problem.verify(&x[problem.n * (many - 1)]);
  return times;
}

Times best_of_pardiso(const Problem& problem) {
  Times best = measure<PeerSolver>(problem, false);
  std::ranges::transform(best, measure<PeerSolver>(problem, true), best.begin(), std::ranges::min);
  return best;
}

void compare(const std::vector<std::string>& names, bool is_alone) {
  Context context({.device = "cpu"});
  fmt::print("{} threads{}. Times are in ms.\n\n", default_thread_count(),
             is_alone ? "" : ", as yoke's / those of the PARDISO of " + mkl_version());
  fmt::print("| matrix | whole | refactor | solve | {} right-hand sides |\n|---|--:|--:|--:|--:|\n",
             many);
  std::array<GeometricMean, 4> means;
  for (const std::string& name : names) {
    const Problem problem(name);
    const Times ours = measure<OwnSolver>(problem, std::ref(context));
    const Times theirs = is_alone ? ours : best_of_pardiso(problem);
    std::string line = "| " + problem.name;
    for (std::size_t k = 0; k < ours.size(); ++k) {
      line += fmt::format(" | {:.4g}", 1e3 * ours[k]);
      if (!is_alone) line += fmt::format(" / {:.4g}", 1e3 * theirs[k]);
      means[k].add(is_alone ? 1e3 * ours[k] : theirs[k] / ours[k]);
    }
    fmt::print("{} |\n", line);
  }
  fmt::print("| geometric mean{}", is_alone ? "" : " of the speed-up");
  for (const GeometricMean& mean : means) fmt::print(" | {:.2f}", mean.value());
  fmt::print(" |\n");
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  namespace bench = yoke::bench;
  return bench::guarded([&] {
    std::span arguments = std::span(argv, argc).subspan(1);
    const bool is_alone = bench::take_flag(arguments, "--alone");
    bench::compare(bench::inputs(arguments), is_alone);
  });
}
