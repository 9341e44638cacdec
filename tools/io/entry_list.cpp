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

EntryList EntryList::of(SparseMatrix matrix, const Job& job) {
  const bool is_pattern = matrix.values.size() < matrix.indices.size();
  EntryList list = empty({matrix.rows, matrix.cols},
                         is_pattern ? ValueType() : ValueType::of_doubles(matrix.is_complex));
  list.coordinates[0] = std::move(matrix.indices);
  list.coordinates[1] = expand_starts(matrix.starts, job);
  list.reserve(list.entries(), job);
  list.append_values<double>(matrix.values);
  return list;
}

void EntryList::append(std::span<const Index> position, const EntryList& source, Index k) {
  for (int mode = 0; mode < order(); ++mode) coordinates[mode].push_back(position[mode]);
  append_values(std::span(source.values).subspan(k * type.bytes, type.bytes));
}

std::complex<double> EntryList::number(Index k) const {
  std::complex<double> result;
  type.visit_part([&]<class Part>(Part) {
    result.real(static_cast<double>(value<Part>(k * type.parts())));
    if (type.is_complex()) result.imag(static_cast<double>(value<Part>(2 * k + 1)));
  });
  return result;
}

void EntryList::fill_pattern(const Job& job) {
  if (!type.is_pattern()) return;
  job.require_memory(static_cast<double>(entries()), "its values");
  type = {ValueType::Kind::integer, 1};
  values.assign(entries(), 1);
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

std::vector<Index> expand_starts(const std::vector<Index>& starts, const Job& job) {
  job.require_memory(real_product(starts.back(), sizeof(Index)), "its entries");
  std::vector<Index> lines;
  reserve_large(lines, starts.back());
  for (Index line = 0; line + 1 < std::ssize(starts); ++line) lines.resize(starts[line + 1], line);
  return lines;
}

}  // namespace yoke::io
