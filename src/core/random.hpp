#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/split_mix.hpp"

namespace yoke {

/// The sequence of `split_mix`. Unlike the standard library's distributions, it gives the
/// same numbers on every platform.
class SplitMix {
 public:
  explicit constexpr SplitMix(std::uint64_t seed) : seed_(seed) {}

  constexpr std::uint64_t operator()() { return split_mix(seed_, drawn_++); }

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
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace yoke
