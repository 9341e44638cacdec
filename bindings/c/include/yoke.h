/* yoke's interface for C99: sparse and dense solvers, sparse transposition and FFTs. Compile and
 * link with `pkg-config --cflags --libs yoke-c`. docs/c.md is the guide.
 *
 * A function that can fail returns a yoke_status, and yoke_last_error says why. Every call has
 * finished when it returns, and keeps none of the caller's pointers. In each struct, zero is the
 * default, and a pointer to options or to an `accuracy` may be NULL. Each _destroy accepts NULL.
 * A function that makes a handle sets it to NULL if it fails.
 */
#ifndef YOKE_H
#define YOKE_H

/* This is C. NOLINTBEGIN(modernize-*, readability-identifier-naming) */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef enum yoke_status {
  YOKE_OK = 0,
  YOKE_ERROR_INPUT = 1,        /* an argument is not valid */
  YOKE_ERROR_SINGULAR = 2,     /* exactly, or to working precision */
  YOKE_ERROR_NOT_DEFINITE = 3, /* Cholesky was asked for, and does not suit the matrix */
  YOKE_ERROR_NUMERICAL = 4,    /* the answer overflows or fails its check */
  YOKE_ERROR_MEMORY = 5,       /* more is needed than is free, or than the context allows */
  YOKE_ERROR_UNAVAILABLE = 6,  /* a device is absent or has failed, or the build lacks a part */
  YOKE_ERROR_INTERNAL = 7
} yoke_status;

/* What failed and what to do, for this thread's latest failure. It lasts until the next one. */
const char* yoke_last_error(void);

/* For bindings on top of this one: makes `message` that text, and returns YOKE_ERROR_INPUT. */
yoke_status yoke_reject_input(const char* message);

/* Contexts */

/* The devices, threads and limits that calls run with. Make one and reuse it. One thread at a time
 * may use it and its solvers; separate contexts are independent. */
typedef struct yoke_context yoke_context;

typedef struct yoke_context_options {
  /* "auto", "cpu" or "cuda[:N]". NULL means the variable YOKE_DEVICE, or else "auto". A device that
   * is named is used, or the call fails. */
  const char* device;
  int threads;         /* 0: OMP_NUM_THREADS, or else all */
  size_t memory_limit; /* in bytes, on the device that does the work; 0: all that is free */
} yoke_context_options;

typedef struct yoke_device {
  const char* id;     /* "cpu" or "cuda:N" */
  const char* name;   /* the hardware's own */
  const char* reason; /* why the work ran there */
} yoke_device;

yoke_status yoke_context_create(const yoke_context_options* options, yoke_context** context);

/* Its solvers may outlive it. */
void yoke_context_destroy(yoke_context* context);

/* Where the latest call ran, a solver's too. The strings are empty before the first, and last until
 * this function is called again or the context is destroyed. */
yoke_status yoke_last_device(yoke_context* context, yoke_device* device);

/* Later work on device arrays starts after all that is on this cudaStream_t. */
yoke_status yoke_set_stream(yoke_context* context, void* stream);

/* Frees the scratch memory that is kept from call to call. Solvers keep their factors. */
yoke_status yoke_release_memory(yoke_context* context);

/* Matrices. These structs describe the caller's arrays, and own nothing. Inputs are only read. */

/* A complex number is its real part and then its imaginary part. */
enum yoke_scalar {
  YOKE_DOUBLE = 0,
  YOKE_FLOAT = 1,
  YOKE_COMPLEX_DOUBLE = 2,
  YOKE_COMPLEX_FLOAT = 3
};
enum yoke_index { YOKE_INT32 = 0, YOKE_INT64 = 1 };
enum yoke_layout { YOKE_BY_COLUMNS = 0, YOKE_BY_ROWS = 1 };
enum yoke_memory { YOKE_ON_HOST = 0, YOKE_ON_GPU = 1 };

typedef struct yoke_dense_matrix {
  int64_t rows, cols;
  void* values;
  int64_t stride; /* entries from the start of one column, or row, to the next; 0: no gaps */
  int scalar;     /* a yoke_scalar */
  int layout;     /* a yoke_layout */
  int memory;     /* a yoke_memory */
} yoke_dense_matrix;

/* CSC or, by rows, CSR. Column k, or row k, has the entries from starts[k] up to starts[k + 1], in
 * any order. */
typedef struct yoke_sparse_matrix {
  int64_t rows, cols;
  void *starts, *indices, *values;
  int scalar; /* a yoke_scalar */
  int index;  /* a yoke_index: the type of the starts and the indices */
  int base;   /* what both count from: 0 or, on the host only, 1 */
  int layout; /* a yoke_layout */
  int memory; /* a yoke_memory */
} yoke_sparse_matrix;

/* Solvers */

/* A copy of a square matrix, and its factors. Each answer is checked against the matrix. */
typedef struct yoke_solver yoke_solver;

enum yoke_method {
  YOKE_METHOD_AUTO = 0,
  YOKE_METHOD_CHOLESKY = 1, /* for a Hermitian positive definite matrix */
  YOKE_METHOD_LDL = 2,      /* with pivoting, for a symmetric or Hermitian one */
  YOKE_METHOD_LU = 3
};

/* Of a sparse factor. The answers meet the same check in each. */
enum yoke_precision {
  /* Mixed for YOKE_DOUBLE on a GPU that is weak in FP64, and otherwise full. */
  YOKE_PRECISION_AUTO = 0,
  YOKE_PRECISION_FULL = 1, /* the matrix's own */
  /* For YOKE_DOUBLE only: a factor in float, and refinement. The solver changes to full precision
   * when that does not suffice, or is asked for the inertia or the determinant. */
  YOKE_PRECISION_MIXED = 2
};

/* A triangle stands for a Hermitian matrix. Entries in the other triangle are ignored. */
enum yoke_storage { YOKE_WHOLE = 0, YOKE_LOWER = 1, YOKE_UPPER = 2 };

enum yoke_ordering {
  YOKE_ORDERING_AUTO = 0,
  YOKE_ORDERING_ND = 1,
  YOKE_ORDERING_AMD = 2,
  YOKE_ORDERING_METIS = 3,
  YOKE_ORDERING_NATURAL = 4
};

/* Which system is solved: that of A, of its transpose, or of its conjugate transpose. */
enum yoke_operator { YOKE_OP_PLAIN = 0, YOKE_OP_TRANSPOSE = 1, YOKE_OP_ADJOINT = 2 };

typedef struct yoke_sparse_options {
  int method;            /* a yoke_method */
  int storage;           /* a yoke_storage */
  int ordering;          /* a yoke_ordering */
  int complex_symmetric; /* if not 0, a triangle is mirrored without being conjugated */
  int singular;  /* if not 0, a singular matrix is accepted, and solves need a consistent B */
  int precision; /* a yoke_precision */
} yoke_sparse_options;

typedef struct yoke_dense_options {
  /* If not 0, a GPU emulates the large products of doubles in INT8, with so many moduli: from 10 to
   * 16, where 14 are as accurate as FP64. */
  int emulation_moduli;
} yoke_dense_options;

/* The worst over the columns, in infinity norms, with R = B - A X. */
typedef struct yoke_accuracy {
  double backward_error;     /* |R| / (|A| |X| + |B|) */
  double row_backward_error; /* the same for the worst row, by that row's own norm */
  double relative_residual;  /* |R| / |B| */
  int refinements;
} yoke_accuracy;

/* How many eigenvalues have each sign. */
typedef struct yoke_inertia {
  int64_t positive, negative, zero;
} yoke_inertia;

/* det A = (sign[0] + i sign[1]) exp(logarithm) */
typedef struct yoke_determinant {
  double sign[2];
  double logarithm;
  double error; /* a bound on that of the logarithm */
} yoke_determinant;

/* `a` has each entry at most once, and any scalar but YOKE_COMPLEX_FLOAT. */
yoke_status yoke_factor_sparse(yoke_context* context, const yoke_sparse_matrix* a,
                               const yoke_sparse_options* options, yoke_solver** solver);

/* By LU with partial pivoting. */
yoke_status yoke_factor_dense(yoke_context* context, const yoke_dense_matrix* a,
                              const yoke_dense_options* options, yoke_solver** solver);

/* These factor other values of the same scalar. A matrix of another shape, or a sparse one with
 * another pattern or layout, is refused and the factors stay. If the values fail, there are no
 * factors until a later call succeeds. */
yoke_status yoke_refactor_sparse(yoke_solver* solver, const yoke_sparse_matrix* a);
yoke_status yoke_refactor_dense(yoke_solver* solver, const yoke_dense_matrix* a);

/* X replaces `b`, which has the solver's scalar and a column for each right-hand side. `op` is a
 * yoke_operator. A column that is not solved stays as it was. */
yoke_status yoke_solve(yoke_solver* solver, int op, const yoke_dense_matrix* b,
                       yoke_accuracy* accuracy);

/* The yoke_method that was used. */
yoke_status yoke_get_method(yoke_solver* solver, int* method);

/* The yoke_precision of the present factor: full or mixed. */
yoke_status yoke_get_precision(yoke_solver* solver, int* precision);

/* Only a sparse Hermitian matrix that was not factored by LU has one. */
yoke_status yoke_get_inertia(yoke_solver* solver, yoke_inertia* inertia);

yoke_status yoke_get_determinant(yoke_solver* solver, yoke_determinant* determinant);

/* The selected inverse of a sparse symmetric or Hermitian matrix that was not factored by LU. Each
 * writes one column: the diagonal, or an entry for each of the matrix's values, in their order. */
yoke_status yoke_inverse_diagonal(yoke_solver* solver, const yoke_dense_matrix* diagonal);
yoke_status yoke_selected_inverse(yoke_solver* solver, const yoke_dense_matrix* entries);

/* Turns each column of standard normal deviates into a sample whose covariance is the inverse of a
 * sparse positive definite matrix. */
yoke_status yoke_sample(yoke_solver* solver, const yoke_dense_matrix* z);

void yoke_solver_destroy(yoke_solver* solver);

/* Batches: many sparse systems with one pattern. `values` and `b` have a row for each system. */

typedef struct yoke_batch yoke_batch;

/* `a` gives the pattern and the scalar, and its own values are not read. These two succeed even if
 * some systems cannot be factored. */
yoke_status yoke_factor_batch(yoke_context* context, const yoke_sparse_matrix* a,
                              const yoke_dense_matrix* values, const yoke_sparse_options* options,
                              yoke_batch** batch);
yoke_status yoke_refactor_batch(yoke_batch* batch, const yoke_dense_matrix* values);

/* X replaces `b`. With YOKE_ERROR_NUMERICAL, the rows of the systems that have failed are NaN, and
 * the others are solved. YOKE_OP_ADJOINT needs a complex pattern by columns. */
yoke_status yoke_solve_batch(yoke_batch* batch, int op, const yoke_dense_matrix* b,
                             yoke_accuracy* accuracy);

/* What a solver of its own would have returned for one system, counted from 0, in the latest of
 * those three calls. */
yoke_status yoke_system_status(yoke_batch* batch, int64_t system);

void yoke_batch_destroy(yoke_batch* batch);

/* The Schur complement S = A_kk - A_ki inverse(A_ii) A_ik onto the unknowns k that are kept. */

typedef struct yoke_schur yoke_schur;

/* Writes S to `s`, in the order of `keep`, which is on the host and counts from the base of `a`. */
yoke_status yoke_factor_schur(yoke_context* context, const yoke_sparse_matrix* a,
                              const int64_t* keep, int64_t count, const yoke_dense_matrix* s,
                              const yoke_sparse_options* options, yoke_schur** schur);
yoke_status yoke_refactor_schur(yoke_schur* schur, const yoke_sparse_matrix* a,
                                const yoke_dense_matrix* s);

/* The halves of a solve of A X = B. The first writes the G of S X_k = G. The second takes X_k, and
 * replaces `b` by X. */
yoke_status yoke_condense(yoke_schur* schur, const yoke_dense_matrix* b, const yoke_dense_matrix* g,
                          yoke_accuracy* accuracy);
yoke_status yoke_expand(yoke_schur* schur, const yoke_dense_matrix* b,
                        const yoke_dense_matrix* x_kept, yoke_accuracy* accuracy);

void yoke_schur_destroy(yoke_schur* schur);

/* Least squares */

typedef struct yoke_fit {
  double error;         /* an estimate of that of X, relative to its greatest entry */
  double residual_norm; /* of B - A X, in the 2-norm */
  double condition;     /* an estimate, with a tall matrix's columns scaled to equal length */
  int refinements;
} yoke_fit;

/* Writes the X that minimizes |B - A X| or, for a wide matrix, the shortest with A X = B. A matrix
 * without full rank is YOKE_ERROR_SINGULAR. `fit` may be NULL. */
yoke_status yoke_least_squares(yoke_context* context, const yoke_sparse_matrix* a,
                               const yoke_dense_matrix* b, const yoke_dense_matrix* x,
                               yoke_fit* fit);

/* Dense LU in place, as LAPACK's xGETRF and xGETRS: there is no copy of A, and so no check of X.
 * `pivots` is on the host, has an entry for each row, and counts from `base`. */
yoke_status yoke_lu_factor(yoke_context* context, const yoke_dense_matrix* a,
                           const yoke_dense_options* options, int64_t* pivots, int base);
yoke_status yoke_lu_solve(yoke_context* context, const yoke_dense_matrix* factors,
                          const int64_t* pivots, int base, int op, const yoke_dense_matrix* b);

/* Transposition. Results are sorted, and entries with equal coordinates are kept in their order.
 * The values may be NULL on both sides. Inputs and outputs may not overlap, and are in the same
 * memory. After an error in the input, the outputs are as they were. */

/* Fills the arrays of `result`, which has room for a's entries, and its own index type and base. In
 * a's layout it describes the transpose, and in the other layout A itself: CSR to CSC, or back. If
 * `conjugate` is not 0, complex values are conjugated. */
yoke_status yoke_transpose_matrix(yoke_context* context, const yoke_sparse_matrix* a, int conjugate,
                                  const yoke_sparse_matrix* result);

/* A tensor's entries by their coordinates. A COO matrix is a tensor of order 2. */
typedef struct yoke_sparse_tensor {
  int order;
  const int64_t* shape;
  int64_t entries;
  void* const* coordinates; /* on the host: a pointer to each mode's array */
  void* values;
  int scalar, index, base, memory; /* as in a yoke_sparse_matrix */
} yoke_sparse_tensor;

/* Mode k of the result is mode modes[k] of `a`, counted from its base. The result has a's scalar,
 * index type and base, and is sorted by its first mode, then its second, and so on. */
yoke_status yoke_transpose_tensor(yoke_context* context, const yoke_sparse_tensor* a,
                                  const int* modes, void* const* coordinates, void* values);

/* Fourier and cosine transforms of any length */

/* It never changes, so threads may share one, each with a context of its own. */
typedef struct yoke_fft_plan yoke_fft_plan;

enum yoke_fft_kind {
  YOKE_FFT_FORWARD = 0, /* X[k] = sum of x[j] exp(-2 pi i j k / n) */
  YOKE_FFT_INVERSE = 1,
  YOKE_FFT_REAL_FORWARD = 2, /* the last of the axes has n / 2 + 1 complex outputs */
  YOKE_FFT_REAL_INVERSE = 3, /* and here as many inputs */
  YOKE_FFT_DCT2 = 4,         /* X[k] = 2 sum of x[j] cos(pi (2 j + 1) k / 2 n) */
  YOKE_FFT_DCT3 = 5,         /* undoes type 2, up to a factor of 2 n */
  /* The other cosine transforms, and the sine transforms, as SciPy has them. */
  YOKE_FFT_DCT1 = 6,
  YOKE_FFT_DCT4 = 7,
  YOKE_FFT_DST1 = 8,
  YOKE_FFT_DST2 = 9,
  YOKE_FFT_DST3 = 10,
  YOKE_FFT_DST4 = 11
};

/* Which direction is divided by n, as in NumPy. YOKE_NORM_ORTHO divides both by sqrt(n). */
enum yoke_fft_norm { YOKE_NORM_BACKWARD = 0, YOKE_NORM_ORTHO = 1, YOKE_NORM_FORWARD = 2 };

/* Dimensions that are not among the axes form the batch. */
typedef struct yoke_fft_description {
  int kind; /* a yoke_fft_kind */
  int norm; /* a yoke_fft_norm */
  int rank;
  const int64_t* shape; /* of the signal: for a real transform, of the real array */
  int axis_count;       /* 0: all */
  const int* axes;      /* counted from 0; negative ones from the end */
  /* For each dimension, in each array's own elements. NULL: as in a C array, with no gaps. */
  const int64_t *input_strides, *output_strides;
} yoke_fft_description;

yoke_status yoke_fft_plan_create(const yoke_fft_description* description, yoke_fft_plan** plan);
void yoke_fft_plan_destroy(yoke_fft_plan* plan);

/* The two yoke_scalars must suit the kind, and have one precision. Both arrays are in `memory`.
 * They may be the same array, but may not overlap in any other way. */
yoke_status yoke_fft(yoke_context* context, const yoke_fft_plan* plan, const void* input,
                     int input_scalar, void* output, int output_scalar, int memory);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */
#endif
