// The CPU's peer: the dgetrf of the machine's LAPACK, with that library's own threads.

#include <utility>
#include <vector>

#include "../cpu_dgemm.hpp"
#include "core/stopwatch.hpp"
#include "core/triangular.hpp"
#include "peer.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* pivots,
                        int* info);

namespace yoke::bench {
namespace {

class LapackPeer final : public LuPeer {
 public:
  LapackPeer(ContextState& context, device::Device& cpu) : context_(context), cpu_(cpu) {
    peer_blas::set_thread_count(cpu.info().units);
  }

  [[nodiscard]] std::string name() const override {
    const peer_blas::Identity blas = peer_blas::identify();
    return blas.name + (blas.kernel_set.empty() ? "" : " (" + blas.kernel_set + ')') + " dgetrf";
  }

  double dgemm_rate() override { return cpu_dgemm_rate(context_, cpu_); }

  PeerTimes solve(Matrix a, double* b) override {
    std::vector<int> pivots(a.rows);
    const auto n = static_cast<int>(a.rows);
    const auto stride = static_cast<int>(a.stride);
    int info = 0;
    const Stopwatch factor_clock;
    dgetrf_(&n, &n, a.data, &stride, pivots.data(), &info);
    const double factor_seconds = factor_clock.seconds();

    const Stopwatch solve_clock;
    for (Index k = 0; k < a.rows; ++k) std::swap(b[k], b[pivots[k] - 1]);
    const Matrix x{b, a.rows, 1, a.rows};
    blas::solve_triangular(Triangle::unit_lower, a, x);
    blas::solve_triangular(Triangle::upper, a, x);
    return {factor_seconds, solve_clock.seconds()};
  }

 private:
  ContextState& context_;
  device::Device& cpu_;
};

}  // namespace

std::unique_ptr<LuPeer> make_lapack_peer(ContextState& context, device::Device& cpu) {
  return std::make_unique<LapackPeer>(context, cpu);
}

}  // namespace yoke::bench
