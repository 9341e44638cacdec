#include "dense/factorization.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "comm/short_slice.hpp"
#include "dense/pivot_search.hpp"
#include "device/task_device.hpp"

namespace yoke::lu {
namespace {

using device::EventPtr;
using device::Priority;
using device::Queue;

/// How far the host may queue ahead of the device: far enough never to starve it, and near enough
/// to report true progress and to stop promptly.
constexpr std::size_t steps_ahead = 2;

/// Sections start at multiples of the products' tile width.
constexpr Index section_grain = 128;

/// Whether the panels' buffers need a copy on the host: to be factored there, or to pass through.
bool panels_visit_host(const comm::Grid& grid) {
  return grid.row().size > 1 ||
         (grid.column().size > 1 && !grid.own_row.between_devices().carries_device_memory());
}

/// An exchange of rows keeps only the latest panel's plan.
bool defers_host_columns(const Extent& extent) {
  return extent.overflow > 0 && !extent.exchanges_rows;
}

/// One panel is applied while the next is factored, and the overflow may still need the last.
int panel_buffer_count(const Extent& extent) {
  return defers_host_columns(extent) ? 3 : 2;
}

}  // namespace

Factorization::Factorization(ContextState& context, device::Device& device, const comm::Grid& grid,
                             const Problem& problem, Tuning tuning)
    : job_(context, grid, problem, std::move(tuning)),
      device_(device),
      kernels_(kernels_for(device)),
      high_(device.queue(Priority::high)),
      medium_(device.queue(Priority::medium)),
      low_(device.queue(Priority::low)),
      steps_(device, context.ledger()),
      pivots_(device, problem.n),
      updater_(job_, device, steps_),
      buffer_readers_(panel_buffer_count(job_.extent)) {
  while (panel_buffers_.size() < buffer_readers_.size()) {
    panel_buffers_.emplace_back(context, device, job_.extent.panel_size, panels_visit_host(grid));
  }
  if (job_.extent.overflow > 0) out_of_core_.emplace(job_, device);
  if (!device.info().is_host() && job_.tuning.cpu_update_share > 0) cpu_.emplace(job_, device);
}

double Factorization::workspace_bytes(const Problem& problem, const Tuning& tuning,
                                      comm::GridShape grid) {
  const Extent extent = Extent::largest(problem, tuning, grid);
  return real_product(panel_buffer_count(extent), extent.panel_size, sizeof(double)) +
         real_product(problem.n, sizeof(int)) + Updater::bytes(extent) +
         (extent.overflow > 0 ? OutOfCorePipeline::bytes(extent) : 0);
}

double Factorization::host_workspace_bytes(const Problem& problem, const Tuning& tuning,
                                           comm::GridShape grid) {
  const Extent extent = Extent::largest(problem, tuning, grid);
  const double share = tuning.cpu_update_share;
  return share > 0 ? CpuShare::host_bytes(extent, share) : 0;
}

void Factorization::factor(const LocalMatrix& a, const std::function<void()>& at_midpoint) {
  const Index n = job_.problem.n;
  if (n == 0) return;
  std::optional<comm::ShortSlice> for_messages;
  if (job_.grid.all.size() > 1) for_messages.emplace();
  a_ = a;
  split_ = 0;
  deferred_.reset();
  job_.columns_done = 0;
  if (cpu_) cpu_->begin(a, job_.columns.local(panel_from(panel_from(0).end)), high_);

  std::deque<std::pair<EventPtr, Index>> milestones;
  PanelInFlight current = factor_panel(panel_from(0), 0);
  while (true) {
    const Range done = current.panel.columns();
    const Range next = panel_from(done.end);
    apply_panel(current, next);
    if (at_midpoint && done.begin <= n / 2 && n / 2 < done.end) {
      wait_for_all();
      at_midpoint();
    }
    if (next.empty()) break;
    current = factor_panel(next, (current.buffer + 1) % panel_buffer_count(job_.extent));

    milestones.emplace_back(current.ready, done.end);
    if (milestones.size() > steps_ahead) {
      job_.await(device_, *milestones.front().first);
      job_.columns_done = milestones.front().second;
      milestones.pop_front();
      steps_.collect();
    }
  }
  job_.columns_done = n;
  wait_for_all();
}

/// The columns of the panel that starts at `column`. A panel stays within one block, so within one
/// process column, and takes the rest of the block sooner than leave a sliver.
Range Factorization::panel_from(Index column) const {
  const Index rest_of_block =
      std::min(round_up(column + 1, job_.problem.block), job_.problem.n) - column;
  const Index wanted = job_.tuning.panel_width(job_.problem.n - column);
  const bool take_rest = rest_of_block <= std::min(wanted + wanted / 2, job_.tuning.widest_panel);
  return {column, column + (take_rest ? rest_of_block : wanted)};
}

/// The boundary stays where it is for many steps, because a section that grows must wait for the
/// other one's last update. It moves when the left section has worn too thin to hide anything.
std::vector<Range> Factorization::sections(Range columns) {
  if (columns.empty()) return {};
  if (columns.size() < job_.tuning.split_columns) return {columns};
  if (split_ - columns.begin <= columns.size() / 8) {
    const Index half = ceil_div(columns.size(), 2);
    split_ = columns.begin + (half > section_grain ? round_down(half, section_grain) : half);
  }
  return {{columns.begin, split_}, {split_, columns.end}};
}

Factorization::PanelInFlight Factorization::factor_panel(Range columns, int buffer) {
  for (const EventPtr& reader : std::exchange(buffer_readers_[buffer], {})) high_.wait(*reader);

  const comm::MessageBuffer<double>& message = panel_buffers_[buffer];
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
        const Matrix source = a_.columns(job_.columns.local(columns));
        panel.factor(kernels_, high_, source.row_block({columns.begin, source.rows}),
                     pivots_.data());
      });
    }
    broadcast(own_row, name, message, whole, owner);
    return {panel, buffer, high_.record()};
  }

  std::vector<int> pivots(columns.size());
  if (is_owner) {
    factor_across_rows(panel, buffer, pivots);
    message.deliver(high_, whole);
  }
  job_.pass_messages(name, own_row, [&] { own_row.broadcast(std::span(pivots), owner); });
  broadcast(own_row, name, message, whole, owner, Source::both);
  updater_.plan_exchange(high_, panel, pivots);
  return {panel, buffer, high_.record(), std::move(pivots)};
}

/// Leaves the factored panel on the host. All of it is queued there at once, so that on a CPU no
/// long product of the update can slip in between two strips while the other processes wait.
void Factorization::factor_across_rows(const Panel& panel, int buffer, std::span<int> pivots) {
  const Range columns = panel.columns();
  const Matrix source = a_.columns(job_.columns.local(columns));
  const Range whole{0, panel.size()};
  if (job_.rows.owns(columns.begin)) {
    kernels_.copy(high_, source.row_block(job_.rows.local(columns)), panel.diagonal_block());
  } else {
    high_.fill(panel.entries().data, 0, panel.size() * sizeof(double));
  }
  kernels_.copy(high_, source.row_block({job_.rows.local(columns.end), a_.rows()}), panel.lower());
  panel_buffers_[buffer].fetch(high_, whole);
  if (!device_.info().is_host()) job_.finish(device_, high_);

  device::Device& cpu = job_.context.host();
  Queue& queue = cpu.queue(Priority::high);
  const Panel on_host(columns, panel.entries().rows, panel_buffers_[buffer].on_host(whole).data());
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

/// In order with the work on the high queue.
void Factorization::broadcast(const comm::Group& processes, const char* name,
                              const comm::MessageBuffer<double>& buffer, Range part, int root,
                              Source source) {
  if (processes.size() == 1) return;
  const comm::Group group = processes.between_devices();
  const bool via_host = !group.carries_device_memory();
  const bool is_root = group.rank() == root;
  if (via_host && is_root && source == Source::device) buffer.fetch(high_, part);
  job_.finish(device_, high_);
  job_.pass_messages(name, group, [&] { group.broadcast(buffer.for_messages(group, part), root); });
  if (via_host && !is_root) buffer.deliver(high_, part);
}

void Factorization::apply_panel(const PanelInFlight& current, Range next_panel) {
  const Panel& panel = current.panel;
  const Range ahead = job_.columns.local(next_panel);
  Range overflow = a_.host_column_count();
  Range resident = a_.resident_columns();
  earlier_updates_ = std::exchange(updates_, {});
  if (cpu_) {
    const Range returned = cpu_->hand_over(medium_);
    if (!returned.empty()) earlier_updates_.push_back({returned, medium_.record()});
    cpu_->fetch(panel, high_);
    overflow.end = cpu_->first_on_host();
    resident.end = cpu_->first_resident();
  }

  update(panel, ahead, high_, high_);
  // The next panel is read from the matrix, so columns that left on the conveyor must be home.
  if (out_of_core_) {
    for (const PendingUpdate& batch : updates_) high_.wait(*batch.done);
  }

  medium_.wait(*current.ready);
  for (const Range section : sections({std::max(resident.begin, ahead.end), resident.end})) {
    update(panel, section, medium_, low_);
  }
  update_host_columns(current, {ahead.end, overflow.end}, !next_panel.empty());
  store_panel(panel);
  buffer_readers_[current.buffer] = {medium_.record(), low_.record()};
  if (cpu_) {
    cpu_->update(panel, current.pivots, job_.columns.local(panel_from(next_panel.end)));
  }
}

/// Applies the panel to local columns that all lie on one side.
void Factorization::update(const Panel& panel, Range columns, Queue& prepare, Queue& multiply) {
  if (columns.empty()) return;
  if (!out_of_core_ || columns.begin >= job_.extent.overflow) {
    await_updates(columns, prepare);
    updates_.push_back(
        {columns, updater_.update(panel, a_.columns(columns), columns, prepare, multiply)});
    return;
  }
  const Index width = OutOfCorePipeline::batch_columns(job_.extent);
  for (Range batch{0, columns.begin}; batch.end < columns.end;) {
    const bool is_behind = deferred_ && batch.end < deferred_->columns.end;
    const Panel& oldest = is_behind ? deferred_->panel : panel;
    const Index top = job_.rows.local(oldest.columns().begin);
    batch = {batch.end, std::min(batch.end + width, columns.end)};
    if (is_behind) batch.end = std::min(batch.end, deferred_->columns.end);
    await_updates(batch, out_of_core_->inbound());
    updates_.push_back(
        {batch, out_of_core_->take_through(a_.columns(batch), top, multiply, [&](Matrix copy) {
           if (is_behind) updater_.update(oldest, copy, batch, multiply, multiply);
           updater_.update(panel, copy, batch, multiply, multiply);
         })});
  }
}

void Factorization::update_host_columns(const PanelInFlight& current, Range columns,
                                        bool may_put_off) {
  if (!deferred_ && may_put_off && defers_host_columns(job_.extent) && !columns.empty()) {
    deferred_ = {current.panel, current.buffer, columns};
    std::ranges::copy_if(earlier_updates_, std::back_inserter(updates_),
                         [&](const PendingUpdate& last) { return last.columns.overlaps(columns); });
    return;
  }
  update(current.panel, columns, medium_, medium_);
  if (deferred_) buffer_readers_[deferred_->buffer].push_back(medium_.record());
  deferred_.reset();
}

void Factorization::await_updates(Range columns, Queue& queue) const {
  for (const PendingUpdate& earlier : earlier_updates_) {
    if (earlier.columns.overlaps(columns)) queue.wait(*earlier.done);
  }
}

/// Kernels reach the overflow across the link, which is fast enough for what is touched only once.
void Factorization::store_panel(const Panel& panel) {
  const Range top = job_.rows.local(panel.columns());
  const Range columns = job_.columns.local(panel.columns());
  if (!columns.empty()) {
    const Range kept{top.begin, job_.problem.carries_rhs ? top.end : a_.rows()};
    const Index first = panel.width() - top.size();
    kernels_.copy(medium_, panel.entries().row_block({first, first + kept.size()}),
                  a_.columns(columns).row_block(kept));
  }

  if (job_.problem.carries_rhs) return;
  const Index border = std::min(job_.extent.overflow, columns.begin);
  for (const Range finished : {Range{0, border}, Range{border, columns.begin}}) {
    if (!finished.empty()) updater_.interchange(panel, a_.columns(finished), finished, medium_);
  }
}

/// Every process of a row keeps that row's part of y, which turns into x from the bottom up. The
/// panels' buffers are free by now, and serve for y and for a block of x on its way down a column.
std::vector<double> Factorization::back_substitute(const LocalMatrix& a) {
  const Index n = job_.problem.n;
  std::vector<double> x(a.rows());
  if (n == 0) return x;
  const auto vector_in = [](const comm::MessageBuffer<double>& buffer, Index count) {
    return Matrix{buffer.on_device(), count, 1, std::max<Index>(count, 1), Layout::column_major};
  };
  const comm::MessageBuffer<double>& for_y = panel_buffers_[0];
  const comm::MessageBuffer<double>& for_block = panel_buffers_[1];
  const Matrix y = vector_in(for_y, a.rows());
  constexpr const char* name = "back substitution";
  const double flops = real_product(n, n) / job_.grid.all.size();
  steps_.run(high_, {.name = name, .flops = flops}, [&] {
    if (job_.columns.owns(n))
      kernels_.copy(high_, a.columns(job_.columns.local(Range{n, n + 1})), y);
    broadcast(job_.grid.own_row, name, for_y, {0, a.rows()}, job_.columns.owner(n));

    for (Index end = n; end > 0; end = round_down(end - 1, job_.problem.block)) {
      const Range block{round_down(end - 1, job_.problem.block), end};
      const Range own{job_.rows.local(block)};
      if (job_.columns.owns(block.begin)) {
        // x2 = inverse(U22) y2, and y1 -= U12 x2
        const Matrix u = a.columns(job_.columns.local(block));
        Matrix solved = y.row_block(own);
        if (!own.empty())
          kernels_.solve_triangular(high_, Triangle::upper, u.row_block(own), solved);
        if (job_.extent.exchanges_rows) {
          solved = vector_in(for_block, block.size());
          if (!own.empty()) kernels_.copy(high_, y.row_block(own), solved);
          broadcast(job_.grid.own_column, name, for_block, {0, block.size()},
                    job_.rows.owner(block.begin));
        }
        kernels_.subtract_product(high_, u.row_block({0, own.begin}), solved,
                                  y.row_block({0, own.begin}));
      }
      broadcast(job_.grid.own_row, name, for_y, {0, own.end}, job_.columns.owner(block.begin));
    }
  });
  if (!x.empty()) high_.copy(device::Copy::array(y.data, x.data(), a.rows()));
  wait_for_all();
  return x;
}

/// After this, the CPU has no share left.
void Factorization::wait_for_all() {
  if (cpu_) cpu_->hand_over_all(medium_);
  if (out_of_core_) out_of_core_->finish();
  for (const Priority priority : device::priorities) job_.finish(device_, device_.queue(priority));
  steps_.collect();
}

}  // namespace yoke::lu
