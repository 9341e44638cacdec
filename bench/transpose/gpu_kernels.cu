#include <thrust/equal.h>
#include <thrust/execution_policy.h>

#include <array>
#include <cub/device/device_radix_sort.cuh>

#include "core/split_mix.hpp"
#include "device/cuda/status.hpp"
#include "gpu_kernels.hpp"

namespace yoke::bench {
namespace {

using cuda::check;

constexpr int threads = 256;
constexpr int max_modes = 8;

__device__ Index thread_number() {
  return Index{blockIdx.x} * threads + threadIdx.x;
}

/// Consecutive modes that fit a key.
struct Key {
  int modes = 0;
  int total_bits = 0;
  std::array<int, max_modes> bits;
  std::array<const int*, max_modes> from;
  std::array<int*, max_modes> to;
};

__device__ std::uint64_t packed_key(const Key& key, Index source) {
  std::uint64_t packed = 0;
#pragma unroll
  for (int mode = 0; mode < max_modes; ++mode) {
    if (mode < key.modes) packed = packed << key.bits[mode] | key.from[mode][source];
  }
  return packed;
}

__device__ void unpack_key(const Key& key, std::uint64_t packed, Index target) {
  for (int mode = key.modes - 1; mode >= 0; packed >>= key.bits[mode--]) {
    key.to[mode][target] = static_cast<int>(packed & ((1U << key.bits[mode]) - 1));
  }
}

template <class Word>
__global__ void pack_keys(const __grid_constant__ Key key, Index entries, Word* keys) {
  if (const Index k = thread_number(); k < entries) keys[k] = static_cast<Word>(packed_key(key, k));
}

template <class Word>
__global__ void unpack_keys(const __grid_constant__ Key key, Index entries, const Word* keys) {
  if (const Index k = thread_number(); k < entries) unpack_key(key, keys[k], k);
}

__global__ void pack(const __grid_constant__ Key key, Index entries, bool is_first,
                     std::uint64_t* keys, unsigned* sources) {
  const Index k = thread_number();
  if (k >= entries) return;
  keys[k] = packed_key(key, is_first ? k : sources[k]);
  if (is_first) sources[k] = static_cast<unsigned>(k);
}

__global__ void unpack(const __grid_constant__ Key key, const __grid_constant__ Key rest,
                       Index entries, const std::uint64_t* keys, const unsigned* sources,
                       const double* from, double* to) {
  const Index k = thread_number();
  if (k >= entries) return;
  const unsigned source = sources[k];
  const std::uint64_t packed = keys[k];
  to[k] = from[source];
  for (int mode = 0; mode < rest.modes; ++mode) rest.to[mode][k] = rest.from[mode][source];
  unpack_key(key, packed, k);
}

std::array<Key, 2> keys_of(const TensorArrays& tensor) {
  std::array<Key, 2> keys;
  for (std::size_t mode = 0, word = 0; mode < tensor.shape.size(); ++mode) {
    int bits = 1;
    while ((tensor.shape[mode] - 1) >> bits != 0) ++bits;
    if (keys.at(word).total_bits + bits > 64) ++word;
    Key& key = keys.at(word);
    key.bits.at(key.modes) = bits;
    key.from.at(key.modes) = tensor.from[mode];
    key.to.at(key.modes++) = tensor.to[mode];
    key.total_bits += bits;
  }
  return keys;
}

std::size_t sort_bytes(Index entries) {
  cub::DoubleBuffer<std::uint64_t> keys;
  cub::DoubleBuffer<unsigned> sources;
  std::size_t bytes = 0;
  check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, sources, static_cast<int>(entries)),
        "size a sort");
  return bytes;
}

template <class Word>
void sort_values(const TensorArrays& tensor, const Key& key, std::byte* scratch) {
  const Index entries = tensor.entries;
  const Index room = round_up(entries, 64);
  auto* const keys = reinterpret_cast<Word*>(scratch);
  std::size_t bytes = cub_scratch_bytes(entries) - 2 * room * sizeof(Word);
  const auto blocks = static_cast<unsigned>(ceil_div(entries, threads));
  pack_keys<<<blocks, threads>>>(key, entries, keys);
  check(cub::DeviceRadixSort::SortPairs(keys + 2 * room, bytes, keys, keys + room,
                                        tensor.from_values, tensor.to_values,
                                        static_cast<int>(entries), 0, key.total_bits),
        "sort");
  unpack_keys<<<blocks, threads>>>(key, entries, keys + room);
  check(cudaGetLastError(), "launch the unpacking");
}

/// Each step is a bijection on the bits of `mask`, and the walk goes on until it lands below
/// `count`.
__global__ void scramble_items(const int* from, int* to, Index count, unsigned mask) {
  const Index k = thread_number();
  if (k >= count) return;
  auto source = static_cast<unsigned>(k);
  do {
    for (int round = 0; round < 4; ++round) {
      source = (source * 0x9e3779b1 + 1) & mask;
      source ^= source >> 11;
    }
  } while (source >= count);
  to[k] = from[source];
}

__device__ int column_of(Index entry, Index n) {
  return static_cast<int>(__umul64hi(split_mix(0, entry), n));
}

__global__ void generate_entries(HashedMatrix a) {
  const Index k = thread_number();
  if (k <= a.n) a.starts[k] = k * a.degree;
  if (k >= a.n * a.degree) return;
  a.indices[k] = column_of(k, a.n);
  a.values[k] = static_cast<std::uint8_t>(k % a.degree);
}

__device__ unsigned faults;

__global__ void check_columns(HashedMatrix t) {
  const Index column = thread_number();
  if (column >= t.n) return;
  const Index entries = t.n * t.degree;
  const Range own{t.starts[column], t.starts[column + 1]};
  bool is_right = own.begin >= 0 && own.begin <= own.end && own.end <= entries &&
                  (column > 0 || own.begin == 0) && (column + 1 < t.n || own.end == entries);
  for (Index k = own.begin, latest = -1; is_right && k < own.end; ++k) {
    const Index source = Index{t.indices[k]} * t.degree + t.values[k];
    is_right = t.values[k] < t.degree && source > latest && source < entries &&
               column_of(source, t.n) == column;
    latest = source;
  }
  if (!is_right) faults = 1;
}

}  // namespace

Index cub_scratch_bytes(Index entries) {
  // Three sets of keys and one of values are the most that either sort takes, besides its tables.
  return 32 * round_up(entries, 64) + 3 * static_cast<Index>(sort_bytes(entries));
}

bool sort_values_with_cub(const TensorArrays& tensor, std::byte* scratch) {
  const auto [major, minor] = keys_of(tensor);
  if (minor.modes > 0) return false;
  (major.total_bits > 32 ? sort_values<std::uint64_t> : sort_values<std::uint32_t>)(tensor, major,
                                                                                    scratch);
  return true;
}

void sort_with_cub(const TensorArrays& tensor, std::byte* scratch) {
  const Index entries = tensor.entries;
  const Index room = round_up(entries, 64);
  auto* const wide = reinterpret_cast<std::uint64_t*>(scratch);
  auto* const narrow = reinterpret_cast<unsigned*>(wide + 2 * room);
  cub::DoubleBuffer<std::uint64_t> keys(wide, wide + room);
  cub::DoubleBuffer<unsigned> sources(narrow, narrow + room);
  std::size_t bytes = sort_bytes(entries);
  const auto blocks = static_cast<unsigned>(ceil_div(entries, threads));
  const auto sort_by = [&](const Key& key, bool is_first) {
    pack<<<blocks, threads>>>(key, entries, is_first, keys.Current(), sources.Current());
    check(cub::DeviceRadixSort::SortPairs(narrow + 2 * room, bytes, keys, sources,
                                          static_cast<int>(entries), 0, key.total_bits),
          "sort");
  };
  const auto [major, minor] = keys_of(tensor);
  if (minor.modes > 0) sort_by(minor, true);
  sort_by(major, minor.modes == 0);
  unpack<<<blocks, threads>>>(major, minor, entries, keys.Current(), sources.Current(),
                              tensor.from_values, tensor.to_values);
  check(cudaGetLastError(), "launch the gather");
}

void scramble(const int* from, int* to, Index count) {
  unsigned mask = 1;
  while (mask < count) mask = 2 * mask + 1;
  scramble_items<<<ceil_div(count, threads), threads>>>(from, to, count, mask);
  check(cudaDeviceSynchronize(), "shuffle");
}

bool are_equal(const void* a, const void* b, std::size_t bytes) {
  const auto* const first = static_cast<const unsigned*>(a);
  return thrust::equal(thrust::device, first, first + bytes / 4, static_cast<const unsigned*>(b));
}

void generate(const HashedMatrix& matrix) {
  generate_entries<<<ceil_div(matrix.n * matrix.degree + 1, threads), threads>>>(matrix);
  check(cudaDeviceSynchronize(), "generate a matrix");
}

bool is_transpose(const HashedMatrix& result) {
  unsigned found = 0;
  check(cudaMemcpyToSymbol(faults, &found, sizeof(found)), "start a check");
  check_columns<<<ceil_div(result.n, threads), threads>>>(result);
  check(cudaGetLastError(), "launch a check");
  check(cudaMemcpyFromSymbol(&found, faults, sizeof(found)), "check a transpose");
  return found == 0;
}

}  // namespace yoke::bench
