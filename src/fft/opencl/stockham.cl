// One pass of Stockham's FFT: transforms of LENGTH points, a power of two, each in local memory.
//
// A team of work-items shares a line. Member t holds points t, t + TEAM, ... in registers, and the
// team exchanges them between stages of radix 8. A group has ITEMS work-items. READS_ACROSS and
// WRITES_ACROSS are 1 where a line's points lie apart in that array, and its neighbours' between.

#define POINTS (LENGTH < 8 ? LENGTH : 8)
#define TEAM (LENGTH / POINTS)
#define LINES (ITEMS / TEAM)
#define LAST_RADIX (LENGTH >> 3 * EXCHANGES)

#ifdef DOUBLE
typedef double2 Complex;
#define ROOT_OF_HALF 0.70710678118654752440
#else
typedef float2 Complex;
#define ROOT_OF_HALF 0.70710678118654752440f
#endif

FUNCTION Complex complex_of(real x, real y) {
  Complex z;
  z.x = x;
  z.y = y;
  return z;
}

FUNCTION Complex times(Complex a, Complex b) {
  return complex_of(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

FUNCTION Complex times_minus_i(Complex z) {
  return complex_of(z.y, -z.x);
}

// z exp(-2 pi i / 8)
FUNCTION Complex times_eighth_root(Complex z) {
  return complex_of((z.x + z.y) * ROOT_OF_HALF, (z.y - z.x) * ROOT_OF_HALF);
}

FUNCTION void dft2(Complex* a, Complex* b) {
  const Complex sum = complex_of(a->x + b->x, a->y + b->y);
  *b = complex_of(a->x - b->x, a->y - b->y);
  *a = sum;
}

// Of v[0], v[step], v[2 step] and v[3 step].
FUNCTION void dft4(Complex* v, int step) {
  dft2(v, v + 2 * step);
  dft2(v + step, v + 3 * step);
  const Complex odd = v[step];
  v[step] = v[2 * step];
  v[2 * step] = odd;
  v[3 * step] = times_minus_i(v[3 * step]);
  dft2(v, v + 2 * step);
  dft2(v + step, v + 3 * step);
}

FUNCTION void dft8(Complex* v) {
  dft4(v, 2);
  dft4(v + 1, 2);
  const Complex even[4] = {v[0], v[2], v[4], v[6]};
  const Complex odd[4] = {v[1], times_eighth_root(v[3]), times_minus_i(v[5]),
                          times_minus_i(times_eighth_root(v[7]))};
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    v[k] = even[k];
    v[k + 4] = odd[k];
    dft2(v + k, v + k + 4);
  }
}

// A member's part of the stage that joins `radix` transforms of `span` points.
// roots[r span + k] is exp(-2 pi i r k / (radix span)).
FUNCTION void join(Complex* v, int radix, int span, int member, GLOBAL const Complex* roots) {
  const int butterflies = POINTS / radix;
#pragma unroll
  for (int b = 0; b < butterflies; ++b) {
    const int k = (member + b * TEAM) & (span - 1);
#pragma unroll
    for (int r = 1; r < radix; ++r) {
      if (span > 1) v[b + r * butterflies] = times(v[b + r * butterflies], roots[r * span + k]);
    }
    if (radix == 2) dft2(v + b, v + b + butterflies);
    if (radix == 4) dft4(v + b, butterflies);
    if (radix == 8) dft8(v);
  }
}

typedef struct {
  int line;  // within the group
  int member;
} RankBinding;

// Neighbouring work-items take neighbouring elements of the array.
FUNCTION RankBinding bind_rank(int is_across) {
  const uint own = item();
  RankBinding binding;
  binding.line = is_across ? own % LINES : own / TEAM;
  binding.member = is_across ? own / LINES : own % TEAM;
  return binding;
}

// A point's place in local memory. Steps of 1, 8 or 64 points, or of a line, all change the bank.
FUNCTION int slot_of(int line, int point) {
  return line * LENGTH + ((point ^ (point >> 3 & 15) ^ line) & (LENGTH - 1));
}

// Where a line starts in an array of the shape (any, LENGTH, stride).
FUNCTION long start_of(long line, long stride) {
  return line / stride * stride * LENGTH + line % stride;
}

// exp(-2 pi i power / n), from its powers below 2^fine_bits and then those of the next.
FUNCTION Complex root_power(GLOBAL const Complex* powers, int fine_bits, long power) {
  const long fine_count = (long)1 << fine_bits;
  return times(powers[power & (fine_count - 1)], powers[fine_count + (power >> fine_bits)]);
}

// Joins transforms of to_stride / axis_stride points, LENGTH at a time. `roots` has LENGTH entries
// for `join`, and then those for `root_power`. A `sign` of -1 conjugates the input and the output,
// which makes the transform a backward one. The offsets are in bytes.
KERNEL(ITEMS)
transform(GLOBAL const char* source, long source_offset, GLOBAL char* target, long target_offset,
          GLOBAL const Complex* restrict roots, int fine_bits, long lines, long from_stride,
          long to_stride, long axis_stride, real sign, real scale) {
  SHARED Complex chip[EXCHANGES > 0 ? LINES * LENGTH : 1];
  const RankBinding reader = bind_rank(READS_ACROSS);
  const RankBinding writer = bind_rank(WRITES_ACROSS);
  const long from_step = READS_ACROSS ? from_stride : 1;
  const long to_step = WRITES_ACROSS ? to_stride : 1;
  Complex v[8];

  long line = (long)group() * LINES + reader.line;
  GLOBAL const Complex* const from =
      (GLOBAL const Complex*)(source + source_offset) + start_of(line, from_step);
#pragma unroll
  for (int k = 0; k < POINTS; ++k) {
    v[k] = line < lines ? from[(reader.member + k * TEAM) * from_step] : complex_of(0, 0);
    v[k].y *= sign;
  }
  if (WRITES_ACROSS && to_stride > axis_stride) {
    const long bin = line % to_stride / axis_stride;
#pragma unroll
    for (int k = 0; k < POINTS; ++k) {
      v[k] = times(v[k], root_power(roots + LENGTH, fine_bits, bin * (reader.member + k * TEAM)));
    }
  }

#pragma unroll
  for (int stage = 0; stage < EXCHANGES; ++stage) {
    const int span = 1 << 3 * stage;
    const RankBinding binding = stage == 0 ? reader : writer;
    join(v, 8, span, binding.member, roots);
    const int first = (binding.member & -span) * 8 + (binding.member & (span - 1));
    if (stage > 0) sync_group();
#pragma unroll
    for (int k = 0; k < 8; ++k) chip[slot_of(binding.line, first + k * span)] = v[k];
    sync_group();
#pragma unroll
    for (int k = 0; k < 8; ++k) v[k] = chip[slot_of(writer.line, writer.member + k * TEAM)];
  }
  join(v, LAST_RADIX, LENGTH / LAST_RADIX, writer.member, roots);

  line = (long)group() * LINES + writer.line;
  if (line >= lines) return;
  GLOBAL Complex* const to = (GLOBAL Complex*)(target + target_offset) + start_of(line, to_step);
#pragma unroll
  for (int k = 0; k < POINTS; ++k) {
    to[(writer.member + k * TEAM) * to_step] = complex_of(v[k].x * scale, v[k].y * (sign * scale));
  }
}
