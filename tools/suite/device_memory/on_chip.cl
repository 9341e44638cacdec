// A round is 16 accesses. Reads cover a window of a table, and move on by 16 words in 1024.

#define WORD(k) (((k) * 7 + (k) / 13) % 16)
#define WORDS_4(k) WORD(k), WORD(k + 1), WORD(k + 2), WORD(k + 3)
#define WORDS_16(k) WORDS_4(k), WORDS_4(k + 4), WORDS_4(k + 8), WORDS_4(k + 12)
#define WORDS_64(k) WORDS_16(k), WORDS_16(k + 16), WORDS_16(k + 32), WORDS_16(k + 48)
#define WORDS_256(k) WORDS_64(k), WORDS_64(k + 64), WORDS_64(k + 128), WORDS_64(k + 192)
#define WORDS (1024 + 16)

CONSTANT float constants[WORDS] = {WORDS_256(0), WORDS_256(256), WORDS_256(512), WORDS_256(768),
                                   WORDS_16(1024)};

KERNEL(GROUP) read_constant(GLOBAL float* sums, int rounds) {
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const int first = (16 * round + item()) & 1023;
#pragma unroll
    for (int k = 0; k < 16; ++k) sum += constants[first + k];
  }
  sums[global_item()] = sum;
}

KERNEL(GROUP) read_local(GLOBAL float* sums, int rounds) {
  SHARED float table[WORDS];
  for (int k = item(); k < WORDS; k += GROUP) table[k] = WORD(k);
  sync_group();
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const int first = (16 * round + item()) & 1023;
#pragma unroll
    for (int k = 0; k < 16; ++k) sum += table[first + k];
  }
  sums[global_item()] = sum;
}

// The stores are volatile, or all but the last round's would be dropped.
KERNEL(GROUP) write_local(GLOBAL float* sums, int rounds) {
  SHARED int table[16 * GROUP];
  LOCAL volatile int* const column = table + item();
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < 16; ++k) column[k * GROUP] = round + item();
  }
  sync_group();
  int sum = 0;
  for (int k = 0; k < 16; ++k) sum += table[k * GROUP + (item() + 1) % GROUP];
  sums[global_item()] = sum;
}
