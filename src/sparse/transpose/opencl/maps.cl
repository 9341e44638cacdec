// The steps around the sort, in which work-items do not meet. An array comes with its items' bytes.

FUNCTION ulong load(GLOBAL const void* array, int bytes, long k) {
  if (bytes == 4) return ((GLOBAL const uint*)array)[k];
  if (bytes == 8) return ((GLOBAL const ulong*)array)[k];
  if (bytes == 2) return ((GLOBAL const ushort*)array)[k];
  return ((GLOBAL const uchar*)array)[k];
}

FUNCTION void store(GLOBAL void* array, int bytes, long k, ulong value) {
  if (bytes == 1) ((GLOBAL uchar*)array)[k] = (uchar)value;
  if (bytes == 2) ((GLOBAL ushort*)array)[k] = (ushort)value;
  if (bytes == 4) ((GLOBAL uint*)array)[k] = (uint)value;
  if (bytes == 8) ((GLOBAL ulong*)array)[k] = value;
}

// The first k from `low` up to `high` at which a rising array has reached `value`, or else `high`.
FUNCTION uint first_reaching(GLOBAL const void* array, int bytes, uint low, uint high, uint value) {
  while (low < high) {
    const uint middle = low + (high - low) / 2;
    if (load(array, bytes, middle) < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// to[k] = from[order[k]] >> shift, where a null `order` holds 0, 1, 2, ...
KERNEL(GROUP)
gather(GLOBAL const uint* restrict order, long entries, GLOBAL const void* restrict from,
       int from_bytes, int shift, GLOBAL void* restrict to, int to_bytes) {
  const long k = global_item();
  if (k >= entries) return;
  const long source = order != 0 ? order[k] : k;
  if (from_bytes == 16) {
    ((GLOBAL uint4*)to)[k] = ((GLOBAL const uint4*)from)[source];
  } else {
    store(to, to_bytes, k, load(from, from_bytes, source) >> shift);
  }
}

// Where the run of each key below `length` starts, and where the last ends.
KERNEL(GROUP)
find_starts(GLOBAL const uint* restrict keys, long entries, long length,
            GLOBAL void* restrict starts, int bytes) {
  const long key = global_item();
  if (key <= length) store(starts, bytes, key, first_reaching(keys, 4, 0, entries, key));
}

// The line of each entry. A group takes a tile, and searches only among the lines that it spans.
KERNEL(GROUP)
find_lines(GLOBAL const void* restrict starts, int bytes, long lines, long entries,
           GLOBAL uint* restrict line_of) {
  const uint first = (uint)group() * (GROUP * RUN);
  const uint end = min(first + GROUP * RUN, (uint)entries);
  const uint low = first_reaching(starts, bytes, 0, lines, first + 1);
  const uint high = first_reaching(starts, bytes, low, lines, end);
  for (uint entry = first + item(); entry < end; entry += GROUP) {
    line_of[entry] = first_reaching(starts, bytes, low, high, entry + 1) - 1;
  }
}
