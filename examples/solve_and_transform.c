/* Solves a sparse system, meets a singular one, and finds the pitch of a signal. */

#include <stdio.h>
#include <stdlib.h>
#include <yoke.h>

static void check(yoke_status status) {
  if (status == YOKE_OK) return;
  fprintf(stderr, "%s\n", yoke_last_error());
  exit(1);
}

int main(void) {
  yoke_context* context;
  check(yoke_context_create(NULL, &context));

  int starts[] = {0, 2, 3}, columns[] = {0, 1, 0};
  double values[] = {4, 1, 2}, x[] = {6, 2}; /* [4 1; 2 0], by rows */
  const yoke_sparse_matrix a = {.rows = 2,
                                .cols = 2,
                                .starts = starts,
                                .indices = columns,
                                .values = values,
                                .layout = YOKE_BY_ROWS};
  const yoke_dense_matrix b = {.rows = 2, .cols = 1, .values = x};
  yoke_solver* solver;
  yoke_device device;
  check(yoke_factor_sparse(context, &a, NULL, &solver));
  check(yoke_solve(solver, YOKE_OP_PLAIN, &b, NULL));
  check(yoke_last_device(context, &device));
  printf("x = %g %g, on %s\n", x[0], x[1], device.id); /* x = 1 2, on cpu */

  values[1] = 0;
  if (yoke_refactor_sparse(solver, &a) == YOKE_ERROR_SINGULAR) puts("singular");
  yoke_solver_destroy(solver);

  const int64_t n = 6;
  double signal[6] = {2, -1, -1, 2, -1, -1}, bins[4][2];
  const yoke_fft_description description = {.kind = YOKE_FFT_REAL_FORWARD, .rank = 1, .shape = &n};
  yoke_fft_plan* plan;
  check(yoke_fft_plan_create(&description, &plan));
  check(yoke_fft(context, plan, signal, YOKE_DOUBLE, bins, YOKE_COMPLEX_DOUBLE, YOKE_ON_HOST));
  printf("bin 2 = %g\n", bins[2][0]); /* bin 2 = 6 */
  yoke_fft_plan_destroy(plan);

  yoke_context_destroy(context);
  return 0;
}
