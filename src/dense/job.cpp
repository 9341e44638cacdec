#include "dense/job.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dense/panel.hpp"

namespace yoke::lu {

Extent::Extent(const Problem& problem, const Tuning& tuning, comm::Coordinate row,
               comm::Coordinate column)
    : rows(comm::BlockCyclic{problem.block, row}.local(problem.n)),
      columns(comm::BlockCyclic{problem.block, column}.local(problem.columns())),
      // Whole blocks, so that a panel is all on the host or all resident.
      host_column_count(std::min(round_up(tuning.host_column_count, problem.block), columns)),
      widest_panel(std::min({problem.block, problem.n, tuning.widest_panel})),
      // With more than one process row, a panel may have a copy of its top besides its own rows.
      panel_size(panel_size_for(rows + (row.size > 1 ? widest_panel : 0), widest_panel)),
      exchanges_rows(row.size > 1) {}

Job::Job(ContextState& state, const comm::Grid& processes, const Problem& whole, Tuning agreed)
    : context(state),
      grid(processes),
      problem(whole),
      tuning(std::move(agreed)),
      rows{problem.block, grid.row()},
      columns{problem.block, grid.column()},
      extent(problem, tuning, grid.row(), grid.column()) {}

void Job::await(device::Device& device, const device::Event& event) const {
  const double left = 1 - static_cast<double>(columns_done) / static_cast<double>(problem.n);
  context.await(device, event, {"factor", 1 - std::pow(left, 3)});
}

void Job::pass_messages(const char* name, const comm::Group& group,
                        const std::function<void()>& pass) const {
  const comm::Traffic before = group.traffic();
  const Stopwatch clock;
  pass();
  const comm::Traffic after = group.traffic();
  context.ledger().add({.name = name,
                        .device = group.carries_device_memory() ? "nccl" : "mpi",
                        .calls = after.messages - before.messages,
                        .seconds = clock.seconds(),
                        .bytes = after.bytes - before.bytes});
}

template <class T>
void Job::broadcast(device::Device& device, const comm::Group& processes, const char* name,
                    const comm::MessageBuffer<T>& buffer, Range part, int root) const {
  if (processes.size() == 1) return;
  device::Queue& queue = device.queue(device::Priority::high);
  const comm::Group group = processes.between_devices();
  const bool via_host = !group.carries_device_memory();
  const bool is_root = group.rank() == root;
  if (via_host && is_root) buffer.fetch(queue, part);
  finish(device, queue);
  pass_messages(name, group, [&] { group.broadcast(buffer.for_messages(group, part), root); });
  if (via_host && !is_root) buffer.deliver(queue, part);
}

template void Job::broadcast(device::Device&, const comm::Group&, const char*,
                             const comm::MessageBuffer<float>&, Range, int) const;
template void Job::broadcast(device::Device&, const comm::Group&, const char*,
                             const comm::MessageBuffer<double>&, Range, int) const;

}  // namespace yoke::lu
