// Sums across a group. All its work-items must call these, with room for GROUP values in `partial`.
// They add reals, or 32-bit counts if COUNTS is defined.

#ifdef COUNTS
typedef uint Summand;
#else
typedef real Summand;
#endif

FUNCTION Summand sum_over_group(Summand value, LOCAL Summand* partial) {
  partial[item()] = value;
  for (int width = GROUP / 2; width > 0; width /= 2) {
    sync_group();
    if (item() < width) partial[item()] += partial[item() + width];
  }
  sync_group();
  const Summand total = partial[0];
  sync_group();
  return total;
}

typedef struct {
  Summand before;  // the values of the work-items before this one
  Summand total;
} Prefix;

// The Hillis-Steele scan.
FUNCTION Prefix scan_over_group(Summand value, LOCAL Summand* partial) {
  partial[item()] = value;
  sync_group();
  for (int distance = 1; distance < GROUP; distance *= 2) {
    const Summand earlier = item() >= distance ? partial[item() - distance] : 0;
    sync_group();
    partial[item()] += earlier;
    sync_group();
  }
  const Prefix prefix = {item() > 0 ? partial[item() - 1] : 0, partial[GROUP - 1]};
  sync_group();
  return prefix;
}
