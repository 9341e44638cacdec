// A sparse matrix times a vector, in SHOC's five ways and a load-balanced one.

#include "suite/registration.hpp"
#include "suite/spmv/routes.hpp"
#include "yoke/error.hpp"

namespace yoke::suite {
namespace {

template <class T>
void run_in(Harness& harness, const SparseRows& matrix) {
  const spmv::Problem<T> problem(harness, matrix);
  const auto routes = harness.on_cpu()
                          ? spmv::cpu_routes(harness, problem)
                          : spmv::kernel_routes(harness, problem, matrix.lanes_per_row());
  const auto run = [&](const std::string& name, Index work, double bytes,
                       const std::vector<Route>& ways) {
    std::vector<Trials> trials(ways.size());
    std::ranges::transform(ways, trials.begin(),
                           [&](const Route& way) { return problem.measure(way); });
    harness.report(problem.metric(name, work, bytes), trials);
  };
  // As in SHOC, the padding of a row counts as work.
  const auto run_both = [&](const std::string& prefix, const spmv::Csr<T>& csr) {
    run(prefix + "CSR-Scalar", csr.entries(), csr.bytes(), {routes->scalar(csr)});
    run(prefix + "CSR-Vector", csr.entries(), csr.bytes(), routes->vector(csr));
  };
  const auto omit = [&](const std::string& name) {
    harness.omit(name + by_precision<T>("-SP", "-DP") + ", whose padding would dwarf this matrix");
  };

  run_both("", problem.csr());
  run("CSR-Balanced", matrix.entries(), problem.csr().bytes(), {routes->balanced(problem.csr())});
  if (const auto padded = problem.padded()) {
    run_both("Padded_", *padded);
  } else {
    omit("Padded_CSR");
  }
  if (const auto slots = problem.ellpack()) {
    run("ELLPACKR", matrix.entries(), slots->bytes(), {routes->ellpack(*slots)});
  } else {
    omit("ELLPACKR");
  }
}

void run(Harness& harness) {
  const SparseRows matrix = spmv::choose_matrix(harness);
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness, matrix); });
}

void check_inputs(const Settings& settings) {
  if (!settings.matrix) return;
  const SparseMatrix& matrix = *settings.matrix;
  check_users_matrix(matrix);
  if (matrix.is_complex)
    throw InputError("Spmv takes a real matrix, and this one is complex; BFS alone can use it");
  if (!std::ranges::all_of(matrix.values, [](double value) { return std::isfinite(value); })) {
    throw InputError("the matrix has a NaN or an infinity, so Spmv could not check its product");
  }
}

}  // namespace

void add_spmv(Catalog& catalog) {
  catalog.push_back({.name = "Spmv",
                     .summary = "a sparse matrix times a vector, in six ways",
                     .run = run,
                     .check_inputs = check_inputs});
}

}  // namespace yoke::suite
