// A group covers a tile of RUN floats for each work-item. A launch of more groups than tiles passes
// over the array again.

#define TILE (GROUP * RUN)

// Coalesced: adjacent work-items access adjacent packs.
KERNEL(GROUP)
read_coalesced(GLOBAL const float* restrict values, GLOBAL float* restrict sums, int tiles) {
  const long tile = group() % tiles;
  float sum = 0;
#pragma unroll 16
  for (int k = 0; k < RUN / PACK; ++k) {
    const Pack pack = load_pack(values, tile * (TILE / PACK) + k * GROUP + item());
    sum += (pack.at[0] + pack.at[1]) + (pack.at[2] + pack.at[3]);
  }
  sums[tile * GROUP + item()] = sum;
}

KERNEL(GROUP) write_coalesced(GLOBAL float* values, int tiles) {
  const long tile = group() % tiles;
#pragma unroll 16
  for (int k = 0; k < RUN / PACK; ++k) {
    const long index = tile * (TILE / PACK) + k * GROUP + item();
    const float count = (int)(index * PACK & 0xffff);
    const Pack pack = {{count, count + 1, count + 2, count + 3}};
    store_pack(values, index, pack);
  }
}

// Strided: each work-item accesses its own contiguous run, so adjacent work-items are a run apart.
KERNEL(GROUP)
read_strided(GLOBAL const float* restrict values, GLOBAL float* restrict sums, int tiles) {
  const long run = (long)(group() % tiles) * GROUP + item();
  float sum = 0;
#pragma unroll 16
  for (int k = 0; k < RUN; ++k) sum += values[run * RUN + k];
  sums[run] = sum;
}

KERNEL(GROUP) write_strided(GLOBAL float* values, int tiles) {
  const long first = ((long)(group() % tiles) * GROUP + item()) * RUN;
#pragma unroll 16
  for (int k = 0; k < RUN; ++k) values[first + k] = (int)((first + k) & 0xffff);
}
