/* client FILE [cpu]: a typical CHOLMOD program, which solves A x = 1 on the GPU if it can.
 * With LONG_INDICES defined it uses the 64-bit spelling. */

#include <string.h>

#include "cholmod.h"

#ifdef LONG_INDICES
#define CHOLMOD_CALL(name) cholmod_l_##name
#else
#define CHOLMOD_CALL(name) cholmod_##name
#endif

static void solve_for_ones(cholmod_sparse* a, cholmod_common* c) {
  cholmod_dense* b = CHOLMOD_CALL(ones)(a->nrow, 1, a->xtype, c);
  cholmod_factor* l = CHOLMOD_CALL(analyze)(a, c);
  CHOLMOD_CALL(factorize)(a, l, c);
  cholmod_dense* x = CHOLMOD_CALL(solve)(CHOLMOD_A, l, b, c);
  CHOLMOD_CALL(gpu_stats)(c);
  printf("norm of x: %.12e\n", CHOLMOD_CALL(norm_dense)(x, 2, c));

  CHOLMOD_CALL(free_factor)(&l, c);
  CHOLMOD_CALL(free_dense)(&x, c);
  CHOLMOD_CALL(free_dense)(&b, c);
}

int main(int argc, char** argv) {
  FILE* file = argc > 1 ? fopen(argv[1], "r") : NULL;
  if (file == NULL) {
    fputs("name a file that can be read\n", stderr);
    return 2;
  }
  cholmod_common* c = malloc(sizeof(cholmod_common));
  CHOLMOD_CALL(start)(c);
  c->useGPU = argc > 2 && strcmp(argv[2], "cpu") == 0 ? 0 : 1;
  c->supernodal = CHOLMOD_SUPERNODAL;

  cholmod_sparse* a = CHOLMOD_CALL(read_sparse)(file, c);
  fclose(file);
  CHOLMOD_CALL(print_sparse)(a, "A", c);
  if (a != NULL && a->stype != 0) solve_for_ones(a, c);

  CHOLMOD_CALL(free_sparse)(&a, c);
  CHOLMOD_CALL(finish)(c);
  free(c);
  return 0;
}
