// A vector sum. SALT changes the source text, to bypass a driver's cache of compiled programs.
KERNEL(GROUP) add(GLOBAL const int* a, GLOBAL const int* b, GLOBAL int* sums) {
  sums[global_item()] = a[global_item()] + b[global_item()] + SALT;
}
