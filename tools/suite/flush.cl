// Reads an array of zeros. Unlike a write, this leaves the cache with nothing to write back.
KERNEL(GROUP) read_zeros(GLOBAL float* zeros, long packs) {
  if (global_item() >= packs) return;
  const Pack pack = load_pack(zeros, global_item());
  if (pack.at[0] + pack.at[1] + pack.at[2] + pack.at[3] != 0) zeros[0] = 0;
}
