// The burn's own kernels; kernels.hpp says what each does. A work-item has a pair of words.

typedef struct {
  uint wrong_words;
  uint index;
  ulong found;
  ulong expected;
} Tally;

FUNCTION ulong scramble(ulong position) {
  ulong bits = (position + 1) * 0x9e3779b97f4a7c15UL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
  return bits ^ (bits >> 31);
}

FUNCTION ulong pattern(ulong pass, ulong at) {
  const ulong pair = pass / 2;
  const ulong complement = pass % 2 == 0 ? 0UL : ~0UL;
  if (pair % 4 == 0) return complement ^ scramble((pair << 44) + at);
  if (pair % 4 == 1) return complement ^ at;
  if (pair % 4 == 2) return complement ^ (0x5555555555555555UL << (at % 2));
  return complement ^ (1UL << ((at + pair / 4) % 64));
}

FUNCTION ulong2 pattern_pair(long pass, long address) {
  ulong2 words;
  words.x = pattern(pass, address);
  words.y = pattern(pass, address + 1);
  return words;
}

// The first to count its word also describes it.
FUNCTION void tally_word(GLOBAL Tally* tally, long index, ulong found, ulong expected) {
  if (found == expected || atomic_add(&tally->wrong_words, 1u) != 0) return;
  tally->index = (uint)index;
  tally->found = found;
  tally->expected = expected;
}

FUNCTION void tally_pair(GLOBAL Tally* tally, long pair, ulong2 found, ulong2 expected) {
  tally_word(tally, 2 * pair, found.x, expected.x);
  tally_word(tally, 2 * pair + 1, found.y, expected.y);
}

KERNEL(GROUP) write_pattern(GLOBAL ulong2* words, long pairs, long address, long pass) {
  const long k = global_item();
  if (k < pairs) words[k] = pattern_pair(pass, address + 2 * k);
}

KERNEL(GROUP)
advance_pattern(GLOBAL ulong2* words, long pairs, long address, long pass, GLOBAL Tally* tallies,
                long slot) {
  const long k = global_item();
  if (k >= pairs) return;
  const ulong2 found = words[k];
  words[k] = pattern_pair(pass + 1, address + 2 * k);
  tally_pair(tallies + slot, k, found, pattern_pair(pass, address + 2 * k));
}

KERNEL(GROUP)
compare(GLOBAL ulong2* words, long pairs, GLOBAL const ulong2* answer, GLOBAL Tally* tallies,
        long slot) {
  const long k = global_item();
  if (k >= pairs) return;
  ulong2 found = words[k];
  const ulong2 expected = answer[k];
  tally_pair(tallies + slot, k, found, expected);
  if (2 * k % SPOILING_STRIDE != 0) return;
  found.x = ~expected.x;
  words[k] = found;
}

KERNEL(GROUP) flip(GLOBAL ulong* words, long index, ulong bits) {
  if (global_item() == 0) words[index] ^= bits;
}
