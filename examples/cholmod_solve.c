/* Solves A x = 1 for a symmetric matrix in a file. It builds unchanged against CHOLMOD. */

#include <cholmod.h>

int main(int argc, char** argv) {
  FILE* file = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (file == NULL) {
    fputs("usage: example-cholmod MATRIX.mtx\n", stderr);
    return 2;
  }
  cholmod_common c;
  cholmod_start(&c);
  cholmod_sparse* a = cholmod_read_sparse(file, &c);
  fclose(file);
  if (a == NULL || a->stype == 0) return 2;

  cholmod_factor* l = cholmod_analyze(a, &c);
  if (!cholmod_factorize(a, l, &c) || l->minor < l->n) return 1;
  cholmod_dense* b = cholmod_ones(a->nrow, 1, a->xtype, &c);
  cholmod_dense* x = cholmod_solve(CHOLMOD_A, l, b, &c);

  double one[2] = {1, 0}, minus_one[2] = {-1, 0};
  cholmod_sdmult(a, 0, minus_one, one, x, b, &c); /* b = b - A x */
  printf("|x| = %g, |b - A x| = %.1e\n", cholmod_norm_dense(x, 0, &c),
         cholmod_norm_dense(b, 0, &c));

  cholmod_free_dense(&x, &c);
  cholmod_free_dense(&b, &c);
  cholmod_free_factor(&l, &c);
  cholmod_free_sparse(&a, &c);
  cholmod_finish(&c);
  return 0;
}
