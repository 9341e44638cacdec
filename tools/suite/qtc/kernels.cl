// problem.hpp defines the clustering. A round is three launches: grow the candidates that are
// stale, take the largest, and find those that lost a member to it. The rest would grow as they did
// before.
//
// There are COUNT points, and LIMIT is the threshold's square. Each seed has a row of bits that are
// its candidate's members. A key has a point's largest squared distance to the members in its high
// bits and its number in the low bits. The point with the smallest key joins next.

#define WORDS ((COUNT + 31) / 32)
#define NUMBER_MASK ((1u << NUMBER_BITS) - 1)
#define NO_KEY 0xffffffffu
#define FREE (-1)

typedef struct {
  int stale_count;
  int clusters;
  int winner;  // the seed of the last cluster, or FREE when no more can be found
} Progress;

FUNCTION uint distance_squared(uint a, uint b) {
  const int dx = (int)(a & 0xffff) - (int)(b & 0xffff);
  const int dy = (int)(a >> 16) - (int)(b >> 16);
  return dx * dx + dy * dy;
}

KERNEL(TEAM) start(GLOBAL int* labels, GLOBAL int* stale, GLOBAL Progress* progress) {
  const int point = (int)global_item();
  if (point >= COUNT) return;
  labels[point] = FREE;
  stale[point] = point;
  if (point > 0) return;
  progress->stale_count = COUNT;
  progress->clusters = 0;
  progress->winner = 0;
}

// A work-item's share of the points that may yet join a candidate.
typedef struct {
  uint key, at;
} Outsider;

FUNCTION int gather(Outsider* outsiders, GLOBAL const uint* points, GLOBAL const int* labels,
                    int seed) {
  int count = 0;
  for (int point = item(); point < COUNT; point += TEAM) {
    const Outsider outsider = {(uint)point, points[point]};
    if (distance_squared(outsider.at, points[seed]) <= LIMIT && labels[point] == FREE) {
      outsiders[count++] = outsider;
    }
  }
  return count;
}

// Drops the new member and all that are too far from it, and returns the least key that is left.
FUNCTION uint admit(Outsider* outsiders, int* count, uint member_key, uint member_at) {
  uint least = NO_KEY;
  int kept = 0;
  for (int k = 0; k < *count; ++k) {
    Outsider outsider = outsiders[k];
    const uint squared = distance_squared(outsider.at, member_at);
    if (squared > LIMIT || outsider.key == member_key) continue;
    outsider.key = max(outsider.key, squared << NUMBER_BITS | (outsider.key & NUMBER_MASK));
    least = min(least, outsider.key);
    outsiders[kept++] = outsider;
  }
  *count = kept;
  return least;
}

// A group for each stale seed.
KERNEL(TEAM)
grow(GLOBAL const uint* restrict points, GLOBAL const int* restrict labels,
     GLOBAL const int* restrict stale, GLOBAL const Progress* restrict progress,
     GLOBAL uint* restrict rows, GLOBAL int* restrict sizes) {
  SHARED uint row[WORDS];
  SHARED uint least[3];  // one is being read, one filled and one cleared: a step needs one barrier
  Outsider outsiders[(COUNT + TEAM - 1) / TEAM];
  for (int task = group(); task < progress->stale_count; task += groups()) {
    const int seed = stale[task];
    int count = gather(outsiders, points, labels, seed);
    for (int word = item(); word < WORDS; word += TEAM) row[word] = 0;
    if (item() == 0) least[0] = NO_KEY;
    sync_group();

    int size = 0;
    uint key = seed;
    do {
      const uint member = key & NUMBER_MASK;
      const uint own_least = admit(outsiders, &count, key, points[member]);
      if (own_least != NO_KEY) atomic_min(&least[size % 3], own_least);
      if (item() == 0) {
        row[member / 32] |= 1u << member % 32;
        least[(size + 1) % 3] = NO_KEY;
      }
      sync_group();
      key = least[size++ % 3];
    } while (key != NO_KEY);

    for (int word = item(); word < WORDS; word += TEAM) rows[seed * WORDS + word] = row[word];
    if (item() == 0) sizes[seed] = size;
    sync_group();
  }
}

// One group.
KERNEL(TEAM)
take_largest(GLOBAL const uint* restrict rows, GLOBAL int* restrict sizes,
             GLOBAL int* restrict labels, GLOBAL Progress* progress) {
  SHARED uint best;
  const int cluster = progress->clusters;
  if (item() == 0) best = 0;
  sync_group();
  uint own_best = 0;
  for (int seed = item(); seed < COUNT; seed += TEAM) {
    own_best = max(own_best, (uint)sizes[seed] << NUMBER_BITS | (NUMBER_MASK - seed));
  }
  atomic_max(&best, own_best);
  sync_group();

  const int winner = best >> NUMBER_BITS > 1 ? (int)(NUMBER_MASK - (best & NUMBER_MASK)) : FREE;
  if (item() == 0) {
    progress->stale_count = 0;
    progress->clusters = cluster + 1;
    progress->winner = winner;
  }
  if (winner == FREE) return;
  for (int word = item(); word < WORDS; word += TEAM) {
    for (uint bits = rows[winner * WORDS + word]; bits != 0; bits &= bits - 1) {
      const int member = 32 * word + popcount(~bits & (bits - 1));
      labels[member] = cluster;
      sizes[member] = 0;
    }
  }
}

// A work-item for each seed.
KERNEL(TEAM)
find_stale(GLOBAL const uint* restrict points, GLOBAL const uint* restrict rows,
           GLOBAL const int* restrict labels, GLOBAL int* restrict stale,
           GLOBAL Progress* progress) {
  const int seed = (int)global_item();
  const int winner = progress->winner;
  if (seed >= COUNT || winner == FREE || labels[seed] != FREE) return;
  if (distance_squared(points[seed], points[winner]) > 4 * LIMIT) return;
  uint lost = 0;
#pragma unroll 8
  for (int word = 0; word < WORDS; ++word) {
    lost |= rows[seed * WORDS + word] & rows[winner * WORDS + word];
  }
  if (lost != 0) stale[atomic_add(&progress->stale_count, 1)] = seed;
}
