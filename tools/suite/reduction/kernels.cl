// Each group writes the sum of its share. A second launch, of one group, adds those up.
KERNEL(GROUP) sum(GLOBAL const real* restrict values, GLOBAL real* restrict sums, long count) {
  SHARED real partial[GROUP];
  const long packs = count / PACK;
  real total = 0;
#pragma unroll 4
  for (long k = global_item(); k < packs; k += global_items()) {
    const Pack pack = load_pack(values, k);
    for (int lane = 0; lane < PACK; ++lane) total += pack.at[lane];
  }
  if (global_item() < count % PACK) total += values[packs * PACK + global_item()];
  total = sum_over_group(total, partial);
  if (item() == 0) sums[group()] = total;
}
