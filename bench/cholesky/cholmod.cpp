// compare-cholmod [INPUT...]: refactorization on the CPU beside CHOLMOD, as a Markdown table.
// Both use METIS's ordering.
// compare-cholmod --one-off [INPUT...]: analysis, factorization and solve, each with its own.
// compare-cholmod --small: small and thin problems on one core, each phase in a loop.
//
// Every answer is verified.

#include <cholmod.h>
#include <omp.h>

#include "../cpu_dgemm.hpp"
#include "core/units.hpp"
#include "standard_set.hpp"

namespace yoke::bench {
namespace {

/// Work that takes this long is not tried again with fewer threads.
constexpr double longest_repeated_seconds = 10;

/// CHOLMOD through its 64-bit interface, the only one that can hold the largest factors.
class Cholmod {
 public:
  explicit Cholmod(const Problem& problem)
      : problem_(problem),
        starts_(problem.starts.begin(), problem.starts.end()),
        rows_(problem.rows.begin(), problem.rows.end()) {
    cholmod_l_start(&common_);
    common_.useGPU = 0;
    a_.nrow = a_.ncol = problem.n;
    a_.nzmax = rows_.size();
    a_.p = starts_.data();
    a_.i = rows_.data();
    a_.x = const_cast<double*>(problem.values.data());
    a_.stype = -1;
    a_.itype = CHOLMOD_LONG;
    a_.xtype = CHOLMOD_REAL;
    a_.sorted = a_.packed = 1;
    ones_ = cholmod_l_ones(problem.n, 1, CHOLMOD_REAL, &common_);
  }

  ~Cholmod() {
    cholmod_l_free_factor(&factor_, &common_);
    cholmod_l_free_dense(&x_, &common_);
    cholmod_l_free_dense(&ones_, &common_);
    cholmod_l_finish(&common_);
  }
  Cholmod(const Cholmod&) = delete;
  Cholmod& operator=(const Cholmod&) = delete;

  /// With its own choice of ordering if `permutation` is empty.
  void analyze(std::vector<Index> permutation = {}) {
    cholmod_l_free_factor(&factor_, &common_);
    if (!permutation.empty()) {
      common_.nmethods = 1;
      common_.method[0].ordering = CHOLMOD_GIVEN;
    }
    factor_ = cholmod_l_analyze_p(&a_, permutation.empty() ? nullptr : permutation.data(), nullptr,
                                  0, &common_);
    require_success();
  }

  /// Allocates the factor and touches its pages, as a first factorization does at far more cost.
  void prepare_to_refactor() {
    if (factor_->is_super == 0) return factor();
    cholmod_l_change_factor(CHOLMOD_REAL, /*to_ll=*/1, /*to_super=*/1, /*to_packed=*/1,
                            /*to_monotonic=*/1, factor_, &common_);
    require_success();
    std::fill_n(static_cast<double*>(factor_->x), factor_->xsize, 0.0);
  }

  /// Its own OpenMP loops only fight the BLAS's threads, so they are turned off.
  void factor() {
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    cholmod_l_factorize(&a_, factor_, &common_);
    omp_set_max_active_levels(levels);
    require_success();
  }

  void solve() {
    cholmod_l_free_dense(&x_, &common_);
    x_ = cholmod_l_solve(CHOLMOD_A, factor_, ones_, &common_);
    require_success();
  }

  void verify() const { problem_.verify(static_cast<const double*>(x_->x)); }

 private:
  void require_success() const {
    if (common_.status == CHOLMOD_OK) return;
    throw NumericalError(fmt::format("CHOLMOD failed with status {}", common_.status));
  }

  const Problem& problem_;
  std::vector<Index> starts_;
  std::vector<Index> rows_;
  cholmod_common common_{};
  cholmod_sparse a_{};
  cholmod_factor* factor_ = nullptr;
  cholmod_dense* ones_ = nullptr;
  cholmod_dense* x_ = nullptr;
};

/// The best time of `work`, and its number of BLAS threads. It starts from all threads and halves
/// them, until that has made things clearly worse or the work is too long to repeat.
template <class Work>
std::pair<double, int> at_best_thread_count(int threads, int tries, Work work) {
  std::pair best(std::numeric_limits<double>::infinity(), threads);
  for (int count = threads; count > 0; count /= 2) {
    peer_blas::set_thread_count(count);
    const double seconds = best_seconds(tries, 1, work);
    best = std::min(best, std::pair(seconds, count));
    if (seconds > 1.25 * best.first || seconds > longest_repeated_seconds) break;
  }
  return best;
}

void compare_large(const std::vector<std::string>& names) {
  Context context({.device = "cpu"});
  device::Device& cpu = context.state().host();
  const int threads = cpu.info().units;
  const double dgemm = cpu_dgemm_rate(context.state(), cpu);
  fmt::print("{}, {} threads, against CHOLMOD {}.{}.{} on {}. DGEMM: {}. Times are in ms.\n\n",
             cpu.info().name, threads, CHOLMOD_MAIN_VERSION, CHOLMOD_SUB_VERSION,
             CHOLMOD_SUBSUB_VERSION, peer_blas::identify().name, format_rate(dgemm, "FLOP/s"));
  fmt::print(
      "| matrix | flops | refactor | of DGEMM | CHOLMOD | its threads | ratio "
      "| backward error | factor's values | memory "
      "|\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  GeometricMean mean;
  for (const std::string& name : names) {
    const Problem problem(name);
    Cholmod peer(problem);
    std::optional<Cholesky<double>> solver(std::in_place, context, problem.view(),
                                           CholeskyOptions{.ordering = Ordering::metis});
    const CholeskyAnalysis analysis = solver->analysis();
    const auto factor = [&] { solver->factor(problem.view()); };
    factor();  // Fresh pages can be a tenth of the first one's time.
    const double own = best_seconds(5, 2, factor);
    std::vector<double> x(problem.n, 1);
    solver->solve({x.data(), problem.n, 1});
    peer.analyze(solver->permutation());
    solver.reset();

    peer.prepare_to_refactor();
    const auto [seconds, best_threads] = at_best_thread_count(threads, 3, [&] { peer.factor(); });
    peer.solve();
    peer.verify();
    fmt::print(
        "| {} | {:.1e} | {:.1f} | {:.0f}% | {:.1f} | {} | {:.2f} | {:.0e} | {} | {} |\n",
        problem.name, analysis.factor_flops, 1e3 * own, 100 * analysis.factor_flops / own / dgemm,
        1e3 * seconds, best_threads, mean.add(seconds / own), problem.verify(x.data()),
        format_bytes(real_product(8, analysis.factor_entries)), format_bytes(analysis.host_bytes));
  }
  fmt::print("| geometric mean | | | | | | {:.2f} | | | |\n", mean.value());
}

/// The analysis does not depend on the BLAS's threads, so only the rest is tried with fewer.
OneOff solve_once_with_cholmod(const Problem& problem, int threads) {
  Cholmod peer(problem);
  OneOff times{.analyze = best_seconds(3, 1, [&] { peer.analyze(); })};
  times.factor = at_best_thread_count(threads, 2, [&] { peer.factor(); }).first;
  times.solve = at_best_thread_count(threads, 1, [&] { peer.solve(); }).first;
  peer.verify();
  return times;
}

void compare_whole_solves(const std::vector<std::string>& names) {
  Context context({.device = "cpu"});
  const device::DeviceInfo& cpu = context.state().host().info();
  fmt::print("{}, {} threads, against CHOLMOD {}.{}.{} on {}. Times are in ms.\n\n", cpu.name,
             cpu.units, CHOLMOD_MAIN_VERSION, CHOLMOD_SUB_VERSION, CHOLMOD_SUBSUB_VERSION,
             peer_blas::identify().name);
  compare_one_off(
      names, "CHOLMOD",
      [&](const Problem& problem) {
        return best_one_off(3, 1.5, [&] { return solve_once(context, problem); });
      },
      [&](const Problem& problem) { return solve_once_with_cholmod(problem, cpu.units); });
}

/// The best times of a refactorization, of a solve, and of an analysis with both.
using SmallTimes = std::array<double, 3>;

template <class Analyze, class Factor, class Solve>
SmallTimes time_in_loops(Analyze analyze, Factor factor, Solve solve) {
  const double whole = best_seconds(300, 0.3, [&] {
    analyze();
    factor();
    solve();
  });
  return {best_seconds(1000, 0.1, factor), best_seconds(1000, 0.1, solve), whole};
}

void compare_small() {
  Context context({.device = "auto", .threads = 1});
  peer_blas::set_thread_count(1);
  fmt::print("On one core. Times are in microseconds.\n\n");
  fmt::print(
      "| matrix | n | refactor | CHOLMOD | ratio | solve | CHOLMOD | ratio | matrix to answer "
      "| CHOLMOD | ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  std::array<GeometricMean, 3> means;
  for (const std::string model :
       {"plane,grid=10", "plane,grid=20", "plane,grid=31", "plane,grid=1000x1",
        "plane,grid=100000x1", "plane,grid=10000x5", "cube,grid=5", "cube,grid=7", "cube,grid=10",
        "shell,grid=5", "shell,grid=12"}) {
    const Problem problem("gallery:" + model);
    std::optional<Cholesky<double>> solver;
    std::vector<double> x;
    const SmallTimes own = time_in_loops([&] { solver.emplace(context, problem.view()); },
                                         [&] { solver->factor(problem.view()); },
                                         [&] {
                                           x.assign(problem.n, 1);
                                           solver->solve({x.data(), problem.n, 1});
                                         });
    problem.verify(x.data());
    Cholmod peer(problem);
    const SmallTimes theirs =
        time_in_loops([&] { peer.analyze(); }, [&] { peer.factor(); }, [&] { peer.solve(); });
    peer.verify();
    fmt::print("| {} | {} |", model, problem.n);
    for (std::size_t k = 0; k < means.size(); ++k) {
      fmt::print(" {:.1f} | {:.1f} | {:.2f} |", 1e6 * own[k], 1e6 * theirs[k],
                 means[k].add(theirs[k] / own[k]));
    }
    fmt::print("\n");
  }
  fmt::print("| geometric mean | | | | {:.2f} | | | {:.2f} | | | {:.2f} |\n", means[0].value(),
             means[1].value(), means[2].value());
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  namespace bench = yoke::bench;
  return bench::guarded([&] {
    std::span arguments = std::span(argv, argc).subspan(1);
    if (bench::take_flag(arguments, "--small")) return bench::compare_small();
    if (bench::take_flag(arguments, "--one-off"))
      return bench::compare_whole_solves(bench::inputs(arguments));
    bench::compare_large(bench::inputs(arguments));
  });
}
