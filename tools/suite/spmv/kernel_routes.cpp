#include "suite/spmv/kernels.cl.hpp"
#include "suite/spmv/routes.hpp"

namespace yoke::suite::spmv {
namespace {

using device::Grid;

/// Odd, so that the work-items of a warp read different banks.
constexpr Index steps_per_item = 7;

template <class T>
class KernelRoutes final : public Routes<T> {
 public:
  KernelRoutes(Harness& harness, const Problem<T>& problem, Index lanes)
      : harness_(harness),
        lanes_(lanes),
        x_(problem.x().data()),
        y_(problem.y().data()),
        rows_(static_cast<int>(problem.y().size())),
        program_(harness.runtime().program(device::Source{
            "spmv", embedded::spmv_kernels, {{"LANES", lanes}, {"STEPS", steps_per_item}}}
                                               .in_precision<T>())) {}

  Route scalar(const Csr<T>& matrix) override {
    return {shared_kernel, launcher("by_items", Grid::covering(rows_), matrix)};
  }

  std::vector<Route> vector(const Csr<T>& matrix) override {
    const Grid grid = Grid::covering(rows_ * lanes_);
    std::vector<Route> routes{{shared_kernel, launcher("by_lanes", grid, matrix)}};
    if (harness_.runtime().features().shuffles) {
      routes.push_back({"warp shuffles", launcher("by_lanes_with_shuffles", grid, matrix)});
    }
    return routes;
  }

  Route ellpack(const Ellpack<T>& matrix) override {
    return {shared_kernel, [=, this, &kernel = program_.kernel("by_slots")] {
              kernel(harness_.queue(), Grid::covering(rows_), matrix.lengths.data(),
                     matrix.columns.data(), matrix.values.data(), x_, y_, rows_, matrix.pitch);
            }};
  }

  Route balanced(const Csr<T>& matrix) override {
    constexpr Index tile = steps_per_item * device::group_items;
    const Index tiles = ceil_div(rows_ + matrix.entries(), tile);
    const Data<int> first_rows = harness_.input<int>(
        tiles + 1, [&](Index k) { return rows_ended_by(k * tile, matrix.starts.on_host()); });
    const Data<T> carries = harness_.output<T>(tiles);
    const auto multiply = launcher("by_tiles", {tiles}, matrix, static_cast<int>(matrix.entries()),
                                   first_rows.data(), carries.data());
    return {shared_kernel, [=, this, &add_carries = program_.kernel("add_carries")] {
              multiply();
              add_carries(harness_.queue(), Grid::covering(tiles), first_rows.data(),
                          carries.data(), y_, static_cast<int>(tiles));
            }};
  }

 private:
  template <class... More>
  std::function<void()> launcher(const char* name, Grid grid, const Csr<T>& matrix, More... more) {
    return [=, this, &kernel = program_.kernel(name)] {
      kernel(harness_.queue(), grid, matrix.starts.data(), matrix.columns.data(),
             matrix.values.data(), x_, y_, rows_, more...);
    };
  }

  Harness& harness_;
  Index lanes_;
  const T* x_;
  T* y_;
  int rows_;
  device::Program& program_;
};

}  // namespace

template <class T>
std::unique_ptr<Routes<T>> kernel_routes(Harness& harness, const Problem<T>& problem, Index lanes) {
  return std::make_unique<KernelRoutes<T>>(harness, problem, lanes);
}

template std::unique_ptr<Routes<float>> kernel_routes(Harness&, const Problem<float>&, Index);
template std::unique_ptr<Routes<double>> kernel_routes(Harness&, const Problem<double>&, Index);

}  // namespace yoke::suite::spmv
