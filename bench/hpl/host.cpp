// compare-hpl-host memory [GiB] | hybrid [N] | slowed [N]: what the host's memory and cores give
// a GPU's Linpack, as a Markdown table. Every answer is verified.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include "core/units.hpp"
#include "dense/balance.hpp"
#include "dense/kernels.hpp"
#include "device/buffer.hpp"
#include "device/module.hpp"
#include "hpl/linpack.hpp"
#include "yoke/error.hpp"

namespace yoke::bench {
namespace {

using device::Device;
using device::Queue;

/// A GPU's kernels as on a card with weak FP64: each product is followed by `delay` times as many
/// flops on scratch, which occupy the multiprocessors as the product itself would.
class SlowedKernels final : public lu::Kernels {
 public:
  SlowedKernels(Device& gpu, const double& delay)
      : real_(device::load_module<lu::KernelModule>("lu-cuda").make_kernels(gpu)),
        delay_(delay),
        scratch_(gpu, side, 3 * side, Layout::column_major) {
    gpu.queue(device::Priority::low)
        .fill(scratch_.view().data, 0, 3 * side * scratch_.view().stride * sizeof(double));
  }

  void subtract_product(Queue& queue, ConstMatrix a, ConstMatrix b, Matrix c) override {
    real_->subtract_product(queue, a, b, c);
    const auto part = [&](Index k) {
      return scratch_.view().col_block({k * side, (k + 1) * side});
    };
    auto depth = static_cast<Index>(real_product(delay_, c.rows, c.cols, a.cols) / (side * side));
    for (; depth >= 16; depth -= side) {
      const Range some{0, round_down(std::min(depth, side), 16)};
      real_->subtract_product(queue, part(0).col_block(some), part(1).col_block(some).transposed(),
                              part(2));
    }
  }

  void copy(Queue& queue, ConstMatrix from, Matrix to) override { real_->copy(queue, from, to); }
  void transpose_in_place(Queue& queue, Matrix a) override { real_->transpose_in_place(queue, a); }
  void measure(Queue& queue, ConstMatrix a, lu::LineNorms rows, lu::LineNorms cols) override {
    real_->measure(queue, a, rows, cols);
  }
  void add(Queue& queue, ConstMatrix from, Matrix to) override { real_->add(queue, from, to); }
  void scale_rows(Queue& queue, Matrix a, const double* weights, bool conjugates) override {
    real_->scale_rows(queue, a, weights, conjugates);
  }
  void interchange_rows(Queue& queue, Matrix a, const int* pivots, Range steps) override {
    real_->interchange_rows(queue, a, pivots, steps);
  }
  void number_rows(Queue& queue, double* labels, Index count) override {
    real_->number_rows(queue, labels, count);
  }
  [[nodiscard]] Index strip_width(Index rows) const override { return real_->strip_width(rows); }
  void factor_strip(Queue& queue, const lu::Strip& strip) override {
    real_->factor_strip(queue, strip);
  }
  void gather_rows(Queue& queue, Matrix a, const double* origins, Matrix top) override {
    real_->gather_rows(queue, a, origins, top);
  }
  void take_rows(Queue& queue, ConstMatrix a, const int* rows, Matrix packed) override {
    real_->take_rows(queue, a, rows, packed);
  }
  void put_rows(Queue& queue, ConstMatrix packed, const int* rows, Matrix a) override {
    real_->put_rows(queue, packed, rows, a);
  }
  void solve_triangular(Queue& queue, TriangularPart part, ConstMatrix t, Matrix b) override {
    real_->solve_triangular(queue, part, t, b);
  }

 private:
  static constexpr Index side = 8192;

  std::unique_ptr<lu::Kernels> real_;
  const double& delay_;
  device::MatrixBuffer scratch_;
};

hpl::RunResult run(hpl::Linpack& linpack, Index n) {
  const hpl::RunResult result = linpack.run({n, linpack.best_block_size(n), 0.05});
  if (!result.verification || !result.verification->passed) throw NumericalError("a wrong answer");
  return result;
}

hpl::RunResult run(ContextState& context, Device& device, Index n, const hpl::Split& split = {}) {
  hpl::Linpack linpack(context, device, {}, {}, split);
  return run(linpack, n);
}

std::string rate(const hpl::RunResult& result) {
  return format_rate(result.gflops * 1e9, "FLOP/s");
}

void compare_memory(double gibibytes) {
  const double limit = gibibytes * gibibyte;
  const Index n = round_up(static_cast<Index>(std::sqrt(1.5 * limit / sizeof(double))), 64);
  ContextState whole({.device = "cuda"});
  ContextState limited({.device = "cuda", .memory_limit = static_cast<std::size_t>(limit)});
  const hpl::RunResult resident = run(whole, whole.place({}), n);
  const hpl::RunResult beyond = run(limited, limited.place({}), n);
  fmt::print("| N | limit | on the host | all on the card | within the limit | ratio |\n");
  fmt::print("|--:|--:|--:|--:|--:|--:|\n| {} | {} | {} | {} | {} | {:.2f} |\n", n,
             format_bytes(limit), format_bytes(beyond.overflow_bytes), rate(resident), rate(beyond),
             beyond.gflops / resident.gflops);
}

/// The best of three each, in turns.
void compare_hybrid(Index n) {
  ContextState context({.device = "cuda"});
  hpl::RunResult alone;
  hpl::RunResult hybrid;
  const auto keep_best = [&](hpl::RunResult& best, const hpl::Split& split) {
    best = std::ranges::max(best, run(context, context.place({}), n, split), {},
                            &hpl::RunResult::gflops);
  };
  for (int round = 0; round < 3; ++round) {
    keep_best(alone, {});
    keep_best(hybrid, {.is_measured = true});
  }
  fmt::print("| N | GPU alone | `auto` | the CPU's share | ratio |\n|--:|--:|--:|--:|--:|\n");
  fmt::print("| {} | {} | {} | {:.1f}% | {:.3f} |\n", n, rate(alone), rate(hybrid),
             100 * hybrid.cpu_share, hybrid.gflops / alone.gflops);
}

void compare_slowed(Index n) {
  double delay = 0;
  ContextState context({.device = "cuda"});
  Device& gpu = context.place({});
  gpu.kernels<lu::Kernels>([&] { return std::make_unique<SlowedKernels>(gpu, delay); });
  hpl::Linpack alone(context, gpu);
  hpl::Linpack shared(context, gpu, {}, {}, {.is_measured = true});
  run(shared, n);  // both warm up at full speed
  run(alone, n);

  const hpl::RunResult on_cpu = run(context, context.host(), n);
  delay = lu::measure_update_rates(context, gpu, gibibyte).gpu / (1e9 * on_cpu.gflops) - 1;
  const hpl::RunResult on_gpu = run(alone, n);
  const hpl::RunResult hybrid = run(shared, n);
  fmt::print("| N | CPU | slowed GPU | hybrid | the CPU's share | of the sum |\n");
  fmt::print("|--:|--:|--:|--:|--:|--:|\n| {} | {} | {} | {} | {:.0f}% | {:.0f}% |\n", n,
             rate(on_cpu), rate(on_gpu), rate(hybrid), 100 * hybrid.cpu_share,
             100 * hybrid.gflops / (on_cpu.gflops + on_gpu.gflops));
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  try {
    const std::string table = argc > 1 ? argv[1] : "";
    const auto size = [&](yoke::Index usual) { return argc > 2 ? std::stoll(argv[2]) : usual; };
    if (table == "memory") {
      yoke::bench::compare_memory(static_cast<double>(size(24)));
    } else if (table == "hybrid") {
      yoke::bench::compare_hybrid(size(49'152));
    } else if (table == "slowed") {
      yoke::bench::compare_slowed(size(24'000));
    } else {
      throw yoke::InputError("usage: compare-hpl-host memory [GiB] | hybrid [N] | slowed [N]");
    }
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "compare-hpl-host: %s\n", error.what()));
    return 1;
  }
}
