// C = A B, or A B', by columns. The order is a multiple of SIDE. A group computes a
// tile of SIDE x SIDE from slices of DEPTH, and a work-item OWN x OWN entries of it, 16 apart.

#define SIDE 64
#define DEPTH 16
#define OWN (SIDE / 16)

KERNEL(GROUP)
gemm(GLOBAL const real* restrict a, GLOBAL const real* restrict b, GLOBAL real* restrict c, int n,
     int transposes_b) {
  SHARED real slice_a[DEPTH * SIDE];
  SHARED real slice_b[DEPTH * (SIDE + 1)];  // padded against bank conflicts
  const long top = group() % (n / SIDE) * SIDE;
  const long left = group() / (n / SIDE) * SIDE;
  const int row = item() % 16;
  const int column = item() / 16;
  real sums[OWN][OWN] = {{0}};

  for (long first = 0; first < n; first += DEPTH) {
#pragma unroll
    for (int pass = 0; pass < SIDE * DEPTH / GROUP; ++pass) {
      const int k = pass * GROUP + item();
      slice_a[k] = a[(first + k / SIDE) * n + top + k % SIDE];
      if (transposes_b) {
        slice_b[k / SIDE * (SIDE + 1) + k % SIDE] = b[(first + k / SIDE) * n + left + k % SIDE];
      } else {
        slice_b[k % DEPTH * (SIDE + 1) + k / DEPTH] = b[(left + k / DEPTH) * n + first + k % DEPTH];
      }
    }
    sync_group();
#pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
#pragma unroll
      for (int j = 0; j < OWN; ++j) {
        const real factor = slice_b[k * (SIDE + 1) + column + 16 * j];
#pragma unroll
        for (int i = 0; i < OWN; ++i) sums[j][i] += slice_a[k * SIDE + row + 16 * i] * factor;
      }
    }
    sync_group();
  }
#pragma unroll
  for (int j = 0; j < OWN; ++j) {
#pragma unroll
    for (int i = 0; i < OWN; ++i) c[(left + column + 16 * j) * n + top + row + 16 * i] = sums[j][i];
  }
}
