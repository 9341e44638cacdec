#include "dense/panel_factorizer.hpp"

#include <memory>
#include <utility>

#include "dense/pivot_search.hpp"
#include "device/task_device.hpp"

namespace yoke::lu {
namespace {

/// Whether the panels' buffers need a copy on the host: to be factored there, or to pass through.
bool panels_visit_host(const comm::Grid& grid) {
  return grid.row().size > 1 ||
         (grid.column().size > 1 && !grid.own_row.between_devices().carries_device_memory());
}

}  // namespace

PanelFactorizer::PanelFactorizer(const Job& job, device::Device& device, device::StepLog& steps)
    : job_(job),
      device_(device),
      kernels_(kernels_for(device)),
      high_(device.queue(device::Priority::high)),
      steps_(steps),
      pivots_(device, job.problem.n) {
  while (std::ssize(buffers_) < job.extent.panel_buffer_count()) {
    buffers_.emplace_back(job.context, device, job.extent.panel_size, panels_visit_host(job.grid));
  }
}

double PanelFactorizer::bytes(const Extent& extent, Index n) {
  return real_product(extent.panel_buffer_count(), extent.panel_size, sizeof(double)) +
         real_product(n, sizeof(int));
}

FactoredPanel PanelFactorizer::factor(const LocalMatrix& a, Range columns, int buffer) {
  const comm::MessageBuffer<double>& message = buffers_[buffer];
  const Range below = job_.rows.local(Range{columns.end, job_.problem.n});
  const Panel panel(columns, columns.size() + below.size(), message.on_device());
  const Range whole{0, panel.size()};
  const comm::Group& own_row = job_.grid.own_row;
  const int owner = job_.columns.owner(columns.begin);
  const bool is_owner = job_.columns.owns(columns.begin);
  constexpr const char* name = "panel broadcast";

  if (!job_.extent.exchanges_rows) {
    if (is_owner) {
      steps_.run(high_, {.name = "panel", .flops = panel.flops()}, [&] {
        const Matrix source = a.columns(job_.columns.local(columns));
        panel.factor(kernels_, high_, source.row_block({columns.begin, source.rows}),
                     pivots_.data());
      });
    }
    job_.broadcast(device_, own_row, name, message, whole, owner);
    return {panel, buffer};
  }

  std::vector<int> pivots(columns.size());
  if (is_owner) {
    factor_across_rows(a.columns(job_.columns.local(columns)), panel, message, pivots);
    message.deliver(high_, whole);
  }
  job_.pass_messages(name, own_row, [&] { own_row.broadcast(std::span(pivots), owner); });
  job_.broadcast(device_, own_row, name, message, whole, owner, Job::Source::both);
  return {panel, buffer, std::move(pivots)};
}

/// Leaves the factored panel on the host. All of it is queued there at once, so that on a CPU no
/// long product of the update can slip in between two strips while the other processes wait.
void PanelFactorizer::factor_across_rows(Matrix source, const Panel& panel,
                                         const comm::MessageBuffer<double>& message,
                                         std::span<int> pivots) {
  const Range columns = panel.columns();
  const Range whole{0, panel.size()};
  if (job_.rows.owns(columns.begin)) {
    kernels_.copy(high_, source.row_block(job_.rows.local(columns)), panel.diagonal_block());
  } else {
    high_.fill(panel.entries().data, 0, panel.size() * sizeof(double));
  }
  kernels_.copy(high_, source.row_block({job_.rows.local(columns.end), source.rows}),
                panel.lower());
  message.fetch(high_, whole);
  if (!device_.info().is_host()) job_.finish(device_, high_);

  device::Device& cpu = job_.context.host();
  device::Queue& queue = cpu.queue(device::Priority::high);
  const Panel on_host(columns, panel.entries().rows, message.on_host(whole).data());
  const auto search = std::make_shared<PivotSearch>(job_.grid.own_column, job_.rows, columns);
  device::StepLog steps(cpu, job_.context.ledger());
  job_.pass_messages("pivot search", job_.grid.own_column, [&] {
    steps.run(queue, {.name = "panel", .flops = panel.flops()}, [&] {
      on_host.eliminate(kernels_for(cpu), queue, pivots.data(), [&](const Strip& strip) {
        device::launch(queue, 1, [=](Index) { search->factor(strip); });
      });
    });
    job_.finish(cpu, queue);
    search->rethrow_failure();
  });
  steps.collect();
}

}  // namespace yoke::lu
