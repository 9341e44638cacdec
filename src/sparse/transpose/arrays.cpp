#include "sparse/transpose/arrays.hpp"

#include <algorithm>
#include <bit>

#include "core/pages.hpp"
#include "core/parallel.hpp"

namespace yoke::transpose {

Bounds bounds_of(IndexArray indices, Range entries) {
  if (entries.empty()) return {};
  return with_indices(indices, [=](const auto* typed) {
    auto least = typed[entries.begin];
    auto greatest = least;
    for (Index k = entries.begin; k < entries.end; ++k) {
      least = std::min(least, typed[k]);
      greatest = std::max(greatest, typed[k]);
    }
    return Bounds{least, greatest};
  });
}

void prepare_output(std::span<const IndexOutput> indices, const MovedValues& values,
                    Index entries) {
  for (const IndexOutput array : indices)
    advise_huge_pages(array.data(), entries * index_bytes(array));
  advise_huge_pages(values.to, entries * static_cast<Index>(values.bytes));
}

void conjugate_output(const MovedValues& values, Index entries, int threads) {
  if (!values.conjugate || values.bytes == 0) return;
  static_assert(std::endian::native == std::endian::little, "a sign is in the last byte");
  auto* const bytes = static_cast<std::byte*>(values.to);
  for_each_index(entries, threads, [bytes, size = static_cast<Index>(values.bytes)](Index k) {
    bytes[(k + 1) * size - 1] ^= std::byte{0x80};
  });
}

}  // namespace yoke::transpose
