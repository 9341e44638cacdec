#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <map>
#include <optional>

#include "core/units.hpp"
#include "device/opencl/device.hpp"

namespace yoke::opencl {

/// Buffers, by the addresses that stand for them.
class Buffers {
 public:
  void add(const void* address, std::size_t bytes, Owned<cl_mem> buffer) {
    entries_.try_emplace(static_cast<const std::byte*>(address), bytes, std::move(buffer));
    bytes_ += bytes;
  }

  void remove(const void* address) {
    const auto entry = entries_.find(static_cast<const std::byte*>(address));
    bytes_ -= entry->second.first;
    entries_.erase(entry);
  }

  [[nodiscard]] std::optional<Place> find(const void* pointer) const {
    const auto* const address = static_cast<const std::byte*>(pointer);
    const auto after = entries_.upper_bound(address);
    if (after == entries_.begin()) return std::nullopt;
    const auto& [first, entry] = *std::prev(after);
    const auto offset = static_cast<std::size_t>(address - first);
    if (offset >= entry.first) return std::nullopt;
    return Place{entry.second.get(), offset, entry.first - offset};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::map<const std::byte*, std::pair<std::size_t, Owned<cl_mem>>> entries_;
  std::size_t bytes_ = 0;
};

/// Addresses that nothing else in the process has, with no memory behind them.
inline void* reserve_addresses(std::size_t bytes) {
  void* const range =
      mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range != MAP_FAILED) return range;
  throw MemoryError("cannot reserve " + format_bytes(static_cast<double>(bytes)) +
                    " of address space; is `ulimit -v` set?");
}

}  // namespace yoke::opencl
