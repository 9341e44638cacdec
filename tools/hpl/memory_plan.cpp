#include "hpl/memory_plan.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "dense/factorization.hpp"
#include "hpl/mxp/solver.hpp"

namespace yoke::hpl {

lu::Tuning preferred_tuning(const device::DeviceInfo& device, const Shape& shape) {
  lu::Tuning tuning = lu::Tuning::for_device(device, shape.n, shape.grid.p, shape.mode.moduli);
  if (shape.mode.is_mxp() && !device.is_host()) {
    // The tensor cores do 200 flops in the time of a byte's traffic, and an entry takes 8 bytes.
    const Index longest_side = shape.n / std::min(shape.grid.p, shape.grid.q);
    tuning.widest_panel = std::clamp<Index>(round_down(longest_side / 32, 512), 512, 2048);
    tuning.stages = {{0, tuning.widest_panel}};
  }
  return tuning;
}

Memory memory_needed(const device::DeviceInfo& device, const Shape& shape,
                     const lu::Tuning& tuning) {
  if (shape.mode.is_mxp()) {
    return {.device = MxpSolver::bytes(device, {shape.n, shape.nb}, tuning, shape.grid)};
  }
  const lu::Problem problem{.n = shape.n, .block = shape.nb, .carries_rhs = true};
  const lu::Extent part = lu::Extent::largest(problem, tuning, shape.grid);
  const auto bytes = [&](Index columns) {
    return device::MatrixBuffer::bytes(part.rows, columns, Layout::row_major);
  };
  return {.device = bytes(part.columns - part.host_column_count) +
                    lu::Factorization<double>::workspace_bytes(problem, tuning, shape.grid),
          .host = (part.host_column_count > 0 ? bytes(part.host_column_count) : 0) +
                  lu::Factorization<double>::host_workspace_bytes(problem, tuning, shape.grid)};
}

lu::Tuning tuning_within(const device::DeviceInfo& device, const Shape& shape, double device_bytes,
                         lu::Tuning preferred) {
  lu::Tuning tuning = std::move(preferred);
  const auto on_device = [&] { return memory_needed(device, shape, tuning).device; };
  while (on_device() > device_bytes && tuning.shrink_emulation()) continue;
  if (device.is_host() || shape.mode.is_mxp() || on_device() <= device_bytes) return tuning;

  // Host columns cross the bus once for a panel or two, so panels are as wide as the workspace
  // allows. It may take a third of the memory, or more if there is no other way.
  tuning.host_column_count = shape.n + 1;
  if (shape.grid.p == 1) tuning.widest_panel = tuning.stages.front().width = 2048;
  while (tuning.widest_panel > 64 && on_device() > device_bytes / 3) tuning.widest_panel /= 2;

  tuning.host_column_count = 1 + first_not(shape.n, [&](Index fewer) {
                               tuning.host_column_count = fewer + 1;
                               return on_device() > device_bytes;
                             });
  return tuning;
}

lu::Tuning tuning_within(const device::DeviceInfo& device, const Shape& shape,
                         double device_bytes) {
  return tuning_within(device, shape, device_bytes, preferred_tuning(device, shape));
}

Index largest_at_full_speed(const device::DeviceInfo& device, Index nb, double device_bytes,
                            comm::GridShape grid, Mode mode) {
  return first_not(std::numeric_limits<int>::max() - 1, [&](Index n) {
    const Shape shape{n + 1, nb, grid, mode};
    return memory_needed(device, shape, preferred_tuning(device, shape)).device <= device_bytes;
  });
}

Index largest_order(const device::DeviceInfo& device, Index nb, const Memory& room,
                    comm::GridShape grid, Mode mode) {
  return first_not(std::numeric_limits<int>::max() - 1, [&](Index n) {
    const Shape shape{n + 1, nb, grid, mode};
    return memory_needed(device, shape, tuning_within(device, shape, room.device)).fits_in(room);
  });
}

}  // namespace yoke::hpl
