#include "lu/factorization.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "device/task_device.hpp"
#include "lu/pivot_search.hpp"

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

Index widest_panel(const Problem& problem, const Tuning& tuning) {
  return std::min({problem.block, problem.n, tuning.widest_panel});
}

/// With more than one process row, a panel may have a copy of its top besides the process's rows.
Index panel_size(const Problem& problem, const Tuning& tuning, comm::Coordinate row) {
  const Index width = widest_panel(problem, tuning);
  const Index own_rows = comm::BlockCyclic{problem.block, row}.local(problem.n);
  return Panel::size(own_rows + (row.size > 1 ? width : 0), width);
}

}  // namespace

Factorization::Factorization(ContextState& context, device::Device& device, const comm::Grid& grid,
                             const Problem& problem, Tuning tuning)
    : context_(context),
      device_(device),
      grid_(grid),
      kernels_(kernels_for(device)),
      problem_(problem),
      tuning_(std::move(tuning)),
      rows_{problem.block, grid.row()},
      columns_{problem.block, grid.column()},
      high_(device.queue(Priority::high)),
      medium_(device.queue(Priority::medium)),
      low_(device.queue(Priority::low)),
      steps_(device, context.ledger()),
      panel_buffers_{
          {{context, device, panel_size(problem, tuning_, grid.row()), grid.all.size() > 1},
           {context, device, panel_size(problem, tuning_, grid.row()), grid.all.size() > 1}}},
      pivot_rows_(device, widest_panel(problem, tuning_), columns_.local(problem.columns()),
                  Order::by_rows),
      pivots_(device, problem.n) {
  if (grid.row().size == 1) return;
  row_exchange_.emplace(context, device, grid.own_column, rows_, widest_panel(problem, tuning_),
                        columns_.local(problem.columns()));
}

double Factorization::workspace_bytes(const Problem& problem, const Tuning& tuning,
                                      comm::GridShape grid) {
  const Index width = widest_panel(problem, tuning);
  const Index columns = comm::BlockCyclic{problem.block, {0, grid.q}}.local(problem.columns());
  return real_product(2, panel_size(problem, tuning, {0, grid.p}), sizeof(double)) +
         device::MatrixBuffer::bytes(width, columns, Order::by_rows) +
         real_product(problem.n, sizeof(int)) +
         (grid.p > 1 ? RowExchange::bytes(width, columns) : 0);
}

void Factorization::factor(Matrix a, const std::function<void()>& at_midpoint) {
  if (problem_.n == 0) return;
  a_ = a;
  split_ = 0;
  columns_done_ = 0;

  std::deque<std::pair<EventPtr, Index>> milestones;
  PanelInFlight current = factor_panel(panel_from(0), 0);
  while (true) {
    const Range done = current.panel.columns();
    const Range next = panel_from(done.end);
    columns_done_ = done.begin;
    apply_panel(current, next);
    if (at_midpoint && done.begin <= problem_.n / 2 && problem_.n / 2 < done.end) {
      wait_for_all(done.end);
      at_midpoint();
    }
    if (next.empty()) break;
    current = factor_panel(next, 1 - current.buffer);

    milestones.emplace_back(current.ready, done.begin);
    if (milestones.size() > steps_ahead) {
      context_.await(device_, *milestones.front().first, progress(milestones.front().second));
      milestones.pop_front();
      steps_.collect();
    }
  }
  wait_for_all(problem_.n);
}

/// The columns of the panel that starts at `column`. A panel stays within one block, so within one
/// process column, and takes the rest of the block sooner than leave a sliver.
Range Factorization::panel_from(Index column) const {
  const Index rest_of_block = std::min(round_up(column + 1, problem_.block), problem_.n) - column;
  const Index wanted = tuning_.panel_width(problem_.n - column);
  const bool take_rest = rest_of_block <= std::min(wanted + wanted / 2, tuning_.widest_panel);
  return {column, column + (take_rest ? rest_of_block : wanted)};
}

/// The boundary stays where it is for many steps, because a section that grows must wait for the
/// other one's last update. It moves when the left section has worn too thin to hide anything.
std::vector<Range> Factorization::sections(Range columns) {
  if (columns.empty()) return {};
  if (columns.size() < tuning_.split_columns) return {columns};
  if (split_ - columns.begin <= columns.size() / 8) {
    const Index half = ceil_div(columns.size(), 2);
    split_ = columns.begin + (half > section_grain ? round_down(half, section_grain) : half);
  }
  return {{columns.begin, split_}, {split_, columns.end}};
}

Factorization::PanelInFlight Factorization::factor_panel(Range columns, int buffer) {
  for (const EventPtr& reader : std::exchange(buffer_readers_[buffer], {})) high_.wait(*reader);

  const comm::Mailbox<double>& mailbox = panel_buffers_[buffer];
  const Range below = rows_.local(Range{columns.end, problem_.n});
  const Panel panel(columns, columns.size() + below.size(), mailbox.on_device());
  const Range whole{0, panel.size()};
  const int owner = columns_.owner(columns.begin);
  const bool is_owner = columns_.owns(columns.begin);

  if (!row_exchange_) {
    if (is_owner) {
      steps_.run(high_, {.name = "panel", .flops = panel.flops()}, [&] {
        const ConstMatrix source = a_.block({columns.begin, a_.rows}, columns_.local(columns));
        panel.factor(kernels_, high_, source, pivots_.data());
      });
    }
    broadcast(grid_.own_row, "panel broadcast", mailbox, whole, owner);
    return {panel, buffer, high_.record()};
  }

  std::vector<int> pivots(columns.size());
  if (is_owner) {
    factor_across_rows(panel, buffer, pivots);
  } else {
    finish(high_);
  }
  pass_messages("panel broadcast", [&] {
    grid_.own_row.broadcast(std::span(pivots), owner);
    grid_.own_row.broadcast(mailbox.on_host(whole), owner);
  });
  mailbox.deliver(high_, whole);
  row_exchange_->plan(high_, columns.begin, pivots);
  return {panel, buffer, high_.record()};
}

/// Leaves the factored panel on the host. All of it is queued there at once, so that on a CPU no
/// long product of the update can slip in between two strips while the other processes wait.
void Factorization::factor_across_rows(const Panel& panel, int buffer, std::span<int> pivots) {
  const Range columns = panel.columns();
  const Matrix source = a_.col_block(columns_.local(columns));
  const Range whole{0, panel.size()};
  if (rows_.owns(columns.begin)) {
    kernels_.copy(high_, source.row_block(rows_.local(columns)), panel.diagonal_block());
  } else {
    high_.fill(panel.entries().data, 0, panel.size() * sizeof(double));
  }
  kernels_.copy(high_, source.row_block({rows_.local(columns.end), a_.rows}), panel.lower());
  panel_buffers_[buffer].fetch(high_, whole);
  if (!device_.info().is_host()) finish(high_);

  device::Device& cpu = context_.host();
  Queue& queue = cpu.queue(Priority::high);
  const Panel on_host(columns, panel.entries().rows, panel_buffers_[buffer].on_host(whole).data());
  const auto search = std::make_shared<PivotSearch>(grid_.own_column, rows_, columns);
  device::StepLog steps(cpu, context_.ledger());
  pass_messages("pivot search", [&] {
    steps.run(queue, {.name = "panel", .flops = panel.flops()}, [&] {
      on_host.eliminate(kernels_for(cpu), queue, pivots.data(), [&](const Strip& strip) {
        device::launch(queue, 1, [=](Index) { search->factor(strip); });
      });
    });
    context_.finish(cpu, queue, progress(columns_done_));
    search->rethrow_failure();
  });
  steps.collect();
}

/// In order with the work on the high queue.
void Factorization::broadcast(const comm::Group& group, const char* name,
                              const comm::Mailbox<double>& mailbox, Range part, int root) {
  if (group.size() == 1) return;
  if (group.rank() == root) mailbox.fetch(high_, part);
  finish(high_);
  pass_messages(name, [&] { group.broadcast(mailbox.on_host(part), root); });
  if (group.rank() != root) mailbox.deliver(high_, part);
}

/// Enters in the ledger what `pass` sends, a message as a call.
void Factorization::pass_messages(const char* name, const std::function<void()>& pass) {
  const comm::Traffic before = grid_.all.traffic();
  const Stopwatch clock;
  pass();
  const comm::Traffic after = grid_.all.traffic();
  context_.ledger().add({.name = name,
                         .device = "mpi",
                         .calls = after.messages - before.messages,
                         .seconds = clock.seconds(),
                         .bytes = after.bytes - before.bytes});
}

void Factorization::apply_panel(const PanelInFlight& current, Range next_panel) {
  const Panel& panel = current.panel;
  const Range ahead = columns_.local(next_panel);
  if (!ahead.empty()) update(panel, ahead, high_, high_);

  medium_.wait(*current.ready);
  std::vector<PendingUpdate> updates;
  for (const Range section : sections({ahead.end, a_.cols})) {
    updates.push_back({section, update(panel, section, medium_, low_)});
  }
  updates_ = std::move(updates);
  store_panel(panel);
  buffer_readers_[current.buffer] = {medium_.record(), low_.record()};
}

/// Applies the panel to some local columns, and returns the event at which they are up to date.
EventPtr Factorization::update(const Panel& panel, Range columns, Queue& prepare, Queue& multiply) {
  for (const PendingUpdate& earlier : updates_) {
    if (earlier.columns.overlaps(columns)) prepare.wait(*earlier.done);
  }
  swap_rows(panel, columns, prepare);

  // U12 = inverse(L11) A12
  const Matrix u = pivot_rows_.view().block({0, panel.width()}, columns);
  const EventPtr solved = steps_.run(
      prepare, {.name = "triangular solve", .flops = real_product(u.rows, u.rows, u.cols)}, [&] {
        kernels_.solve_triangular(prepare, Triangle::unit_lower, panel.diagonal_block(), u);
        if (rows_.owns(panel.columns().begin)) {
          kernels_.copy(prepare, u, a_.block(rows_.local(panel.columns()), columns));
        }
      });

  // A22 -= L21 U12
  if (&multiply != &prepare) multiply.wait(*solved);
  const Matrix trailing = a_.block({rows_.local(panel.columns().end), a_.rows}, columns);
  return steps_.run(multiply,
                    {.name = "update", .flops = real_product(2, trailing.rows, u.rows, u.cols)},
                    [&] { kernels_.subtract_product(multiply, panel.lower(), u, trailing); });
}

/// Applies the panel's interchanges to some local columns, leaving their top in `pivot_rows_`.
void Factorization::swap_rows(const Panel& panel, Range columns, Queue& queue) {
  const Matrix top = pivot_rows_.view().block({0, panel.width()}, columns);
  if (row_exchange_) {
    row_exchange_->pack(queue, a_, columns);
    finish(queue);
    pass_messages("row exchange", [&] { row_exchange_->pass(columns); });
  }
  steps_.run(queue, {.name = "row swaps", .bytes = 4 * top.bytes()}, [&] {
    if (row_exchange_) return row_exchange_->unpack(queue, a_, columns, top);
    kernels_.gather_rows(queue, a_.block({panel.columns().begin, a_.rows}, columns),
                         panel.origins(), top);
  });
}

void Factorization::store_panel(const Panel& panel) {
  const Range top = rows_.local(panel.columns());
  const Range columns = columns_.local(panel.columns());
  if (!columns.empty()) {
    const Range kept{top.begin, problem_.carries_rhs ? top.end : a_.rows};
    const Index first = panel.width() - top.size();
    kernels_.copy(medium_, panel.entries().row_block({first, first + kept.size()}),
                  a_.block(kept, columns));
  }

  const Range finished{0, columns.begin};
  if (problem_.carries_rhs || finished.empty()) return;
  swap_rows(panel, finished, medium_);
  kernels_.copy(medium_, pivot_rows_.view().block({0, top.size()}, finished),
                a_.block(top, finished));
}

/// Every process of a row keeps that row's part of y, which turns into x from the bottom up. The
/// panels' buffers are free by now, and serve for y and for a block of x on its way down a column.
std::vector<double> Factorization::back_substitute(Matrix a) {
  const Index n = problem_.n;
  std::vector<double> x(a.rows);
  if (n == 0) return x;
  const auto vector_in = [](const comm::Mailbox<double>& mailbox, Index count) {
    return Matrix{mailbox.on_device(), count, 1, std::max<Index>(count, 1), Order::by_columns};
  };
  const comm::Mailbox<double>& for_y = panel_buffers_[0];
  const comm::Mailbox<double>& for_block = panel_buffers_[1];
  columns_done_ = n;
  const Matrix y = vector_in(for_y, a.rows);
  constexpr const char* name = "back substitution";
  const double flops = real_product(n, n) / grid_.all.size();
  steps_.run(high_, {.name = name, .flops = flops}, [&] {
    if (columns_.owns(n)) kernels_.copy(high_, a.col_block(columns_.local(Range{n, n + 1})), y);
    broadcast(grid_.own_row, name, for_y, {0, a.rows}, columns_.owner(n));

    for (Index end = n; end > 0; end = round_down(end - 1, problem_.block)) {
      const Range block{round_down(end - 1, problem_.block), end};
      const Range own{rows_.local(block)};
      if (columns_.owns(block.begin)) {
        // x2 = inverse(U22) y2, and y1 -= U12 x2
        const Matrix u = a.col_block(columns_.local(block));
        Matrix solved = y.row_block(own);
        if (!own.empty())
          kernels_.solve_triangular(high_, Triangle::upper, u.row_block(own), solved);
        if (row_exchange_) {
          solved = vector_in(for_block, block.size());
          if (!own.empty()) kernels_.copy(high_, y.row_block(own), solved);
          broadcast(grid_.own_column, name, for_block, {0, block.size()}, rows_.owner(block.begin));
        }
        kernels_.subtract_product(high_, u.row_block({0, own.begin}), solved,
                                  y.row_block({0, own.begin}));
      }
      broadcast(grid_.own_row, name, for_y, {0, own.end}, columns_.owner(block.begin));
    }
  });
  if (!x.empty()) high_.copy(device::Copy::array(y.data, x.data(), a.rows));
  wait_for_all(n);
  return x;
}

void Factorization::finish(Queue& queue) {
  context_.finish(device_, queue, progress(columns_done_));
}

void Factorization::wait_for_all(Index columns_done) {
  for (const Priority priority : device::priorities) {
    context_.finish(device_, device_.queue(priority), progress(columns_done));
  }
  steps_.collect();
}

Progress Factorization::progress(Index columns_done) const {
  const double left = 1 - static_cast<double>(columns_done) / static_cast<double>(problem_.n);
  return {"factor", 1 - std::pow(left, 3)};
}

}  // namespace yoke::lu
