#include <algorithm>
#include <variant>

#include "sparse.hpp"
#include "yoke/dense_solver.hpp"

struct yoke_solver {  // NOLINT(readability-identifier-naming)
  std::variant<yoke::SparseSolver<double>, yoke::SparseSolver<float>,
               yoke::SparseSolver<std::complex<double>>, yoke::DenseSolver<double>,
               yoke::DenseSolver<float>, yoke::DenseSolver<std::complex<double>>,
               yoke::DenseSolver<std::complex<float>>>
      solver;
  int scalar;
  std::int64_t n;
  bool is_transposed = false;
};

namespace yoke::c {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

template <class... Cases>
auto visit_solver(yoke_solver* handle, Cases... cases) {
  return std::visit(Overloaded{cases...}, required(handle, "the solver").solver);
}

void conjugate(MatrixView<std::complex<double>> b) {
  const std::int64_t stride = b.stride == 0 ? b.line_length() : b.stride;
  for (std::int64_t line = 0; line < b.lines(); ++line) {
    for (auto& entry : std::span(b.data + line * stride, b.line_length())) entry = std::conj(entry);
  }
}

/// With M = transpose(A), the adjoint of A is conj(M), and conj(M) X = B is M conj(X) = conj(B).
Accuracy solve_with_conjugate(SparseSolver<std::complex<double>>& solver, std::int64_t n,
                              MatrixView<std::complex<double>> b) {
  if (b.memory == Memory::device) {
    throw InputError("an adjoint solve on a GPU's arrays needs a complex matrix by columns");
  }
  const bool is_malformed = b.rows != n || b.cols < 0 || b.data == nullptr ||
                            (b.stride != 0 && b.stride < b.line_length());
  if (is_malformed) return solver.solve(b);  // which says what is wrong
  conjugate(b);
  try {
    const Accuracy accuracy = solver.solve(b);
    conjugate(b);
    return accuracy;
  } catch (...) {
    conjugate(b);
    throw;
  }
}

template <template <class> class Solver, class T>
Accuracy solve(const yoke_solver& handle, Solver<T>& solver, Operator op,
               const yoke_dense_matrix& b) {
  require_scalar(b.scalar, handle.scalar, "the right-hand side");
  if (!handle.is_transposed) return solver.solve(view_of<T>(b), op);
  if constexpr (std::is_same_v<Solver<T>, SparseSolver<std::complex<double>>>) {
    if (op == Operator::adjoint) return solve_with_conjugate(solver, handle.n, view_of<T>(b));
  }
  return solver.solve(view_of<T>(b), op == Operator::plain ? Operator::transpose : Operator::plain);
}

/// Calls `work(sparse, view)` with a sparse solver and one dense argument.
template <class Work>
yoke_status on_sparse(yoke_solver* solver, const yoke_dense_matrix* given, const char* name,
                      Work work) {
  return guarded([&] {
    visit_solver(
        solver,
        [&]<class T>(SparseSolver<T>& sparse) {
          work(sparse, operand<T>(given, solver->scalar, name));
        },
        [](auto&) { throw InputError("the solver is of a dense matrix"); });
  });
}

}  // namespace

extern "C" {

yoke_status yoke_factor_sparse(yoke_context* context, const yoke_sparse_matrix* a,
                               const yoke_sparse_options* options, yoke_solver** solver) {
  const yoke_status status = created(solver, [&] {
    const Pattern pattern(required(a, "the matrix"));
    const SparseSolverOptions chosen = options_of(options, is_by_rows(a));
    return with_sparse_scalar(a->scalar, [&]<class T>(T) -> yoke_solver {
      return {SparseSolver<T>(context_of(context), sparse_view_of<T>(pattern, a->values), chosen),
              a->scalar, a->rows, is_by_rows(a)};
    });
  });
  return with_note_on_numbering(a, status);
}

yoke_status yoke_factor_dense(yoke_context* context, const yoke_dense_matrix* a,
                              const yoke_dense_options* options, yoke_solver** solver) {
  return created(solver, [&] {
    return with_scalar(required(a, "the matrix").scalar, [&]<class T>(T) -> yoke_solver {
      return {DenseSolver<T>(context_of(context), view_of<const T>(*a), options_of(options)),
              a->scalar, a->rows};
    });
  });
}

yoke_status yoke_refactor_sparse(yoke_solver* solver, const yoke_sparse_matrix* a) {
  const auto refactor = [&]<class T>(SparseSolver<T>& sparse) {
    const Pattern pattern(required(a, "the matrix"));
    require_same_kind(a, solver->scalar, solver->is_transposed);
    sparse.refactor(sparse_view_of<T>(pattern, a->values));
  };
  const yoke_status status = guarded([&] {
    visit_solver(solver, refactor,
                 [](auto&) { throw InputError("the solver is of a dense matrix"); });
  });
  return with_note_on_numbering(a, status);
}

yoke_status yoke_refactor_dense(yoke_solver* solver, const yoke_dense_matrix* a) {
  const auto refactor = [&]<class T>(DenseSolver<T>& dense) {
    require_scalar(required(a, "the matrix").scalar, solver->scalar, "the new values");
    dense.refactor(view_of<const T>(*a));
  };
  return guarded([&] {
    visit_solver(solver, refactor,
                 [](auto&) { throw InputError("the solver is of a sparse matrix"); });
  });
}

yoke_status yoke_solve(yoke_solver* solver, int op, const yoke_dense_matrix* b,
                       yoke_accuracy* accuracy) {
  return guarded([&] {
    const Accuracy found = visit_solver(solver, [&](auto& typed) {
      return solve(*solver, typed, operator_of(op), required(b, "the right-hand side"));
    });
    report(found, accuracy);
  });
}

yoke_status yoke_get_method(yoke_solver* solver, int* method) {
  return guarded([&] {
    const SparseMethod used = visit_solver(
        solver, []<class T>(SparseSolver<T>& sparse) { return sparse.method(); },
        [](auto&) { return SparseMethod::lu; });
    required(method, "the method") =
        static_cast<int>(std::ranges::find(methods, used) - methods.begin());
  });
}

yoke_status yoke_get_precision(yoke_solver* solver, int* precision) {
  return guarded([&] {
    const SparsePrecision used = visit_solver(
        solver, []<class T>(SparseSolver<T>& sparse) { return sparse.precision(); },
        [](auto&) { return SparsePrecision::full; });
    required(precision, "the precision") =
        static_cast<int>(std::ranges::find(precisions, used) - precisions.begin());
  });
}

yoke_status yoke_get_inertia(yoke_solver* solver, yoke_inertia* inertia) {
  return guarded([&] {
    const std::optional<Inertia> found = visit_solver(
        solver, []<class T>(SparseSolver<T>& sparse) { return sparse.inertia(); },
        [](auto&) { return std::optional<Inertia>(); });
    if (!found) {
      throw InputError(
          "there is no inertia: that needs a sparse Hermitian matrix that was not factored by LU "
          "and, if it is singular, has no other eigenvalue near zero");
    }
    required(inertia, "the inertia") = {found->positive, found->negative, found->zero};
  });
}

yoke_status yoke_get_determinant(yoke_solver* solver, yoke_determinant* determinant) {
  return guarded([&] {
    visit_solver(solver, [&](auto& typed) {
      const auto [sign, logarithm, error] = typed.log_determinant();
      required(determinant, "the determinant") = {
          {std::real(sign), std::imag(sign)}, logarithm, error};
    });
  });
}

yoke_status yoke_inverse_diagonal(yoke_solver* solver, const yoke_dense_matrix* diagonal) {
  return on_sparse(solver, diagonal, "the diagonal",
                   [](auto& sparse, auto view) { sparse.inverse_diagonal(view); });
}

yoke_status yoke_selected_inverse(yoke_solver* solver, const yoke_dense_matrix* entries) {
  return on_sparse(solver, entries, "the entries",
                   [](auto& sparse, auto view) { sparse.selected_inverse(view); });
}

yoke_status yoke_sample(yoke_solver* solver, const yoke_dense_matrix* z) {
  return on_sparse(solver, z, "the deviates", [&](auto& sparse, auto view) {
    sparse.sample(view, plain_operator(solver->is_transposed));
  });
}

void yoke_solver_destroy(yoke_solver* solver) {
  delete solver;
}

}  // extern "C"
}  // namespace yoke::c
