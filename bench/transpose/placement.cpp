// compare-transpose-placement [SEED]: transposition of data that is on the host, by the CPU, the
// GPU, both and `auto`, as a Markdown table. Every context has its GPU started, and every result
// must equal the CPU's.

#include "../cholesky/standard_set.hpp"
#include "device/context_state.hpp"
#include "drawn.hpp"

namespace yoke::bench {
namespace {

constexpr Range large_entries{30'000'000, 110'000'000};

/// A matrix in CSR, or a tensor in COO.
class Transposition {
 public:
  explicit Transposition(DrawnMatrix matrix)
      : matrix_(std::move(matrix)), values_(matrix_.values.size()) {
    indices_.emplace_back(matrix_.cols + 1);
    indices_.emplace_back(values_.size());
  }

  explicit Transposition(DrawnTensor tensor)
      : tensor_(std::move(tensor)), values_(tensor_.values.size()) {
    while (indices_.size() < tensor_.shape.size()) indices_.emplace_back(values_.size());
  }

  [[nodiscard]] std::string name() const { return matrix_.name + tensor_.name; }
  [[nodiscard]] Index entries() const { return std::ssize(values_); }

  /// Of the input and the output.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t half = values_.size() * sizeof(double);
    for (const auto& array : indices_) half += array.size() * sizeof(std::int32_t);
    return 2 * half;
  }

  void run(Context& context) {
    if (matrix_.rows > 0) {
      return transpose_matrix(
          context, {matrix_.rows, matrix_.cols, matrix_.starts.data(), matrix_.indices.data()},
          {indices_[0].data(), indices_[1].data()}, {matrix_.values.data(), values_.data()});
    }
    std::vector<IndexArray> from;
    std::vector<IndexOutput> to;
    for (std::size_t k = 0; k < indices_.size(); ++k) {
      from.emplace_back(tensor_.coordinates[k].data());
      to.emplace_back(indices_[k].data());
    }
    transpose_tensor(context, {tensor_.shape, entries(), from}, tensor_.modes, to,
                     {tensor_.values.data(), values_.data()});
  }

  /// Also wipes the result.
  std::uint64_t take_checksum() {
    std::atomic<std::uint64_t> sum = 0;
    const auto take = [&sum](auto& items) {
      for_each_range(std::ssize(items), default_thread_count(), [&](Range own) {
        std::uint64_t part = 0;
        for (Index k = own.begin; k < own.end; ++k)
          part += SplitMix(k)() * static_cast<std::uint64_t>(std::exchange(items[k], 0));
        sum += part;
      });
    };
    take(values_);
    std::ranges::for_each(indices_, take);
    return sum;
  }

 private:
  DrawnMatrix matrix_;
  DrawnTensor tensor_;
  std::vector<Array<std::int32_t>> indices_;
  Array<double> values_;
};

/// Of the entries, in the latest call.
double gpu_share(const Context& context) {
  double all = 0;
  double on_gpu = 0;
  for (const Step& step : context.ledger()) {
    if (step.name != "transpose") continue;
    all += step.bytes;
    if (step.device != "cpu") on_gpu += step.bytes;
  }
  return on_gpu / all;
}

/// Returns the better single device's time over that of `auto`.
double compare(Transposition work) {
  std::array contexts{Context({.device = "cpu"}), Context({.device = "cuda"}),
                      Context({.device = "auto"}), Context({.device = "auto", .gpu_share = 0.5}),
                      Context({.device = "cuda", .memory_limit = work.bytes() / 4})};
  ContextState& automatic = contexts[2].state();
  automatic.use(automatic.gpu_inventory().devices.at(0), "to start it");

  // The contexts take turns, so that a host whose speed drifts treats them alike.
  std::vector best(contexts.size(), std::numeric_limits<double>::infinity());
  std::optional<std::uint64_t> expected;
  for (int round = 0; round < 6; ++round) {
    for (std::size_t k = 0; k < contexts.size(); ++k) {
      if (round >= 2 && best[k] > 1.5 * std::ranges::min(best)) continue;
      contexts.at(k).clear_ledger();
      best[k] = std::min(best[k], best_seconds(1, 1, [&] { work.run(contexts.at(k)); }));
      const std::uint64_t sum = work.take_checksum();
      if (sum != expected.value_or(sum))
        throw NumericalError("the results differ for " + work.name());
      expected = sum;
    }
  }
  const double ratio = std::min(best[0], best[1]) / best[2];
  fmt::print("| {} | {:.0f} | {:.1f} | {:.1f} | {:.1f} | {:.0f}% | {:.2f} | {:.1f} | {:.1f} |\n",
             work.name(), real_product(1e-6, work.entries()), 1e3 * best[0], 1e3 * best[1],
             1e3 * best[2], 100 * gpu_share(contexts[2]), ratio, 1e3 * best[3], 1e3 * best[4]);
  return ratio;
}

void run(std::uint64_t seed) {
  fmt::print(
      "| input | M entries | CPU, ms | GPU, ms | auto, ms | on the GPU | better / auto | half "
      "each, ms "
      "| GPU with a quarter of the memory, ms |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  const auto matrix = [&](MatrixKind kind) {
    return compare(Transposition(draw_matrix(seed, static_cast<int>(kind), large_entries)));
  };
  const auto tensor = [&](int number) {
    return compare(Transposition(draw_tensor(seed, number, large_entries)));
  };
  const auto summarize = [](const char* name, std::array<double, 3> ratios) {
    fmt::print("| {}: mean; worst | | | | | | {:.2f}; {:.2f} | | |\n", name,
               std::cbrt(ratios[0] * ratios[1] * ratios[2]), std::ranges::min(ratios));
  };
  matrix(MatrixKind::cube);
  summarize("scattered matrices", {matrix(MatrixKind::uniform), matrix(MatrixKind::skewed),
                                   matrix(MatrixKind::rectangular)});
  summarize("tensors", {tensor(0), tensor(1), tensor(2)});
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::guarded([&] { yoke::bench::run(argc > 1 ? std::stoull(argv[1]) : 1); });
}
