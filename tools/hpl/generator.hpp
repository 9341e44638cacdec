#pragma once

#include <type_traits>

#include "comm/grid.hpp"
#include "device/device.hpp"
#include "hpl/origin.hpp"

namespace yoke::hpl {

/// Queues the generation of a block of doubles or floats, stored by rows in the device's memory.
template <class T = double>
void generate(device::Device& device, device::Queue& queue, Origin origin,
              MatrixView<std::type_identity_t<T>> block);

/// The same for one process's part. Its origin is a local position, at which a block starts.
template <class T>
void generate(device::Device& device, device::Queue& queue, Origin local, comm::BlockCyclic rows,
              comm::BlockCyclic columns, MatrixView<T> part);

}  // namespace yoke::hpl
