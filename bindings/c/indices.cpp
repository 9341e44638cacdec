#include "indices.hpp"

namespace yoke::c {
namespace {

/// Checks the starts of a matrix on the host, and returns its number of entries.
std::int64_t count_entries(const IndexFormat& format, const void* starts, std::int64_t lines) {
  if (starts == nullptr) throw InputError("the starts are NULL");
  if (format.at(starts, 0) != format.base) {
    throw InputError(fmt::format("the first start is {}, but the base is {}", format.at(starts, 0),
                                 format.base));
  }
  for (std::int64_t k = 1; k <= lines; ++k) {
    if (format.at(starts, k) >= format.at(starts, k - 1)) continue;
    throw InputError(fmt::format("start {} (counted from {}) is less than the one before it",
                                 k + format.base, format.base));
  }
  return format.at(starts, lines) - format.base;
}

}  // namespace

IndexFormat::IndexFormat(int index_code, int base_code, int memory_code)
    : is_wide(decode(index_code, "index type", {false, true})),
      base(base_of(base_code)),
      memory(memory_of(memory_code)) {
  if (base == 1 && memory == Memory::device) throw InputError("indices on a GPU must count from 0");
}

IndexOutput IndexFormat::output(void* array) const {
  if (is_wide) return static_cast<std::int64_t*>(array);
  return static_cast<std::int32_t*>(array);
}

void IndexFormat::shift_output(void* array, std::int64_t count) const {
  const auto shift = [&](auto* indices) {
    for (auto& index : std::span(indices, count)) ++index;
  };
  if (base == 0) return;
  is_wide ? shift(static_cast<std::int64_t*>(array)) : shift(static_cast<std::int32_t*>(array));
}

std::int64_t IndexFormat::at(const void* array, std::int64_t k) const {
  return is_wide ? static_cast<const std::int64_t*>(array)[k]
                 : static_cast<const std::int32_t*>(array)[k];
}

ZeroBased::ZeroBased(const IndexFormat& format, const void* array, std::int64_t count,
                     std::int64_t max, const char* name)
    : given_(format.is_wide ? IndexArray(static_cast<const std::int64_t*>(array))
                            : IndexArray(static_cast<const std::int32_t*>(array))) {
  if (format.base == 0 || array == nullptr || count <= 0) return;  // The library checks these.
  copy_.resize(count);
  for (std::int64_t k = 0; k < count; ++k) {
    const std::int64_t index = format.at(array, k);
    if (index < 1 || index > max) {
      throw InputError(
          fmt::format("entry {} of the {} is {}; with a base of 1 it must be from 1 to {}", k + 1,
                      name, index, max));
    }
    copy_[k] = index - 1;
  }
}

Pattern::Pattern(const yoke_sparse_matrix& a)
    : lines_(layout_of(a.layout) == Layout::row_major ? a.rows : a.cols),
      length_(layout_of(a.layout) == Layout::row_major ? a.cols : a.rows),
      memory_(memory_of(a.memory)) {
  if (a.rows < 0 || a.cols < 0)
    throw InputError(fmt::format("the matrix is {} x {}", a.rows, a.cols));
  const IndexFormat format(a);
  if (memory_ == Memory::host) entries_ = count_entries(format, a.starts, lines_);
  starts_ = ZeroBased(format, a.starts, lines_ + 1, entries_ + 1, "starts");
  indices_ = ZeroBased(format, a.indices, entries_, length_, "indices");
}

}  // namespace yoke::c
