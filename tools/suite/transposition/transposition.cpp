// The transposition of a compressed sparse matrix with 32-bit indices and double values: the lower
// triangle of a 27-point stencil, in the grid's order and in a random one.

#include <atomic>

#include "gallery/gallery.hpp"
#include "sparse/transpose/gpu/sorter.hpp"
#include "sparse/transpose/matrix.hpp"
#include "sparse/transpose/opencl/sorter.hpp"
#include "suite/harness.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"
#include "yoke/error.hpp"

namespace yoke::suite {
namespace {

using transpose::MatrixJob;

/// A square one.
struct Compressed {
  Data<std::int32_t> starts;
  Data<std::int32_t> indices;
  Data<double> values;
};

/// An entry's value is its number.
Compressed make_input(Harness& harness, const io::Model& model) {
  const SparseMatrix matrix = io::generate(model, {.threads = harness.threads()});
  return {harness.input<std::int32_t>(matrix.starts), harness.input<std::int32_t>(matrix.indices),
          harness.input<double>(matrix.entries(), std::identity())};
}

/// If each line has only entries of the input that belong there, in a strictly rising order, and
/// the lines have as many as the input, then they have all of them.
std::string check_transpose(Harness& harness, const Compressed& input, const Compressed& output) {
  const std::span<const std::int32_t> old_starts = input.starts.on_host();
  const std::span<const std::int32_t> old_indices = input.indices.on_host();
  const std::span<const std::int32_t> starts = harness.fetch(output.starts);
  const std::span<const std::int32_t> indices = harness.fetch(output.indices);
  const std::span<const double> values = harness.fetch(output.values);
  const Index n = std::ssize(starts) - 1;
  if (starts[0] != 0 || starts[n] != old_starts[n] || !std::ranges::is_sorted(starts)) {
    return "the starts do not rise from 0 to the number of entries";
  }
  const auto belongs = [&](Index k, Index line) {
    const Index from = indices[k];
    const double number = values[k];
    return from >= 0 && from < n && number >= old_starts[from] && number < old_starts[from + 1] &&
           number == std::floor(number) && old_indices[static_cast<Index>(number)] == line;
  };
  std::atomic<Index> wrong = -1;
  for_each_index(n, harness.threads(), [&](Index line) {
    for (Index k = starts[line]; k < starts[line + 1]; ++k) {
      if (!belongs(k, line) || (k > starts[line] && values[k] <= values[k - 1])) wrong = k;
    }
  });
  if (wrong < 0) return "";
  return fmt::format("entry {} is out of order, or is not the input's", wrong.load());
}

Trials on_cpu(Harness& harness, const MatrixJob& job, const Check& check) {
  const auto run = [&] {
    transpose::MatrixTransposer(job.pattern, harness.threads())
        .run(job.output, job.values, [](double) {});
  };
  return harness.measure({"yoke", run}, check);
}

Trials by_shared_kernel(Harness& harness, const MatrixJob& job, const Check& check) {
  using transpose::opencl::Sorter;
  harness.context().require_memory(harness.device(), Sorter::scratch_bytes(job.entries),
                                   "the transposition's scratch");
  Sorter sorter(harness.device(), harness.queue(), job.entries);
  return harness.measure({shared_kernel, [&] { sorter.transpose(job); }}, check);
}

/// The library first tries a banded transposition, and the host must read back whether that
/// applied.
Trials by_cuda_kernels(Harness& harness, const MatrixJob& job, const Check& check) {
  Ledger unused;
  transpose::gpu::Sorter sorter(
      harness.device(), device::Priority::high, unused, [&](const device::Event& event) {
        harness.context().await(harness.device(), event, {"Transposition", 0});
      });
  const auto scratch = harness.scratch<std::byte>(sorter.scratch_bytes(job));
  const auto run = [&] {
    sorter.start(job, [&](Index) { return scratch.data(); });
    if (sorter.has_fault())
      throw NumericalError("the GPU took a sound pattern for a malformed one");
  };
  return harness.measure({.name = "yoke", .run = run, .by_wall_clock = true}, check);
}

void run_on(Harness& harness, const char* name, const io::Model& model) {
  const Compressed input = make_input(harness, model);
  const Index n = model.order();
  const Index entries = input.indices.size();
  const Compressed output{harness.output<std::int32_t>(n + 1),
                          harness.output<std::int32_t>(entries), harness.output<double>(entries)};
  const MatrixJob job{{n, n, input.starts.data(), input.indices.data(),
                       harness.on_cpu() ? Memory::host : Memory::device},
                      {output.starts.data(), output.indices.data()},
                      entries,
                      {input.values.data(), output.values.data()}};
  const Check check = [&] { return check_transpose(harness, input, output); };

  std::vector<Trials> routes{(harness.on_cpu() ? on_cpu : by_shared_kernel)(harness, job, check)};
  if (harness.on_cuda()) routes.push_back(by_cuda_kernels(harness, job, check));
  harness.report({.name = name,
                  .attribute = fmt::format("{}_entries", entries),
                  .unit = "GB/s",
                  .amount = job.bytes() / 1e9,
                  .demand = {.bytes = job.bytes()},
                  .transfers = Transfers{job.bytes() / 2, job.bytes() / 2}},
                 routes);
}

void run(Harness& harness) {
  // A node has 14 entries of 12 bytes, and a start.
  const double nodes = static_cast<double>(harness.large_bytes()) / 3 / (14 * 12 + 4);
  const Index side = harness.settings().choose(
      {.smoke = 7, .shoc = {20, 40, 80, 120}, .own = std::lround(std::cbrt(nodes))});
  io::Model model{.grid = {side, side, side + 1}, .r2 = 3};
  run_on(harness, "Transposition-Band", model);
  model.seed = 1;
  run_on(harness, "Transposition-Scattered", model);
}

}  // namespace

void add_transposition(Catalog& catalog) {
  catalog.push_back({.name = "Transposition",
                     .summary = "a sparse matrix from CSR to CSC",
                     .run = run,
                     .is_shocs = false});
}

}  // namespace yoke::suite
