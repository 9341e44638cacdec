#include "cholesky/analysis.hpp"

#include <fmt/format.h>

#include <limits>

#include "cholesky/choice.hpp"
#include "cholesky/gpu/budget.hpp"
#include "cholesky/gpu/kernels.hpp"
#include "core/stopwatch.hpp"
#include "yoke/error.hpp"

namespace yoke::cholesky {
namespace {

/// A factorization and a few solves, in the terms of the cost model.
device::Workload workload(const EliminationTree& tree, const Partition& partition, Index entries,
                          Analysis::Scalar scalar) {
  const auto [columns, levels] = partition.critical_path();
  return {.flops = tree.flops * scalar.flops + flops_per_factor_entry * partition.entries(),
          .serial_steps = static_cast<double>(columns) / 2 + 20 * static_cast<double>(levels),
          // Building the GPU's lists takes the host about as long as sending them twice.
          .transfer_bytes = 100 * static_cast<double>(entries + std::ssize(tree.order)),
          .device_bytes = 100 * static_cast<double>(entries + 3 * std::ssize(tree.order))};
}

/// All scalar types share one module.
void load_kernels(device::Device& device) {
  gpu::kernels_for<double>(device);
}

bool is_diagonal(const Pattern& pattern) {
  for (Vertex col = 0; col < pattern.cols(); ++col) {
    for (Index entry = pattern.starts[col]; entry < pattern.starts[col + 1]; ++entry) {
      if (pattern.indices[entry] != col) return false;
    }
  }
  return true;
}

void enter(ContextState& context, const char* name, const Stopwatch& clock) {
  context.ledger().add({.name = name, .device = "cpu", .calls = 1, .seconds = clock.seconds()});
}

}  // namespace

Analysis::Analysis(ContextState& context, const PatternView& view, Memory memory,
                   const CholeskyOptions& options, Scalar scalar)
    : upper_(options.form == MatrixForm::upper) {
  check_shape(view);
  if (options.form != MatrixForm::normal && view.rows != view.cols) {
    throw InputError(fmt::format(
        "the matrix is {} x {}; it must be square, unless its form is A A'", view.rows, view.cols));
  }
  constexpr double bytes_per_unknown = 150;
  context.require_host_memory(bytes_per_unknown * static_cast<double>(view.rows), "the analysis");
  if (memory == Memory::device) {
    device_ = &context.place_with(view.starts.data());
    given_ = download_pattern(context, *device_, view);
  } else {
    given_ = checked_pattern(view, context.host().info().units);
    context.start_named_gpu(load_kernels);
  }
  if (options.form == MatrixForm::normal) {
    normal_ = std::make_unique<NormalProduct>(given_, context.host().available_bytes());
  }
  order_and_plan(context, options, scalar);
}

void Analysis::order_and_plan(ContextState& context, const CholeskyOptions& options,
                              Scalar scalar) {
  constexpr double bytes_per_entry = 48;
  const Pattern& pattern = system();
  context.require_host_memory(bytes_per_entry * static_cast<double>(pattern.entries()),
                              "the analysis");
  context.report({"order", 0});
  const Stopwatch ordering_clock;
  const int threads = context.host().info().units;
  const transpose::Mirror mirror =
      transpose::mirror_of_triangle(pattern.starts, pattern.indices, upper_, threads);
  const ordering::Graph graph =
      ordering::graph_of_triangle(pattern.starts, pattern.indices, upper_, mirror, threads);
  ignores_all_coupling_ = graph.adjacency.empty() && !is_diagonal(pattern);
  auto [tree, why] =
      order_unknowns(context, graph, options, device_ == nullptr ? Memory::host : Memory::device);
  enter(context, "ordering", ordering_clock);
  context.report({"analyze", 0});

  const Stopwatch symbolic_clock;
  Partition partition = amalgamate(tree, threads);
  if (device_ == nullptr)
    device_ = &context.place(workload(tree, partition, pattern.entries(), scalar));
  reason_ = context.last_device().reason;

  // The factor's size is known here, before anything in proportion to it has been built.
  const double factor_bytes = partition.entries() * static_cast<double>(scalar.bytes);
  const std::string factor = "a factor of " + std::to_string(tree.entries) + " entries";
  Index largest_panel = std::numeric_limits<Index>::max();
  if (device_->info().is_host()) {
    context.require_memory(*device_, factor_bytes, factor);
  } else {
    const double budget = context.budget(*device_);
    if (factor_bytes > budget)
      context.require_host_memory(factor_bytes, factor + ", too large for the GPU,");
    largest_panel = gpu::largest_panel(factor_bytes, scalar.bytes, budget);
  }

  symbolic_ =
      build_symbolic({pattern, mirror, upper_}, std::move(partition), largest_panel, threads);
  enter(context, "symbolic", symbolic_clock);
  summary_ = {.n = symbolic_.n(),
              .ordering = tree.method,
              .factor_entries = tree.entries,
              .factor_flops = tree.flops,
              .supernodes = symbolic_.count(),
              .ordering_reason = std::move(why)};
}

Triangle Analysis::triangle(ContextState& context) const {
  const Pattern& pattern = system();
  if (!mirror_) {
    context.require_host_memory(
        real_product(pattern.entries() + pattern.cols(), sizeof(transpose::Mirror::Entry)),
        "the rows of the matrix");
    mirror_ = transpose::mirror_of_triangle(pattern.starts, pattern.indices, upper_,
                                            context.host().info().units);
  }
  return {pattern, *mirror_, upper_};
}

Pattern download_pattern(ContextState& context, device::Device& gpu, const PatternView& view) {
  device::Queue& queue = gpu.queue(device::Priority::high);
  std::vector<Index> starts;
  std::vector<Index> indices;
  const auto download = [&](IndexArray array, Index count, std::vector<Index>& storage) {
    storage.resize(count);
    queue.copy(
        {array.data(), storage.data(), count * (array.is_wide() ? sizeof(Index) : sizeof(Vertex))});
    context.finish(gpu, queue, {"download", 0});
    return array.is_wide() ? IndexArray(storage.data())
                           : IndexArray(reinterpret_cast<const Vertex*>(storage.data()));
  };
  PatternView copy = view;
  copy.starts = download(view.starts, view.cols + 1, starts);
  copy.indices = download(view.indices, count_entries(copy), indices);
  return checked_pattern(copy, context.host().info().units);
}

}  // namespace yoke::cholesky
