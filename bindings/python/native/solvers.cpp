#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <variant>

#include "arrays.hpp"
#include "module.hpp"
#include "shared_context.hpp"
#include "yoke/yoke.hpp"

namespace yoke::python {
namespace {

using Complex = std::complex<double>;

/// A `Solver<T>` for any of these scalars, and the context that it runs in.
template <template <class> class Solver, class... Scalars>
class Factor {
 public:
  /// `make(context, T{})` returns the solver, for the type of `values`.
  template <class Array, class Make>
  Factor(std::shared_ptr<SharedContext> shared, Stream stream, const Array& values, Make make)
      : shared_(std::move(shared)) {
    shared_->call(stream, [&](Context& context) {
      solver_ = with_type_of<Scalars...>(
          values, [&](auto scalar) { return std::make_shared<Any>(make(context, scalar)); });
      device_ = context.last_device().id;
    });
  }
  ~Factor() { shared_->discard(std::move(solver_)); }
  Factor(const Factor&) = delete;
  Factor& operator=(const Factor&) = delete;

  /// Returns `work(solver)`. A solver that leaves mixed precision in it may change its device.
  template <class Work>
  auto call(Stream stream, Work work) {
    return shared_->call(stream, [&](Context& context) {
      const bool was_mixed = is_mixed();
      auto result = std::visit(work, *solver_);
      if (was_mixed && !is_mixed()) device_ = context.last_device().id;
      return result;
    });
  }

  /// `view(T{})` returns the matrix.
  template <class View>
  void refactor(Stream stream, View view) {
    shared_->call(stream, [&](Context& context) {
      std::visit([&]<class T>(Solver<T>& solver) { solver.refactor(view(T{})); }, *solver_);
      device_ = context.last_device().id;
    });
  }

  static nb::class_<Factor> bind(nb::module_& module, const char* name) {
    return nb::class_<Factor>(module, name)
        .def("solve", &Factor::solve)
        .def("slogdet", &Factor::slogdet)
        .def("device", [](Factor& factor) {
          return factor.shared_->call(0, [&](Context&) { return factor.device_; });
        });
  }

 private:
  using Any = std::variant<Solver<Scalars>...>;

  [[nodiscard]] bool is_mixed() const {
    if constexpr (std::is_same_v<Solver<double>, SparseSolver<double>>) {
      return std::visit([](const auto& solver) { return solver.precision(); }, *solver_) ==
             SparsePrecision::mixed;
    } else {
      return false;
    }
  }

  double solve(Stream stream, const Output& b, Operator op) {
    return call(stream, [&]<class T>(Solver<T>& solver) {
      return solver.solve(matrix_of<T>(b), op).backward_error;
    });
  }

  std::pair<Complex, double> slogdet() {
    return call(0, [](auto& solver) {
      const auto found = solver.log_determinant();
      return std::pair(Complex(found.sign), found.logarithm);
    });
  }

  std::shared_ptr<SharedContext> shared_;
  std::shared_ptr<Any> solver_;
  std::string device_;
};

using SparseFactor = Factor<SparseSolver, double, float, Complex>;
using DenseFactor = Factor<DenseSolver, double, float, Complex, std::complex<float>>;

template <class T>
SparseView<T> square_of(const InputVector& starts, const InputVector& indices,
                        const InputVector& values) {
  const auto n = static_cast<std::int64_t>(starts.size()) - 1;
  return {
      n, n, indices_of(starts), indices_of(indices), data_of<const T>(values), memory_of(starts)};
}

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

void bind_sparse_factor(nb::module_& module) {
  SparseFactor::bind(module, "SparseFactor")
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
  DenseFactor::bind(module, "DenseFactor")
      .def("__init__",
           [](DenseFactor* self, std::shared_ptr<SharedContext> shared, Stream stream,
              const Input& a) {
             new (self)
                 DenseFactor(std::move(shared), stream, a, [&]<class T>(Context& context, T) {
                   return DenseSolver<T>(context, matrix_of<const T>(a));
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
