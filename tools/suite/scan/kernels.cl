// Reduce, then scan. Each group has a `share` of the array, which is a multiple of TILE.

#define RUN 8  // the consecutive values that a work-item takes from a tile
#define TILE (GROUP * RUN)

FUNCTION Pack load_or_zeros(GLOBAL const real* values, long first, long count) {
  if (first + PACK <= count) return load_pack(values, first / PACK);
  Pack pack;
  for (int lane = 0; lane < PACK; ++lane) {
    pack.at[lane] = first + lane < count ? values[first + lane] : 0;
  }
  return pack;
}

FUNCTION void store_within(GLOBAL real* values, long first, long count, Pack pack) {
  if (first + PACK <= count) {
    store_pack(values, first / PACK, pack);
    return;
  }
  for (int lane = 0; lane < PACK; ++lane) {
    if (first + lane < count) values[first + lane] = pack.at[lane];
  }
}

KERNEL(GROUP)
sum_shares(GLOBAL const real* restrict values, GLOBAL real* restrict totals, long count,
           long share) {
  SHARED real partial[GROUP];
  real total = 0;
  for (long k = item() * PACK; k < share; k += GROUP * PACK) {
    const Pack pack = load_or_zeros(values, group() * share + k, count);
    for (int lane = 0; lane < PACK; ++lane) total += pack.at[lane];
  }
  total = sum_over_group(total, partial);
  if (item() == 0) totals[group()] = total;
}

KERNEL(GROUP)
scan_shares(GLOBAL const real* restrict values, GLOBAL const real* restrict totals,
            GLOBAL real* restrict sums, long count, long share) {
  SHARED real partial[GROUP];
  real before = 0;
  for (int k = item(); k < group(); k += GROUP) before += totals[k];
  before = sum_over_group(before, partial);

  for (long tile = 0; tile < share; tile += TILE) {
    const long first = group() * share + tile + item() * RUN;
    Pack packs[RUN / PACK];
    real running = 0;
#pragma unroll
    for (int k = 0; k < RUN / PACK; ++k) {
      packs[k] = load_or_zeros(values, first + k * PACK, count);
      for (int lane = 0; lane < PACK; ++lane) packs[k].at[lane] = running += packs[k].at[lane];
    }
    const Prefix prefix = scan_over_group(running, partial);
#pragma unroll
    for (int k = 0; k < RUN / PACK; ++k) {
      for (int lane = 0; lane < PACK; ++lane) packs[k].at[lane] += before + prefix.before;
      store_within(sums, first + k * PACK, count, packs[k]);
    }
    before += prefix.total;
  }
}
