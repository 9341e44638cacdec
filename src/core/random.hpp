#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace yoke {

/// Steele, Lea and Flood's SplitMix64. Unlike the standard library's distributions, it gives the
/// same numbers on every platform.
class SplitMix {
 public:
  explicit constexpr SplitMix(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t operator()() {
    std::uint64_t bits = state_ += 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
    return bits ^ bits >> 31;
  }

  /// From 0 up to, but without, `count`.
  template <class Integer>
  constexpr Integer below(Integer count) {
    return static_cast<Integer>((*this)() % count);
  }

  /// Fisher and Yates's: `std::shuffle` differs between libraries.
  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace yoke
