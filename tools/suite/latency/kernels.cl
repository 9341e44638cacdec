KERNEL(1) chase(GLOBAL const uint* restrict next, GLOBAL uint* restrict position, int steps) {
  uint here = *position;
  for (int k = 0; k < steps; ++k) here = next[here];
  *position = here;
}
