#include "io/entry_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/pages.hpp"

namespace yoke::io {

namespace {

/// Requests huge pages for the new storage before the items move there.
template <class T>
void grow(std::vector<T>& items, Index capacity) {
  if (capacity <= static_cast<Index>(items.capacity())) return;
  std::vector<T> larger;
  reserve_large(larger, capacity);
  larger.assign(items.begin(), items.end());
  items = std::move(larger);
}

}  // namespace

std::string ValueType::name() const {
  if (kind == Kind::pattern) return "pattern";
  if (kind == Kind::boolean) return "bool";
  if (kind == Kind::real) return fmt::format("float{}", 8 * bytes);
  if (kind == Kind::complex) return fmt::format("complex{}", 8 * bytes);
  return fmt::format("{}int{}", kind == Kind::integer ? "" : "u", 8 * bytes);
}

void EntryList::reserve(Index count, const Job& job) {
  job.require_memory(real_product(count, bytes_per_entry()), "its entries");
  for (std::vector<Index>& mode : coordinates) grow(mode, count);
  grow(values, count * type.bytes);
}

void EntryList::resize(Index count) {
  for (std::vector<Index>& mode : coordinates) mode.resize(count);
  values.resize(count * type.bytes);
}

std::vector<Index> EntryList::occupied_shape() const {
  std::vector<Index> lengths;
  lengths.reserve(coordinates.size());
  for (const std::vector<Index>& mode : coordinates) {
    lengths.push_back(mode.empty() ? 0 : std::ranges::max(mode) + 1);
  }
  return lengths;
}

}  // namespace yoke::io
