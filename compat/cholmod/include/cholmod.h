/* CHOLMOD's interface, on top of yoke. docs/cholmod.md lists what is left out, and what differs.
 *
 * It is compatible in source only: compile and link with `pkg-config --cflags --libs yoke-cholmod`.
 * Every function has two spellings, cholmod_NAME for 32-bit indices and cholmod_l_NAME for 64-bit
 * ones. Both are macros for symbols that start with yoke_, so CHOLMOD itself can share the process.
 */
#ifndef YOKE_CHOLMOD_H
#define YOKE_CHOLMOD_H

/* This is C, with CHOLMOD's names. NOLINTBEGIN(modernize-*, readability-identifier-naming) */

/* Clients rely on these includes. */
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "yoke_cholmod/constants.h"
#include "yoke_cholmod/names.h"

#ifndef SuiteSparse_long
#define SuiteSparse_long int64_t
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Settings, the status of the latest call, and statistics. `start` fills all of it. One thread may
 * use it at a time. */
typedef struct cholmod_common_struct {
  /* 1: the GPU, or else a warning, and the field becomes 0. 0: the CPU. -1, the default: as the
   * variable CHOLMOD_USE_GPU says or, if that is unset, wherever the work should finish first. */
  int useGPU;
  /* yoke's own. If 1, `factorize` and `updown` put only the diagonal in a factor's arrays, which
   * saves the copy from the GPU. It starts as the variable YOKE_CHOLMOD_DIAGONAL_ONLY, or else 0.
   */
  int diagonal_only;
  /* The limit on GPU memory for one factor; 0 means no limit. */
  size_t maxGpuMemBytes;
  double maxGpuMemFraction;

  /* The form of the factor: supernodal LL', or simplicial LDL' or LL'. The speed is the same. */
  int supernodal;
  double supernodal_switch; /* CHOLMOD_AUTO is supernodal from so many flops for each entry of L */
  int final_asis;           /* if 0, a supernodal factor takes the form that the next two give */
  int final_super;
  int final_ll;
  int final_pack;                 /* a factor is always packed, */
  int final_monotonic;            /* always has its columns in order, */
  int quick_return_if_not_posdef; /* and never keeps a part of a failed factorization */

  /* CHOLMOD raises the smaller entries of a simplicial factor's diagonal to this size. yoke changes
   * no pivot, so a call that would have to fails. */
  double dbound;

  /* The ordering: method[0]'s if nmethods is 1, and otherwise yoke's own choice. */
  int nmethods;
  struct cholmod_method_struct {
    int ordering;
    double fl, lnz; /* as below, if the latest analysis used this ordering; otherwise -1 */
  } method[CHOLMOD_MAXMETHODS + 1];
  int postorder; /* if 0, a given or natural ordering stays exactly as it is */

  /* Reading files. */
  int prefer_upper;  /* a symmetric matrix comes as its upper triangle */
  int prefer_binary; /* a symmetric pattern gets ones, and not a Laplacian's values */

  /* 1: errors; 2: warnings and gpu_stats; 3: print_NAME; 4: its first entries; 5: all of them. */
  int print;
  /* Called for each status but CHOLMOD_OK. `file` is the name of the function, and `line` is 0. */
  void (*error_handler)(int status, const char* file, int line, const char* message);

  int status;
  int itype;

  /* Of the latest analysis: the flops and the entries of L. */
  double fl;
  double lnz;

  /* Of the latest factorization. */
  size_t cholmod_cpu_syrk_calls, cholmod_gpu_syrk_calls;
  size_t cholmod_cpu_gemm_calls, cholmod_gpu_gemm_calls;
  size_t cholmod_cpu_potrf_calls, cholmod_gpu_potrf_calls;
  size_t cholmod_cpu_trsm_calls, cholmod_gpu_trsm_calls;
  double cholmod_cpu_syrk_time, cholmod_gpu_syrk_time;
  double cholmod_cpu_gemm_time, cholmod_gpu_gemm_time;
  double cholmod_cpu_potrf_time, cholmod_gpu_potrf_time;
  double cholmod_cpu_trsm_time, cholmod_gpu_trsm_time;
  double cholmod_assemble_time;  /* on the CPU */
  double cholmod_assemble_time2; /* on the GPU */
  size_t gpuMemorySize;          /* the bytes that the factor takes there */
  double gpuKernelTime;
  int64_t gpuFlops;

  void* yoke_state;
} cholmod_common;

/* Compressed by columns. Column j has the entries from p[j] up to p[j + 1] or, if it is not packed,
 * up to p[j] + nz[j]. A complex value is its real part and then its imaginary part. */
typedef struct cholmod_sparse_struct {
  size_t nrow, ncol, nzmax;
  void *p, *i, *nz, *x, *z;
  int stype; /* above 0: Hermitian, by its upper triangle; below 0: by its lower; 0: general */
  int itype, xtype, dtype;
  int sorted, packed;
} cholmod_sparse;

/* By columns, which are d entries apart. */
typedef struct cholmod_dense_struct {
  size_t nrow, ncol, nzmax, d;
  void *x, *z;
  int xtype, dtype;
} cholmod_dense;

/* Entry k, of nnz, is x[k] at (i[k], j[k]). Duplicates add up. */
typedef struct cholmod_triplet_struct {
  size_t nrow, ncol, nzmax, nnz;
  void *i, *j, *x, *z;
  int stype, itype, xtype, dtype;
} cholmod_triplet;

/* P A P' = L L', or L D L' with D stored on L's diagonal. All of it is read-only.
 *
 * The arrays are a copy of the solver's factor, which may be on a GPU. With the common's
 * `diagonal_only` they describe a matrix with one entry in each column, until `change_factor`.
 */
typedef struct cholmod_factor_struct {
  size_t n;
  size_t minor; /* the column whose pivot failed, or n */
  void* Perm;   /* unknown Perm[k] is eliminated kth */

  /* Simplicial: as in a cholmod_sparse, with the diagonal first in each column. */
  size_t nzmax;
  void *p, *i, *x, *z, *nz;

  /* Supernodal: block k has the columns from super[k] up to super[k + 1], and the rows from
   * s[pi[k]] up to s[pi[k + 1]]. It is stored by columns at x + px[k]. */
  size_t nsuper, ssize, xsize;
  void *super, *pi, *px, *s;

  int ordering;
  int is_ll, is_super, is_monotonic;
  int itype, xtype, dtype; /* xtype is CHOLMOD_PATTERN until there are values */
  int useGPU;

  void* yoke_state;
} cholmod_factor;

#pragma GCC visibility push(default)

#define YOKE_CHOLMOD(name) yoke_cholmod_##name
#define YOKE_CHOLMOD_INT int32_t
#include "yoke_cholmod/functions.h"
#undef YOKE_CHOLMOD
#undef YOKE_CHOLMOD_INT

#define YOKE_CHOLMOD(name) yoke_cholmod_l_##name
#define YOKE_CHOLMOD_INT int64_t
#include "yoke_cholmod/functions.h"
#undef YOKE_CHOLMOD
#undef YOKE_CHOLMOD_INT

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */
#endif
