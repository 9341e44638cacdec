/* A client of either library, in either spelling. It judges nothing, and only tells what it sees.
 * It keeps to what CHOLMOD 3 can do, which has no complex submatrix, copy or updown. */

#include "scenario_support.h"

enum { largest = 60 };

static int random_order(void) {
  return 1 + below(largest);
}

static int random_xtype(void) {
  return below(2) ? CHOLMOD_REAL : CHOLMOD_COMPLEX;
}

static cholmod_sparse* random_definite(int n, int xtype) {
  return random_sparse(n, n, below(2) ? 1 : -1, xtype, 12);
}

static void choose_form(void) {
  common.supernodal = below(3);
  common.final_asis = below(2);
  common.final_super = below(2);
  common.final_ll = below(2);
}

/* In an order that both libraries keep, so that their factors are the same. */
static cholmod_factor* analyze_in_fixed_order(cholmod_sparse* a) {
  Int order[largest];
  shuffle(order, (int)a->nrow);
  common.nmethods = 1;
  common.method[0].ordering = below(3) ? CHOLMOD_GIVEN : CHOLMOD_NATURAL;
  common.postorder = 0;
  return CALL(analyze_p, a, order, NULL, 0);
}

static void see_form(cholmod_factor* l) {
  SEE(l->n);
  SEE(l->minor);
  SEE(l->xtype);
  SEE(l->is_ll);
  SEE(l->is_super);
  SEE(CALL(check_factor, l));
}

static void see_all_systems(cholmod_factor* l) {
  cholmod_dense* b = random_contiguous((int)l->n, 1 + below(3), random_xtype());
  for (int system = CHOLMOD_A; system <= CHOLMOD_Pt; ++system) SEE_DENSE(CALL(solve, system, l, b));
  see_form(l);
  /* CHOLMOD 3 can give 0 for a sound complex factor whose pattern has grown. */
  if (l->xtype == CHOLMOD_REAL) SEE(CALL(rcond, l));
  SEE(log_determinant(l));
  CALL(free_dense, &b);
}

static void own_ordering(void) {
  const int n = random_order();
  const int cols = n + below(20);
  const int is_normal = below(3) == 0;
  cholmod_sparse* a =
      is_normal ? random_sparse(n, cols, 0, random_xtype(), 6) : random_definite(n, random_xtype());
  Int columns[largest + 20];
  shuffle(columns, cols);
  Int* fset = is_normal && below(2) ? columns : NULL;
  double beta[2] = {1 + below(3), 0};
  choose_form();
  cholmod_factor* l = CALL(analyze_p, a, NULL, fset, cols / 2);
  SEE(CALL(factorize_p, a, beta, fset, cols / 2, l));
  see_form(l);
  SEE(log_determinant(l));

  cholmod_dense* b = random_dense(n, 2, random_xtype());
  cholmod_sparse* sparse_b = random_sparse(n, 40, 0, a->xtype, 0);
  SEE_DENSE(CALL(solve, CHOLMOD_A, l, b));
  SEE_SPARSE(CALL(spsolve, CHOLMOD_A, l, sparse_b));
  cholmod_dense *x = NULL, *y = NULL, *e = NULL;
  for (int round = 0; round < 2; ++round)
    SEE(CALL(solve2, CHOLMOD_A, l, b, NULL, &x, NULL, &y, &e));
  SEE_DENSE(x);
  CALL(free_dense, &y);
  CALL(free_dense, &e);
  CALL(free_dense, &b);
  CALL(free_sparse, &sparse_b);
  CALL(free_sparse, &a);
  CALL(free_factor, &l);
}

static void systems_and_forms(void) {
  cholmod_sparse* a = random_definite(random_order(), random_xtype());
  choose_form();
  cholmod_factor* l = analyze_in_fixed_order(a);
  SEE(common.lnz);
  SEE(common.fl);
  SEE(l->ordering);
  see_form(l);
  SEE(CALL(factorize, a, l));
  SEE(CALL(rcond, l));
  see_all_systems(l);

  cholmod_factor* copy = CALL(copy_factor, l);
  for (int change = 0; change < 3; ++change) {
    const int to_super = l->is_super && below(2);
    const int to_ll = below(2);
    SEE(CALL(change_factor, l->xtype, to_ll, to_super, 1, 1, l));
    SEE_DENSE(stored_factor(l));
    see_all_systems(l);
  }
  SEE_SPARSE(CALL(factor_to_sparse, l));
  see_form(l);
  SEE(CALL(factorize, a, l));
  see_all_systems(l);
  CALL(free_factor, &l);
  see_all_systems(copy);
  CALL(free_factor, &copy);
  CALL(free_sparse, &a);
}

/* A simplicial factor takes any matrix of its order. */
static void other_patterns(void) {
  const int n = random_order();
  const int xtype = random_xtype();
  cholmod_sparse* first = random_definite(n, xtype);
  cholmod_sparse* pattern = CALL(transpose, first, 0);
  common.supernodal = CHOLMOD_SIMPLICIAL;
  cholmod_factor* l = below(2) ? analyze_in_fixed_order(pattern) : CALL(allocate_factor, n);
  for (int round = 0; round < 3; ++round) {
    cholmod_sparse* a = random_definite(n, xtype);
    common.final_ll = below(2);
    SEE(CALL(factorize, a, l));
    see_all_systems(l);
    CALL(free_sparse, &a);
  }
  CALL(free_factor, &l);
  CALL(free_sparse, &pattern);
  CALL(free_sparse, &first);
}

static void updates(void) {
  const int n = random_order();
  cholmod_sparse* a = random_definite(n, CHOLMOD_REAL);
  choose_form();
  cholmod_factor* l = analyze_in_fixed_order(a);
  if (below(4)) SEE(CALL(factorize, a, l));
  cholmod_sparse* c[2];
  for (int k = 0; k < 2; ++k) {
    c[k] = random_sparse(n, 1 + below(12), 0, CHOLMOD_REAL, 0);
    SEE(CALL(updown, 1, c[k], l));
    see_all_systems(l);
  }
  cholmod_factor* copy = CALL(copy_factor, l);
  SEE(CALL(updown, 0, c[0], l));
  see_all_systems(l);
  SEE_SPARSE(CALL(factor_to_sparse, copy));
  SEE(CALL(factorize, a, l));
  see_all_systems(l);
  CALL(free_factor, &copy);
  CALL(free_factor, &l);
  CALL(free_sparse, &c[0]);
  CALL(free_sparse, &c[1]);
  CALL(free_sparse, &a);
}

/* One pivot is negative: LL' stops there, and LDL' goes on. */
static void indefinite(void) {
  const int n = random_order();
  cholmod_sparse* a = random_definite(n, CHOLMOD_REAL);
  double* entry = diagonal_entry(a, below(n));
  *entry = -*entry;
  choose_form();
  common.final_asis = 1;
  cholmod_factor* l = analyze_in_fixed_order(a);
  SEE(CALL(factorize, a, l));
  see_form(l);
  SEE(CALL(rcond, l));
  if (l->minor == l->n) {
    see_all_systems(l);
    SEE(CALL(change_factor, CHOLMOD_REAL, 1, 0, 1, 1, l));
    see_form(l);
  }
  *entry = -*entry;
  SEE(CALL(factorize, a, l));
  see_all_systems(l);
  CALL(free_factor, &l);
  CALL(free_sparse, &a);
}

static void conversions(void) {
  const int stype = below(3) - 1;
  const int rows = random_order();
  const int cols = stype == 0 ? random_order() : rows;
  cholmod_sparse* a = random_sparse(rows, cols, stype, random_xtype(), 1);
  SEE(CALL(nnz, a));
  SEE_SPARSE(CALL(copy_sparse, a));
  for (int mode = 0; mode <= 2; ++mode) SEE_SPARSE(CALL(transpose, a, mode));
  cholmod_triplet* t = CALL(sparse_to_triplet, a);
  cholmod_triplet* copy = CALL(copy_triplet, t);
  SEE(CALL(check_triplet, copy));
  SEE_SPARSE(CALL(triplet_to_sparse, copy, 5));
  cholmod_dense* x = CALL(sparse_to_dense, a);
  SEE_SPARSE(CALL(dense_to_sparse, x, below(2)));
  cholmod_dense* y = random_dense(rows, cols, a->xtype);
  SEE_DENSE(CALL(copy_dense, y));
  SEE(CALL(copy_dense2, x, y));
  SEE_DENSE(y);
  SEE(CALL(reallocate_sparse, a->nzmax + 9, a));
  SEE(a->nzmax);
  SEE_DENSE(CALL(zeros, rows, cols, a->xtype));
  SEE_DENSE(CALL(ones, rows, cols, a->xtype));
  SEE_DENSE(CALL(eye, rows, cols, a->xtype));
  SEE_SPARSE(CALL(speye, rows, cols, below(3)));
  SEE_SPARSE(CALL(spzeros, rows, cols, 3, a->xtype));
  SEE_SPARSE(a);
  CALL(free_dense, &x);
  CALL(free_triplet, &copy);
  CALL(free_triplet, &t);
}

static void parts(void) {
  const int n = random_order();
  cholmod_sparse* a = random_sparse(n, n, 0, CHOLMOD_REAL, 1);
  Int set[largest];
  for (int k = 0; k < largest; ++k) set[k] = below(n);
  const int rsize = below(largest);
  SEE_SPARSE(CALL(submatrix, a, set, rsize, NULL, -1, 1, 1));
  SEE_SPARSE(CALL(submatrix, a, set, rsize, set + 5, 7, below(2), 1));

  a->stype = below(3) - 1; /* The other triangle is there, and is ignored. */
  for (int stype = -1; stype <= 1; ++stype) {
    for (int mode = -1; mode <= 1; ++mode) SEE_SPARSE(CALL(copy, a, stype, mode));
  }
  cholmod_triplet* t = CALL(allocate_triplet, n, n, 4, below(2) ? 1 : -1, CHOLMOD_REAL);
  for (int k = 0; k < 9; ++k) add_entry(t, (int)set[k], (int)set[k + 9], random_value(), 0);
  SEE_SPARSE(CALL(triplet_to_sparse, t, 0));
  CALL(free_triplet, &t);
  CALL(free_sparse, &a);
}

static void products_and_norms(void) {
  const int stype = below(3) - 1;
  const int rows = random_order();
  const int cols = stype == 0 ? random_order() : rows;
  const int transpose = below(2);
  const int count = 1 + below(5);
  cholmod_sparse* a = random_sparse(rows, cols, stype, random_xtype(), 1);
  cholmod_dense* x = random_dense(transpose ? rows : cols, count, a->xtype);
  cholmod_dense* y = random_dense(transpose ? cols : rows, count, a->xtype);
  double alpha[2] = {1.5, -0.25};
  double beta[2] = {below(2), 0};
  SEE(CALL(sdmult, a, transpose, alpha, beta, x, y));
  for (int norm = 0; norm <= 2; ++norm) {
    SEE(CALL(norm_sparse, a, norm));
    SEE(CALL(norm_dense, y, norm));
  }
  SEE_DENSE(y);
  CALL(free_dense, &x);
  CALL(free_sparse, &a);
}

static FILE* file_with(const char* text) {
  FILE* file = tmpfile();
  fputs(text, file);
  fseek(file, 0, SEEK_SET);
  return file;
}

static void round_trips(void) {
  const int stype = below(3) - 1;
  const int rows = 2 + below(20);
  const int cols = stype != 0 || below(2) ? rows : rows + 1;
  cholmod_sparse* a = random_sparse(rows, cols, stype, random_xtype(), 3);
  if (stype != 0 && a->xtype == CHOLMOD_REAL && below(2)) {
    cholmod_sparse* whole = CALL(copy, a, 0, below(2));
    CALL(free_sparse, &a);
    a = whole;
  }
  FILE* file = file_with("");
  SEE(CALL(write_sparse, file, a, NULL, NULL));
  fseek(file, 0, SEEK_SET);
  SEE_SPARSE(CALL(read_sparse, file));
  fclose(file);

  cholmod_dense* x = random_contiguous(rows, cols, random_xtype());
  file = file_with("");
  SEE(CALL(write_dense, file, x, NULL));
  fseek(file, 0, SEEK_SET);
  SEE_DENSE(CALL(read_dense, file));
  fclose(file);
  CALL(free_dense, &x);
  CALL(free_sparse, &a);
}

#define BANNER "%%MatrixMarket matrix "

static void odd_files(void) {
  static const char* const texts[] = {
      BANNER "coordinate real symmetric\n3 3 3\n1 1 4\n3 1 2\n3 3 5\n",
      BANNER "coordinate real symmetric\r\n% note\r\n\r\n3 3 2\r\n1 3 2\r\n2 2 0\r\n",
      BANNER "coordinate real general\n2 2 4\n1 1 1\n1 2 2\n2 1 2\n1 1 3\n",
      BANNER "coordinate pattern symmetric\n3 3 4\n1 1\n2 1\n3 1\n3 3\n",
      BANNER "coordinate pattern general\n2 3 2\n1 1\n2 3\n",
      BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 7\n",
      BANNER "coordinate complex hermitian\n2 2 2\n1 1 3 0\n2 1 1 2\n",
      BANNER "coordinate complex symmetric\n2 2 2\n1 1 3 1\n2 1 1 2\n",
      BANNER "coordinate real symmetric\n2 2 0\n",
      BANNER "coordinate real general\n2 2 2\n1 1 1\n",
      BANNER "coordinate real general\n2 2 1\n3 1 1\n",
      BANNER "array real general\n2 1\n1.5\n-2\n",
      BANNER "array real symmetric\n2 2\n1\n2\n3\n",
      "% no banner\n2 2 2\n1 1 4\n2 1 1\n",
      "2 2 2 0\n1 1 4\n2 1 1\n",
      "2 2 2 -1\n1 1 4 0\n2 1 1 2\n",
      "2 2 2\n1 2 4\n2 1 1\n",
      "2 2\n1\n2\n3\n4\n",
      "no matrix\n",
      ""};
  common.prefer_upper = below(2);
  common.prefer_binary = below(2);
  for (size_t k = 0; k < sizeof texts / sizeof *texts; ++k) {
    FILE* file = file_with(texts[k]);
    observe(__LINE__, "file", (double)k);
    SEE_SPARSE(CALL(read_sparse, file));
    fseek(file, 0, SEEK_SET);
    SEE_DENSE(CALL(read_dense, file));
    fclose(file);
  }
}

static void misuse(void) {
  const int n = 2 + below(9);
  cholmod_sparse* a = random_definite(n, CHOLMOD_REAL);
  cholmod_sparse* larger = random_definite(n + 1, CHOLMOD_REAL);
  cholmod_dense* b = random_dense(n, 1, CHOLMOD_REAL);
  cholmod_dense* longer = random_dense(n + 1, 1, CHOLMOD_REAL);
  cholmod_factor* l = CALL(analyze, a);
  double one[2] = {1, 0};
  Int twice[largest] = {0};
  SEE_DENSE(CALL(solve, CHOLMOD_A, l, b));
  SEE(CALL(rcond, l));
  SEE(CALL(analyze, NULL) != NULL);
  SEE(CALL(factorize, larger, l));
  SEE(CALL(factorize, a, NULL));
  SEE(CALL(factorize, a, l));
  SEE_DENSE(CALL(solve, CHOLMOD_A, l, longer));
  SEE_DENSE(CALL(solve, 9, l, b));
  SEE(CALL(change_factor, CHOLMOD_REAL, 1, 1, 1, 1, l));
  SEE(CALL(updown, 1, larger, l));
  SEE(CALL(sdmult, a, 0, one, one, longer, b));
  SEE_DENSE(CALL(zeros, (size_t)1 << 40, (size_t)1 << 40, CHOLMOD_REAL));
  SEE_SPARSE(CALL(allocate_sparse, 3, 2, 1, 1, 1, 1, CHOLMOD_REAL));
  common.nmethods = 1;
  SEE(CALL(analyze_p, a, twice, NULL, 0) != NULL);
  ((Int*)larger->i)[0] = n + 1;
  SEE(CALL(check_sparse, larger));
  SEE(CALL(free_sparse, &larger));
  SEE(CALL(free_dense, NULL));
  SEE_DENSE(CALL(solve, CHOLMOD_A, l, b));
  CALL(free_factor, &l);
  CALL(free_dense, &longer);
  CALL(free_dense, &b);
  CALL(free_sparse, &a);
}

/* g2o reads the factor's size from its one method, and CVXOPT checks the user's permutation. */
static void sizes_and_permutations(void) {
  const int n = random_order();
  cholmod_sparse* a = random_definite(n, CHOLMOD_REAL);
  common.dbound = 1e-9; /* below every pivot */
  cholmod_factor* l = analyze_in_fixed_order(a);
  SEE(common.method[0].lnz);
  SEE(common.method[0].fl);
  SEE(CALL(factorize, a, l));
  SEE(log_determinant(l));

  Int order[largest];
  shuffle(order, n);
  SEE(CALL(check_perm, order, below(n + 1), n));
  SEE(CALL(check_perm, NULL, n, n));
  const int place = below(n);
  order[place] = below(n + 2) - 1;
  SEE(CALL(check_perm, order, n, n));
  CALL(free_factor, &l);
  CALL(free_sparse, &a);
}

static void hear(int status, const char* file, int line, const char* message) {
  (void)line;
  observe(0, "the handler's status", file != NULL && message != NULL ? status : 0);
}

void CLIENT(const char* scenario, unsigned seed) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"own_ordering", own_ordering},
                   {"systems_and_forms", systems_and_forms},
                   {"other_patterns", other_patterns},
                   {"updates", updates},
                   {"indefinite", indefinite},
                   {"conversions", conversions},
                   {"parts", parts},
                   {"products_and_norms", products_and_norms},
                   {"round_trips", round_trips},
                   {"odd_files", odd_files},
                   {"sizes_and_permutations", sizes_and_permutations},
                   {"misuse", misuse}};
  random_state = seed;
  START(&common);
  common.print = 0;
  common.error_handler = hear;
  for (size_t k = 0; k < sizeof scenarios / sizeof *scenarios; ++k) {
    if (strcmp(scenarios[k].name, scenario) == 0) scenarios[k].run();
  }
  FINISH(&common);
}
