// time-emulated-product [SIDE]: C -= A B on the GPU, emulated and by DGEMM, as a Markdown table.
//
// Each rate is sustained for a second, since the card's power limits it. The error is that of some
// entries, relative to the sum of their terms' magnitudes, against sums in extended precision.

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <string>

#include "core/norms.hpp"
#include "core/stopwatch.hpp"
#include "dense/emulation/product.hpp"
#include "dense/kernels.hpp"
#include "dense/tuning.hpp"
#include "device/context_state.hpp"
#include "hpl/generator.hpp"
#include "hpl/sequence.hpp"
#include "yoke/error.hpp"

namespace yoke::bench {
namespace {

class Products {
 public:
  Products(ContextState& context, Index side, Index depth)
      : context_(context),
        gpu_(context.place({})),
        queue_(gpu_.queue(device::Priority::low)),
        operands_(gpu_, 2 * depth, side, Layout::row_major),
        c_(gpu_, side, side, Layout::row_major),
        a_(operands_.view().row_block({0, depth}).transposed()),
        b_(operands_.view().row_block({depth, 2 * depth})) {
    hpl::generate(gpu_, queue_, {.n = 2 * depth}, operands_.view());
  }

  /// A cell of the table. No moduli stand for DGEMM.
  std::string cell(int moduli) {
    if (moduli == 0) {
      return measure([&] { lu::kernels_for(gpu_).subtract_product(queue_, a_, b_, c_.view()); });
    }
    const lu::Emulation tiles = lu::Tuning::for_device(gpu_.info(), a_.rows, 1, moduli).emulation;
    lu::EmulatedProduct product(
        gpu_, {moduli, a_.rows, a_.cols, b_.cols, tiles.tile_rows, tiles.tile_cols});
    return measure([&] {
      const auto await = [&](const device::Event& event) { context_.await(gpu_, event, {}); };
      if (!product.admits(queue_, a_, b_, await)) throw NumericalError("it was not emulated");
      product.subtract(queue_, a_, b_, c_.view());
    });
  }

 private:
  std::string measure(const std::function<void()>& subtract) {
    const Matrix c = c_.view();
    queue_.fill(c.data, 0, c.rows * c.stride * sizeof(double));
    subtract();
    const double error = error_of_last_row();
    double flops = 0;
    const Stopwatch clock;
    while (clock.seconds() < 1) {
      subtract();
      context_.finish(gpu_, queue_, {});
      flops += real_product(2, c.rows, c.cols, a_.cols);
    }
    return fmt::format("{:.1f} ({:.0e})", flops / clock.seconds() / 1e12, error);
  }

  double error_of_last_row() {
    std::vector<double> row(100);
    const Index i = a_.rows - 1;
    queue_.copy(device::Copy::array(c_.view().at(i, 0), row.data(), std::ssize(row)));
    context_.finish(gpu_, queue_, {});
    const Index depth = a_.cols;
    const auto operand = [&](Index k, Index line) -> long double {
      return hpl::value_of(hpl::state_at(2 * depth, k, line));
    };
    double worst = 0;
    for (Index j = 0; j < std::ssize(row); ++j) {
      long double rest = row[j];
      long double size = 0;
      for (Index k = 0; k < depth; ++k) {
        const long double term = operand(k, i) * operand(depth + k, j);
        rest += term;
        size += std::abs(term);
      }
      raise_to(worst, static_cast<double>(std::abs(rest) / size));
    }
    return worst;
  }

  ContextState& context_;
  device::Device& gpu_;
  device::Queue& queue_;
  device::MatrixBuffer operands_;
  device::MatrixBuffer c_;
  Matrix a_;
  Matrix b_;
};

void print_table(Index side) {
  ContextState context({.device = "cuda"});
  fmt::print("{}, C of order {}: TFLOP/s, and (the error).\n\n", context.place({}).info().name,
             side);
  fmt::print("| depth | DGEMM | 14 moduli | 12 moduli |\n|--:|--:|--:|--:|\n");
  for (const Index depth : {2048, 4096, 8192}) {
    Products products(context, side, depth);
    fmt::print("| {} |", depth);
    for (const int moduli : {0, 14, 12}) fmt::print(" {} |", products.cell(moduli));
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  try {
    yoke::bench::print_table(argc > 1 ? std::stoll(argv[1]) : 32'768);
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "time-emulated-product: %s\n", error.what()));
    return 1;
  }
}
