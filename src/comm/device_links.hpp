#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "comm/seating.hpp"

namespace yoke::comm {

/// How data gets from one rank's device to another's.
enum class Route : std::uint8_t { automatic, nccl, host };

/// "auto", "nccl" or "host".
std::optional<Route> parse_route(std::string_view text);

struct DeviceLinks {
  Route route = Route::host;
  std::string reason;
  bool is_fallback = false;  ///< NCCL would be faster, but is not there

  [[nodiscard]] const char* name() const { return route == Route::nccl ? "nccl" : "host"; }
};

/// Loads it. Throws `DeviceError`.
DeviceTransportModule& nccl_module();

/// By NCCL if each rank has a GPU of its own. Throws `DeviceError` if NCCL is `asked` for by name
/// and a rank has no GPU.
DeviceLinks choose_route(Route asked, std::span<const Seat> seats);

/// Starts NCCL on all the `ranks` if that is the route, so that `Group::between_devices` uses it.
/// Throws `DeviceError`.
DeviceLinks link_devices(const Group& ranks, const Seating& seating, Route asked);

}  // namespace yoke::comm
