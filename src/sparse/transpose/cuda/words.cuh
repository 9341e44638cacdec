#pragma once

// A tile's words on their way from their sources, through registers and shared memory, to their
// targets. The type of an array is looked at once for several items.

#include "device/cuda/prefetch.cuh"
#include "sparse/transpose/cuda/rank.cuh"

namespace yoke::transpose::cuda {

/// Calls `body(items, stride)` with a typed pointer to the field, and a constant.
template <class Body>
__device__ __forceinline__ void with_items(Field field, Body body) {
  constexpr std::integral_constant<int, 1> dense;
  switch (field.bytes) {
    case 1:
      return body(static_cast<std::uint8_t*>(field.data), dense);
    case 2:
      return body(static_cast<std::uint16_t*>(field.data), dense);
    case 4:
      return body(static_cast<std::uint32_t*>(field.data), dense);
    case 8:
      return body(static_cast<std::uint64_t*>(field.data), dense);
    default:
      return body(static_cast<std::uint64_t*>(field.data), std::integral_constant<int, 2>());
  }
}

/// A store that goes past the first cache. Clang has no name for it.
template <class Item>
__device__ __forceinline__ void store_once(Item* target, Item item) {
#ifdef __NVCC__
  __stcg(target, item);
#else
  *target = item;
#endif
}

/// A word of each entry of a tile, in the input's order.
template <int Threads>
union KeptWords {
  std::uint64_t wide[Threads * items_per_thread];
  std::uint32_t narrow[Threads * items_per_thread];
};

using Items = std::uint64_t[items_per_thread];

/// An entry of the tile, and its place in the output.
template <class Offset>
struct Destination {
  unsigned entry;
  Offset place;
};

/// `Extent` is in shared memory, and has the tile's `begin` and `size`. A thread stores `Batch`
/// entries at a time.
template <int Threads, int Batch, class Extent>
class WordMover {
 public:
  __device__ WordMover(const gpu::Words& words, const Extent& tile, KeptWords<Threads>& kept)
      : words_(words), tile_(tile), kept_(kept) {}

  /// Has the tile's part of some fields brought to the cache.
  __device__ void prefetch(Fields fields) const {
    const int f = fields.first + threadIdx.x;
    if (f >= fields.end) return;
    const Field field = words_.fields[f];
    yoke::cuda::prefetch(static_cast<const char*>(field.data) + tile_.begin * field.bytes,
                         (tile_.size - 1) * field.bytes);
  }

  /// Starts to load a word's first field, and has the others brought to the cache.
  __device__ __forceinline__ void request(const Word& word, Items& items) const {
    prefetch({static_cast<std::uint8_t>(word.sources.first + 1), word.sources.end});
    const int left = tile_.size - first_item();
    with_items(words_.fields[word.sources.first], [&](const auto* array, auto stride) {
      load_items<stride()>(array + (tile_.begin + first_item()) * stride, left, items);
    });
  }

  /// Returns whether the sources are below their limits, if it `Checks`.
  template <bool Checks>
  __device__ __forceinline__ bool complete(const Word& word, Items& items) const {
    const Field first = words_.fields[word.sources.first];
    bool is_right = !Checks || are_below_limit(items, first);
    if (first.shift != 0) {
#pragma unroll
      for (std::uint64_t& item : items) item <<= first.shift;
    }
    for (int f = word.sources.first + 1; f < word.sources.end; ++f)
      is_right &= add<Checks>(words_.fields[f], items);
    return is_right;
  }

  __device__ __forceinline__ void keep(const Word& word, const Items& items) const {
    if (word.is_wide) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i)
        kept_.wide[first_item() + i * warp_size] = items[i];
    } else {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i)
        kept_.narrow[first_item() + i * warp_size] = static_cast<std::uint32_t>(items[i]);
    }
  }

  /// Moves all words, of which the first is kept already. `destination_of(k, size)` is for the kth
  /// entry of the sorted tile, and counts places from `origin`. It is also asked for k past the
  /// end. Only two large blocks fit on the chip, so each hides its own latencies: a word is on its
  /// way into registers while the one before leaves shared memory.
  template <bool Checks, class DestinationOf>
  __device__ __forceinline__ bool move(const Index& origin, DestinationOf destination_of) const {
    bool is_right = true;
    for (int w = 1; w < words_.word_count; ++w) {
      Items items;
      request(words_.words[w], items);
      store(words_.words[w - 1], origin, destination_of);
      __syncthreads();
      is_right &= complete<Checks>(words_.words[w], items);
      keep(words_.words[w], items);
      __syncthreads();
    }
    store(words_.words[words_.word_count - 1], origin, destination_of);
    return is_right;
  }

 private:
  template <class Item, int Count>
  static __device__ __forceinline__ bool are_below_limit(const Item (&items)[Count], Field field) {
    Item greatest = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) greatest = max(greatest, items[i]);
    return greatest < field.limit || field.limit == 0;
  }

  template <bool Checks>
  __device__ __forceinline__ bool add(Field field, Items& items) const {
    bool is_right = true;
    with_items(field, [&](const auto* array, auto stride) {
      using Stored = std::decay_t<decltype(*array)>;
      constexpr int batch = sizeof(Stored) == 8 ? 4 : 8;  // that the registers have room for
      const int left = tile_.size - first_item();
      array += (tile_.begin + first_item()) * stride;
#pragma unroll
      for (int done = 0; done < items_per_thread; done += batch) {
        Stored loaded[batch];
        load_items<stride()>(array + done * warp_size * stride, left - done * warp_size, loaded);
#pragma unroll
        for (int i = 0; i < batch; ++i) items[done + i] |= std::uint64_t{loaded[i]} << field.shift;
        if (Checks) is_right &= are_below_limit(loaded, field);
      }
    });
    return is_right;
  }

  template <class DestinationOf>
  __device__ __forceinline__ void store(const Word& word, const Index& origin,
                                        DestinationOf destination_of) const {
    const int size = tile_.size;
#pragma unroll 1
    for (int first = threadIdx.x; first < size; first += Batch * Threads) {
      decltype(destination_of(0, 0).place) places[Batch];
      std::uint64_t items[Batch];
#pragma unroll
      for (int i = 0; i < Batch; ++i) {
        const auto [entry, place] = destination_of(first + i * Threads, size);
        places[i] = place;
        items[i] = word.is_wide ? kept_.wide[entry] : kept_.narrow[entry];
      }
#pragma unroll 1
      for (int f = word.targets.first; f < word.targets.end; ++f) {
        const Field field = words_.fields[f];
        with_items(field, [&](auto* array, auto stride) {
          using Stored = std::decay_t<decltype(*array)>;
          array += origin * stride;
          const auto mask = static_cast<Stored>(field.mask());
#pragma unroll
          for (int i = 0; i < Batch; ++i) {
            if (first + i * Threads >= size) continue;
            store_once(array + static_cast<Index>(places[i]) * stride,
                       static_cast<Stored>(items[i] >> field.shift & mask));
          }
        });
      }
    }
  }

  const gpu::Words& words_;
  const Extent& tile_;
  KeptWords<Threads>& kept_;
};

}  // namespace yoke::transpose::cuda
