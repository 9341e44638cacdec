#include <algorithm>
#include <utility>
#include <vector>

#include "core/array.hpp"
#include "dense/cpu/copy.hpp"
#include "dense/cpu/elimination.hpp"
#include "dense/cpu/kernels.hpp"
#include "device/task_device.hpp"

namespace yoke::lu {
namespace {

/// Crout's order, in which a nominated row is brought up to date by itself.
void eliminate_now(Matrix panel, Range columns, Index first_candidate, const Election& elect) {
  const Matrix below = panel.row_block({columns.begin, panel.rows});
  const Matrix a = below.col_block(columns);
  std::vector<double> entries(a.cols);
  std::vector<Index> pivots(a.cols);
  for (Index k = 0; k < a.cols; ++k) {
    update_column(a, k);
    Nomination own{k, Nomination::none, entries};
    if (const Index first = std::max(k, first_candidate - columns.begin); first < a.rows) {
      const Index best = first + blas::index_of_largest(a.at(first, k), a.rows - first);
      own.row = columns.begin + best;
      for (Index j = 0; j < a.cols; ++j) {
        entries[j] = a(best, j);
        for (Index i = 0; j > k && i < k; ++i) entries[j] -= a(best, i) * a(i, j);
      }
    }
    pivots[k] = elect(own) - columns.begin;
    for (Index j = 0; j < a.cols; ++j) {
      a(pivots[k], j) = a(k, j);
      a(k, j) = entries[j];
    }
    divide_by_pivot(a, k);
  }
  interchange_outside(below, columns, pivots.data());
}

class CpuSharedStrips final : public SharedStripKernels {
 public:
  void eliminate(device::Queue& queue, Matrix panel, Range columns, Index first_candidate,
                 Election elect) override {
    device::launch(queue, 1, [=, elect = std::move(elect)](Index) {
      eliminate_now(panel, columns, first_candidate, elect);
    });
  }

  void change_on_host(device::Queue& queue, Matrix block,
                      std::function<void(Matrix)> change) override {
    device::launch(queue, 1, [=, change = std::move(change)](Index) {
      Array<double> entries(block.rows * block.cols);
      const Matrix copy{entries.data(), block.rows, block.cols, block.cols, Layout::row_major};
      copy_block<double>(block, copy);
      change(copy);
      copy_block<double>(copy, block);
    });
  }
};

}  // namespace

std::unique_ptr<SharedStripKernels> make_cpu_shared_strip_kernels() {
  return std::make_unique<CpuSharedStrips>();
}

}  // namespace yoke::lu
