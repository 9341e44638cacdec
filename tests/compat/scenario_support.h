/* For scenarios.c: seeded random matrices, and ways to observe CHOLMOD's objects. */
#pragma once

#include <cholmod.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "scenarios.h"

#ifdef LONG_INDICES
#define CALL(name, ...) cholmod_l_##name(__VA_ARGS__, &common)
#define START cholmod_l_start
#define FINISH cholmod_l_finish
typedef SuiteSparse_long Int;
#else
#define CALL(name, ...) cholmod_##name(__VA_ARGS__, &common)
#define START cholmod_start
#define FINISH cholmod_finish
typedef int Int;
#endif

/* These take what they are given, and free it. */
#define SEE_DENSE(x) see_dense(__LINE__, x)
#define SEE_SPARSE(a) see_sparse(__LINE__, a)
/* A value, and the status that it leaves. */
#define SEE(value) see(__LINE__, #value, (double)(value))

static cholmod_common common;
static uint64_t random_state;

static int below(int limit) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (int)((random_state >> 33) % (unsigned)limit);
}

/* From -1 to 1, and never 0. */
static double random_value(void) {
  return (below(2000) - 999.5) / 1000;
}

static size_t width_of(int xtype) {
  return xtype == CHOLMOD_COMPLEX ? 2 : 1;
}

static void add_entry(cholmod_triplet* t, int row, int col, double real, double imaginary) {
  if (t->nnz == t->nzmax) CALL(reallocate_triplet, 2 * t->nzmax, t);
  double* value = (double*)t->x + width_of(t->xtype) * t->nnz;
  value[0] = real;
  if (t->xtype == CHOLMOD_COMPLEX) value[1] = imaginary;
  ((Int*)t->i)[t->nnz] = row;
  ((Int*)t->j)[t->nnz++] = col;
}

/* Entries anywhere that the stype counts, some of them twice, and `diagonal` on the diagonal. */
static cholmod_sparse* random_sparse(int rows, int cols, int stype, int xtype, double diagonal) {
  cholmod_triplet* t = CALL(allocate_triplet, rows, cols, 1, stype, xtype);
  for (int k = 0; k < 2 * (rows > cols ? rows : cols); ++k) {
    const int row = below(rows);
    const int col = below(cols);
    const double real = random_value();
    if (stype == 0 || stype * (col - row) > 0) add_entry(t, row, col, real, random_value());
  }
  for (int k = 0; diagonal != 0 && k < rows && k < cols; ++k) {
    add_entry(t, k, k, diagonal + random_value(), 0);
  }
  cholmod_sparse* a = CALL(triplet_to_sparse, t, 0);
  CALL(free_triplet, &t);
  return a;
}

/* With a gap after each column. */
static cholmod_dense* random_spaced(int rows, int cols, int xtype, int gap) {
  cholmod_dense* x = CALL(allocate_dense, rows, cols, rows + gap, xtype);
  for (size_t k = 0; k < x->nzmax * width_of(xtype); ++k) ((double*)x->x)[k] = random_value();
  return x;
}

static cholmod_dense* random_dense(int rows, int cols, int xtype) {
  return random_spaced(rows, cols, xtype, 2);
}

/* For CHOLMOD_Pt and write_dense, where CHOLMOD 3 overlooks the gaps. */
static cholmod_dense* random_contiguous(int rows, int cols, int xtype) {
  return random_spaced(rows, cols, xtype, 0);
}

static void shuffle(Int* order, int n) {
  for (int k = 0; k < n; ++k) {
    const int other = below(k + 1);
    order[k] = other < k ? order[other] : k;
    order[other] = k;
  }
}

/* Of a real matrix. */
static double* diagonal_entry(const cholmod_sparse* a, Int col) {
  Int k = ((Int*)a->p)[col];
  while (((Int*)a->i)[k] != col) ++k;
  return (double*)a->x + k;
}

static void see(int line, const char* what, double value) {
  observe(line, what, value);
  observe(line, "status", common.status);
}

static void see_dense(int line, cholmod_dense* x) {
  see(line, "is there", x != NULL);
  if (x == NULL) return;
  observe(line, "rows", (double)x->nrow);
  observe(line, "columns", (double)x->ncol);
  observe(line, "xtype", x->xtype);
  const size_t width = width_of(x->xtype);
  for (size_t j = 0; j < x->ncol; ++j) {
    for (size_t i = 0; i < x->nrow * width; ++i) {
      observe(line, "value", ((double*)x->x)[j * x->d * width + i]);
    }
  }
  CALL(free_dense, &x);
}

static void see_sparse(int line, cholmod_sparse* a) {
  see(line, "is there", a != NULL);
  if (a == NULL) return;
  observe(line, "stype", a->stype);
  observe(line, "xtype", a->xtype);
  observe(line, "is well formed", CALL(check_sparse, a));
  see_dense(line, CALL(sparse_to_dense, a));
  CALL(free_sparse, &a);
}

/* From the factor's own arrays, as Eigen finds it. */
static double log_determinant(const cholmod_factor* l) {
  const double* x = l->x;
  const size_t width = width_of(l->xtype);
  double sum = 0;
  for (size_t j = 0; !l->is_super && j < l->n; ++j) sum += log(fabs(x[width * ((Int*)l->p)[j]]));
  for (size_t s = 0; l->is_super && s < l->nsuper; ++s) {
    const Int rows = ((Int*)l->pi)[s + 1] - ((Int*)l->pi)[s];
    for (Int j = 0; j < ((Int*)l->super)[s + 1] - ((Int*)l->super)[s]; ++j) {
      sum += log(x[width * (((Int*)l->px)[s] + j * (rows + 1))]);
    }
  }
  return l->is_ll ? 2 * sum : sum;
}

/* From the factor's own arrays too, which `change_factor` has filled. */
static cholmod_dense* stored_factor(const cholmod_factor* l) {
  cholmod_dense* whole = CALL(zeros, l->n, l->n, l->xtype);
  const size_t bytes = width_of(l->xtype) * sizeof(double);
  for (size_t s = 0; s < (l->is_super ? l->nsuper : l->n); ++s) {
    const Int first = l->is_super ? ((Int*)l->super)[s] : (Int)s;
    const Int end = l->is_super ? ((Int*)l->super)[s + 1] : first + 1;
    const Int* rows = l->is_super ? (Int*)l->s + ((Int*)l->pi)[s] : (Int*)l->i + ((Int*)l->p)[s];
    const Int height = l->is_super ? ((Int*)l->pi)[s + 1] - ((Int*)l->pi)[s] : ((Int*)l->nz)[s];
    const char* block = (char*)l->x + bytes * ((Int*)(l->is_super ? l->px : l->p))[s];
    for (Int j = 0; j < end - first; ++j) {
      for (Int i = j; i < height; ++i) {
        memcpy((char*)whole->x + bytes * ((first + j) * l->n + rows[i]),
               block + bytes * (j * height + i), bytes);
      }
    }
  }
  return whole;
}
