#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "sparse/ordering/nd/mesh.hpp"

namespace yoke::ordering::nd {

/// A max-priority queue of vertices, with keys rounded to four significant bits and ties last in,
/// first out. A vertex is never moved: it is pushed again, and the caller skips stale entries.
class BucketQueue {
 public:
  static constexpr int bucket_count = 512;

  /// Keys of a magnitude from 1 to 2^31 get 8 buckets for each power of two: a float's leading
  /// bits.
  static int bucket_of(float key) {
    const auto bits = std::bit_cast<std::int32_t>(key);
    const int magnitude = std::clamp(((bits >> 20) & 0x7ff) - 127 * 8 + 1, 0, bucket_count / 2 - 1);
    const int sign = bits >> 31;
    return bucket_count / 2 + ((magnitude ^ sign) - sign);
  }

  BucketQueue() : entries_(256) {}

  void clear() {
    occupied_ = {};
    heads_.fill(none);
    top_word_ = used_ = 0;
  }

  void push(Vertex v, int bucket) {
    if (used_ == std::ssize(entries_)) entries_.resize(2 * entries_.size());
    entries_[used_] = {v, heads_[bucket]};
    heads_[bucket] = used_++;
    occupied_[bucket >> 6] |= std::uint64_t{1} << (bucket & 63);
    top_word_ = std::max(top_word_, bucket >> 6);
  }

  /// A vertex and its bucket, or `none`.
  std::pair<Vertex, int> pop() {
    while (occupied_[top_word_] == 0) {
      if (top_word_ == 0) return {none, 0};
      --top_word_;
    }
    const int bit = 63 - std::countl_zero(occupied_[top_word_]);
    const int bucket = 64 * top_word_ + bit;
    const Entry entry = entries_[heads_[bucket]];
    heads_[bucket] = entry.next;
    occupied_[top_word_] ^= std::uint64_t{entry.next == none} << bit;
    return {entry.vertex, bucket};
  }

 private:
  struct Entry {
    Vertex vertex;
    std::int32_t next;
  };

  Scratch<Entry> entries_;
  std::array<std::int32_t, bucket_count> heads_;
  std::array<std::uint64_t, bucket_count / 64> occupied_;
  int top_word_ = 0;
  std::int32_t used_ = 0;
};

}  // namespace yoke::ordering::nd
