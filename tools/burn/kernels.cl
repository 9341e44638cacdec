// The burn's own kernels; kernels.hpp says what each does. A work-item has ITEM_PAIRS pairs of
// words, a group apart, and starts all its loads before it needs the first.

#define FOR_EACH_PAIR(i) _Pragma("unroll") for (int i = 0; i < ITEM_PAIRS; ++i)

typedef struct {
  uint wrong_words;
  uint index;
  ulong found;
  ulong expected;
} Tally;

typedef struct {
  ulong2 at[ITEM_PAIRS];
} Pairs;

FUNCTION long pair_index(int i) {
  return ((long)group() * ITEM_PAIRS + i) * GROUP + item();
}

// What lies past the end reads as zeros, which `tally_pairs` ignores.
FUNCTION Pairs load_pairs(GLOBAL const ulong2* words, long pairs) {
  Pairs own;
  FOR_EACH_PAIR(i) {
    own.at[i].x = own.at[i].y = 0;
    if (pair_index(i) < pairs) own.at[i] = words[pair_index(i)];
  }
  return own;
}

FUNCTION void store_pairs(GLOBAL ulong2* words, long pairs, Pairs own) {
  FOR_EACH_PAIR(i) {
    if (pair_index(i) < pairs) words[pair_index(i)] = own.at[i];
  }
}

FUNCTION ulong scramble(ulong position) {
  ulong bits = (position + 1) * 0x9e3779b97f4a7c15UL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
  return bits ^ (bits >> 31);
}

FUNCTION ulong pattern_word(int kind, ulong pass, ulong at) {
  const ulong complement = pass % 2 == 0 ? 0UL : ~0UL;
  if (kind == 0) return complement ^ scramble((pass / 2 << 44) + at);
  if (kind == 1) return complement ^ at;
  if (kind == 2) return complement ^ (0x5555555555555555UL << (at % 2));
  return complement ^ (1UL << ((at + pass / 8) % 64));
}

FUNCTION Pairs pattern_of_kind(int kind, long pass, long address) {
  Pairs own;
  FOR_EACH_PAIR(i) {
    own.at[i].x = pattern_word(kind, pass, address + 2 * pair_index(i));
    own.at[i].y = pattern_word(kind, pass, address + 2 * pair_index(i) + 1);
  }
  return own;
}

// One branch for all of an item's words, so that the arithmetic keeps up with the memory.
FUNCTION Pairs pattern(long pass, long address) {
  const int kind = (int)(pass / 2 % 4);
  if (kind == 0) return pattern_of_kind(0, pass, address);
  if (kind == 1) return pattern_of_kind(1, pass, address);
  if (kind == 2) return pattern_of_kind(2, pass, address);
  return pattern_of_kind(3, pass, address);
}

// The first work-item to count a wrong word also records its details.
FUNCTION void tally_word(GLOBAL Tally* tally, long index, ulong found, ulong expected) {
  if (found == expected || atomic_add(&tally->wrong_words, 1u) != 0) return;
  tally->index = (uint)index;
  tally->found = found;
  tally->expected = expected;
}

FUNCTION void tally_pairs(GLOBAL Tally* tally, long pairs, Pairs found, Pairs expected) {
  ulong differences = 0;
  FOR_EACH_PAIR(i) {
    differences |= (found.at[i].x ^ expected.at[i].x) | (found.at[i].y ^ expected.at[i].y);
  }
  if (differences == 0) return;
  FOR_EACH_PAIR(i) {
    if (pair_index(i) >= pairs) continue;
    tally_word(tally, 2 * pair_index(i), found.at[i].x, expected.at[i].x);
    tally_word(tally, 2 * pair_index(i) + 1, found.at[i].y, expected.at[i].y);
  }
}

KERNEL(GROUP) write_pattern(GLOBAL ulong2* words, long pairs, long address, long pass) {
  store_pairs(words, pairs, pattern(pass, address));
}

// The stores come after the check, so that none closely follows a load from the same address.
KERNEL(GROUP)
advance_pattern(GLOBAL ulong2* words, long pairs, long address, long pass, GLOBAL Tally* tallies,
                long slot) {
  const Pairs found = load_pairs(words, pairs);
  tally_pairs(tallies + slot, pairs, found, pattern(pass, address));
  store_pairs(words, pairs, pattern(pass + 1, address));
}

KERNEL(GROUP)
compare(GLOBAL ulong2* words, long pairs, GLOBAL const ulong2* answer, GLOBAL Tally* tallies,
        long slot) {
  const Pairs found = load_pairs(words, pairs);
  const Pairs expected = load_pairs(answer, pairs);
  tally_pairs(tallies + slot, pairs, found, expected);
  FOR_EACH_PAIR(i) {
    const long k = pair_index(i);
    if (k < pairs && 2 * k % SPOILING_STRIDE == 0) words[k].x = ~expected.at[i].x;
  }
}

KERNEL(GROUP) flip(GLOBAL ulong* words, long index, ulong bits) {
  if (global_item() == 0) words[index] ^= bits;
}
