// For CUDA alone; it follows kernels.cl.
//
// Merrill and Garland's single-pass scan with decoupled look-back. A group keeps a tile in
// registers, PACKS packs for each work-item. It publishes the tile's sum at once, and its inclusive
// prefix after looking back over the earlier tiles' posts. Groups start in order, so those are
// always running.

// A post (a tile's status) is a value and a tag, read or written in one access. Tags from `epoch`
// on belong to this launch.
#define TILE_SUM epoch
#define RUNNING_SUM (epoch + 1)

FUNCTION void post(double2* place, double value, double tag) {
  asm volatile("st.relaxed.gpu.v2.f64 [%0], {%1, %2};" ::"l"(place), "d"(value), "d"(tag));
}

FUNCTION double2 read_post(const double2* place) {
  double2 found;
  asm volatile("ld.relaxed.gpu.v2.f64 {%0, %1}, [%2];" : "=d"(found.x), "=d"(found.y) : "l"(place));
  return found;
}

FUNCTION real sum_over_warp(real value) {
  for (int width = 16; width > 0; width /= 2) value += __shfl_xor_sync(~0u, value, width);
  return value;
}

// The sum of the tiles before this group's. One warp calls it, and reads 32 posts at a time.
FUNCTION real look_back(const double2* posts, double epoch) {
  real before = 0;
  for (int tile = group() - 1 - item();; tile -= 32) {
    double2 found = {0, RUNNING_SUM};
    do {
      if (tile >= 0) found = read_post(posts + tile);
    } while (__any_sync(~0u, found.y < TILE_SUM));
    const uint running = __ballot_sync(~0u, found.y == RUNNING_SUM);
    before += sum_over_warp(running == 0 || item() < __ffs(running) ? (real)found.x : 0);
    if (running != 0) return before;
  }
}

KERNEL(GROUP)
scan_in_one_pass(const real* restrict values, real* restrict sums, long count, double2* posts,
                 double epoch) {
  SHARED real warp_sums[GROUP / 32];
  SHARED real before_tile;
  const int warp = item() / 32;
  const int lane = item() % 32;
  const long first = (((long)group() * GROUP + warp * 32) * PACKS + lane) * PACK;
  const bool is_whole = (group() + 1L) * GROUP * PACKS * PACK <= count;

  Pack packs[PACKS];
  if (is_whole) {
#pragma unroll
    for (int k = 0; k < PACKS; ++k) packs[k] = load_pack(values + first, 32 * k);
  } else {
#pragma unroll
    for (int k = 0; k < PACKS; ++k) packs[k] = load_or_zeros(values, first + 32 * k * PACK, count);
  }
  real total = 0;
#pragma unroll
  for (int k = 0; k < PACKS; ++k) {
    for (int j = 1; j < PACK; ++j) packs[k].at[j] += packs[k].at[j - 1];
    total += packs[k].at[PACK - 1];
  }
  total = sum_over_warp(total);
  if (lane == 0) warp_sums[warp] = total;
  sync_group();

  if (warp == 0) {
    const real tile_sum = sum_over_warp(lane < GROUP / 32 ? warp_sums[lane] : 0);
    if (lane == 0) post(posts + group(), tile_sum, TILE_SUM);
    const real earlier = look_back(posts, epoch);
    if (lane == 0) {
      post(posts + group(), earlier + tile_sum, RUNNING_SUM);
      before_tile = earlier;
    }
  }
  sync_group();

  real before = before_tile + sum_over_warp(lane < warp ? warp_sums[lane] : 0);
#pragma unroll
  for (int k = 0; k < PACKS; ++k) {
    real running = packs[k].at[PACK - 1];
    for (int distance = 1; distance < 32; distance *= 2) {
      const real earlier = __shfl_up_sync(~0u, running, distance);
      if (lane >= distance) running += earlier;
    }
    const real of_earlier_lanes = __shfl_up_sync(~0u, running, 1);
    for (int j = 0; j < PACK; ++j) packs[k].at[j] += before + (lane > 0 ? of_earlier_lanes : 0);
    before += __shfl_sync(~0u, running, 31);
    if (is_whole) {
      store_pack(sums + first, 32 * k, packs[k]);
    } else {
      store_within(sums, first + 32 * k * PACK, count, packs[k]);
    }
  }
}
