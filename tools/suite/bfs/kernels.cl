// Breadth-first search with a queue for each level. `sizes` is a ring of three: a level reads its
// own, counts the next, and clears the one after.

#define UNREACHED 0xffffffffu

KERNEL(GROUP)
start(GLOBAL uint* restrict distances, GLOBAL int* restrict frontier, GLOBAL int* restrict sizes,
      int vertices) {
  for (long v = global_item(); v < vertices; v += global_items()) {
    distances[v] = v == 0 ? 0 : UNREACHED;
  }
  if (global_item() > 0) return;
  frontier[0] = 0;
  sizes[0] = 1;
  sizes[1] = 0;
}

// LANES work-items share the edges of a vertex.
KERNEL(GROUP)
advance(GLOBAL const int* restrict starts, GLOBAL const int* restrict neighbours,
        GLOBAL uint* distances, GLOBAL const int* restrict frontier, GLOBAL int* restrict next,
        GLOBAL int* sizes, uint level) {
  const int size = sizes[level % 3];
  if (global_item() == 0) sizes[(level + 2) % 3] = 0;
  for (long k = global_item() / LANES; k < size; k += global_items() / LANES) {
    const int vertex = frontier[k];
    const int end = starts[vertex + 1];
    for (int edge = starts[vertex] + item() % LANES; edge < end; edge += LANES) {
      const int neighbour = neighbours[edge];
      if (atomic_min(distances + neighbour, level + 1) == UNREACHED) {
        next[atomic_add(sizes + (level + 1) % 3, 1)] = neighbour;
      }
    }
  }
}
