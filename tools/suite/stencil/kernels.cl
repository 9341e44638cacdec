// A work-item takes a pack of columns down a strip of ROWS rows, and so loads each row once. Cell
// (i, j) of the n x n interior is at (i + 1) pitch + MARGIN + j.

typedef struct {
  Pack middle;
  Pack sides;  // the sums of the left and right neighbours
} Row;

FUNCTION Row load_row(GLOBAL const real* cells, long first) {
  Row row;
  row.middle = load_pack(cells, first / PACK);
#pragma unroll
  for (int lane = 0; lane < PACK; ++lane) {
    const real left = lane == 0 ? cells[first - 1] : row.middle.at[(lane + PACK - 1) % PACK];
    const real right = lane == PACK - 1 ? cells[first + PACK] : row.middle.at[(lane + 1) % PACK];
    row.sides.at[lane] = left + right;
  }
  return row;
}

KERNEL(GROUP)
sweep(GLOBAL const real* restrict cells, GLOBAL real* restrict result, int n, int pitch,
      real centre, real edge, real corner) {
  const uint packs = (n + PACK - 1) / PACK;
  const int top = (uint)global_item() / packs * ROWS;
  const int column = (uint)global_item() % packs * PACK;
  if (top >= n) return;

  Row rows[ROWS + 2];
#pragma unroll
  for (int k = 0; k < ROWS + 2; ++k) {
    rows[k] = load_row(cells, (long)min(top + k, n + 1) * pitch + MARGIN + column);
  }
#pragma unroll
  for (int k = 1; k <= ROWS; ++k) {
    Pack next;
#pragma unroll
    for (int lane = 0; lane < PACK; ++lane) {
      const real edges =
          rows[k].sides.at[lane] + rows[k - 1].middle.at[lane] + rows[k + 1].middle.at[lane];
      const real corners = rows[k - 1].sides.at[lane] + rows[k + 1].sides.at[lane];
      const real value = centre * rows[k].middle.at[lane] + edge * edges + corner * corners;
      next.at[lane] = column + lane < n ? value : 0;
    }
    if (top + k <= n) store_pack(result, ((long)(top + k) * pitch + MARGIN + column) / PACK, next);
  }
}
