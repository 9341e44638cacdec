// compare-spmv: the suite's sparse products on the 27-point stencil beside cuSPARSE's, as a
// Markdown table. One harness times and checks both, on the same arrays. cuSPARSE gets the better
// of its two algorithms for CSR, with its preprocessing off the clock.

#include <cusparse.h>

#include "../cholesky/standard_set.hpp"
#include "suite/runner.hpp"
#include "suite/spmv/problem.hpp"

namespace yoke::bench {
namespace {

void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw DeviceError(cusparseGetErrorString(status));
}

template <class T>
suite::Trials time_cusparse(suite::Harness& harness, const suite::spmv::Problem<T>& problem,
                            cusparseSpMVAlg_t algorithm) {
  constexpr cudaDataType type = std::is_same_v<T, double> ? CUDA_R_64F : CUDA_R_32F;
  const suite::spmv::Csr<T>& csr = problem.csr();
  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t x = nullptr;
  cusparseDnVecDescr_t y = nullptr;
  require(cusparseCreate(&handle));
  require(cusparseSetStream(handle, static_cast<cudaStream_t>(harness.queue().native_handle())));
  require(cusparseCreateCsr(&a, csr.rows(), problem.x().size(), csr.entries(), csr.starts.data(),
                            csr.columns.data(), csr.values.data(), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
  require(cusparseCreateDnVec(&x, problem.x().size(), problem.x().data(), type));
  require(cusparseCreateDnVec(&y, problem.y().size(), problem.y().data(), type));

  const T one = 1;
  const T zero = 0;
  const auto call = [&](auto function, auto last) {
    require(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, type,
                     algorithm, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const auto scratch = harness.scratch<std::byte>(static_cast<Index>(bytes) + 1);
#if CUSPARSE_VERSION >= 12300
  call(cusparseSpMV_preprocess, scratch.data());
#endif
  suite::Trials trials =
      problem.measure({fmt::format("algorithm {}", algorithm == CUSPARSE_SPMV_CSR_ALG1 ? 1 : 2),
                       [&] { call(cusparseSpMV, scratch.data()); }});

  require(cusparseDestroyDnVec(y));
  require(cusparseDestroyDnVec(x));
  require(cusparseDestroySpMat(a));
  require(cusparseDestroy(handle));
  return trials;
}

void run_cusparse(suite::Harness& harness) {
  const suite::SparseRows matrix = suite::spmv::choose_matrix(harness);
  harness.for_each_precision([&]<class T>(T) {
    const suite::spmv::Problem<T> problem(harness, matrix);
    harness.report(problem.metric("cuSPARSE", matrix.entries(), problem.csr().bytes()),
                   {time_cusparse(harness, problem, CUSPARSE_SPMV_CSR_ALG1),
                    time_cusparse(harness, problem, CUSPARSE_SPMV_CSR_ALG2)});
  });
}

double gflops(const suite::Report& report, const std::string& metric) {
  if (report.error) std::rethrow_exception(report.error);
  const auto result = std::ranges::find(report.results, metric, &suite::Result::metric);
  if (result == report.results.end()) throw NumericalError(metric + " has no result");
  if (!result->verified()) throw NumericalError(metric + ": " + result->headline().failure);
  return suite::Statistics::of(result->headline().values).median;
}

void run() {
  ContextState context({.device = "cuda"});
  suite::Runner runner(context, context.place({}));
  const suite::Report ours = runner.run(suite::find_benchmark("Spmv"), {});
  const suite::Report theirs = runner.run({.name = "cuSPARSE", .run = run_cusparse}, {});
  fmt::print("| kernel | GFLOP/s | cuSPARSE | ratio |\n|---|---|---|---|\n");
  for (const std::string precision : {"-SP", "-DP"}) {
    const double peer = gflops(theirs, "cuSPARSE" + precision);
    for (const char* const kernel : {"CSR-Scalar", "CSR-Vector", "CSR-Balanced", "ELLPACKR"}) {
      const double rate = gflops(ours, kernel + precision);
      fmt::print("| {}{} | {:.0f} | {:.0f} | {:.2f} |\n", kernel, precision, rate, peer,
                 rate / peer);
    }
  }
}

}  // namespace
}  // namespace yoke::bench

int main() {
  return yoke::bench::guarded(yoke::bench::run);
}
