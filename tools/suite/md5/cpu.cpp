// The method is that of kernels.cl, with a key in each lane.

#include "suite/md5/cpu.hpp"

#include <atomic>
#include <span>
#include <vector>

#include "core/parallel.hpp"
#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/md5/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::md5::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<std::uint32_t> words;
using Word = hn::Vec<decltype(words)>;

struct State {
  Word a, b, c, d;
};

/// The words of the block that are not zero.
struct Block {
  Word first, second, bits;
};

constexpr int shift(int step) {
  constexpr int shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  return shifts[step / 16][step % 4];
}

HWY_INLINE Word mix(int step, Word b, Word c, Word d) {
  if (step < 16) return d ^ (b & (c ^ d));
  if (step < 32) return c ^ (d & (b ^ c));
  return step < 48 ? b ^ c ^ d : c ^ (b | hn::Not(d));
}

HWY_INLINE Word addend(int step, const Block& block) {
  const int word = std::array{step, 5 * step + 1, 3 * step + 5, 7 * step}[step / 16] % 16;
  const Word sine = hn::Set(words, sines[step]);
  if (word == 0) return sine + block.first;
  if (word == 1) return sine + block.second;
  return word == 14 ? sine + block.bits : sine;
}

/// Steps `step` to `last` on several interleaved states, to hide the latency of dependent steps.
template <int step, int last, int ways>
HWY_INLINE void advance(State (&states)[ways], const Block (&blocks)[ways]) {
#pragma GCC unroll 4
  for (int way = 0; way < ways; ++way) {
    const auto [a, b, c, d] = states[way];
    const Word sum = a + addend(step, blocks[way]) + mix(step, b, c, d);
    states[way] = {d, b + hn::RotateRight<32 - shift(step)>(sum), b, c};
  }
  if constexpr (step < last) advance<step + 1, last>(states, blocks);
}

/// Undoes the steps from `step` down to `last`.
template <int step, int last>
HWY_INLINE void undo(State& state, const Block& block) {
  const auto [a, b, c, d] = state;
  const Word sum = hn::RotateRight<shift(step)>(b - c);
  state = {sum - addend(step, block) - mix(step, c, d, a), c, d, a};
  if constexpr (step > last) undo<step - 1, last>(state, block);
}

HWY_INLINE State state_of(const Digest& digest) {
  return {hn::Set(words, digest[0]), hn::Set(words, digest[1]), hn::Set(words, digest[2]),
          hn::Set(words, digest[3])};
}

/// The first of the `heads` that gives the digest when it is put before `tail`, or -1.
Index search_heads(std::span<const std::uint32_t> heads, std::uint64_t tail, int length,
                   const Digest& digest) {
  constexpr Index lanes = hn::MaxLanes(words);
  constexpr int ways = 2;
  const Block shared{hn::Set(words, static_cast<std::uint32_t>(tail)),
                     hn::Set(words, static_cast<std::uint32_t>(tail >> 32)),
                     hn::Set(words, 8 * length)};
  const State initial = state_of({0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476});
  const State end = state_of(digest);
  State goal{end.a - initial.a, end.b - initial.b, end.c - initial.c, end.d - initial.d};
  undo<63, 49>(goal, shared);

  Index found = -1;
  for (Index k = 0; k < std::ssize(heads); k += ways * lanes) {
    State states[ways] = {initial, initial};
    Block blocks[ways] = {shared, shared};
    for (int way = 0; way < ways; ++way) {
      blocks[way].first = shared.first | hn::LoadU(words, &heads[k + way * lanes]);
    }
    advance<0, 45>(states, blocks);
    if (hn::AllFalse(words, hn::Or(states[0].b == goal.a, states[1].b == goal.a))) continue;
    advance<46, 48>(states, blocks);
    for (int way = 0; way < ways; ++way) {
      const auto [a, b, c, d] = states[way];
      const Word differences = (a ^ goal.a) | (b ^ goal.b) | (c ^ goal.c) | (d ^ goal.d);
      const Index lane = hn::FindFirstTrue(words, differences == hn::Zero(words));
      if (lane >= 0 && found < 0) found = k + way * lanes + lane;
    }
  }
  return found;
}

}  // namespace
}  // namespace yoke::suite::md5::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::md5 {
namespace {

std::uint64_t bytes_of(Index number, int base) {
  return number == 0 ? 0 : number % base | bytes_of(number / base, base) << 8;
}

}  // namespace

Index search_on_cpu(Keys keys, const Digest& digest, int threads) {
  // A key is a head of three bytes and a tail. The last vectors are filled up with head 0.
  const Index head_count = keys.count_of(3);
  std::vector<std::uint32_t> heads(round_up(head_count, 32));
  for (Index k = 0; k < head_count; ++k) {
    heads[k] = static_cast<std::uint32_t>(bytes_of(k, keys.base));
  }
  const auto search = YOKE_BEST_VERSION(search_heads);
  const std::uint64_t padding = std::uint64_t{0x80} << 8 * keys.length;
  std::atomic<Index> found = -1;
  for_each_task(keys.count() / head_count, threads, [&](Index tail, int) {
    const Index head =
        search(heads, bytes_of(tail, keys.base) << 24 | padding, keys.length, digest);
    if (head >= 0) found = tail * head_count + head;
  });
  return found;
}

}  // namespace yoke::suite::md5
#endif
