// Copies a box of elements between two arrays of any strides, each real or complex.

typedef struct {
  long length;
  long from_stride;
  long to_stride;
} Dimension;

// A width is the reals in an element, and the offsets are in bytes. If `mirror` is n, the last
// dimension is half a spectrum of n bins, and those that stand for their mirror images count twice.
KERNEL(GROUP)
copy_box(GLOBAL const Dimension* restrict box, int rank, long count, long mirror,
         GLOBAL const char* source, long source_offset, int from_width, GLOBAL char* target,
         long target_offset, int to_width) {
  long rest = global_item();
  if (rest >= count) return;
  const long bin = rest % box[rank - 1].length;
  const real weight = bin > 0 && 2 * bin < mirror ? 2 : 1;

  GLOBAL const real* from = (GLOBAL const real*)(source + source_offset);
  GLOBAL real* to = (GLOBAL real*)(target + target_offset);
  for (int d = rank - 1; d >= 0; --d) {
    const long at = rest % box[d].length;
    rest /= box[d].length;
    from += at * box[d].from_stride * from_width;
    to += at * box[d].to_stride * to_width;
  }
  to[0] = weight * from[0];
  if (to_width == 2) to[1] = from_width == 2 ? weight * from[1] : 0;
}
