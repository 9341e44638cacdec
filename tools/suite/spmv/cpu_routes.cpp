#include "suite/spmv/cpu.hpp"
#include "suite/spmv/routes.hpp"

namespace yoke::suite::spmv {
namespace {

template <class T>
T dot(const Operands<T>& csr, Index first_entry, Index end) {
  T sum = 0;
  for (Index k = first_entry; k < end; ++k) sum += csr.values[k] * csr.x[csr.columns[k]];
  return sum;
}

template <class T>
class CpuRoutes final : public Routes<T> {
 public:
  CpuRoutes(const Harness& harness, const Problem<T>& problem)
      : problem_(problem), threads_(threads_for(problem.csr().entries(), harness.threads())) {}

  Route scalar(const Csr<T>& matrix) override {
    return in_even_parts(plain_loops, [csr = operands(matrix.starts, matrix)](Range rows) {
      for (Index i = rows.begin; i < rows.end; ++i) {
        csr.y[i] = dot(csr, csr.bounds[i], csr.bounds[i + 1]);
      }
    });
  }

  std::vector<Route> vector(const Csr<T>& matrix) override {
    const Operands<T> csr = operands(matrix.starts, matrix);
    return {in_even_parts(simd_loops, [=](Range rows) { multiply_rows(csr, rows); })};
  }

  Route ellpack(const Ellpack<T>& matrix) override {
    return in_even_parts(
        simd_loops, [slots = operands(matrix.lengths, matrix), pitch = matrix.pitch](Range rows) {
          multiply_slots(slots, rows, pitch);
        });
  }

  Route balanced(const Csr<T>& matrix) override {
    return {simd_loops, [=, this] { multiply_in_shares(matrix); }};
  }

 private:
  template <class Matrix>
  [[nodiscard]] Operands<T> operands(const Data<std::int32_t>& bounds, const Matrix& matrix) const {
    return {bounds.data(), matrix.columns.data(), matrix.values.data(), problem_.x().data(),
            problem_.y().data()};
  }

  template <class Multiply>
  [[nodiscard]] Route in_even_parts(const char* name, Multiply multiply) const {
    return {name, [=, threads = threads_, rows = problem_.y().size()] {
              for_each_task(threads, threads,
                            [&](Index part, int) { multiply(even_part(rows, threads, part, 32)); });
            }};
  }

  /// A thread's share has the end of one row, some whole ones, and the start of another.
  void multiply_in_shares(const Csr<T>& matrix) const {
    const Operands<T> csr = operands(matrix.starts, matrix);
    std::vector<std::pair<Index, T>> carries(threads_);
    for_each_task(threads_, threads_, [&](Index part, int) {
      const Range steps = even_part(matrix.rows() + matrix.entries(), threads_, part);
      const Index first = rows_ended_by(steps.begin, matrix.starts.on_host());
      const Index last = rows_ended_by(steps.end, matrix.starts.on_host());
      Index entry = steps.begin - first;
      if (first < last) {
        csr.y[first] = dot(csr, entry, csr.bounds[first + 1]);
        multiply_rows(csr, {first + 1, last});
        entry = csr.bounds[last];
      }
      carries[part] = {last, dot(csr, entry, steps.end - last)};
    });
    for (const auto& [row, sum] : carries) {
      if (row < matrix.rows()) csr.y[row] += sum;
    }
  }

  const Problem<T>& problem_;
  int threads_;
};

}  // namespace

template <class T>
std::unique_ptr<Routes<T>> cpu_routes(Harness& harness, const Problem<T>& problem) {
  return std::make_unique<CpuRoutes<T>>(harness, problem);
}

template std::unique_ptr<Routes<float>> cpu_routes(Harness&, const Problem<float>&);
template std::unique_ptr<Routes<double>> cpu_routes(Harness&, const Problem<double>&);

}  // namespace yoke::suite::spmv
