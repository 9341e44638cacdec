// Keys of LENGTH bytes, each below BASE, fill the first two words of MD5's only block. The steps
// are unrolled, so that the other fourteen words fold into their constants.
//
// Steps 49 to 63 do not read word 0. So they are undone once, from the digest, for all the keys
// that differ only there. That gives what steps 45 to 48 must make, and a key is nearly always
// known to be wrong after step 45.

typedef struct {
  uint a, b, c, d;
} State;

typedef struct {
  uint first, second;
} Words;

FUNCTION uint mix(int step, uint b, uint c, uint d) {
  if (step < 16) return d ^ (b & (c ^ d));
  if (step < 32) return c ^ (d & (b ^ c));
  return step < 48 ? b ^ c ^ d : c ^ (b | ~d);
}

FUNCTION uint addend(int step, Words key) {
  const uint sines[64] = {SINES};
  const int strides[4] = {1, 5, 3, 7};
  const int starts[4] = {0, 1, 5, 0};
  const int word = (strides[step / 16] * step + starts[step / 16]) % 16;
  return sines[step] + (word == 0    ? key.first
                        : word == 1  ? key.second
                        : word == 14 ? 8 * LENGTH
                                     : 0);
}

FUNCTION uint shift(int step) {
  const uint shifts[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  return shifts[step / 16 * 4 + step % 4];
}

FUNCTION State advance(State s, int step, Words key) {
  const uint sum = s.a + addend(step, key) + mix(step, s.b, s.c, s.d);
  const State next = {s.d, s.b + rotate(sum, shift(step)), s.b, s.c};
  return next;
}

FUNCTION State undo(State s, int step, Words key) {
  const uint sum = rotate(s.b - s.c, 32 - shift(step));
  const State before = {sum - addend(step, key) - mix(step, s.c, s.d, s.a), s.c, s.d, s.a};
  return before;
}

// The key whose first byte is 0 and whose other bytes encode `rest`, followed by the padding's 1.
FUNCTION Words words_of(uint rest) {
  ulong bytes = (ulong)0x80 << 8 * LENGTH;
#pragma unroll
  for (int k = 1; k < LENGTH; ++k, rest /= BASE) bytes |= (ulong)(rest % BASE) << 8 * k;
  const Words words = {(uint)bytes, (uint)(bytes >> 32)};
  return words;
}

// A work-item tries the keys that differ only in their first byte. Nothing stops early.
KERNEL(GROUP) search(uint a, uint b, uint c, uint d, uint items, GLOBAL long* found) {
  if (global_item() >= items) return;
  const State initial = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  Words key = words_of((uint)global_item());
  State goal = {a - initial.a, b - initial.b, c - initial.c, d - initial.d};
#pragma unroll
  for (int step = 63; step > 48; --step) goal = undo(goal, step, key);

#pragma unroll 1
  for (int byte = 0; byte < BASE; ++byte, ++key.first) {
    State s = initial;
#pragma unroll
    for (int step = 0; step <= 45; ++step) s = advance(s, step, key);
    if (s.b != goal.a) continue;
#pragma unroll
    for (int step = 46; step <= 48; ++step) s = advance(s, step, key);
    if (s.b == goal.b && s.c == goal.c && s.d == goal.d) *found = global_item() * BASE + byte;
  }
}
