// Kernels that do next to nothing but count their launches.
#define COUNT(name, k)                        \
  KERNEL(GROUP) name(GLOBAL int* launches) {  \
    if (global_item() == 0) launches[k] += 1; \
  }
COUNT(count_0, 0)
COUNT(count_1, 1)
COUNT(count_2, 2)
COUNT(count_3, 3)
