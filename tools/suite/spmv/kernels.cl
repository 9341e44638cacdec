// y = A x, for a matrix of `rows` rows.

#define CSR                                                              \
  GLOBAL const int* restrict starts, GLOBAL const int* restrict columns, \
      GLOBAL const real* restrict values
#define VECTORS GLOBAL const real* restrict x, GLOBAL real* restrict y, int rows

// The products of every `step`th entry of a row, from its `first`.
FUNCTION real partial_dot(CSR, GLOBAL const real* restrict x, long row, int first, int step) {
  const int end = starts[row + 1];
  real sum = 0;
#pragma unroll 4
  for (int k = starts[row] + first; k < end; k += step) sum += values[k] * x[columns[k]];
  return sum;
}

KERNEL(GROUP) by_items(CSR, VECTORS) {
  const long row = global_item();
  if (row < rows) y[row] = partial_dot(starts, columns, values, x, row, 0, 1);
}

// LANES work-items share a row.
KERNEL(GROUP) by_lanes(CSR, VECTORS) {
  SHARED real partial[GROUP];
  const long row = global_item() / LANES;
  const int lane = item() % LANES;
  partial[item()] = row < rows ? partial_dot(starts, columns, values, x, row, lane, LANES) : 0;
  sync_group();
  if (lane > 0 || row >= rows) return;
  real sum = 0;
  for (int k = 0; k < LANES; ++k) sum += partial[item() + k];
  y[row] = sum;
}

#if SHUFFLES
KERNEL(GROUP) by_lanes_with_shuffles(CSR, VECTORS) {
  const long row = global_item() / LANES;
  const int lane = item() % LANES;
  real sum = row < rows ? partial_dot(starts, columns, values, x, row, lane, LANES) : 0;
  for (int width = LANES / 2; width > 0; width /= 2) sum += __shfl_xor_sync(~0u, sum, width);
  if (lane == 0 && row < rows) y[row] = sum;
}
#endif

// ELLPACK-R: entry k of a row is at k pitch + row.
KERNEL(GROUP)
by_slots(GLOBAL const int* restrict lengths, GLOBAL const int* restrict columns,
         GLOBAL const real* restrict values, VECTORS, long pitch) {
  const long row = global_item();
  if (row >= rows) return;
  const int length = lengths[row];
  real sum = 0;
#pragma unroll 9
  for (int k = 0; k < length; ++k) sum += values[k * pitch + row] * x[columns[k * pitch + row]];
  y[row] = sum;
}

// Merrill and Garland's merge path: a step takes an entry or ends a row, and each work-item takes
// STEPS of them, whatever the rows' lengths. Tile t starts in row first_rows[t], and writes the
// partial sum of its unfinished row to carries[t].
#define TILE (GROUP * STEPS)

KERNEL(GROUP)
by_tiles(CSR, VECTORS, int entries, GLOBAL const int* restrict first_rows,
         GLOBAL real* restrict carries) {
  SHARED real products[TILE];
  SHARED int ends[TILE + 1];
  SHARED real open_sums[GROUP];
  SHARED int open_rows[GROUP];

  const int first_row = first_rows[group()];
  const int ended_rows = first_rows[group() + 1] - first_row;
  const int first_entry = group() * TILE - first_row;
  const int steps = min(TILE, rows + entries - group() * TILE);

  // All loads are under way before the first is needed.
  int column[STEPS];
  real value[STEPS];
#pragma unroll
  for (int k = 0; k < STEPS; ++k) {
    const int entry = k * GROUP + item();
    column[k] = entry < steps - ended_rows ? columns[first_entry + entry] : 0;
    value[k] = entry < steps - ended_rows ? values[first_entry + entry] : 0;
  }
  for (int row = item(); row <= ended_rows; row += GROUP) {
    ends[row] = row < ended_rows ? starts[first_row + row + 1] - first_entry : TILE;
  }
#pragma unroll
  for (int k = 0; k < STEPS; ++k) products[k * GROUP + item()] = value[k] * x[column[k]];
  sync_group();

  // Step ends[r] + r ends row r.
  const int first_step = min(item() * STEPS, steps);
  int own_row = 0;
  for (int high = ended_rows; own_row < high;) {
    const int middle = (own_row + high) / 2;
    if (ends[middle] + middle < first_step) {
      own_row = middle + 1;
    } else {
      high = middle;
    }
  }

  int row = own_row;
  real sum = 0;
  real own_row_sum = 0;
#pragma unroll
  for (int k = 0; k < STEPS; ++k) {
    const int entry = first_step + k - row;
    if (first_step + k >= steps) break;
    if (entry < ends[row]) {
      sum += products[entry];
      continue;
    }
    if (row == own_row) {
      own_row_sum = sum;
    } else {
      y[first_row + row] = sum;
    }
    sum = 0;
    ++row;
  }

  // A scan within each run of work-items that stopped in the same row.
  open_rows[item()] = row;
  open_sums[item()] = sum;
  sync_group();
  for (int distance = 1; distance < GROUP; distance *= 2) {
    const int other = item() - distance;
    if (other >= 0 && open_rows[other] == row) sum += open_sums[other];
    sync_group();
    open_sums[item()] = sum;
    sync_group();
  }
  if (row > own_row)
    y[first_row + own_row] = own_row_sum + (item() > 0 ? open_sums[item() - 1] : 0);
  if (item() == GROUP - 1) carries[group()] = sum;
}

// The tile that ends a row adds the earlier tiles' partial sums.
KERNEL(GROUP)
add_carries(GLOBAL const int* restrict first_rows, GLOBAL const real* restrict carries,
            GLOBAL real* restrict y, int tiles) {
  const int tile = global_item();
  if (tile >= tiles || first_rows[tile + 1] == first_rows[tile]) return;
  const int row = first_rows[tile];
  real sum = 0;
  for (int k = tile; k > 0 && first_rows[k] == row; --k) sum += carries[k - 1];
  y[row] += sum;
}
