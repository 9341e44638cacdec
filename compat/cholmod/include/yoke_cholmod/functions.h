/* A part of cholmod.h, which includes it once for each spelling.
 *
 * On an error a function sets common->status, and returns NULL, 0 (false) or, if its result is a
 * number, -1. A matrix that is not positive definite is only a warning: see L->minor. */

/* Settings. A common serves the one spelling that started it. */
int YOKE_CHOLMOD(start)(cholmod_common* common);
int YOKE_CHOLMOD(defaults)(cholmod_common* common);
int YOKE_CHOLMOD(finish)(cholmod_common* common);
int YOKE_CHOLMOD(gpu_stats)(cholmod_common* common);

/* yoke takes its workspace as it needs it, so these two have nothing to do. */
int YOKE_CHOLMOD(allocate_work)(size_t nrow, size_t iworksize, size_t xworksize,
                                cholmod_common* common);
int YOKE_CHOLMOD(free_work)(cholmod_common* common);

/* Factorization. For an A of stype 0 it is of A A', or of A(:, fset) A(:, fset)' if there is an
 * fset. `factorize_p` adds beta[0] to the diagonal. */
cholmod_factor* YOKE_CHOLMOD(analyze)(cholmod_sparse* a, cholmod_common* common);
cholmod_factor* YOKE_CHOLMOD(analyze_p)(cholmod_sparse* a, YOKE_CHOLMOD_INT* perm,
                                        YOKE_CHOLMOD_INT* fset, size_t fsize,
                                        cholmod_common* common);
int YOKE_CHOLMOD(amd)(cholmod_sparse* a, YOKE_CHOLMOD_INT* fset, size_t fsize,
                      YOKE_CHOLMOD_INT* perm, cholmod_common* common);
int YOKE_CHOLMOD(factorize)(cholmod_sparse* a, cholmod_factor* l, cholmod_common* common);
int YOKE_CHOLMOD(factorize_p)(cholmod_sparse* a, double beta[2], YOKE_CHOLMOD_INT* fset,
                              size_t fsize, cholmod_factor* l, cholmod_common* common);

/* To the LDL' factor of L D L' + C C' or, if `update` is 0, - C C'. So C's rows are permuted. */
int YOKE_CHOLMOD(updown)(int update, cholmod_sparse* c, cholmod_factor* l, cholmod_common* common);

/* The ratio of the smallest pivot to the largest. */
double YOKE_CHOLMOD(rcond)(cholmod_factor* l, cholmod_common* common);

/* Solves. `solve2` reuses *x if it fits, and has no use for *y and *e. With a bset it reads only
 * those rows of the one column of B, and *xset lists all rows. */
cholmod_dense* YOKE_CHOLMOD(solve)(int system, cholmod_factor* l, cholmod_dense* b,
                                   cholmod_common* common);
int YOKE_CHOLMOD(solve2)(int system, cholmod_factor* l, cholmod_dense* b, cholmod_sparse* bset,
                         cholmod_dense** x, cholmod_sparse** xset, cholmod_dense** y,
                         cholmod_dense** e, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(spsolve)(int system, cholmod_factor* l, cholmod_sparse* b,
                                      cholmod_common* common);

/* Factors. `change_factor` and `factor_to_sparse` bring all of one to the host, and the latter
 * leaves it without values. */
cholmod_factor* YOKE_CHOLMOD(allocate_factor)(size_t n, cholmod_common* common);
cholmod_factor* YOKE_CHOLMOD(copy_factor)(cholmod_factor* l, cholmod_common* common);
int YOKE_CHOLMOD(change_factor)(int to_xtype, int to_ll, int to_super, int to_packed,
                                int to_monotonic, cholmod_factor* l, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(factor_to_sparse)(cholmod_factor* l, cholmod_common* common);
int YOKE_CHOLMOD(free_factor)(cholmod_factor** l, cholmod_common* common);

/* Sparse matrices. A `mode` of 0 drops the values. In `transpose` 2 conjugates them, and in `copy`
 * one below 0 drops the diagonal too. A size below 0 in `submatrix` means all rows or columns. */
cholmod_sparse* YOKE_CHOLMOD(allocate_sparse)(size_t nrow, size_t ncol, size_t nzmax, int sorted,
                                              int packed, int stype, int xtype,
                                              cholmod_common* common);
int YOKE_CHOLMOD(reallocate_sparse)(size_t nzmax, cholmod_sparse* a, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(spzeros)(size_t nrow, size_t ncol, size_t nzmax, int xtype,
                                      cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(speye)(size_t nrow, size_t ncol, int xtype, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(copy_sparse)(cholmod_sparse* a, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(copy)(cholmod_sparse* a, int stype, int mode, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(transpose)(cholmod_sparse* a, int mode, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(submatrix)(cholmod_sparse* a, YOKE_CHOLMOD_INT* rset, int64_t rsize,
                                        YOKE_CHOLMOD_INT* cset, int64_t csize, int mode, int sorted,
                                        cholmod_common* common);
int64_t YOKE_CHOLMOD(nnz)(cholmod_sparse* a, cholmod_common* common);
int YOKE_CHOLMOD(free_sparse)(cholmod_sparse** a, cholmod_common* common);

/* Dense matrices. */
cholmod_dense* YOKE_CHOLMOD(allocate_dense)(size_t nrow, size_t ncol, size_t d, int xtype,
                                            cholmod_common* common);
cholmod_dense* YOKE_CHOLMOD(zeros)(size_t nrow, size_t ncol, int xtype, cholmod_common* common);
cholmod_dense* YOKE_CHOLMOD(ones)(size_t nrow, size_t ncol, int xtype, cholmod_common* common);
cholmod_dense* YOKE_CHOLMOD(eye)(size_t nrow, size_t ncol, int xtype, cholmod_common* common);
cholmod_dense* YOKE_CHOLMOD(copy_dense)(cholmod_dense* x, cholmod_common* common);
int YOKE_CHOLMOD(copy_dense2)(cholmod_dense* from, cholmod_dense* to, cholmod_common* common);
cholmod_dense* YOKE_CHOLMOD(sparse_to_dense)(cholmod_sparse* a, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(dense_to_sparse)(cholmod_dense* x, int mode, cholmod_common* common);
int YOKE_CHOLMOD(free_dense)(cholmod_dense** x, cholmod_common* common);

/* Triplets. If the stype is not 0, an entry of the other triangle is transposed. */
cholmod_triplet* YOKE_CHOLMOD(allocate_triplet)(size_t nrow, size_t ncol, size_t nzmax, int stype,
                                                int xtype, cholmod_common* common);
int YOKE_CHOLMOD(reallocate_triplet)(size_t nzmax, cholmod_triplet* t, cholmod_common* common);
cholmod_triplet* YOKE_CHOLMOD(copy_triplet)(cholmod_triplet* t, cholmod_common* common);
cholmod_sparse* YOKE_CHOLMOD(triplet_to_sparse)(cholmod_triplet* t, size_t nzmax,
                                                cholmod_common* common);
cholmod_triplet* YOKE_CHOLMOD(sparse_to_triplet)(cholmod_sparse* a, cholmod_common* common);
int YOKE_CHOLMOD(free_triplet)(cholmod_triplet** t, cholmod_common* common);

/* Y = alpha A X + beta Y, or with A' for A. */
int YOKE_CHOLMOD(sdmult)(cholmod_sparse* a, int transpose, double alpha[2], double beta[2],
                         cholmod_dense* x, cholmod_dense* y, cholmod_common* common);

/* `norm` is 0 for the infinity norm, 1 for the 1-norm, or 2 for the 2-norm of one dense column. */
double YOKE_CHOLMOD(norm_sparse)(cholmod_sparse* a, int norm, cholmod_common* common);
double YOKE_CHOLMOD(norm_dense)(cholmod_dense* x, int norm, cholmod_common* common);

/* Files. Reading takes all the rest of the stream. Writing is in Matrix Market format, with zeros
 * for the entries of `zeros`, and the lines of the file that `comments` names; both may be NULL. */
cholmod_sparse* YOKE_CHOLMOD(read_sparse)(FILE* file, cholmod_common* common);
cholmod_triplet* YOKE_CHOLMOD(read_triplet)(FILE* file, cholmod_common* common);
cholmod_dense* YOKE_CHOLMOD(read_dense)(FILE* file, cholmod_common* common);
int YOKE_CHOLMOD(write_sparse)(FILE* file, cholmod_sparse* a, cholmod_sparse* zeros,
                               const char* comments, cholmod_common* common);
int YOKE_CHOLMOD(write_dense)(FILE* file, cholmod_dense* x, const char* comments,
                              cholmod_common* common);

/* Whether an object is well formed. The print functions also describe it on stdout. */
int YOKE_CHOLMOD(check_common)(cholmod_common* common);
int YOKE_CHOLMOD(check_sparse)(cholmod_sparse* a, cholmod_common* common);
int YOKE_CHOLMOD(check_dense)(cholmod_dense* x, cholmod_common* common);
int YOKE_CHOLMOD(check_triplet)(cholmod_triplet* t, cholmod_common* common);
int YOKE_CHOLMOD(check_factor)(cholmod_factor* l, cholmod_common* common);
int YOKE_CHOLMOD(check_perm)(YOKE_CHOLMOD_INT* perm, size_t length, size_t n,
                             cholmod_common* common);
int YOKE_CHOLMOD(print_common)(const char* name, cholmod_common* common);
int YOKE_CHOLMOD(print_sparse)(cholmod_sparse* a, const char* name, cholmod_common* common);
int YOKE_CHOLMOD(print_dense)(cholmod_dense* x, const char* name, cholmod_common* common);
int YOKE_CHOLMOD(print_triplet)(cholmod_triplet* t, const char* name, cholmod_common* common);
int YOKE_CHOLMOD(print_factor)(cholmod_factor* l, const char* name, cholmod_common* common);
