// compare-lu [DEVICE [N...]]: yoke's LU beside the vendor's, as a Markdown table.
//
// Both sides solve the same system, already in the device's memory, and every answer is verified.

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "core/units.hpp"
#include "dense/kernels.hpp"
#include "device/buffer.hpp"
#include "hpl/generator.hpp"
#include "hpl/linpack.hpp"
#include "hpl/verify.hpp"
#include "peer.hpp"
#include "yoke/yoke.hpp"

namespace yoke::bench {
namespace {

using device::Device;

constexpr double residual_limit = 0.05;

/// The best that one N has given.
struct Best {
  static constexpr double never = std::numeric_limits<double>::infinity();

  double linpack = never;
  double library = never;
  double peer_factor = never;
  double peer_total = never;
  double residual = 0;
  double extra_bytes = 0;
};

double require_passed(const std::optional<hpl::Verification>& found) {
  if (!found || !found->passed) throw NumericalError("a solver gave a wrong answer");
  return found->scaled_residual;
}

/// Linpack's system as a user of LAPACK would hold it: by columns, with b apart.
class System {
 public:
  System(ContextState& context, Device& device, Index n)
      : context_(context), device_(device), a_(device, n, n, Layout::column_major), b_(device, n) {
    hpl::generate(device, queue(), {.n = n}, a().transposed());
    lu::kernels_for(device).transpose_in_place(queue(), a());
    hpl::generate(device, queue(), {.n = n, .column = n}, {b(), n, 1, 1, Layout::row_major});
    context.finish(device, queue(), {});
  }

  [[nodiscard]] Matrix a() const { return a_.view(); }
  [[nodiscard]] double* b() const { return b_.data(); }

  /// Once b holds the solution.
  void verify() const {
    std::vector<double> x(a().rows);
    queue().copy(device::Copy::array(b(), x.data(), a().rows));
    context_.finish(device_, queue(), {});
    require_passed(hpl::verify(context_, x, residual_limit));
  }

 private:
  [[nodiscard]] device::Queue& queue() const { return device_.queue(device::Priority::high); }

  ContextState& context_;
  Device& device_;
  device::MatrixBuffer a_;
  device::Buffer<double> b_;
};

class Comparison {
 public:
  explicit Comparison(const std::string& device)
      : context_({.device = device,
                  .progress = [this](const Progress& now) { return watch_memory(now); }}),
        device_(context_.state().place({.flops = 1e15})),
        linpack_(context_.state(), device_) {}

  [[nodiscard]] std::vector<Index> usual_sizes() const {
    if (device_.info().is_host()) return {device_.info().units >= 8 ? 30'000 : 12'000};
    std::vector<Index> sizes{8192, 16'384, 32'768, 92'160};
    std::erase_if(sizes, [largest = linpack_.largest_case().n](Index n) { return n > largest; });
    return sizes;
  }

  void print(const std::vector<Index>& sizes) {
    const device::DeviceInfo& info = device_.info();
    const std::unique_ptr<LuPeer> peer = make_peer();
    const double dgemm = peer->dgemm_rate();
    fmt::print("{}{}, against {}. DGEMM: {}.\n\n", info.name,
               info.is_host() ? fmt::format(", {} threads", info.units) : "", peer->name(),
               format_rate(dgemm, "FLOP/s"));
    fmt::print(
        "| N | NB | Linpack | of DGEMM | peer, factor and solve | ratio | `lu_factor` "
        "| peer, factor | ratio | residual | memory beyond the matrix |\n"
        "|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    for (const Index n : sizes) print_row(n, *peer, dgemm);
    if (!info.is_host()) {
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      fmt::print("\nThe most host memory in use, with the peer's, was {}.\n",
                 format_bytes(real_product(usage.ru_maxrss, 1024)));
    }
  }

 private:
  std::unique_ptr<LuPeer> make_peer() {
    if (device_.info().is_host()) return make_lapack_peer(context_.state(), device_);
#ifdef YOKE_BENCH_CUSOLVER
    return make_cusolver_peer(context_.state(), device_);
#else
    throw DeviceError("this program was built without cuSOLVER");
#endif
  }

  /// Notes the device's free memory at the end of the factorization, when all is still allocated.
  bool watch_memory(const Progress& progress) {
    if (min_free_ > 0 && progress.task == "factor" && progress.fraction == 1) {
      min_free_ = std::min(min_free_, device_.available_bytes());
    }
    return true;
  }

  double time_library(Index n) {
    const System system(context_.state(), device_, n);
    const Memory memory = device_.info().is_host() ? Memory::host : Memory::device;
    const MatrixView<double> a{system.a().data,      n,     n, system.a().stride,
                               Layout::column_major, memory};
    const Stopwatch clock;
    const std::vector<Index> pivots = lu_factor(context_, a);
    const double seconds = clock.seconds();
    lu_solve(context_, a, pivots, {.data = system.b(), .rows = n, .cols = 1, .memory = memory});
    system.verify();
    return seconds;
  }

  void time_linpack(const hpl::Case& problem, Best& best) {
    const double free_before = min_free_ = device_.available_bytes();
    const hpl::RunResult result = linpack_.run(problem);
    best.residual = require_passed(result.verification);
    best.linpack = std::min(best.linpack, result.seconds);
    best.extra_bytes = std::max(best.extra_bytes, free_before - std::exchange(min_free_, 0) -
                                                      real_product(8, problem.n, problem.n));
  }

  void time_peer(Index n, LuPeer& peer, Best& best) {
    const System system(context_.state(), device_, n);
    const PeerTimes times = peer.solve(system.a(), system.b());
    system.verify();
    best.peer_factor = std::min(best.peer_factor, times.factor_seconds);
    best.peer_total = std::min(best.peer_total, times.factor_seconds + times.solve_seconds);
  }

  void print_row(Index n, LuPeer& peer, double dgemm) {
    const hpl::Case problem{n, lu::best_block_size(device_.info(), n), residual_limit};
    // The three take turns, so that a shared host's slow spells do not fall on one of them alone.
    Best best;
    const Stopwatch clock;
    const int min_rounds = device_.info().is_host() ? 2 : 1;
    for (int round = 0; round < min_rounds || (round < 5 && clock.seconds() < 15); ++round) {
      time_linpack(problem, best);
      time_peer(n, peer, best);
      best.library = std::min(best.library, time_library(n));
    }

    const auto [linpack, library, peer_factor, peer_total, residual, extra_bytes] = best;
    const double flops = hpl::credited_flops(n);
    const auto rate = [&](double seconds) { return format_rate(flops / seconds, "FLOP/s"); };
    fmt::print("| {} | {} | {} | {:.0f}% | {} | {:.2f} | {} | {} | {:.2f} | {:.4f} | {} |\n", n,
               problem.nb, rate(linpack), 100 * flops / linpack / dgemm, rate(peer_total),
               peer_total / linpack, rate(library), rate(peer_factor), peer_factor / library,
               residual, format_bytes(extra_bytes));
    static_cast<void>(std::fflush(stdout));
  }

  double min_free_ = 0;
  Context context_;
  Device& device_;
  hpl::Linpack linpack_;
};

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  try {
    yoke::bench::Comparison comparison(argc > 1 ? argv[1] : "");
    std::vector<yoke::Index> sizes;
    for (int i = 2; i < argc; ++i) sizes.push_back(std::stoll(argv[i]));
    comparison.print(sizes.empty() ? comparison.usual_sizes() : sizes);
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "compare-lu: %s\n", error.what()));
    return 1;
  }
}
