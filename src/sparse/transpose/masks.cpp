#include "sparse/transpose/masks.hpp"

// These come first, so that no instruction set is in force for them.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sparse/transpose/masks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::transpose::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little, "Highway's mask bits are in bytes");

template <class Item>
using Tag = hn::CappedTag<Item, 16>;

template <class Item>
constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag<Item>()));

template <class Int>
void compare(const Int* keys, Index count, Int pivot, std::uint64_t* below, std::uint64_t* equal) {
  const Tag<Int> d;
  for (Index first = 0; first < count; first += mask_bits) {
    const Index size = std::min(mask_bits, count - first);
    std::uint64_t less = 0;
    std::uint64_t same = 0;
    Index k = 0;
    for (; k + lanes<Int> <= size; k += lanes<Int>) {
      const auto own = hn::LoadU(d, keys + first + k);
      std::uint16_t bits[2][4]{};
      hn::StoreMaskBits(d, hn::Lt(own, hn::Set(d, pivot)),
                        reinterpret_cast<std::uint8_t*>(bits[0]));
      hn::StoreMaskBits(d, hn::Eq(own, hn::Set(d, pivot)),
                        reinterpret_cast<std::uint8_t*>(bits[1]));
      less |= std::uint64_t{bits[0][0]} << k;
      same |= std::uint64_t{bits[1][0]} << k;
    }
    for (; k < size; ++k) {
      less |= std::uint64_t{keys[first + k] < pivot} << k;
      same |= std::uint64_t{keys[first + k] == pivot} << k;
    }
    *below++ = less;
    *equal++ = same;
  }
}

/// Each of the 16 / `Words` bits of its index, `Words` times.
template <int Words>
constexpr auto repeated_bits = [] {
  std::array<std::uint16_t, 1 << 16 / Words> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    for (int k = 0; k < 16; ++k)
      table[bits] |= static_cast<std::uint16_t>((bits >> k / Words & 1) << k);
  }
  return table;
}();

/// Only AVX-512 has an instruction for it, which Highway uses for words of 32 bits.
template <Index Bytes>
void compress(const std::byte* from, Index count, const std::uint64_t* mask, std::byte* to) {
  for (Index first = 0; first < count; first += mask_bits, from += mask_bits * Bytes) {
    std::uint64_t bits = *mask++;
    if constexpr (Bytes >= 4 && HWY_TARGET <= HWY_AVX3 && lanes<std::uint32_t> == 16) {
      constexpr int items = 64 / Bytes;
      const Tag<std::uint32_t> d;
      if (std::popcount(bits) > 2 * Bytes && first + mask_bits <= count) {
        for (Index k = 0; k < mask_bits; k += items, bits >>= items) {
          std::uint64_t words = bits & ((1 << items) - 1);
          if constexpr (Bytes > 4) words = repeated_bits<Bytes / 4>[words];
          const auto own = hn::LoadU(d, reinterpret_cast<const std::uint32_t*>(from + k * Bytes));
          const auto kept = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&words));
          hn::StoreU(hn::Compress(own, kept), d, reinterpret_cast<std::uint32_t*>(to));
          to += Index{4} * std::popcount(words);
        }
      }
    }
    for (; bits != 0; bits &= bits - 1, to += Bytes)
      std::memcpy(to, from + Index{std::countr_zero(bits)} * Bytes, Bytes);
  }
}

/// As unsigned numbers, negative ones are the greatest.
template <class Int>
bool are_below(const Int* indices, Index count, Index limit) {
  using Unsigned = std::make_unsigned_t<Int>;
  Unsigned greatest = 0;
  for (Index k = 0; k < count; ++k)
    greatest = std::max(greatest, static_cast<Unsigned>(indices[k]));
  return greatest <= std::numeric_limits<Int>::max() && std::cmp_less(greatest, limit);
}

template <class Int, class Key>
void append_field(const Int* indices, Index count, int bits, bool is_first, Key* keys) {
  for (Index k = 0; k < count; ++k)
    keys[k] = (is_first ? 0 : keys[k] << bits) | static_cast<Key>(indices[k]);
}

template <class Key, class Int>
void extract_field(const Key* keys, Index count, int low, int bits, Int* indices) {
  const auto mask = static_cast<Key>((std::uint64_t{1} << bits) - 1);
  for (Index k = 0; k < count; ++k) indices[k] = static_cast<Int>(keys[k] >> low & mask);
}

}  // namespace
}  // namespace yoke::transpose::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::transpose {

void compare_keys(IndexArray keys, Index count, Index pivot, std::uint64_t* below,
                  std::uint64_t* equal) {
  with_indices(keys, [&]<class Int>(const Int* typed) {
    YOKE_BEST_VERSION(compare<Int>)(typed, count, static_cast<Int>(pivot), below, equal);
  });
}

void compress(const std::byte* from, Index item_bytes, Index count, const std::uint64_t* mask,
              std::byte* to) {
  const auto with_size = [&]<Index Bytes>() {
    if (item_bytes == Bytes) YOKE_BEST_VERSION(compress<Bytes>)(from, count, mask, to);
  };
  [&]<Index... Bytes>(std::integer_sequence<Index, Bytes...>) {
    (with_size.template operator()<Bytes>(), ...);
  }(std::integer_sequence<Index, 1, 2, 4, 8, 16>());
}

bool are_below(IndexArray indices, Index count, Index limit) {
  return with_indices(indices, [&]<class Int>(const Int* typed) {
    return YOKE_BEST_VERSION(are_below<Int>)(typed, count, limit);
  });
}

void append_field(IndexArray indices, Index count, int bits, bool is_first, IndexOutput keys) {
  with_indices(indices, [&](const auto* from) {
    with_indices(keys, [&](auto* to) {
      using Function = void(decltype(from), Index, int, bool, decltype(to));
      best_version<Function>(YOKE_VERSIONS_OF(append_field))(from, count, bits, is_first, to);
    });
  });
}

void extract_field(IndexArray keys, Index count, int low, int bits, IndexOutput indices) {
  with_indices(keys, [&](const auto* from) {
    with_indices(indices, [&](auto* to) {
      using Function = void(decltype(from), Index, int, int, decltype(to));
      best_version<Function>(YOKE_VERSIONS_OF(extract_field))(from, count, low, bits, to);
    });
  });
}

}  // namespace yoke::transpose
#endif
