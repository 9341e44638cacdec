// Emulation in plain loops. It shows the accuracy, and is far slower than the CPU's own FP64.

#include <algorithm>
#include <cmath>

#include "dense/cpu/kernels.hpp"
#include "device/task_device.hpp"

namespace yoke::lu {
namespace {

/// Launches `body` on each of `count` lines.
template <class Body>
void for_each_line(device::Queue& queue, Index count, Body body) {
  const Index tiles = ceil_div(count, line_grain);
  device::launch(queue, tiles, [=](Index tile) {
    const Range part = even_part(count, tiles, tile);
    for (Index i = part.begin; i < part.end; ++i) body(i);
  });
}

/// From -p / 2 up.
std::int8_t centred_residue(std::int64_t value, int p) {
  return static_cast<std::int8_t>((value % p + p + p / 2) % p - p / 2);
}

class CpuEmulation final : public EmulationKernels {
 public:
  void measure(device::Queue& queue, ConstMatrix lines, double* norms, int* refusal) override {
    device::launch(queue, 1, [=](Index) {
      for (Index i = 0; i < lines.rows; ++i) {
        LineSummary line;
        for (Index k = 0; k < lines.cols; ++k) line.add(lines(i, k));
        norms[i] = std::sqrt(line.squares);
        if (!line.can_be_emulated(lines.cols)) *refusal = 1;
      }
    });
  }

  void take_residues(device::Queue& queue, const Moduli& moduli, ConstMatrix lines,
                     const double* norms, Residues residues) override {
    for_each_line(queue, residues.rows, [=](Index i) {
      for (Index k = 0; k < residues.cols; ++k) {
        const bool is_inside = i < lines.rows && k < lines.cols;
        const auto value =
            is_inside ? std::llrint(lines(i, k) * scale_to(moduli.length, norms[i])) : 0;
        for (int m = 0; m < moduli.count; ++m) {
          *residues.at(m, i, k) = is_inside ? centred_residue(value, moduli.each[m].p) : 0;
        }
      }
    });
  }

  void multiply(device::Queue& queue, const Moduli& moduli, Residues a, Residues b,
                ResidueProducts products) override {
    for_each_line(queue, moduli.count * a.rows, [=](Index line) {
      const auto m = static_cast<int>(line / a.rows);
      const Index i = line % a.rows;
      const std::int8_t* const row = a.at(m, i, 0);
      for (Index j = 0; j < b.rows; ++j) {
        const std::int8_t* const column = b.at(m, j, 0);
        std::int32_t sum = 0;
#pragma omp simd reduction(+ : sum)
        for (Index k = 0; k < a.cols; ++k) sum += row[k] * column[k];
        *products.at(m, i, j) = sum;
      }
    });
  }

  void subtract_reconstructed(device::Queue& queue, const Moduli& moduli, ResidueProducts products,
                              const double* row_norms, const double* column_norms,
                              Matrix c) override {
    for_each_line(queue, c.rows, [=](Index i) {
      for (Index j = 0; j < c.cols; ++j) {
        Fraction fraction;
        for (int m = 0; m < moduli.count; ++m) fraction.add(moduli.each[m], *products.at(m, i, j));
        c(i, j) -= moduli.entry(fraction, row_norms[i], column_norms[j]);
      }
    });
  }
};

}  // namespace

std::unique_ptr<EmulationKernels> make_cpu_emulation_kernels() {
  return std::make_unique<CpuEmulation>();
}

}  // namespace yoke::lu
