#include <numeric>

#include "suite/group_sums.hpp"
#include "suite/reduction/cpu.hpp"
#include "suite/reduction/kernels.cl.hpp"
#include "suite/reduction/routes.hpp"
#include "suite/reduction/summands.hpp"
#include "suite/registration.hpp"
#include "suite/vendor.hpp"

namespace yoke::suite {
namespace {

template <class T>
Route on_cpu(const Harness& harness, const Data<T>& values, const Data<T>& total) {
  return {simd_loops, [=, threads = harness.threads()] {
            std::vector<T> sums(threads);
            for_each_task(threads, threads, [&](Index part, int) {
              const Range range = even_part(values.size(), threads, part, 64);
              sums[part] = reduction::sum(values.data() + range.begin, range.size());
            });
            *total.data() = std::reduce(sums.begin(), sums.end());
          }};
}

template <class T>
Route by_shared_kernel(Harness& harness, const Data<T>& values, const Data<T>& total) {
  const device::Source source = with_group_sums("reduction", embedded::reduction_kernels);
  device::Kernel& sum = harness.runtime().program(source.in_precision<T>()).kernel("sum");
  const device::Grid grid = harness.full_grid();
  const Data<T> sums = harness.output<T>(grid.groups);
  return {shared_kernel, [=, &sum, &queue = harness.queue()] {
            sum(queue, grid, values.data(), sums.data(), values.size());
            sum(queue, {1}, sums.data(), total.data(), sums.size());
          }};
}

template <class T>
void run_in(Harness& harness) {
  const Data<T> values = reduction::make_summands<T>(harness);
  const Data<T> total = harness.output<T>(1);
  const Index n = values.size();
  const Check check = [&] {
    return compare(harness.fetch(total), 1, [&](Index) { return reduction::sum_up_to(n - 1); });
  };

  std::vector<Trials> routes{harness.measure(reduction::sum_route(harness, values, total), check)};
  if (harness.on_cuda()) {
    const auto sum = [&, &cub = Primitives::load()] {
      cub.sum({harness.device(), harness.queue()}, values.data(), total.data(), n);
    };
    routes.push_back(harness.measure({"CUB", sum}, check));
  }
  harness.report({.name = by_precision<T>("Reduction", "Reduction-DP"),
                  .attribute = fmt::format("{}_items", n),
                  .unit = "GB/s",
                  .amount = values.bytes() / 1e9,
                  .demand = {.bytes = values.bytes()},
                  .transfers = Transfers{values.bytes(), total.bytes()}},
                 routes);
}

void run(Harness& harness) {
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness); });
}

}  // namespace

template <class T>
Route reduction::sum_route(Harness& harness, const Data<T>& values, const Data<T>& total) {
  return harness.on_cpu() ? on_cpu(harness, values, total)
                          : by_shared_kernel(harness, values, total);
}

template Route reduction::sum_route(Harness&, const Data<float>&, const Data<float>&);
template Route reduction::sum_route(Harness&, const Data<double>&, const Data<double>&);

void add_reduction(Catalog& catalog) {
  catalog.push_back({"Reduction", 1, "the sum of an array", run});
}

}  // namespace yoke::suite
