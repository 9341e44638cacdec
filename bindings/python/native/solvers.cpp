#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>

#include "factor.hpp"
#include "module.hpp"

namespace yoke::python {
namespace {

using SparseFactor = Factor<SparseSolver, double, float, Complex>;
using DenseFactor = Factor<DenseSolver, double, float, Complex, std::complex<float>>;

/// A NumPy array that owns `values`, with this shape by columns.
template <class T>
nb::object numpy_array(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  return nb::ndarray<nb::numpy, T, nb::f_contig>(values.data(), shape).cast(nb::rv_policy::copy);
}

void bind_options(nb::module_& module) {
  nb::enum_<Operator>(module, "Operator")
      .value("N", Operator::plain)
      .value("T", Operator::transpose)
      .value("H", Operator::adjoint);
  nb::enum_<SparseMethod>(module, "Method")
      .value("auto", SparseMethod::automatic)
      .value("cholesky", SparseMethod::cholesky)
      .value("ldl", SparseMethod::ldl)
      .value("lu", SparseMethod::lu);
  nb::enum_<SparsePrecision>(module, "Precision")
      .value("auto", SparsePrecision::automatic)
      .value("full", SparsePrecision::full)
      .value("mixed", SparsePrecision::mixed);
  nb::enum_<SparseStorage>(module, "Storage")
      .value("whole", SparseStorage::whole)
      .value("lower", SparseStorage::lower)
      .value("upper", SparseStorage::upper);
  nb::enum_<Ordering>(module, "Ordering")
      .value("auto", Ordering::automatic)
      .value("nd", Ordering::nd)
      .value("amd", Ordering::amd)
      .value("metis", Ordering::metis)
      .value("natural", Ordering::natural);
}

void bind_inverse(nb::class_<SparseFactor>& bound) {
  bound
      .def("inverse_diagonal",
           [](SparseFactor& factor, Stream stream, const Output& diagonal) {
             factor.run(stream, [&]<class T>(SparseSolver<T>& solver) {
               solver.inverse_diagonal(matrix_of<T>(diagonal));
             });
           })
      .def("selected_inverse",
           [](SparseFactor& factor, Stream stream, const Output& entries) {
             factor.run(stream, [&]<class T>(SparseSolver<T>& solver) {
               solver.selected_inverse(matrix_of<T>(entries));
             });
           })
      .def("sample",
           [](SparseFactor& factor, Stream stream, const Output& z, Operator op) {
             factor.run(stream, [&]<class T>(SparseSolver<T>& solver) {
               solver.sample(matrix_of<T>(z), op);
             });
           })
      .def("pattern", [](SparseFactor& factor) {
        const CompressedPattern own = factor.call(0, [](auto& solver) { return solver.pattern(); });
        const auto copy_of = [](IndexArray array, std::int64_t count) {
          const auto copy = [&](const auto* first) {
            return numpy_array(std::vector(first, first + count),
                               {static_cast<std::size_t>(count)});
          };
          return array.is_wide() ? copy(static_cast<const std::int64_t*>(array.data()))
                                 : copy(static_cast<const std::int32_t*>(array.data()));
        };
        return std::pair(copy_of(own.starts, own.lines + 1), copy_of(own.indices, *own.entries));
      });
}

void bind_sparse_factor(nb::module_& module) {
  nb::class_<SparseFactor> bound = SparseFactor::bind_solver(module, "SparseFactor");
  bind_inverse(bound);
  bound
      .def("__init__",
           [](SparseFactor* self, std::shared_ptr<SharedContext> shared, Stream stream,
              const InputVector& starts, const InputVector& indices, const InputVector& values,
              SparseMethod method, SparseStorage storage, Ordering ordering, int effort,
              bool singular, SparsePrecision precision) {
             const SparseSolverOptions options{.method = method,
                                               .storage = storage,
                                               .ordering = ordering,
                                               .effort = effort,
                                               .singular = singular,
                                               .precision = precision};
             new (self)
                 SparseFactor(std::move(shared), stream, values, [&]<class T>(Context& context, T) {
                   return SparseSolver<T>(context, square_of<T>(starts, indices, values), options);
                 });
           })
      .def("refactor",
           [](SparseFactor& factor, Stream stream, const InputVector& starts,
              const InputVector& indices, const InputVector& values) {
             factor.refactor(stream,
                             [&]<class T>(T) { return square_of<T>(starts, indices, values); });
           })
      .def("plan",
           [](SparseFactor& factor) {
             return factor.call(0, [](auto& solver) {
               return std::tuple(solver.method(), solver.method_reason(),
                                 solver.analysis().factor_entries);
             });
           })
      .def("precision",
           [](SparseFactor& factor) {
             return factor.call(0, [](auto& solver) {
               return std::pair(solver.precision(), solver.precision_reason());
             });
           })
      .def("inertia",
           [](SparseFactor& factor)
               -> std::optional<std::tuple<std::int64_t, std::int64_t, std::int64_t>> {
             const auto found = factor.call(0, [](auto& solver) { return solver.inertia(); });
             if (!found) return std::nullopt;
             return std::tuple(found->positive, found->negative, found->zero);
           })
      .def("condition",
           [](SparseFactor& factor) {
             return factor.call(0,
                                [](auto& solver) { return solver.estimate_condition().unscaled; });
           })
      .def("null_space", [](SparseFactor& factor) {
        std::vector<Complex> entries;
        const auto [rows, cols] = factor.call(0, [&](auto& solver) {
          const auto basis = solver.null_space();
          for (std::int64_t j = 0; j < basis.cols; ++j) {
            for (std::int64_t i = 0; i < basis.rows; ++i) entries.emplace_back(basis(i, j));
          }
          return std::pair<std::size_t, std::size_t>(solver.analysis().n, basis.cols);
        });
        return numpy_array(std::move(entries), {rows, cols});
      });
}

void bind_dense_factor(nb::module_& module) {
  module.attr("fp64_grade_moduli") = LuOptions::fp64_grade_moduli;
  DenseFactor::bind_solver(module, "DenseFactor")
      .def("__init__",
           [](DenseFactor* self, std::shared_ptr<SharedContext> shared, Stream stream,
              const Input& a, int moduli) {
             new (self)
                 DenseFactor(std::move(shared), stream, a, [&]<class T>(Context& context, T) {
                   return DenseSolver<T>(context, matrix_of<const T>(a), {moduli});
                 });
           })
      .def("refactor", [](DenseFactor& factor, Stream stream, const Input& a) {
        factor.refactor(stream, [&]<class T>(T) { return matrix_of<const T>(a); });
      });
}

nb::object order(SharedContext& shared, const InputVector& starts, const InputVector& indices,
                 Ordering method, int effort) {
  const SquarePattern pattern{static_cast<std::int64_t>(starts.size()) - 1, indices_of(starts),
                              indices_of(indices)};
  return numpy_array(shared.call(0,
                                 [&](Context& context) {
                                   return fill_reducing_order(context, pattern, {method, effort});
                                 }),
                     {starts.size() - 1});
}

}  // namespace

void bind_solvers(nb::module_& module) {
  bind_options(module);
  bind_sparse_factor(module);
  bind_dense_factor(module);
  module.def("order", order);
}

}  // namespace yoke::python
