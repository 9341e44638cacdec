#pragma once

// What the schedules build their passes with.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>
#include <vector>

#include "sparse/transpose/arrays.hpp"
#include "sparse/transpose/gpu/maps.hpp"

namespace yoke::transpose::gpu {

/// The bits that numbers below `limit` need.
constexpr int bits_below(Index limit) {
  return static_cast<int>(
      std::bit_width(static_cast<std::uint64_t>(std::max<Index>(limit, 1) - 1)));
}

/// The smallest item that has so many bits.
constexpr int bytes_for_bits(int bits) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(ceil_div(bits, 8))));
}

inline Field field_of(const void* data, Index bytes) {
  return {const_cast<void*>(data), static_cast<std::uint8_t>(bytes)};  // Sources are only read.
}

inline Field field_of(IndexArray indices) {
  return field_of(indices.data(), index_bytes(indices));
}

inline Field field_of(IndexOutput indices) {
  return field_of(indices.data(), index_bytes(indices));
}

inline Field placed(Field field, int shift, int bits = 64) {
  return {field.data, field.bytes, static_cast<std::uint8_t>(shift),
          static_cast<std::uint8_t>(bits)};
}

/// Hands out parts of a block of device memory. With no block it only adds up their sizes.
class Arena {
 public:
  explicit Arena(std::byte* block = nullptr) : block_(block) {}

  std::byte* take_bytes(Index bytes) {
    std::byte* const part = block_ != nullptr ? block_ + used_ : nullptr;
    used_ += round_up(bytes, 256);
    return part;
  }

  Field take(Index count, Index item_bytes) {
    return field_of(take_bytes(count * item_bytes), item_bytes);
  }

  template <class Item>
  void take(Item*& array, Index count) {
    array = reinterpret_cast<Item*>(take_bytes(count * Index{sizeof(Item)}));
  }

  [[nodiscard]] Index used() const { return used_; }

 private:
  std::byte* block_;
  Index used_ = 0;
};

class WordBuilder {
 public:
  explicit WordBuilder(Words& words) : words_(words) {}

  void move(std::span<const Field> sources, std::span<const Field> targets, bool is_wide) {
    const Fields from = add(sources);
    words_.words.at(words_.word_count++) = {from, add(targets), is_wide};
  }

  void move_values(const void* from, void* to, std::size_t bytes) {
    if (bytes == 0) return;
    const Field source = field_of(from, static_cast<Index>(bytes));
    const Field target = field_of(to, static_cast<Index>(bytes));
    move(std::array{source}, std::array{target}, bytes > 4);
    if (bytes < 16) return;
    // While sizes are only added up, arrays are null.
    const auto later = [](Field field) {
      return field.data != nullptr ? second_half(field) : field;
    };
    move(std::array{later(source)}, std::array{later(target)}, true);
  }

 private:
  Fields add(std::span<const Field> fields) {
    const std::uint8_t first = used_;
    for (const Field& field : fields) words_.fields.at(used_++) = field;
    return {first, used_};
  }

  Words& words_;
  std::uint8_t used_ = 0;
};

/// The digit is `bits` of the first word, from bit `shift` on. That word's sources rise.
inline void sort_by(Pass& pass, int shift, int bits) {
  Fields key = pass.words[0].sources;
  while (key.first + 1 < key.end && pass.fields.at(key.first + 1).shift <= shift) ++key.first;
  while (key.first + 1 < key.end && pass.fields.at(key.end - 1).shift >= shift + bits) --key.end;
  pass.key = key;
  pass.shift = shift;
  pass.bits = bits;
}

/// Passes go back and forth between two sets of arrays, and the last writes the caller's. Where an
/// array of the caller's will do, it is in that set too.
constexpr bool writes_callers_side(Index pass, Index passes) {
  return (passes - 1 - pass) % 2 == 0;
}

/// The arrays that hold the values between passes.
class ValueRoute {
 public:
  ValueRoute(const MovedValues& values, Index entries, Index passes, Arena& arena)
      : values_(values),
        passes_(passes),
        spare_(arena.take_bytes(passes > 1 ? entries * static_cast<Index>(values.bytes) : 0)) {}

  void add_to(WordBuilder& builder, Index pass) const {
    builder.move_values(before(pass), after(pass), values_.bytes);
  }

  /// For a last step in place of that pass and the later ones.
  void add_to_last(WordBuilder& builder, Index pass) const {
    builder.move_values(before(pass), values_.to, values_.bytes);
  }

 private:
  [[nodiscard]] const void* before(Index pass) const {
    return pass == 0 ? values_.from : after(pass - 1);
  }

  [[nodiscard]] void* after(Index pass) const {
    return writes_callers_side(pass, passes_) ? values_.to : spare_;
  }

  MovedValues values_;
  Index passes_;
  void* spare_;
};

}  // namespace yoke::transpose::gpu
