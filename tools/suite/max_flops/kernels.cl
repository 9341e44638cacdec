// The host adds a line `ITERATE(name, type, step, chains)` for each kernel that it wants.

#define STEP_0(s) (s + b)
#define STEP_1(s) (s * a * a)
#define STEP_2(s) (s * a + b)
#define STEP_3(s) ((s * a + b) * a)
#define STEP_4(s) (rotate(s, 7u) + (s ^ a))

#define ITERATE(name, T, step, chains)                                 \
  KERNEL(GROUP) name(GLOBAL T* sums, T a, T b, int rounds) {           \
    T s[chains];                                                       \
    _Pragma("unroll") for (int c = 0; c < chains; ++c) {               \
      s[c] = 1 + (item() + c) % DISTINCT_STARTS;                       \
    }                                                                  \
    _Pragma("unroll 1") for (int round = 0; round < rounds; ++round) { \
      _Pragma("unroll") for (int k = 0; k < STEPS_PER_ROUND; ++k) {    \
        s[k % chains] = step(s[k % chains]);                           \
      }                                                                \
    }                                                                  \
    _Pragma("unroll") for (int c = 1; c < chains; ++c) s[0] += s[c];   \
    sums[global_item()] = s[0];                                        \
  }
