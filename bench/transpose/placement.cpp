// compare-transpose-placement [INPUT...]: transposition of data that is on the host, by the CPU,
// the GPU, both and `auto`, as a Markdown table. Every context has its GPU started, and every
// result must equal the CPU's.

#include <deque>

#include "../cholesky/standard_set.hpp"
#include "device/context_state.hpp"
#include "gallery/tensors.hpp"

namespace yoke::bench {
namespace {

/// A gallery matrix in CSR or a tensor in COO, whose modes are reversed.
class Transposition {
 public:
  explicit Transposition(const io::TensorModel& model) : values_(model.entries()) {
    if (model.kind == io::TensorModel::Kind::tensor) {
      tensor_ = io::generate_coordinates(model);
      while (indices_.size() < tensor_.shape.size()) indices_.emplace_back(model.entries());
    } else {
      rows_ = io::generate_rows(model);
      indices_.emplace_back(rows_.n + 1);
      indices_.emplace_back(model.entries());
    }
  }

  void run(Context& context) {
    if (rows_.n > 0) {
      return transpose_matrix(
          context, {rows_.n, rows_.n, rows_.starts.data(), rows_.indices.data()},
          {indices_[0].data(), indices_[1].data()}, {rows_.values.data(), values_.data()});
    }
    std::vector<int> modes;
    std::vector<IndexArray> from;
    std::vector<IndexOutput> to;
    for (std::size_t k = 0; k < indices_.size(); ++k) {
      modes.push_back(static_cast<int>(indices_.size() - 1 - k));
      from.emplace_back(tensor_.coordinates[k].data());
      to.emplace_back(indices_[k].data());
    }
    transpose_tensor(context, {tensor_.shape, std::ssize(values_), from}, modes, to,
                     {tensor_.values.data(), values_.data()});
  }

  /// Also wipes the result.
  std::uint64_t take_checksum() {
    std::uint64_t sum = 0;
    const auto take = [&sum](auto& items) {
#pragma omp parallel for reduction(+ : sum)
      for (std::size_t k = 0; k < items.size(); ++k) {
        sum += SplitMix(k)() * static_cast<std::uint64_t>(std::exchange(items[k], 0));
      }
    };
    take(values_);
    std::ranges::for_each(indices_, take);
    return sum;
  }

 private:
  io::GeneratedRows<std::int32_t> rows_;
  io::GeneratedCoordinates tensor_;
  std::vector<Array<std::int32_t>> indices_;
  Array<double> values_;
};

void compare(const std::string& name) {
  const std::optional<io::TensorModel> model = io::parse_tensor_model(name);
  if (!model) throw InputError(name + " is not one of the gallery's inputs for transposition");
  Transposition work(*model);
  const auto a_quarter = static_cast<std::size_t>(10 * model->entries());
  std::array contexts{Context({.device = "cpu"}), Context({.device = "cuda"}),
                      Context({.device = "auto"}), Context({.device = "auto", .gpu_share = 0.5}),
                      Context({.device = "cuda", .memory_limit = a_quarter})};
  ContextState& automatic = contexts[2].state();
  automatic.use(automatic.gpu_inventory().devices.at(0), "to start it");

  // The contexts take turns, so that a host whose speed drifts treats them alike.
  std::vector best(contexts.size(), std::numeric_limits<double>::infinity());
  std::optional<std::uint64_t> expected;
  for (int round = 0; round < 9; ++round) {
    for (std::size_t k = 0; k < (round < 2 ? contexts.size() : 3); ++k) {
      contexts.at(k).clear_ledger();
      best[k] = std::min(best[k], best_seconds(1, 1, [&] { work.run(contexts.at(k)); }));
      const std::uint64_t sum = work.take_checksum();
      if (sum != expected.value_or(sum)) throw NumericalError("the results differ for " + name);
      expected = sum;
    }
  }
  fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {} | {:.2f} | {:.1f} | {:.1f} |\n", name,
             1e3 * best[0], 1e3 * best[1], 1e3 * best[2], contexts[2].last_device().id,
             best[2] / std::min(best[0], best[1]), 1e3 * best[3], 1e3 * best[4]);
  for (const Step& step : contexts[3].ledger()) {
    fmt::print(stderr, "half each: {} on {}, {:.1f} ms\n", step.name, step.device,
               1e3 * step.seconds);
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::guarded([&] {
    std::vector<std::string> names(argv + 1, argv + argc);
    if (names.empty())
      names = {"stencil", "uniform", "skewed", "nell-2", "uber", "stencil,grid=40"};
    fmt::print(
        "| input | CPU, ms | GPU, ms | auto, ms | on | auto / better | half each, ms | GPU with a "
        "quarter of the memory, ms |\n"
        "|---|--:|--:|--:|---|--:|--:|--:|\n");
    for (const std::string& name : names) yoke::bench::compare(name);
  });
}
