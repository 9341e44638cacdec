#include "dense/methods.hpp"

#include <algorithm>

#include "dense/panel_recursion.hpp"
#include "dense/pivot_search.hpp"

namespace yoke::lu {
namespace {

/// For a panel that one process holds whole.
class WholePanel final : public PanelMethod<double> {
 public:
  void factor(const PanelTask<double>& task) override {
    device::Queue& queue = task.device.queue(device::Priority::high);
    const Matrix rows = task.source.row_block({task.panel.columns().begin, task.source.rows});
    task.steps.run(queue, {.name = "panel", .flops = task.panel.flops()}, [&] {
      task.panel.factor(kernels_for(task.device), queue, rows, task.device_pivots);
    });
  }
};

/// For a panel whose rows are spread over a column of processes. A CPU gets all of it queued at
/// once, so that no long product of the update can start between two strips while the others wait.
class SharedPanel final : public PanelMethod<double> {
 public:
  void factor(const PanelTask<double>& task) override {
    const Job& job = task.job;
    const comm::Group& processes = job.grid.own_column;
    Kernels& kernels = kernels_for(task.device);
    SharedStripKernels& strips = shared_strip_kernels_for(task.device);
    device::Queue& queue = task.device.queue(device::Priority::high);
    const Matrix entries = task.panel.entries();
    const auto strip_width =
        static_cast<Index>(processes.min(static_cast<double>(kernels.strip_width(entries.rows))));
    const auto search = std::make_shared<PivotSearch>(processes, job.rows, task.panel.columns());

    const std::function leaf = [&](const Strip& strip) {
      const Range columns = strip.columns;
      strips.eliminate(queue, entries, columns, search->first_candidate(),
                       std::bind_front(&PivotSearch::elect, search, columns));
      strips.change_on_host(queue, entries.row_block(columns),
                            std::bind_front(&PivotSearch::share_pivot_rows, search, columns));
      kernels.solve_triangular(queue, Triangle::unit_lower, entries.block(columns, columns),
                               entries.block(columns, {columns.end, strip.solve_end}));
    };
    job.pass_messages("pivot search", processes, [&] {
      task.steps.run(queue, {.name = "panel", .flops = task.panel.flops()}, [&] {
        task.copy_in(queue);
        strips.change_on_host(queue, task.panel.diagonal_block(),
                              std::bind_front(&PivotSearch::share_top, search));
        PanelRecursion<double>(kernels, queue, {.panel = entries}, strip_width, leaf)
            .factor({0, entries.cols});
      });
      job.finish(task.device, queue);
    });
    std::ranges::copy(search->pivots(), task.host_pivots.begin());
  }
};

}  // namespace

std::shared_ptr<PanelMethod<double>> pivoted_panel_method(const comm::Grid& grid) {
  if (grid.row().size > 1) return std::make_shared<SharedPanel>();
  return std::make_shared<WholePanel>();
}

}  // namespace yoke::lu
