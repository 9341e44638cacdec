// One pass of a stable radix sort on the four bits from `shift`: count, add up, scatter.
// Each group has a `share` of the pairs, which is a multiple of TILE.

#define DIGITS 16
#define TILE (GROUP * RUN)

FUNCTION int digit_of(uint key, int shift) {
  return key >> shift & (DIGITS - 1);
}

// counts[digit * groups + group]
KERNEL(GROUP)
count_digits(GLOBAL const uint* restrict keys, GLOBAL uint* restrict counts, int count, int share,
             int shift) {
  SHARED uint columns[DIGITS * GROUP];
  for (int digit = 0; digit < DIGITS; ++digit) columns[digit * GROUP + item()] = 0;
  const int end = min((group() + 1) * share, count);
#pragma unroll 4
  for (int k = group() * share + item(); k < end; k += GROUP) {
    ++columns[digit_of(keys[k], shift) * GROUP + item()];
  }
  sync_group();
  if (item() < DIGITS) {
    uint sum = 0;
    for (int k = 0; k < GROUP; ++k) sum += columns[item() * GROUP + (k + item()) % GROUP];
    counts[item() * groups() + group()] = sum;
  }
}

// One group turns the counts into where each run starts.
KERNEL(GROUP) add_up(GLOBAL uint* counts, int count) {
  SHARED uint partial[GROUP];
  const int each = (count + GROUP - 1) / GROUP;
  const int end = min((item() + 1) * each, count);
  uint sum = 0;
  for (int k = item() * each; k < end; ++k) sum += counts[k];
  sum = scan_over_group(sum, partial).before;
  for (int k = item() * each; k < end; ++k) {
    const uint own = counts[k];
    counts[k] = sum;
    sum += own;
  }
}

// Turns ranks[digit * GROUP + item], a count, into the place in the tile of the first such key.
FUNCTION void counts_to_ranks(LOCAL ushort* ranks, LOCAL uint* partial) {
  LOCAL ushort* const mine = ranks + item() * DIGITS;
  uint sum = 0;
  sync_group();
  for (int k = 0; k < DIGITS; ++k) sum += mine[k];
  sum = scan_over_group(sum, partial).before;
  for (int k = 0; k < DIGITS; ++k) {
    const uint own = mine[k];
    mine[k] = sum;
    sum += own;
  }
  sync_group();
}

// A tile is sorted in local memory first, so that each digit's pairs leave it side by side.
KERNEL(GROUP)
scatter(GLOBAL const uint* restrict keys, GLOBAL const uint* restrict values,
        GLOBAL const uint* restrict starts, GLOBAL uint* restrict sorted_keys,
        GLOBAL uint* restrict sorted_values, int count, int share, int shift) {
  SHARED uint tile_keys[TILE];
  SHARED uint tile_values[TILE];
  SHARED ushort ranks[DIGITS * GROUP];
  SHARED uint partial[GROUP];
  SHARED uint offsets[DIGITS];  // from a place in the tile to one in the result

  uint next = item() < DIGITS ? starts[item() * groups() + group()] : 0;
  const int end = min((group() + 1) * share, count);
  for (int tile = group() * share; tile < end; tile += TILE) {
    const int first = tile + item() * RUN;
    const int size = min(TILE, end - tile);
    uint own[RUN];
    for (int digit = 0; digit < DIGITS; ++digit) ranks[digit * GROUP + item()] = 0;
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
      own[k] = first + k < end ? keys[first + k] : 0;
      if (first + k < end) ++ranks[digit_of(own[k], shift) * GROUP + item()];
    }
    counts_to_ranks(ranks, partial);
    if (item() < DIGITS) {
      offsets[item()] = next - ranks[item() * GROUP];
      next = offsets[item()] + (item() + 1 < DIGITS ? ranks[(item() + 1) * GROUP] : size);
    }
    sync_group();
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
      if (first + k < end) {
        const int place = ranks[digit_of(own[k], shift) * GROUP + item()]++;
        tile_keys[place] = own[k];
        tile_values[place] = values[first + k];
      }
    }
    sync_group();
    for (int place = item(); place < size; place += GROUP) {
      const uint target = offsets[digit_of(tile_keys[place], shift)] + place;
      sorted_keys[target] = tile_keys[place];
      sorted_values[target] = tile_values[place];
    }
    sync_group();
  }
}
