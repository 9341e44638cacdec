// One pass of a stable sort of 32-bit keys by the byte from bit `shift`: count, add up, scatter.
// A group takes a tile of the keys. It has a work-item for each value of the byte.

#define DIGITS GROUP
#define TILE (GROUP * RUN)
#define NIBBLES 16

FUNCTION uint digit_of(uint key, int shift) {
  return key >> shift & (DIGITS - 1);
}

// The sum of the values of the work-items before this one. `partial` has room for GROUP + 16.
FUNCTION uint sum_before(uint value, LOCAL uint* partial) {
  partial[item()] = value;
  sync_group();
  uint sum = 0;
  for (int k = item() & ~15; k < item(); ++k) sum += partial[k];
  if (item() % 16 == 15) partial[GROUP + item() / 16] = sum + value;
  sync_group();
  for (int k = 0; k < item() / 16; ++k) sum += partial[GROUP + k];
  return sum;
}

// counts[digit * tiles + tile]
KERNEL(GROUP)
count_digits(GLOBAL const uint* restrict keys, long entries, int shift,
             GLOBAL uint* restrict counts) {
  SHARED uint found[DIGITS];
  found[item()] = 0;
  sync_group();
#pragma unroll
  for (int k = 0; k < RUN; ++k) {
    const long entry = (long)group() * TILE + k * GROUP + item();
    if (entry < entries) atomic_add(&found[digit_of(keys[entry], shift)], 1u);
  }
  sync_group();
  counts[(long)item() * groups() + group()] = found[item()];
}

// Each group replaces a row of counts by the sums before them. `totals` may be null.
KERNEL(GROUP) add_up(GLOBAL uint* restrict counts, int row_length, GLOBAL uint* restrict totals) {
  SHARED uint partial[GROUP + 16];
  GLOBAL uint* const row = counts + (long)group() * row_length;
  const int each = (row_length + GROUP - 1) / GROUP;
  const int end = min((item() + 1) * each, row_length);
  uint sum = 0;
  for (int k = item() * each; k < end; ++k) sum += row[k];
  sum = sum_before(sum, partial);
  for (int k = item() * each; k < end; ++k) {
    const uint own = row[k];
    row[k] = sum;
    sum += own;
  }
  if (totals != 0 && item() == GROUP - 1) totals[group()] = sum;
}

// Sorts a tile stably by the four bits from `shift`. Each work-item counts a run of it in counters
// of its own, so nothing depends on the order in which they run.
FUNCTION void sort_tile(LOCAL uint* tile, int shift, LOCAL ushort* ranks, LOCAL uint* partial) {
  uint run[RUN];
#pragma unroll
  for (int k = 0; k < NIBBLES; ++k) ranks[k * GROUP + item()] = 0;
#pragma unroll
  for (int k = 0; k < RUN; ++k) {
    run[k] = tile[item() * RUN + k];
    ++ranks[(run[k] >> shift) % NIBBLES * GROUP + item()];
  }
  sync_group();

  LOCAL ushort* const share = ranks + item() * NIBBLES;
  uint before[NIBBLES];
  uint sum = 0;
#pragma unroll
  for (int k = 0; k < NIBBLES; ++k) {
    before[k] = sum;
    sum += share[k];
  }
  sum = sum_before(sum, partial);
#pragma unroll
  for (int k = 0; k < NIBBLES; ++k) share[k] = sum + before[k];
  sync_group();

#pragma unroll
  for (int k = 0; k < RUN; ++k)
    tile[ranks[(run[k] >> shift) % NIBBLES * GROUP + item()]++] = run[k];
  sync_group();
}

// Moves the tile that starts at `first`, by way of local memory. A null `from` holds 0, 1, 2, ...
FUNCTION void move_tile(GLOBAL const uint* from, GLOBAL uint* to, uint first, int size,
                        const uint* tags, LOCAL const uint* offsets, LOCAL uint* tile) {
  sync_group();
#pragma unroll
  for (int k = 0; k < RUN; ++k) {
    const int place = k * GROUP + item();
    if (place < size) tile[place] = from != 0 ? from[first + place] : first + place;
  }
  sync_group();
#pragma unroll
  for (int k = 0; k < RUN; ++k) {
    const int place = k * GROUP + item();
    if (place < size) to[offsets[tags[k] % DIGITS] + place] = tile[tags[k] / DIGITS];
  }
}

// A tile is sorted in local memory first, so that each digit's entries leave it side by side. What
// is sorted there is a tag: an entry's place in the tile, and below that its digit.
KERNEL(GROUP)
scatter(GLOBAL const uint* restrict keys, GLOBAL const uint* restrict order, long entries,
        int shift, GLOBAL const uint* restrict digit_starts,
        GLOBAL const uint* restrict tile_starts, GLOBAL uint* restrict sorted_keys,
        GLOBAL uint* restrict sorted_order) {
  SHARED uint tile[TILE];
  SHARED ushort ranks[NIBBLES * GROUP];
  SHARED uint partial[GROUP + 16];
  SHARED uint offsets[DIGITS];  // from a place in the sorted tile to one in the result

  const uint first = (uint)group() * TILE;
  const int size = min((uint)entries - first, (uint)TILE);
  offsets[item()] = digit_starts[item()] + tile_starts[(long)item() * groups() + group()];
#pragma unroll
  for (int k = 0; k < RUN; ++k) {
    const int place = k * GROUP + item();
    tile[place] =
        place * DIGITS + (place < size ? digit_of(keys[first + place], shift) : DIGITS - 1);
  }
  sync_group();
  sort_tile(tile, 0, ranks, partial);
  sort_tile(tile, 4, ranks, partial);

  uint tags[RUN];
#pragma unroll
  for (int k = 0; k < RUN; ++k) {
    const int place = k * GROUP + item();
    tags[k] = tile[place];
    const uint digit = tags[k] % DIGITS;
    if (place > 0 && tile[place - 1] % DIGITS != digit) offsets[digit] -= place;
  }
  move_tile(keys, sorted_keys, first, size, tags, offsets, tile);
  move_tile(order, sorted_order, first, size, tags, offsets, tile);
}
