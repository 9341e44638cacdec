#pragma once

#include "dense/tuning.hpp"
#include "hpl/result.hpp"

namespace yoke::hpl {

/// Bytes of one rank. `host` is what a run on a GPU keeps there besides.
struct Memory {
  double device = 0;
  double host = 0;

  [[nodiscard]] bool fits_in(const Memory& room) const {
    return device <= room.device && host <= room.host;
  }
};

/// The size of a run.
struct Shape {
  Index n = 0;
  Index nb = 1;
  comm::GridShape grid = {};
  Mode mode = {};
};

/// How the device would cut up a run if its memory had no limit.
lu::Tuning preferred_tuning(const device::DeviceInfo& device, const Shape& shape);

/// What a run takes on the process with the most: [A | b] and the workspace.
Memory memory_needed(const device::DeviceInfo& device, const Shape& shape,
                     const lu::Tuning& tuning);

/// `preferred`, changed to emulate in smaller pieces, and then to leave on the host as much of the
/// matrix as a GPU needs to stay within `device_bytes`. If no amount will do, the result needs more
/// than that. HPL-MxP leaves none.
lu::Tuning tuning_within(const device::DeviceInfo& device, const Shape& shape, double device_bytes,
                         lu::Tuning preferred);
lu::Tuning tuning_within(const device::DeviceInfo& device, const Shape& shape, double device_bytes);

/// The largest N whose `preferred_tuning` fits on the device.
Index largest_at_full_speed(const device::DeviceInfo& device, Index nb, double device_bytes,
                            comm::GridShape grid, Mode mode);

/// The largest N that fits in `room` on each process. With no room on the host, it is all resident.
Index largest_order(const device::DeviceInfo& device, Index nb, const Memory& room,
                    comm::GridShape grid = {}, Mode mode = {});

}  // namespace yoke::hpl
