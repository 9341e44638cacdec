#pragma once

// Arrays whose item type is known only at run time. Inner loops get the type from a `with_`
// function, so that they alone are compiled more than once.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "core/arithmetic.hpp"
#include "sparse/matrix/pattern.hpp"
#include "yoke/transpose.hpp"

namespace yoke::transpose {

/// Is called on the caller's thread with the fraction that is done. It may throw.
using Poll = std::function<void(double)>;

template <class Indices>
Index index_bytes(Indices indices) {
  return indices.is_wide() ? 8 : 4;
}

using yoke::with_indices;

template <class Body>
auto with_indices(IndexOutput indices, Body body) {
  if (indices.is_wide()) return body(static_cast<std::int64_t*>(indices.data()));
  return body(static_cast<std::int32_t*>(indices.data()));
}

inline Index index_at(IndexArray indices, Index k) {
  return with_indices(indices, [k](const auto* typed) -> Index { return typed[k]; });
}

template <class Int>
void set_index(Int* indices, Index k, Index index) {
  indices[k] = static_cast<Int>(index);
}

inline void set_index(IndexOutput indices, Index k, Index index) {
  with_indices(indices, [=](auto* typed) { set_index(typed, k, index); });
}

/// Indices of 4 or 8 bytes.
inline IndexOutput indices_at(std::byte* memory, Index bytes) {
  if (bytes == 8) return reinterpret_cast<std::int64_t*>(memory);
  return reinterpret_cast<std::int32_t*>(memory);
}

inline IndexArray as_input(IndexOutput indices) {
  return with_indices(indices, [](const auto* typed) { return IndexArray(typed); });
}

/// Those from number `first` on.
template <class Indices>
Indices indices_from(Indices indices, Index first) {
  return with_indices(indices, [first](auto* typed) { return Indices(typed + first); });
}

/// The same values, from another array to another place.
inline MovedValues moved(MovedValues values, const void* from, void* to) {
  values.from = from;
  values.to = to;
  return values;
}

/// Where value k is in the input, and in the output.
inline const std::byte* source_at(const MovedValues& values, Index k) {
  return static_cast<const std::byte*>(values.from) + k * static_cast<Index>(values.bytes);
}
inline std::byte* target_at(const MovedValues& values, Index k) {
  return static_cast<std::byte*>(values.to) + k * static_cast<Index>(values.bytes);
}

/// The least and the greatest of some indices.
struct Bounds {
  Index least = 0;
  Index greatest = -1;

  [[nodiscard]] bool are_below(Index limit) const { return least >= 0 && greatest < limit; }
};

Bounds bounds_of(IndexArray indices, Range entries);

/// A value of any type and alignment.
template <std::size_t Bytes>
struct [[gnu::may_alias]] Opaque {
  std::array<std::byte, Bytes> bytes;
};

/// The value of an entry of a pattern.
struct NoValue {};

/// Calls `body(from, to)` with pointers to items of the values' size, or with null ones to
/// `NoValue`.
template <class Body>
void with_values(const MovedValues& values, Body body) {
  const auto call = [&]<class Value>(Value) {
    body(static_cast<const Value*>(values.from), static_cast<Value*>(values.to));
  };
  switch (values.bytes) {
    case 1:
      return call(Opaque<1>{});
    case 2:
      return call(Opaque<2>{});
    case 4:
      return call(Opaque<4>{});
    case 8:
      return call(Opaque<8>{});
    case 16:
      return call(Opaque<16>{});
    default:
      return call(NoValue{});
  }
}

template <class Value>
void move_value(const Value* from, Index source, Value* to, Index target) {
  if constexpr (!std::is_empty_v<Value>) to[target] = from[source];
}

/// Sets value k of the output to value `source_of(k)` of the input, for each k of `targets`.
template <class SourceOf>
void gather_values(const MovedValues& values, Range targets, SourceOf source_of) {
  with_values(values, [=](const auto* from, auto* to) {
    for (Index k = targets.begin; k < targets.end; ++k) move_value(from, source_of(k), to, k);
  });
}

/// Asks for huge pages for an output that is about to be written whole. One that is fresh from
/// `malloc` would otherwise take longer to touch than to fill.
void prepare_output(std::span<const IndexOutput> indices, const MovedValues& values, Index entries);

/// Conjugates the output in place, if `values` asks for that.
void conjugate_output(const MovedValues& values, Index entries, int threads);

}  // namespace yoke::transpose
