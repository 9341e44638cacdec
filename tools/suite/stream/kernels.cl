// result = factor a + b, a pack to each work-item. Copy and Scale have no b.

KERNEL(GROUP)
scale(GLOBAL real* restrict result, real factor, GLOBAL const real* restrict a, long packs) {
  if (global_item() >= packs) return;
  Pack pack = load_pack(a, global_item());
  for (int lane = 0; lane < PACK; ++lane) pack.at[lane] *= factor;
  store_pack(result, global_item(), pack);
}

KERNEL(GROUP)
triad(GLOBAL real* restrict result, real factor, GLOBAL const real* restrict a,
      GLOBAL const real* restrict b, long packs) {
  if (global_item() >= packs) return;
  Pack pack = load_pack(a, global_item());
  const Pack addends = load_pack(b, global_item());
  for (int lane = 0; lane < PACK; ++lane) pack.at[lane] = factor * pack.at[lane] + addends.at[lane];
  store_pack(result, global_item(), pack);
}
